mod python;
mod stream;
mod typed;

use ingrain_scripted::Answer;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::fixture::*;

const EVENT: &str = "/consciousness/event";
const EVENTS: &str = "/consciousness/events";
const VERIFY: &str = "/consciousness/verify";
const ANCHOR: &str = "/consciousness/anchor";
const DISTILL: &str = "/consciousness/distill";

fn event(agent: &str, kind: &str, data: Value) -> Value {
    json!({"agent_id": agent, "type": kind, "data": data})
}

fn setting(agent: &str, layer: &str, key: &str, value: &str) -> Value {
    json!({"agent_id": agent, "layer": layer, "key": key, "value": value})
}

#[tokio::test]
async fn a_new_agent_predicts_and_misses() {
    let fixture = Fixture::start().await;
    let data = json!({"context": "订单", "predicted": "1,200"});
    let made = ok(fixture.post(EVENT, &event("大虾", "prediction", data.clone()))).await;
    assert!(made["recorded"] == true && made["log_id"].as_str().unwrap().starts_with("evt_"));
    let verified = ok(fixture.post(VERIFY, &json!({"prediction_id": made["log_id"], "actual": 1500}))).await;
    assert_eq!(verified["match"], false);
    assert_eq!(verified["error_analysis"], "Predicted “1,200”, and it was “1500”: too low by 300 (20%).");
    assert_eq!(verified["adjustment"], "Estimate higher in like cases.");

    let events = ok(fixture.get(&format!("{EVENTS}?agent_id=&type=&after="))).await["events"].take();
    let stamps = json!({"log_id": made["log_id"], "ts": events[0]["ts"].as_i64().unwrap()});
    assert_eq!(events[0], with(stamps, event("大虾", "prediction", data)));
    let later = ok(fixture.get(&format!("{EVENTS}?after={}", made["log_id"].as_str().unwrap()))).await;
    assert_eq!(later, json!({"events": [events[1]], "next": null}));
    assert_eq!(events[1]["type"], "prediction_error");
}

#[tokio::test]
async fn a_query_in_raw_utf8_works_as_curl_sends_it() {
    let fixture = Fixture::start().await;
    let mut connection = tokio::net::TcpStream::connect(fixture.address).await.unwrap();
    let headers = format!("Host: localhost\r\nAuthorization: Bearer {}\r\nConnection: close", fixture.token);
    connection
        .write_all(format!("GET {ANCHOR}?agent_id=小Z HTTP/1.1\r\n{headers}\r\n\r\n").as_bytes())
        .await
        .unwrap();
    let mut response = String::new();
    connection.read_to_string(&mut response).await.unwrap();
    let expected =
        r#"{"L3":{"name":"小Z","creator":null,"platform":"Ingrain"},"L2":{"current_mode":"normal"},"L1":{"#;
    assert!(response.contains(expected), "{response}");
}

#[tokio::test]
async fn first_requests_at_once_make_one_agent() {
    let fixture = Fixture::start().await;
    let posts = (0..8).map(|n| ok(fixture.post(EVENT, &event("luna", "reaction", json!({"n": n})))));
    futures::future::join_all(posts).await;
    assert_eq!(
        ok(fixture.get(&format!("{EVENTS}?agent_id=luna"))).await["events"].as_array().unwrap().len(),
        8
    );
}

