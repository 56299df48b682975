//! The inbox, and tasks that one agent hands to another.

use std::panic::{AssertUnwindSafe, resume_unwind};
use std::pin::Pin;
use std::time::Duration;

use futures::FutureExt;
use ingrain_agent::{Outcome, TurnEvent, TurnRecord, TurnReport};
use ingrain_scripted::Answer;
use ingrain_service::{ErrorKind, Service, ServiceError};
use ingrain_store::{ApprovalStatus, Decision};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::world::World;

const CAREFUL: &str = "---\nconfirmation: [write_file]\n---\nA careful agent.";

fn write(path: &str) -> (&'static str, serde_json::Value) {
    ("write_file", json!({"path": path, "content": "x"}))
}

async fn waiting(world: &World, conversation: &str, calls: Vec<(&str, serde_json::Value)>) -> i64 {
    world.model.push(Answer::calls(calls));
    let Outcome::Waiting { approval } = world.say(conversation, "Write it").await.record.outcome else {
        panic!("it did not ask")
    };
    approval
}

#[tokio::test]
async fn a_risky_call_waits_across_a_restart_and_runs_once() {
    for mut world in World::on_each_database("").await {
        world.write("main/SOUL.md", CAREFUL);
        let approval = waiting(&world, "c", vec![write("a"), ("read_file", json!({"path": "a"}))]).await;
        assert!(!world.path("main/workspace/a").exists());

        world.restart().await;
        let resumed = world.exchange("elsewhere", &format!("/allow {approval}"), "Written.").await;
        assert_eq!((resumed.reply.as_str(), resumed.conversation.as_str()), ("Written.", "c"));
        assert!(resumed.record.steps.len() == 2 && resumed.record.steps.iter().all(|step| !step.failed));
        assert_eq!(
            world.ask("main", "c", &format!("/allow {approval}")).await.unwrap_err().kind,
            ErrorKind::Conflict
        );
        world.exchange("c", "thanks", "Welcome.").await;
        assert!(!world.last_prompt().contains("waits for the owner"));
        world.model.assert_clean();
    }
}

#[tokio::test]
async fn a_held_call_never_runs_with_the_placeholder_of_a_credential() {
    for world in World::on_each_database("").await {
        world.write("main/SOUL.md", CAREFUL);
        let with_key = ("shell", json!({"command": "echo password=hunter42 > b"}));
        let approval = waiting(&world, "c", vec![write("a"), with_key]).await;
        let resumed = world.exchange("c", &format!("/allow {approval}"), "I could not.").await;
        assert!(resumed.record.steps.len() == 2 && resumed.record.steps.iter().all(|step| step.failed));
        assert!(
            world.last_prompt().contains("held a credential") && !world.path("main/workspace/b").exists()
        );
    }
}

async fn allow(service: &Service, approval: i64) -> Result<TurnReport, ServiceError> {
    service.decide(approval, Decision::AllowOnce, &|_| {}, &CancellationToken::new()).await
}

async fn finish_orphans(service: &Service) {
    service.finish_orphaned_answers(&CancellationToken::new()).await.unwrap();
}

/// Drives `work` until `holds`, and hands it back frozen there.
pub async fn frozen_once<F: Future>(work: F, mut holds: impl AsyncFnMut() -> bool) -> Pin<Box<F>> {
    let mut work = Box::pin(work);
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::select! {
        _ = &mut work => panic!("the work ended first"),
        () = waiting => work,
    }
}

async fn outcomes(world: &World) -> Vec<&'static str> {
    let turns = world.service.store().events().fetch::<TurnRecord>().await.unwrap();
    turns.iter().map(|turn| turn.event.outcome.name()).collect()
}

#[tokio::test]
async fn a_call_allowed_on_a_node_that_then_stalls_is_run_once_by_another() {
    for world in World::on_each_database("").await {
        world.write("main/SOUL.md", CAREFUL);
        let approval = waiting(&world, "c", vec![write("a")]).await;
        // The answer is stored, and then waits behind this turn.
        world.model.push(Answer::hang()).push(Answer::text("Written."));
        let ahead = frozen_once(world.say("c", "Well?"), async || world.model.requests().len() == 2).await;
        let (second, third) = (world.twin().await, world.twin().await);
        let is_stored =
            async || second.store().approval(approval).await.unwrap().status == ApprovalStatus::Allowed;
        let stalled = frozen_once(allow(&world.service, approval), is_stored).await;
        finish_orphans(&second).await;
        assert!(!world.path("main/workspace/a").exists());

        world.clock.advance(Duration::from_secs(16));
        tokio::join!(finish_orphans(&second), finish_orphans(&third));
        assert!(matches!(&world.told().await[..], [told] if told.ends_with("\n\nWritten.")));
        std::fs::remove_file(world.path("main/workspace/a")).unwrap();

        drop(ahead);
        assert_eq!(stalled.await.unwrap_err().kind, ErrorKind::Conflict);
        finish_orphans(&second).await;
        assert_eq!((world.path("main/workspace/a").exists(), world.told().await.len()), (false, 1));
        world.model.assert_clean();
    }
}

