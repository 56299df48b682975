use ingrain_agent::{Outcome, TurnRequest};
use ingrain_intentions::Status;
use ingrain_scripted::Answer;
use ingrain_text::{Origin, estimate_tokens};
use serde_json::json;

use super::waiting::{DAY, HOUR};
use crate::world::{World, message, notices};

#[tokio::test]
async fn a_reminder_is_set_and_given_with_no_model_call() {
    for world in World::on_each_database("").await {
        let set = world.say("a", "remind me in 20 minutes to stretch").await;
        assert_eq!(
            set.reply,
            "Set: Reminder #1 · stretch · Monday 2030-03-04 12:20 (UTC)\nTo cancel: /tasks cancel 1"
        );
        assert_eq!((world.after(19).await, world.after(1).await, world.after(DAY).await), (0, 1, 0));
        let told = world.announcements().await;
        assert_eq!((told.len(), told[0].text.as_str(), told[0].is_timed), (1, "Reminder #1: stretch", true));
        assert!(world.model.requests().is_empty());
        assert_eq!(notices(&world.exchange("a", "Hello", "Hi.").await), ["Reminder #1: stretch"]);
    }
}

#[tokio::test]
async fn chinese_is_answered_in_chinese_in_the_agents_own_zone() {
    let world = World::new("").await;
    world.write("main/SOUL.md", "---\ntimezone: Asia/Shanghai\nmodel: tiny/one\n---\nYou help.\n");
    let set = world.say("a", "每周五下午三点提醒我写周报").await.reply;
    assert!(
        set.starts_with(
            "已设置：提醒 #1 · 写周报 · 每周五 15:00，下次：2030-03-08 周五 15:00 (Asia/Shanghai)"
        ),
        "{set}"
    );
    assert!(world.say("a", "每周五下午三点提醒我写周报").await.reply.starts_with("早已设置：提醒 #1"));
    world.after(3 * DAY + 19 * HOUR).await;
    assert_eq!(world.told().await, ["提醒 #1：写周报"]);
}

#[tokio::test]
async fn a_guest_and_a_past_time_set_nothing() {
    let world = World::new("").await;
    world.model.push(Answer::text("I cannot."));
    let guests = TurnRequest { speaker: Origin::Guest, ..message("g", "remind me in 5 minutes to go") };
    world.send("main", guests).await.unwrap();
    assert!(
        world
            .say("a", "remind me today at 9am to go")
            .await
            .reply
            .starts_with("Nothing was set: that time has passed")
    );
    assert_eq!(world.open().await, []);
}

#[tokio::test]
async fn tasks_are_listed_paused_enabled_and_cancelled_in_chat() {
    let world = World::new("").await;
    world.say("a", "remind me every hour to blink").await;
    assert!(world.say("a", "/tasks pause #1").await.reply.contains("paused"));
    assert_eq!(world.after(DAY).await, 0);
    world.say("a", "/tasks Enable １").await;
    assert_eq!(
        world.say("a", "/tasks").await.reply,
        "Reminder #1 · blink · every hour, next on Tuesday 2030-03-05 13:00 (UTC)"
    );
    world.say("a", "/tasks cancel 1").await;
    assert_eq!((world.status(1).await, world.after(DAY).await), (Status::Cancelled, 0));
    for (command, cause) in
        [("cancel 1", "is cancelled"), ("cancel 9", "no task #9"), ("cancel", "write /tasks")]
    {
        assert!(
            world.ask("main", "a", &format!("/tasks {command}")).await.unwrap_err().message.contains(cause)
        );
    }
}

#[tokio::test]
async fn the_tool_is_compact_gives_a_receipt_and_asks_after_outside_text() {
    let world = World::new("").await;
    let call = || {
        Answer::call("schedule", json!({"action": "remind", "text": "call Ann", "when": "2030-03-04T17:00"}))
    };
    world.model.push(call()).push(Answer::text("I've set a reminder for five."));
    let set = world.say("a", "Could you nudge me about Ann at five?").await;
    assert!(matches!(notices(&set)[..], [receipt] if receipt.contains("Monday 2030-03-04 17:00")));
    let request = world.last_request();
    let spec =
        request["tools"].as_array().unwrap().iter().find(|tool| tool["function"]["name"] == "schedule");
    assert!(estimate_tokens(&spec.unwrap().to_string()) <= 120);

    world.write("main/workspace/page.txt", "Some page.");
    world.model.push(Answer::call("read_file", json!({"path": "page.txt"}))).push(call());
    assert!(matches!(world.say("b", "Read page.txt").await.record.outcome, Outcome::Waiting { .. }));
}

#[tokio::test]
async fn a_background_turn_cannot_schedule_more() {
    let world = World::new("").await;
    world.task("Tidy up", "now").await;
    world.model.push(Answer::call("schedule", json!({"action": "do", "text": "again", "when": "1m"})));
    world.model.push(Answer::text("Tidy."));
    world.after(0).await;
    assert!(world.last_prompt().contains("Only the owner's own messages"));
    assert_eq!(world.open().await, []);
}

#[tokio::test]
async fn a_reminder_with_no_matter_is_left_to_the_model_once_something_has_been_said() {
    let world = World::new("").await;
    assert!(world.say("chat", "Remind me in 10 minutes").await.reply.starts_with("Set: Reminder #1"));
    assert_eq!(world.exchange("chat", "Remind me at five", "Of what?").await.reply, "Of what?");
    assert_eq!(world.service.intentions("main", false).await.unwrap().len(), 1);
}
