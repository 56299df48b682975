//! Telegram, the network and the process fail.

use ingrain_agent::{Input, TurnRequest};
use ingrain_scripted::{Answer, Database};
use ingrain_service::bots::BotState;
use jiff::SignedDuration;
use serde_json::json;

use crate::fake::refusal;
use crate::world::{Node, TICK, World, bot, owner_says, texts, until};

/// Over 9,000 characters, with a code block longer than a message.
fn long_reply() -> String {
    let code: String = (0..250).map(|line| format!("let x{line} = a < b && c;\n")).collect();
    format!("{}\n\n```rust\n{code}```\n\n{}", "👨‍👩‍👧 字 ".repeat(150), "The end 🎉. ".repeat(450))
}

fn whole(parts: &[&str]) -> bool {
    parts.concat() == ingrain_telegram::render(&long_reply()).text
}

#[tokio::test]
async fn a_long_reply_arrives_in_order_and_only_its_failed_part_is_sent_again() {
    let world = World::new().await;
    let mut sends = 0;
    world.api.refuse(move |method, _| {
        sends += usize::from(method == "sendMessage");
        (method == "sendMessage" && sends == 2).then(|| refusal(502, "Bad Gateway"))
    });
    let sent = world.exchange(owner_says("Write a lot"), &long_reply()).await;
    assert!(sent.len() >= 3 && whole(&texts(&sent)));
    assert!(sent.iter().filter(|part| part.fields["entities"][0]["language"] == "rust").count() > 1);
    let calls = world.api.calls("sendMessage");
    assert!(calls.len() == sent.len() + 1 && calls[1] == calls[2]);
}

#[tokio::test]
async fn a_restart_between_two_parts_neither_loses_nor_repeats_one() {
    for database in Database::all().await {
        let mut world = World::on(database).await;
        let mut sends = 0;
        world.api.refuse(move |method, _| {
            sends += usize::from(method == "sendMessage");
            let mut throttled = refusal(429, "Too Many Requests: retry after 600");
            throttled["parameters"] = json!({"retry_after": 600});
            (method == "sendMessage" && sends == 2).then_some(throttled)
        });
        world.model.push(Answer::text(long_reply()));
        world.api.push(1, owner_says("Write a lot"));
        until("a second part", async || world.api.calls("sendMessage").len() == 2).await;
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        assert_eq!(world.api.calls("sendMessage").len(), 2, "it did not wait as it was told to");
        world.restart().await;
        world.settle().await;
        assert!(whole(&texts(&world.sent())));
        world.model.assert_clean();
    }
}

#[tokio::test]
async fn a_reply_whose_entities_are_refused_is_delivered_once_as_plain_text() {
    let world = World::new().await;
    world.api.refuse(|_, fields| {
        fields.get("entities").map(|_| refusal(400, "Bad Request: can't parse entities"))
    });
    let sent = world.exchange(owner_says("Hello"), "**a _b** c_ x<y").await;
    assert_eq!(texts(&sent), ["a _b c_ x<y"]);
    assert!(sent[0].fields["entities"].is_null());
}

#[tokio::test]
async fn an_update_that_comes_again_after_a_restart_is_not_run_again() {
    for database in Database::all().await {
        let mut world = World::on(database).await;
        world.model.push(Answer::text("Hello"));
        let update = world.api.push(1, owner_says("Hello"));
        world.settle().await;
        world.restart().await;
        assert!(world.deliver(update).await.is_empty());
        world.model.assert_clean();
    }
}

#[tokio::test]
async fn an_update_with_a_lower_id_after_a_silence_is_answered() {
    let world = World::new().await;
    world.exchange(owner_says("Hello"), "Hello").await;
    until("a fresh poll", async || world.api.calls("getUpdates").pop().unwrap()["offset"].is_null()).await;
    let mut update = owner_says("Hello");
    update["update_id"] = json!(3);
    assert_eq!(texts(&world.exchange(update, "Welcome").await), ["Welcome"]);
}

#[tokio::test]
async fn a_restart_between_taking_an_update_and_replying_loses_no_reply() {
    let mut world = World::new().await;
    world.model.push(Answer::hang()).push(Answer::text("Hello"));
    world.api.push(1, owner_says("Hello"));
    until("a call", async || world.model.requests().len() == 1).await;
    world.restart().await;
    world.settle().await;
    assert_eq!(texts(&world.sent()), ["Hello"]);
}

#[tokio::test]
async fn a_turn_that_had_called_a_tool_is_not_run_again() {
    let mut world = World::new().await;
    world.model.push(Answer::call("write_file", json!({"path": "a", "content": "x"}))).push(Answer::hang());
    world.api.push(1, owner_says("Write it"));
    until("a second call", async || world.model.requests().len() == 2).await;
    world.restart().await;
    assert!(world.message_after(0).await.text.starts_with("I was restarted"));
    world.model.assert_clean();
}

