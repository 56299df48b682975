use std::process::Stdio;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::sandbox::Sandbox;

const LINE: &str =
    r#"{"ts":1746230400,"agent_id":"小Z","type":"prediction","data":{"predicted":3,"actual":4}}"#;

#[tokio::test]
async fn imported_events_are_listed_scored_and_exported_as_they_came() {
    let sandbox = Sandbox::new().await;
    sandbox.write("bad.jsonl", &format!("{LINE}\n{{\"ts\": 1746230400000"));
    let refused = sandbox.run(&["import", "events", "bad.jsonl"]).await;
    assert!(refused.code == 1 && refused.stderr.contains("bad.jsonl, line 2"), "{refused:?}");

    sandbox.write("events.jsonl", LINE);
    assert!(
        sandbox.ok(&["import", "events", "events.jsonl", "--dry-run"]).await.contains("would be imported: 1")
    );
    let imported = sandbox.json(&["import", "events", "events.jsonl"]).await;
    assert_eq!(imported, json!({"imported": 1, "already_present": 0, "new_agents": ["小Z"]}));
    assert!(sandbox.ok(&["events", "--type", "prediction"]).await.contains("predicted: 3; actual: 4"));
    assert_eq!(sandbox.json(&["predictions", "--agent", "小Z"]).await["predictions"][0]["status"], "wrong");
    assert_eq!(sandbox.ok(&["export", "events"]).await, format!("{LINE}\n"));
    assert_eq!(sandbox.ok(&["export", "events", "--agent", "main"]).await, "");
}

#[tokio::test]
async fn a_prediction_is_added_followed_and_verified() {
    let sandbox = Sandbox::new().await;
    let id = sandbox.ok(&["predictions", "add", "Monday's low", "-3", "--topic", "weather"]).await;
    let mut following = sandbox.command(&["events", "follow", "--after", id.trim()]);
    let mut following = following.stdout(Stdio::piped()).spawn().unwrap();
    assert!(sandbox.ok(&["predictions", "verify", id.trim(), "-5"]).await.contains("too high by 2"));
    let line = BufReader::new(following.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    assert!(line.contains("prediction_error"), "{line}");
    let listing = sandbox.ok(&["predictions"]).await;
    assert!(listing.contains("wrong") && listing.contains("weather  0/1"), "{listing}");
}

#[tokio::test]
async fn anchors_are_set_as_text_or_json_and_a_mistyped_agent_is_not_made() {
    let sandbox = Sandbox::new().await;
    assert!(sandbox.ok(&["anchors", "set", "L2", "mood", "平静"]).await.contains("  mood: 平静"));
    sandbox.ok(&["anchors", "set", "l2", "weights", r#"{"care": 0.9}"#]).await;
    let anchor = sandbox.json(&["anchors", "unset", "L2", "mood"]).await;
    assert_eq!(anchor["L2"], json!({"current_mode": "normal", "weights": {"care": 0.9}}));
    assert_eq!(sandbox.run(&["anchors", "set", "L4", "mood", "calm"]).await.code, 2);
    assert_eq!(sandbox.run(&["anchors", "--agent", "mian"]).await.code, 1);
}