#[tokio::test]
async fn a_refusal_names_what_is_valid_and_makes_no_agent() {
    let fixture = Fixture::start().await;
    let id = |made: Value| made["log_id"].as_str().unwrap().to_owned();
    let prediction = id(ok(fixture.post(EVENT, &event("main", "prediction", json!({"predicted": 1})))).await);
    let reaction = id(ok(fixture.post(EVENT, &event("main", "reaction", json!({})))).await);
    let verifying =
        |id: &str, actual: Value| fixture.post(VERIFY, &json!({"prediction_id": id, "actual": actual}));
    for (request, status, words) in [
        (
            fixture.post(EVENT, &event("new", "dream", json!({}))),
            400,
            "prediction, prediction_error, uncertainty",
        ),
        (fixture.post(EVENT, &event("new", "reaction", json!([1]))), 400, "object"),
        (
            fixture.post(EVENT, &event("new", "reaction", json!({"text": "x".repeat(300_000)}))),
            413,
            "256 KiB",
        ),
        (fixture.post(EVENT, &event("../new", "reaction", json!({}))), 400, "name"),
        (fixture.get(&format!("{EVENTS}?type=message")), 400, "identity_shift"),
        (fixture.get(&format!("{EVENTS}?after=soon")), 400, "evt_42"),
        (fixture.get(&format!("{EVENTS}?limit=0")), 400, "1 to 1000"),
        (fixture.get(ANCHOR), 400, "agent_id"),
        (fixture.post(ANCHOR, &setting("new", "L4", "mood", "calm")), 400, "L1, L2 or L3"),
        (fixture.post(ANCHOR, &json!({"agent_id": "new", "layer": "L2", "key": "mood"})), 400, "value"),
        (fixture.post(ANCHOR, &setting("main", "L3", "name", "Other")), 409, "Ingrain"),
        (verifying("evt_99999", json!(1)), 404, &prediction),
        (verifying("nonsense", json!(1)), 404, &prediction),
        (verifying(&reaction, json!(1)), 404, &prediction),
        (verifying(&prediction, json!(null)), 400, "`actual`"),
    ] {
        let message = refused(request, status).await;
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(fixture.service.agent_names().await.unwrap(), ["main"]);
}

#[tokio::test]
async fn an_agents_token_reads_the_shared_log_and_nothing_else_of_anothers() {
    let fixture = Fixture::start().await;
    fixture.service.new_agent("小Z", None).await.unwrap();
    let token = fixture.token_of("小Z").await;
    fixture.model.push(Answer::text("In autumn."));
    ok(fixture.chat(&asking("When do secret quinces ripen?"))).await;
    ok(fixture.post(ANCHOR, &setting("main", "L2", "secret key", "secret value"))).await;
    let made = ok(fixture.post(EVENT, &event("main", "prediction", json!({"predicted": 1})))).await;

    let get = |path: &str| fixture.anonymous(Method::GET, path).bearer_auth(&token);
    for agent in ["main", "nobody"] {
        for request in [
            fixture.post_as(&token, EVENT, &event(agent, "reaction", json!({}))),
            fixture.post_as(&token, ANCHOR, &setting(agent, "L2", "mood", "calm")),
            fixture.post_as(&token, DISTILL, &json!({"agent_id": agent})),
            fixture.post_as(&token, VERIFY, &json!({"prediction_id": made["log_id"], "actual": 2})),
            get(&format!("{ANCHOR}?agent_id={agent}")),
            get(&format!("/consciousness/predictions?agent_id={agent}")),
        ] {
            refused(request, 403).await;
        }
    }
    ok(fixture.post_as(&token, ANCHOR, &setting("小Z", "L2", "mood", "calm"))).await;
    let log = ok(get(EVENTS)).await;
    assert_eq!(
        [&log["events"][1]["data"]["predicted"], &log["events"][2]["data"]["value"]],
        [&json!(1), &json!("calm")]
    );
    assert!(!log.to_string().contains("secret"), "{log}");
}

#[tokio::test]
async fn a_session_becomes_notes_once_and_never_facts_about_the_owner() {
    let fixture = Fixture::start().await;
    let fact = json!({"quote": "I live in Oslo", "text": "The owner lives in Oslo.", "replaces": null});
    fixture.model.push(Answer::json(
        json!({"facts": [fact], "insights": ["The staging database moved to port 5433."]}),
    ));
    let session = json!({"agent_id": "大虾", "session_events": [
        {"type": "new_insight", "data": {"insight": "周五下午部署容易出故障"}},
        {"role": "user", "content": "I live in Oslo. The staging database moved to port 5433."},
        null,
    ]});
    let distilled = ok(fixture.post(DISTILL, &session)).await;
    assert_eq!([&distilled["distilled"], &distilled["insights_count"]], [&json!(true), &json!(2)]);
    let folder = fixture.home.path().join("agents/大虾");
    let notes = std::fs::read_to_string(folder.join(distilled["memory_file"].as_str().unwrap())).unwrap();
    assert!(
        notes.contains("容易出故障") && notes.contains("5433") && !folder.join("memory/USER.md").exists(),
        "{notes}"
    );
    assert_eq!(ok(fixture.post(DISTILL, &session)).await["insights_count"], 0);

    ok(fixture.post(EVENT, &event("大虾", "new_insight", json!({"text": "Quinces ripen off the tree."}))))
        .await;
    for count in [1, 0] {
        assert_eq!(ok(fixture.post(DISTILL, &json!({"agent_id": "大虾"}))).await["insights_count"], count);
    }
    fixture.model.assert_clean();
}
