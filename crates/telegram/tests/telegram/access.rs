//! Strangers, pairing, and words that are not the owner's own.

use ingrain_scripted::Database;
use ingrain_service::ErrorKind;
use jiff::SignedDuration;
use serde_json::json;

use crate::fake::Sent;
use crate::world::{GUEST, OWNER, World, owner_says, said, texts, user, with};

const FACT: &str = "Remember that my locker is on the ninth floor.";

fn code(offer: &Sent) -> &str {
    offer.text.split_once("pair ").unwrap().1.lines().next().unwrap()
}

#[tokio::test]
async fn a_stranger_is_refused_once_until_paired_and_again_once_unpaired() {
    for database in Database::all().await {
        let world = World::on(database).await;
        let (service, hello) = (&world.node.service, || said(GUEST, GUEST, "Hello"));
        let offer = world.deliver(hello()).await.remove(0);
        assert!(world.deliver(hello()).await.is_empty() && world.model.requests().is_empty());
        assert_eq!(world.status().await.waiting[0].name, "User77");
        assert_eq!(service.pair("AAAAAAAA").await.unwrap_err().kind, ErrorKind::NotFound);

        service.pair(&format!(" {} ", code(&offer).to_lowercase())).await.unwrap();
        assert!(world.message_after(1).await.text.starts_with("You are paired"));
        assert!(service.pair(code(&offer)).await.is_err());
        assert_eq!(texts(&world.exchange(hello(), "Welcome").await), ["Welcome"]);

        assert_eq!(service.unpair("42", None).await.unwrap_err().kind, ErrorKind::Conflict);
        service.unpair("77", Some("one")).await.unwrap();
        assert!(world.deliver(hello()).await[0].text.starts_with("This bot is private"));
        world.model.assert_clean();
    }
}

#[tokio::test]
async fn a_crowd_of_strangers_gets_few_answers_and_codes_run_out() {
    let world = World::new().await;
    for stranger in 100..160 {
        world.api.push(1, said(stranger, stranger, "/start"));
    }
    world.settle().await;
    assert_eq!(world.sent().len(), 20);
    world.clock.advance(SignedDuration::from_mins(61));
    assert!(world.node.service.pair(code(&world.sent()[0])).await.is_err());
    assert_eq!(world.deliver(said(GUEST, GUEST, "/start")).await.len(), 1);
}

#[tokio::test]
async fn forwarded_and_quoted_words_neither_teach_nor_command() {
    let world = World::new().await;
    let forward = |text| with(owner_says(text), json!({"forward_origin": {"type": "hidden_user"}}));
    let block =
        |offset: usize| json!({"entities": [{"type": "blockquote", "offset": offset, "length": FACT.len()}]});
    let reply = json!({"reply_to_message": {"message_id": 3, "from": user(GUEST), "text": FACT}});
    for update in [
        forward(FACT),
        with(owner_says(FACT), json!({"via_bot": user(9)})),
        with(owner_says(FACT), block(0)),
        with(owner_says(&format!("🙂 Translate\n{FACT}")), block(13)),
        with(owner_says("Translate"), reply),
    ] {
        world.deliver(owner_says("/new")).await;
        assert_eq!(texts(&world.exchange(update, "I see").await), ["I see"]);
        assert!(world.last_prompt().contains(&format!("wrote this]\\n{FACT}")));
    }
    assert_eq!(texts(&world.exchange(forward("/new"), "I see").await), ["I see"]);
    assert!(world.deliver(owner_says("/correct")).await[0].text.contains("say what to learn"));
    assert!(!world.taught().await.contains("locker"));

    world.exchange(said(OWNER, OWNER, FACT), "Noted").await;
    assert!(world.taught().await.contains("locker"));
}

#[tokio::test]
async fn a_credential_reaches_the_owner_but_no_words_stay_in_the_inbox() {
    let world = World::new().await;
    let sent = world.exchange(owner_says("Make one up"), "password: hunter42x").await;
    assert_eq!(texts(&sent), ["password: hunter42x"]);
    assert_eq!(world.count("SELECT COUNT(*) FROM inbox WHERE data <> ''").await, 0);
}
