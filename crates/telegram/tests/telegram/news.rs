//! What the bot says unprompted.

use ingrain_agent::Announcement;
use ingrain_scripted::Database;
use ingrain_service::Service;
use ingrain_store::{Entry, NewApproval};
use ingrain_text::Origin;
use jiff::SignedDuration;

use crate::fake::refusal;
use crate::world::{OWNER, World, bot, owner_says, texts, until};

async fn announce(service: &Service, text: &str, is_timed: bool) {
    let entry = Entry::new("main", Origin::Agent, &Announcement { text: text.to_owned(), is_timed });
    service.store().append(vec![entry]).await.unwrap();
}

#[tokio::test]
async fn news_from_another_process_is_given_once() {
    for database in Database::all().await {
        let mut world = World::on(database).await;
        let other = Service::open(world.options.clone()).await.unwrap();
        announce(&other, "Good morning", false).await;
        assert_eq!(world.message_after(0).await.chat, OWNER);
        world.restart().await;
        world.exchange(owner_says("Hello"), "Hello").await;
        assert_eq!(texts(&world.sent()), ["Good morning", "Hello"]);
    }
}

#[tokio::test]
async fn a_briefing_and_a_question_wait_out_the_night_and_a_reminder_does_not() {
    let world = World::new().await;
    let service = &world.node.service;
    world.clock.advance(SignedDuration::from_hours(11));
    let question = NewApproval { agent: "main".into(), question: "May I?".into(), ..NewApproval::default() };
    service.store().write(move |tx| Box::pin(tx.ask(question))).await.unwrap();
    announce(service, "Briefing", false).await;
    announce(service, "Take the pill", true).await;
    world.message_after(0).await;
    assert_eq!(texts(&world.sent()), ["Take the pill"]);

    world.clock.advance(SignedDuration::from_hours(9));
    world.message_after(2).await;
    assert_eq!(texts(&world.sent()), ["Take the pill", "Briefing", "Waiting for your approval (#1): May I?"]);
}

#[tokio::test]
async fn news_waits_for_an_owner_who_has_yet_to_start_the_bot() {
    let world = World::new().await;
    let unknown = refusal(403, "Forbidden: bot can't initiate conversation with a user");
    world.api.refuse(move |method, _| (method == "sendMessage").then(|| unknown.clone()));
    announce(&world.node.service, "Good morning", false).await;
    until("an attempt", async || !world.api.calls("sendMessage").is_empty()).await;
    assert_eq!(world.status().await.unsent, 1);
    world.api.refuse(|_, _| None);
    assert_eq!(texts(&world.exchange(owner_says("Hello"), "Hello").await), ["Good morning", "Hello"]);
}

#[tokio::test]
async fn two_bots_of_one_agent_do_not_both_give_its_news() {
    let world = World::with(Database::sqlite(), 2, &[], &(bot("one", 1, "") + &bot("two", 2, ""))).await;
    for (count, news) in ["First", "Second"].into_iter().enumerate() {
        announce(&world.node.service, news, false).await;
        world.message_after(count).await;
    }
    assert_eq!(texts(&world.sent()), ["First", "Second"]);
}