#[tokio::test]
async fn a_reply_that_reached_the_journal_but_not_the_outbox_is_sent_from_there() {
    let mut world = World::new().await;
    world.model.push(Answer::text("One")).push(Answer::hang()).push(Answer::text("Two"));
    world.deliver(owner_says("First")).await;
    world.api.push(1, owner_says("Second"));
    until("a second call", async || world.model.requests().len() == 2).await;
    world.node.stop().await;

    // What the turn would have journalled, had the process lived a moment longer.
    let service = ingrain_service::Service::open(world.options.clone()).await.unwrap();
    let conversation = service.conversations("main", "telegram", 1).await.unwrap().remove(0).id;
    let request = TurnRequest::new("telegram", Some(&conversation), Input::Message("Second".into()));
    service.send("main", request, &|_| {}, &Default::default()).await.unwrap();

    world.node = Node::start(&world.options).await;
    assert_eq!(world.message_after(1).await.text, "Two");
    world.model.assert_clean();
}

#[tokio::test]
async fn a_lasting_conflict_is_backed_off_from_and_shown_and_the_bot_recovers() {
    let world = World::new().await;
    let (attempts, mut attempted) = tokio::sync::mpsc::unbounded_channel();
    world.api.refuse(move |method, _| {
        (method == "getUpdates").then(|| {
            attempts.send(std::time::Instant::now()).ok();
            refusal(409, "Conflict: terminated by other getUpdates request")
        })
    });
    let mut times = Vec::new();
    while times.len() < 7 {
        times.extend(attempted.recv().await);
    }
    assert!(times[6] - times[5] >= 16 * TICK, "the wait did not grow");
    let status = world.status().await;
    assert!(status.state == BotState::Failing && status.problem.unwrap().contains("another program polls"));

    world.api.refuse(|_, _| None);
    assert_eq!(texts(&world.exchange(owner_says("Hello"), "Hello").await), ["Hello"]);
    let status = world.status().await;
    assert_eq!((status.state, status.handle.as_deref()), (BotState::Running, Some("@bot1_bot")));
}

#[tokio::test]
async fn two_bots_with_one_token_are_refused_at_the_start() {
    let world = World::with(Database::sqlite(), 1, &[], &(bot("one", 1, "") + &bot("two", 1, ""))).await;
    let refusal = world.node.bots.await.unwrap().unwrap_err().message;
    assert!(refusal.starts_with("[telegram.one] and [telegram.two] have the same token"), "{refusal}");
    assert!(world.api.state().calls.is_empty());
}

#[tokio::test]
async fn a_bot_that_cannot_run_says_why_and_the_rest_go_on() {
    let tables = [
        bot("a", 1, ""),
        bot("b", 1, "enabled = false"),
        bot("c", 3, ""),
        bot("d", 9, ""),
        bot("e", 2, "agent = 'nobody'"),
    ];
    let world = World::with(Database::sqlite(), 2, &[], &tables.concat()).await;
    assert_eq!(texts(&world.exchange(owner_says("Hello"), "Hello").await), ["Hello"]);
    let bots = async || world.node.service.bots().await.unwrap();
    until("a refusal", async || bots().await[2].state == BotState::Failing).await;
    let (states, problems): (Vec<_>, Vec<_>) =
        bots().await.into_iter().map(|bot| (bot.state, bot.problem.unwrap_or_default())).unzip();
    use BotState::*;
    assert_eq!(states, [Running, Disabled, Failing, Stopped, Stopped]);
    assert!(
        problems[2].contains("refuses the token") && !problems[2].contains("only-for-tests"),
        "{problems:?}"
    );
    assert!(problems[3].contains("TOKEN_9 is not set") && problems[4].contains("no agent `nobody`"));
}

#[tokio::test]
async fn one_node_polls_and_another_takes_over_when_it_dies() {
    for database in Database::all().await {
        let mut world = World::on(database).await;
        let second = Node::start(&world.options).await;
        world.exchange(owner_says("Hello"), "From the first").await;
        assert_eq!(world.api.calls("getMe").len(), 1);

        // With its database gone, it can neither work nor give the lease up.
        world.node.service.close().await;
        world.node.stop().await;
        world.node = second;
        world.clock.advance(SignedDuration::from_hours(1));
        world.exchange(owner_says("Hello"), "From the second").await;
        assert_eq!(texts(&world.sent()), ["From the first", "From the second"]);
    }
}
