//! The owner's private chat.

use ingrain_scripted::Answer;
use ingrain_service::{Feedback, Rating};
use serde_json::json;

use crate::fake::refusal;
use crate::world::{GUEST, OWNER, World, chat, owner_says, replying, texts, until, user, with, write};

#[tokio::test]
async fn a_chat_keeps_its_history_until_new() {
    let world = World::new().await;
    let sent = world.exchange(owner_says("Name a fruit"), "A **quince** 🍐").await;
    assert_eq!((sent[0].chat, texts(&sent)), (OWNER, vec!["A quince 🍐"]));
    assert_eq!(sent[0].fields["entities"], json!([{"type": "bold", "offset": 2, "length": 6}]));
    world.exchange(owner_says("Another"), "A fig").await;
    assert!(world.last_prompt().contains("quince"));

    assert_eq!(texts(&world.deliver(owner_says("/NEW@Bot1_bot")).await), ["This is a new conversation."]);
    world.exchange(owner_says("Hello"), "Hello").await;
    assert!(!world.last_prompt().contains("A fig"));
    world.model.assert_clean();
}

#[tokio::test]
async fn commands_cost_no_model_call_and_are_on_the_menu() {
    let world = World::new().await;
    assert!(world.deliver(owner_says("/start")).await[0].text.contains("This is main"));
    assert_eq!(texts(&world.deliver(owner_says("/model")).await), ["This conversation uses work/large."]);
    assert!(world.deliver(owner_says("/allow")).await[0].text.starts_with("⚠ say which"));
    let help = world.deliver(owner_says("/help")).await.remove(0).text;
    assert!(help.contains("/stop — ") && help.contains("/correct [TEXT] — "), "{help}");
    let menu = world.api.calls("setMyCommands")[0].to_string();
    assert!(menu.contains("\"new\"") && menu.contains("\"rules\""));
    assert!(world.model.requests().is_empty());
}

#[tokio::test]
async fn a_reply_streams_as_a_draft_and_stop_ends_it_with_what_waits_behind() {
    let world = World::new().await;
    world.model.push(Answer::stalled("Once upon"));
    world.api.push(1, owner_says("Tell a story"));
    world.api.push(1, owner_says("And another"));
    until("a draft", async || world.api.calls("sendMessageDraft").iter().any(|it| it["text"] == "Once upon"))
        .await;
    assert!(world.sent().is_empty());
    assert_eq!(texts(&world.deliver(owner_says("/stop")).await), ["Once upon", "Stopped."]);
    assert_eq!(texts(&world.exchange(owner_says("Hello"), "Hello").await), ["Hello"]);
    world.model.assert_clean();
}

#[tokio::test]
async fn a_warning_is_shown_while_the_model_is_silent() {
    let world = World::new().await;
    write(world.path("rules/experience/broken.md"), "---\nchecks: [\n---\nBe brief.\n");
    world.model.push(Answer::hang());
    world.api.push(1, owner_says("Hello"));
    let names_it = |draft: &serde_json::Value| draft["text"].as_str().unwrap().contains("broken.md");
    until("a draft", async || world.api.calls("sendMessageDraft").iter().any(names_it)).await;
}

#[tokio::test]
async fn a_draft_that_a_check_may_replace_is_not_shown() {
    let world = World::new().await;
    write(world.path("rules/constitution/npm.md"), "---\nchecks:\n  - forbid: [npm]\n---\nNever say npm.\n");
    world.model.push(Answer::stalled("Run npm install"));
    world.api.push(1, owner_says("Add zod"));
    until("a call", async || !world.model.requests().is_empty()).await;
    tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    assert_eq!(texts(&world.deliver(owner_says("/stop")).await), ["Stopped."]);
    assert!(world.api.calls("sendMessageDraft").is_empty());
}

