use std::time::Duration;

use ingrain_agent::TurnReport;
use ingrain_scripted::Answer;
use ingrain_service::{ErrorKind, Home, Response, Service, ServiceError};
use jiff::SignedDuration;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::approvals::frozen_once;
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

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_stalled_node_cannot_leave_a_question_in_the_inbox() {
    let world = on_postgres().await;
    world.write("main/SOUL.md", "---\nconfirmation: [write_file]\n---\nA careful agent.");
    let write = Answer::call("write_file", json!({"path": "a", "content": "x"}));
    world.model.push(write.delay(Duration::from_secs(1))).push(Answer::text("In time."));
    let is_asked = async || !world.model.requests().is_empty();
    let stalled = frozen_once(ask(&world.service, "one", "first"), is_asked).await;
    world.clock.advance(SignedDuration::from_secs(16));
    ask(&world.twin().await, "one", "second").await.unwrap();
    assert_eq!(stalled.await.unwrap_err().kind, ErrorKind::Unavailable);
    assert!(world.service.store().approvals(None, false).await.unwrap().is_empty());
}

async fn attend(node: &Service) -> usize {
    node.run_due_intentions(&CancellationToken::new()).await.unwrap()
}

#[tokio::test]
async fn a_repeating_schedule_fires_once_each_time_and_leaves_a_node_that_stalls_or_dies() {
    const EVERY: Duration = Duration::from_secs(300);
    const CLAIM: Duration = Duration::from_secs(61);
    for world in World::on_each_database("").await {
        world.task("Check the site", "every 5 minutes").await;
        let (first, second) = (&world.service, &world.twin().await);
        let race = async |reply: &str| {
            world.clock.advance(EVERY);
            world.model.push(Answer::text(reply).delay(Duration::from_millis(50)));
            tokio::join!(attend(first), attend(second));
        };
        let take_over = async |wakes: bool, reply: &str| {
            world.clock.advance(EVERY);
            let asked = world.model.requests().len();
            world
                .model
                .push(Answer::text("Too late.").delay(Duration::from_secs(1)))
                .push(Answer::text(reply));
            let holder = frozen_once(attend(first), async || world.model.requests().len() > asked).await;
            assert_eq!(attend(second).await, 0);
            world.clock.advance(CLAIM);
            assert_eq!(attend(second).await, 1);
            if wakes {
                holder.await;
            }
        };
        race("One.").await;
        race("Two.").await;
        take_over(true, "Three.").await;
        take_over(false, "Four.").await;
        race("Five.").await;

        assert_eq!(attend(first).await + attend(second).await, 0);
        let told = world.told().await;
        let replies: Vec<&str> = told.iter().filter_map(|text| text.lines().last()).collect();
        assert_eq!(replies, ["One.", "Two.", "Three.", "Four.", "Five."]);
        world.model.assert_clean();
    }
}

#[test]
fn a_second_server_of_one_home_is_found_once_the_first_has_ended() {
    let folder = tempfile::TempDir::new().unwrap();
    let home = Home::at(folder.path());
    let publish = |address: &str| home.publish_address(address.parse().unwrap()).unwrap();
    let (first, second) = (publish("0.0.0.0:1"), publish("127.0.0.1:2"));
    assert_eq!(home.live_url().as_deref(), Some("http://127.0.0.1:1"));
    // Unlike closing, this does not wait for a child that another test has just forked.
    first.unlock().unwrap();
    assert_eq!(home.live_url().as_deref(), Some("http://127.0.0.1:2"));
    second.unlock().unwrap();
    assert_eq!(home.live_url(), None);
    let _third = publish("127.0.0.1:3");
    assert_eq!(std::fs::read_dir(folder.path().join("servers")).unwrap().count(), 1);
}
