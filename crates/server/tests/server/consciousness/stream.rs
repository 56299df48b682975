use std::time::Duration;

use ingrain_server::Patience;
use reqwest::{Method, Response};
use serde_json::json;

use super::{EVENT, EVENTS, event};
use crate::fixture::*;

async fn read_until(response: &mut Response, words: &str) -> String {
    let mut text = String::new();
    while !text.contains(words) {
        text += str::from_utf8(&response.chunk().await.unwrap().unwrap()).unwrap();
    }
    text
}

#[tokio::test]
async fn a_stream_resumes_follows_its_filter_and_does_not_hold_up_a_stopping_server() {
    let mut fixture =
        Fixture::with(Patience { stopping: Duration::from_secs(600), ..Patience::default() }).await;
    let post = |kind, text| ok(fixture.post(EVENT, &event("main", kind, json!({"text": text}))));
    let seen = post("reaction", "seen").await;
    post("reaction", "missed").await;
    let request = fixture.get(&format!("{EVENTS}?type=reaction")).header("Accept", "text/event-stream");
    let mut response =
        request.header("Last-Event-ID", seen["log_id"].as_str().unwrap()).send().await.unwrap();
    post("uncertainty", "filtered").await;
    let live = post("reaction", "live").await;

    let text = read_until(&mut response, "live").await;
    assert!(text.contains("missed") && !text.contains("seen") && !text.contains("filtered"), "{text}");
    assert!(text.contains(&format!("id: {}\n", live["log_id"].as_str().unwrap())));
    fixture.stop.cancel();
    assert_eq!(response.text().await.unwrap(), "");
    (&mut fixture.running).await.unwrap();
}

#[tokio::test]
async fn a_revoked_token_gets_no_further_event() {
    let fixture = Fixture::start().await;
    let request = fixture.anonymous(Method::GET, &format!("{EVENTS}?stream=true"));
    let response = request.bearer_auth(fixture.token_of("main").await).send().await.unwrap();
    fixture.service.store().revoke_token("main").await.unwrap();
    ok(fixture.post(EVENT, &event("main", "reaction", json!({})))).await;
    let stream = Stream::read(response).await;
    assert_eq!((stream.events.len(), &stream.last()["error"]["type"]), (1, &json!("authentication_error")));
}
