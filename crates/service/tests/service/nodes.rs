use std::time::Duration;

use ingrain_agent::TurnReport;
use ingrain_scripted::Answer;
use ingrain_service::{ErrorKind, Response, Service, ServiceError};
use jiff::SignedDuration;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::world::*;

async fn on_postgres() -> World {
    World::on_each_database("")
        .await
        .into_iter()
        .find(|world| !world.service.store().location().is_sqlite())
        .unwrap()
}

async fn ask(node: &Service, conversation: &str, text: &str) -> Result<TurnReport, ServiceError> {
    match node.send("main", message(conversation, text), &|_| {}, &CancellationToken::new()).await? {
        Response::Turn(report) => Ok(*report),
        Response::Text(text) => panic!("{text}"),
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn turns_of_one_conversation_on_two_nodes_each_see_all_before_them() {
    let world = on_postgres().await;
    world.exchange("other", "hello", "Hi.").await;
    let (second, _home) = world.node().await;
    world.model.respond_with(|_| Some(Answer::text("Right.").delay(Duration::from_millis(30))));
    let nodes = [&world.service, &second];
    for turn in futures::future::join_all((0..8).map(|n| ask(nodes[n % 2], "one", "go on"))).await {
        turn.unwrap();
    }
    let lengths: Vec<usize> =
        world.model.requests()[1..].iter().map(|it| it["messages"].as_array().unwrap().len()).collect();
    assert_eq!(lengths, [2, 4, 6, 8, 10, 12, 14, 16]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_rule_learned_on_one_node_is_in_the_next_prompt_of_another() {
    let world = on_postgres().await;
    world.exchange("one", "hello", "Hi.").await;
    let (second, _home) = world.node().await;
    world.model.push(Answer::text("Hi."));
    ask(&second, "two", "hello").await.unwrap();
    world.model.push(reading(json!({"text": "Call me Captain."})));
    world.model.respond_with(|request| {
        request.get("response_format").is_none().then(|| Answer::text("Aye, Captain."))
    });
    world.say("three", "/correct Always call me Captain.").await;
    let report = ask(&second, "two", "hello again").await.unwrap();
    assert!(world.last_prompt().contains("Call me Captain."));
    assert_eq!(report.record.rules.len(), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_stalled_node_loses_the_conversation_and_cannot_write_to_it_afterwards() {
    let world = on_postgres().await;
    world.exchange("one", "hello", "Hi.").await;
    let (second, _home) = world.node().await;
    world.model.push(Answer::text("Too late.").delay(Duration::from_secs(2))).push(Answer::text("In time."));
    let taking_over = async {
        while world.model.requests().len() < 2 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        world.clock.advance(SignedDuration::from_secs(16));
        ask(&second, "one", "second").await
    };
    let (stalled, taken) = tokio::join!(ask(&world.service, "one", "first"), taking_over);
    assert_eq!(
        (stalled.unwrap_err().kind, taken.unwrap().reply.as_str()),
        (ErrorKind::Unavailable, "In time.")
    );
    world.exchange("one", "third", "Fine.").await;
    assert!(!world.last_prompt().contains("Too late."));
}
