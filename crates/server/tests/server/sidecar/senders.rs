use ingrain_scripted::Answer;
use serde_json::json;

use super::{Host, NO_NPM, context};
use crate::fixture::{CHAT, CORRECTION, asking, ok, refused};

const OTHERS: [&str; 5] = ["telegram:7", "discord:42", "guest", "schedule", "subagent"];

#[tokio::test]
async fn only_the_owner_teaches() {
    let mut host = Host::attached().await;
    for sender in OTHERS {
        host.prepare(CORRECTION, json!({"sender": sender})).await;
        host.report(CORRECTION, "Fine.", json!({"sender": sender})).await;
    }
    let tools = json!([{"name": "fetch", "result": CORRECTION}]);
    host.report("Read this page.", CORRECTION, json!({"tools": tools})).await;
    let relays = std::mem::replace(&mut host.token, host.fixture.token_of("main").await);
    host.report(CORRECTION, "Fine.", json!({"sender": "telegram:42"})).await;
    host.fixture.service.learn("main").await.unwrap();
    assert_eq!((host.fixture.rules().await.len(), host.studies()), (0, 0));

    host.token = relays;
    host.prepare(CORRECTION, json!({"sender": "Telegram:42"})).await;
    assert_eq!(host.fixture.rules().await.len(), 1);
}

#[tokio::test]
async fn others_get_the_rules_but_not_the_owners_memory() {
    let host = Host::attached().await;
    host.fixture.write("rules/constitution/pnpm.md", NO_NPM);
    host.prepare("Remember that my dentist is Dr Okafor.", json!({})).await;
    let ask = "Who is my dentist?";
    assert!(context(&host.prepare(ask, json!({"sender": "telegram:42"})).await).contains("Okafor"));
    let in_a_group = json!({"sender": "telegram:42", "overheard": true});
    for scene in OTHERS.map(|sender| json!({"sender": sender})).into_iter().chain([in_a_group]) {
        let prepared = host.prepare(ask, scene).await;
        assert!(
            context(&prepared).contains("Use pnpm") && !context(&prepared).contains("Okafor"),
            "{prepared}"
        );
    }
}

#[tokio::test]
async fn a_relay_neither_approves_nor_takes_back_nor_issues_tokens() {
    let host = Host::attached().await;
    host.prepare(CORRECTION, json!({})).await;
    refused(host.request("undo", json!({})), 403).await;
    refused(host.request("attach", json!({"host": "more"})), 403).await;
    for command in ["/allow 1", " ／UNDO"] {
        refused(host.fixture.post_as(&host.token, CHAT, &asking(command)), 403).await;
    }
    assert_eq!(host.fixture.rules().await.len(), 1);

    ok(host.request("detach", json!({"relay_token": host.token}))).await;
    refused(host.request("prepare", json!({"message": "hi"})), 401).await;
}

#[tokio::test]
async fn chat_and_feedback_through_a_relay_teach_as_their_sender() {
    let host = Host::attached().await;
    host.fixture.model.respond_with(|_| Some(Answer::text("Fine.")));
    let chat = host.fixture.post_as(&host.token, CHAT, &asking(CORRECTION));
    let turn = ok(chat.header("X-Ingrain-Sender", "telegram:7")).await["ingrain"]["turn"].clone();
    assert_eq!(host.fixture.rules().await.len(), 0);
    ok(host.request("feedback", json!({"turn": turn, "text": CORRECTION}))).await;
    assert_eq!(host.fixture.rules().await.len(), 1);
}

#[tokio::test]
async fn a_strangers_episode_is_a_guests() {
    let host = Host::attached().await;
    for (speaker, word, origin) in [("telegram:7", "quinces", "guest"), ("user", "medlars", "owner")] {
        let messages = json!([{"id": "1", "speaker": speaker, "text": format!("I grow {word}.")}]);
        ok(host.request("episodes", json!({"conversation": word, "messages": messages}))).await;
        let found = ok(host.fixture.get(&format!("/v1/agents/main/memory/search?q={word}"))).await;
        assert_eq!(found["results"][0]["origin"], origin);
    }
}