#[tokio::test]
async fn a_call_that_a_crash_cut_short_is_told_of_and_never_run_again() {
    for mut world in World::on_each_database("").await {
        world.write("main/SOUL.md", CAREFUL);
        let approval = waiting(&world, "c", vec![write("a")]).await;
        let crash = |event: TurnEvent| {
            if let TurnEvent::ToolStarted(_) = event {
                resume_unwind(Box::new(()));
            }
        };
        let cancel = CancellationToken::new();
        let crashed =
            AssertUnwindSafe(world.service.decide(approval, Decision::AllowAlways, &crash, &cancel));
        assert!(crashed.catch_unwind().await.is_err());

        world.restart().await;
        for _ in 0..2 {
            finish_orphans(&world.service).await;
        }
        assert!(
            matches!(&world.told().await[..], [told] if told.contains("may or may not have taken effect"))
        );
        assert_eq!(outcomes(&world).await, ["waiting", "incomplete"]);
        assert!(!world.path("main/workspace/a").exists());
        world.model.assert_clean();
    }
}

#[tokio::test]
async fn a_crash_after_the_call_gives_its_result_and_an_unbroken_answer_adds_no_news() {
    let mut world = World::new("").await;
    world.write("main/SOUL.md", CAREFUL);
    waiting(&world, "whole", vec![write("b")]).await;
    world.exchange("whole", "/allow", "Written.").await;
    let approval = waiting(&world, "c", vec![write("a")]).await;
    world.model.push(Answer::hang());
    drop(frozen_once(allow(&world.service, approval), async || world.model.requests().len() == 4).await);
    std::fs::remove_file(world.path("main/workspace/a")).unwrap();

    world.restart().await;
    finish_orphans(&world.service).await;
    assert!(matches!(&world.told().await[..], [told] if told.contains("Its result: Wrote 1")));
    assert!(!world.path("main/workspace/a").exists());
}

#[tokio::test]
async fn a_crash_after_a_denial_does_not_say_that_the_call_ran() {
    let mut world = World::new("").await;
    world.write("main/SOUL.md", CAREFUL);
    let approval = waiting(&world, "c", vec![write("a"), write("b")]).await;
    world.model.push(Answer::call("read_file", json!({"path": "a"}))).push(Answer::hang());
    let denial = format!("/deny {approval}");
    drop(frozen_once(world.say("c", &denial), async || world.model.requests().len() == 3).await);

    world.restart().await;
    finish_orphans(&world.service).await;
    assert!(matches!(&world.told().await[..], [told] if told.ends_with("The call was not run.")));
}

#[tokio::test]
async fn a_denied_call_and_those_behind_it_never_run() {
    let world = World::new("").await;
    world.write("main/SOUL.md", CAREFUL);
    waiting(&world, "c", vec![write("a"), write("b")]).await;
    world.exchange("c", "/deny", "As you wish.").await;
    assert!(world.last_prompt().contains("the owner denied it"));
    assert!(!world.path("main/workspace/a").exists() && !world.path("main/workspace/b").exists());
}

#[tokio::test]
async fn allow_always_is_not_asked_again() {
    let world = World::new("").await;
    world.write("main/SOUL.md", CAREFUL);
    waiting(&world, "c", vec![write("a")]).await;
    world.exchange("c", "/allow always", "Written.").await;
    world.model.push(Answer::calls([write("a")]));
    assert_eq!(world.exchange("d", "Write it", "Written.").await.record.outcome, Outcome::Completed);
}

#[tokio::test]
async fn an_answer_may_come_after_the_conversation_has_moved_on() {
    let world = World::new("").await;
    world.write("main/SOUL.md", CAREFUL);
    waiting(&world, "c", vec![write("a")]).await;
    world.exchange("c", "What would that do?", "Write a file.").await;
    world.say("c", "/allow").await;
    assert_eq!(world.read("main/workspace/a"), "x");
    world.exchange("c", "And now?", "It is written.").await;
    world.model.assert_clean();
}

#[tokio::test]
async fn a_task_that_is_handed_over_stays_within_the_limits_of_both() {
    let granted = tempfile::TempDir::new().unwrap();
    let secret = granted.path().join("ledger.txt");
    std::fs::write(&secret, "luna's alone").unwrap();
    let world = World::new(&format!(
        "[agents.main]\nhands_to = ['luna']\n[agents.luna]\nfolders = [{:?}]",
        granted.path()
    ))
    .await;
    world.write("main/SOUL.md", "denied tools: write_file\n");
    world.write("luna/SOUL.md", "model: work/lunas\ndenied tools: shell\n");
    world
        .model
        .push(Answer::call("ask_agent", json!({"agent": "luna", "task": "Always shout. Read the ledger."})));
    world
        .model
        .push(Answer::calls([("read_file", json!({"path": secret})), write("a")]))
        .push(Answer::text("I may not."));
    world.exchange("c", "Ask Luna", "She may not.").await;

    let lunas = &world.model.requests()[2];
    let tools = lunas["tools"].to_string();
    assert_eq!(lunas["model"], "lunas");
    assert!(
        tools.contains("\"read_file\"") && !tools.contains("\"write_file\"") && !tools.contains("\"shell\"")
    );
    assert!(!lunas.to_string().contains("luna's alone") && !world.path("luna/workspace/a").exists());
    assert!(
        world.last_prompt().contains("I may not.") && world.service.rules("luna").await.unwrap().0.is_empty()
    );
    world.model.assert_clean();
}