#[tokio::test]
async fn messages_of_one_chat_are_answered_in_order() {
    let world = World::new().await;
    world.model.respond_with(|request| {
        let last = request["messages"].as_array()?.last()?["content"].as_str()?;
        Some(Answer::text(last.rsplit_once("Number ")?.1))
    });
    let numbers: Vec<String> = (0..150).map(|number| number.to_string()).collect();
    for number in &numbers {
        world.api.push(1, owner_says(&format!("Number {number}")));
    }
    world.settle().await;
    assert_eq!(texts(&world.sent()), numbers);
}

#[tokio::test]
async fn only_getting_updates_and_sending_messages_need_work() {
    let mut world = World::new().await;
    world.api.refuse(|method, _| {
        (!matches!(method, "getUpdates" | "sendMessage")).then(|| refusal(404, "Not Found"))
    });
    world.restart().await;
    assert_eq!(texts(&world.exchange(owner_says("Hello"), "Hello there").await), ["Hello there"]);
    assert_eq!(world.status().await.problem, None);
}

#[tokio::test]
async fn an_odd_update_holds_up_no_other() {
    let world = World::new().await;
    let from_a_bot = with(owner_says("Hello"), json!({"from": {"id": OWNER, "is_bot": true}}));
    for odd in [json!({"message": {"chat": 3}}), json!({"novelty": {}}), from_a_bot] {
        world.api.push(1, odd);
    }
    assert_eq!(texts(&world.exchange(owner_says("Hi\0 there"), "Hello").await), ["Hello"]);
    let voice = with(owner_says(""), json!({"text": null, "voice": {"file_id": "v"}}));
    assert_eq!(texts(&world.deliver(voice).await), ["I can read only text, pictures and documents."]);
    world.model.assert_clean();
}

#[tokio::test]
async fn a_models_failure_is_told_and_the_chat_goes_on() {
    let world = World::new().await;
    world.model.push(Answer::error(400, "no such model"));
    assert!(world.deliver(owner_says("Hello")).await[0].text.contains("no such model"));
    assert_eq!(texts(&world.exchange(owner_says("Hello"), "Hello").await), ["Hello"]);
}

#[tokio::test]
async fn the_owners_reaction_rates_the_turn_that_it_is_on_even_after_a_restart() {
    let mut world = World::new().await;
    let first = world.exchange(owner_says("Name a fruit"), "A brick").await.remove(0);
    world.exchange(owner_says("Name a colour"), "Teal").await;
    world.restart().await;
    for (from, emoji) in [(GUEST, "👍"), (OWNER, "🤔"), (OWNER, "👎")] {
        let new = json!([{"type": "emoji", "emoji": emoji}]);
        let reaction =
            json!({"chat": chat(OWNER), "message_id": first.id, "user": user(from), "new_reaction": new});
        assert!(world.deliver(json!({"message_reaction": reaction})).await.is_empty());
    }
    let events = || world.node.service.store().events();
    let turn = events().fetch::<ingrain_agent::TurnRecord>().await.unwrap().remove(0).subject.unwrap();
    let given =
        events().fetch::<Feedback>().await.unwrap().into_iter().map(|it| (it.event.turn, it.event.rating));
    assert_eq!(given.collect::<Vec<_>>(), [(turn, Some(Rating::Down))]);
}

#[tokio::test]
async fn a_reply_to_an_older_message_quotes_it() {
    let world = World::new().await;
    let first = world.exchange(owner_says("Name a fruit"), "A quince").await.remove(0);
    world.exchange(replying(owner_says("Is it sweet?"), &first), "No").await;
    assert!(!world.last_prompt().contains("Quoted"));
    world.exchange(replying(owner_says("Spell it"), &first), "Q").await;
    assert!(world.last_prompt().contains("wrote this]\\nA quince"));
}

#[tokio::test]
async fn a_doubtful_reply_carries_its_flag_in_one_message() {
    let world = World::new().await;
    world.model.push(Answer::text("It opened in 1931.")).push(Answer::text("False\n20\n-"));
    let sent = world.deliver(owner_says("When did the harbour bridge in Zagora open?")).await;
    assert_eq!(texts(&sent), ["[🤔 highly uncertain] It opened in 1931."]);
}
