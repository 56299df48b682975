use std::time::Duration;

use ingrain_agent::TurnRecord;
use ingrain_intentions::Status;
use ingrain_scripted::Answer;
use ingrain_service::intentions::{NewTask, TaskAction};
use ingrain_text::Origin;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::waiting::{DAY, DRIVEN, HOUR, attend};
use crate::world::World;

#[tokio::test]
async fn runs_missed_in_downtime_fire_once_and_say_so() {
    let mut world = World::new("").await;
    world.say("a", "remind me every day at 8am to take the pill").await;
    world.restart().await;
    assert_eq!((world.after(5 * DAY).await, world.after(1).await), (1, 0));
    assert_eq!(
        world.told().await,
        ["Reminder #1 (late; it was due on Tuesday 2030-03-05 08:00 (UTC)): take the pill"]
    );
    assert_eq!(world.open().await[0].due_at.unwrap().to_string(), "2030-03-10T08:00:00Z");
}

#[tokio::test]
async fn several_nodes_run_each_intention_once() {
    for world in World::on_each_database("").await {
        world.say("a", "remind me in 5 minutes to go").await;
        world.task("From now on never use the word delve", "5m").await;
        world.model.push(Answer::text("Here it is.").delay(Duration::from_millis(100)));
        let (second, (third, _home)) = (world.twin().await, world.node().await);
        tokio::join!(world.after(5), attend(&second), attend(&third));
        assert_eq!((world.told().await.len(), world.model.requests().len()), (2, 1));
        let turn = world.service.store().events().fetch::<TurnRecord>().await.unwrap().pop().unwrap();
        assert_eq!((turn.event.speaker, world.rule_texts().await), (Some(Origin::Agent), vec![]));
    }
}

#[tokio::test]
async fn a_run_whose_process_died_goes_on_from_its_journalled_calls() {
    let world = World::new("").await;
    let id = world.task("Write the log", "now").await;
    world
        .model
        .push(Answer::call("write_file", json!({"path": "log.md", "content": "one"})))
        .push(Answer::hang());
    let doomed = world.twin().await;
    let hung = async {
        while world.model.requests().len() < 2 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::select! { _ = attend(&doomed) => unreachable!(), () = hung => {} }
    assert_eq!((world.status(id).await, world.after(0).await), (Status::Running, 0));
    world.model.push(Answer::text("The log is ready."));
    world.after(1).await;
    assert!(world.last_prompt().contains("Wrote 3 bytes to log.md"));
    assert_eq!(world.told().await, ["Task #1 · Write the log\nThe log is ready."]);
}

#[tokio::test]
async fn the_loop_gives_reminders_during_a_turn_and_a_stop_leaves_the_task_open() {
    let world = World::new("").await;
    let id = world.task("Think hard", "now").await;
    world.say("a", "remind me in 1 minute to go").await;
    world.model.push(Answer::hang());
    let stop = CancellationToken::new();
    let owner = async {
        world.until_model_is_asked().await;
        world.clock.advance(Duration::from_secs(60));
        while world.told().await.is_empty() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        stop.cancel();
    };
    tokio::join!(world.service.run_background(stop.clone()), owner);
    assert_eq!(
        (world.told().await, world.status(id).await),
        (vec!["Reminder #2: go".to_owned()], Status::Open)
    );
}

#[tokio::test]
async fn an_idle_week_makes_no_call_and_a_refusing_model_gets_back_off_and_one_notice() {
    let world = World::new(DRIVEN).await;
    for _ in 0..7 * 6 {
        world.after(4 * HOUR).await;
    }
    assert_eq!((world.model.requests().len(), world.told().await.len()), (0, 0));
    world.model.respond_with(|_| Some(Answer::status(401)));
    world.task("Check the site", "every 5 minutes").await;
    world.task("Check the mail", "every 5 minutes").await;
    for _ in 0..48 {
        world.after(5).await;
    }
    assert!((8..=24).contains(&world.model.requests().len()), "{}", world.model.requests().len());
    let told = world.told().await;
    assert_eq!(told.iter().filter(|text| text.contains("failed 4 times")).count(), 1, "{told:?}");
}

#[tokio::test]
async fn a_task_that_was_given_up_can_be_tried_again() {
    let world = World::new("").await;
    let id = world.task("Check the site", "now").await;
    for minutes in [0, 1, 5, 25] {
        world.model.push(Answer::status(401));
        assert_eq!(world.after(minutes).await, 1);
    }
    assert!(matches!(&world.told().await[..], [notice] if notice.ends_with("/tasks enable 1")));
    world.service.steer_task("main", id, TaskAction::Enable, Origin::Owner).await.unwrap();
    world.model.push(Answer::text("It is up."));
    world.after(0).await;
    assert_eq!(world.status(id).await, Status::Done);
}

#[tokio::test]
async fn the_daily_cap_puts_a_task_off_until_tomorrow_across_a_restart() {
    let mut world = World::new("[budget]\nbackground_tokens_per_day = 100").await;
    world.task("First", "now").await;
    let second = world.task("Second", "1h").await;
    world.model.push(Answer::text("One.").usage(500, 0, 5));
    world.after(0).await;
    world.restart().await;
    assert_eq!(
        (world.after(HOUR).await, world.after(10 * HOUR).await, world.model.requests().len()),
        (1, 0, 1)
    );
    assert!(world.told().await[1].contains("background_tokens_per_day"));
    world.model.push(Answer::text("Two."));
    world.after(HOUR).await;
    assert_eq!(world.status(second).await, Status::Done);
}

#[tokio::test]
async fn a_pause_holds_turns_but_no_reminder_and_no_news_is_not_told() {
    let world = World::new("").await;
    world.task("Tell me if the site is down", "every hour").await;
    world.say("a", "remind me in 1 hour to go").await;
    world.say("a", "/pause").await;
    world.after(HOUR).await;
    assert!(world.model.requests().is_empty());
    world.say("a", "/unpause").await;
    world.model.push(Answer::text("NOTHING_NEW"));
    world.after(5).await;
    world.model.assert_clean();
    assert_eq!(world.told().await, ["Reminder #2: go"]);
}

#[tokio::test]
async fn a_risky_call_waits_for_the_owner() {
    let world = World::new("").await;
    world.write("main/workspace/old.txt", "keep me");
    let id = world.task("Tidy up", "now").await;
    world.model.push(Answer::call("shell", json!({"command": "rm -r old.txt"})));
    world.after(0).await;
    world.after(DAY).await;
    assert!(matches!(&world.told().await[..], [asked] if asked.contains("/allow 1")));
    world.model.push(Answer::text("I left it."));
    world.say("a", "/deny 1").await;
    world.after(5).await;
    assert_eq!(
        (world.status(id).await, world.read("main/workspace/old.txt").as_str()),
        (Status::Failed, "keep me")
    );
}

#[tokio::test]
async fn a_key_makes_adding_twice_harmless_even_after_a_cancellation() {
    for world in World::on_each_database("").await {
        let (when, key) = (Some("0 * * * *".to_owned()), Some("imported".to_owned()));
        let task = NewTask { text: "it's \0 odd".into(), when, key, paused: true, ..NewTask::default() };
        let first = world.service.add_task("main", task.clone()).await.unwrap();
        assert_eq!((first.is_new, first.intention.status, world.after(DAY).await), (true, Status::Paused, 0));
        world.say("a", "/tasks cancel 1").await;
        assert!(!world.service.add_task("main", task).await.unwrap().is_new);
        assert_eq!(world.service.intentions("main", true).await.unwrap().len(), 1);
    }
}
