use std::time::Duration;

use ingrain_drive::{Outcome, Stage};
use ingrain_intentions::Briefed;
use ingrain_scripted::{Answer, Database};
use ingrain_store::Entry;
use ingrain_text::Origin;
use tokio_util::sync::CancellationToken;

use crate::world::{REPORT, World, only};

const NOTE: (&str, &str) = ("note", "when = 'always'\nwork = 'note'");

async fn beating(provider: &str, needs: &str) -> World {
    World::on(Database::sqlite(), "heartbeat", provider, needs).await
}

#[tokio::test]
async fn seven_idle_days_cost_nothing_and_a_refusing_provider_gets_one_notice() {
    let world = beating("", "").await;
    let idle: Vec<_> =
        world.beat_for(7 * 24).await.into_iter().map(|it| (it.action, it.outcome.unwrap())).collect();
    assert_eq!(
        idle,
        [("backup".to_owned(), Outcome::Completed), ("verify-backup".to_owned(), Outcome::Completed)]
    );
    assert!(world.model.requests().is_empty() && world.announcements().await.is_empty());

    world.model.respond_with(|_| Some(Answer::status(401)));
    world.write("workspace/inbox/order.txt", REPORT);
    world.beat_for(48).await;
    // After 0, 1, 3, 7, 15 and 31 hours at the soonest.
    assert!((2..=6).contains(&world.model.requests().len()), "{}", world.model.requests().len());
    assert_eq!(world.announcements().await.len(), 1);
}

#[tokio::test]
async fn the_daily_cap_holds_across_a_restart() {
    let mut world = beating("[budget]\nbackground_tokens_per_day = 1000", &only(&[NOTE])).await;
    world.model.respond_with(|_| Some(Answer::text(REPORT).usage(500, 0, 100)));
    world.beat_for(1).await;
    world.restart().await;
    world.beat_for(15).await;
    assert_eq!(world.model.requests().len(), 2);
    assert_eq!(world.beat().await[0].outcome, Some(Outcome::Completed), "a new day has begun");
    assert!(world.announcements().await.is_empty());
}

#[tokio::test]
async fn two_processes_make_one_heartbeat() {
    for database in Database::all().await {
        let world = World::on(database, "heartbeat", "", &only(&[NOTE])).await;
        world.model.push(Answer::text(REPORT).delay(Duration::from_millis(50)));
        let (ours, theirs) =
            (world.drive().await, world.another_process().await.drive("main").await.unwrap());
        let (first, second) = tokio::join!(ours.heartbeat(), theirs.heartbeat());
        assert_eq!((first.unwrap().len() + second.unwrap().len(), world.model.requests().len()), (1, 1));
    }
}

#[tokio::test]
async fn unanswered_briefings_slow_it_down_until_the_owner_speaks() {
    let world = beating("", &only(&[NOTE])).await;
    world.model.respond_with(|_| Some(Answer::text(REPORT)));
    world
        .service
        .store()
        .append(vec![Entry::new("main", Origin::Agent, &Briefed { upto: 0 }); 2])
        .await
        .unwrap();
    assert_eq!(world.beat_for(4).await.len(), 2);
    world.chat(Origin::Owner, "talk", "Good morning").await;
    assert_eq!(world.beat_for(2).await.len(), 4);
}

#[tokio::test]
async fn a_task_that_only_claims_its_work_fails() {
    let world = beating("", &only(&[("task", "when = 'always'\nwork = 'task'")])).await;
    world.model.respond_with(|_| Some(Answer::text("All finished.")));
    assert_eq!((world.beat().await[0].outcome, world.level("work").await), (Some(Outcome::Failed), 2.0));
}

#[tokio::test]
async fn a_small_model_gets_no_tools_and_a_note_that_strays_is_dropped() {
    let world = beating(
        "small = true",
        &only(&[("asks", "when = 'inbox'\nwork = 'note'"), ("task", "when = 'always'\nwork = 'task'")]),
    )
    .await;
    let notes = [
        ("The supplier raised the price of clay to 45 pounds for each order.", Outcome::Failed),
        (REPORT, Outcome::Completed),
    ];
    for (index, (note, outcome)) in notes.into_iter().enumerate() {
        world.write(&format!("workspace/inbox/{index}.txt"), &format!("{REPORT} {index}"));
        world.model.push(Answer::text(note));
        assert_eq!(world.beat_for(2).await.iter().map(|it| it.outcome).collect::<Vec<_>>(), [Some(outcome)]);
    }
    assert!(world.model.requests().iter().all(|request| request["tools"].is_null()));
}

#[tokio::test]
async fn a_damaged_backup_is_reported() {
    let world = beating("", "").await;
    world.beat_for(24).await;
    let backup = std::fs::read_dir(world.service.home().path().join("backups"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let bytes = std::fs::read(&backup).unwrap();
    std::fs::write(backup, &bytes[..bytes.len() - 20]).unwrap();
    world.pass(4 * 24 * 60);
    assert!(matches!(world.beat_for(24).await[..], [ref it] if it.detail.contains("is damaged")));
}

#[tokio::test]
async fn background_work_honours_the_tier_and_a_pause() {
    for (tier, is_paused, cycles) in [
        ("off", false, false),
        ("interactive", false, false),
        ("heartbeat", true, false),
        ("heartbeat", false, true),
    ] {
        let world = World::on(Database::sqlite(), tier, "", "").await;
        world.service.pause("main", is_paused).await.unwrap();
        let (stop, drive) = (CancellationToken::new(), world.drive().await);
        let watch = async {
            for _ in 0..if cycles { 3000 } else { 20 } {
                if drive.status().await.unwrap().last_cycle.is_some() {
                    break;
                }
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            stop.cancel();
        };
        tokio::join!(world.service.run_background(stop.clone()), watch);
        assert_eq!(drive.status().await.unwrap().last_cycle.is_some(), cycles, "{tier}");
    }
}

#[tokio::test]
async fn the_watchdog_reports_once_and_heals_only_what_it_is_allowed_to() {
    let allowed = "[watchdog]\nallow_kill = true\nallow_cleanup = true";
    for (tier, switches, heals) in
        [("watchdog", allowed, false), ("self-healing", "", false), ("self-healing", allowed, true)]
    {
        let world = World::on(
            Database::sqlite(),
            tier,
            "",
            &(only(&[("task", "when = 'always'\nwork = 'task'")]) + switches),
        )
        .await;
        for file in [".tmpAb12cD", ".tmp-notes", "workspace/.tmpAb12cD"] {
            world.write(file, "half");
        }
        world.model.push(Answer::hang());
        let drive = world.drive().await;
        let beat = tokio::spawn({
            let drive = drive.clone();
            async move { drive.heartbeat().await }
        });
        while world.model.requests().is_empty() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        assert_eq!(drive.watch().await.unwrap(), [""; 0]);
        world.pass(60);
        let findings = drive.watch().await.unwrap();
        assert!(
            matches!(&findings[..], [stuck, left] if stuck.contains("stuck") && left.contains(".tmpAb12cD")),
            "{findings:?}"
        );
        drive.watch().await.unwrap();
        assert_eq!(world.announcements().await.len(), 1);
        let is_running =
            drive.gate().await.unwrap().pending.iter().any(|it| matches!(it.stage, Stage::Running { .. }));
        assert_eq!((is_running, world.path(".tmpAb12cD").exists()), (!heals, !heals));
        assert!(world.path(".tmp-notes").exists() && world.path("workspace/.tmpAb12cD").exists());
        if heals {
            beat.await.unwrap().unwrap();
        }
    }
}
