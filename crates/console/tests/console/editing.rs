use serde_json::{Value, json};

use crate::fixture::{Fixture, json_of, refusal};

fn with_text(mut file: Value, text: &str) -> Value {
    file["text"] = json!(text);
    file
}

#[tokio::test]
async fn a_file_that_changed_since_it_was_opened_is_not_overwritten() {
    for fixture in Fixture::on_each_database().await {
        let opened = fixture.get("file?path=SOUL.md").await;
        fixture.write("main/SOUL.md", "Edited by hand.\n");
        assert!(
            refusal(fixture.post("file", with_text(opened, "Stale.")).await, 409)
                .await
                .contains("has changed")
        );
        let reopened = fixture.get("file?path=SOUL.md").await;
        assert_eq!(reopened["text"], "Edited by hand.\n");
        let saved = json_of(fixture.post("file", with_text(reopened, "Fresh.\n")).await, 200).await;
        assert!(fixture.get(&format!("diff?id={}", saved["id"])).await.as_str().unwrap().contains("+Fresh."));
    }
}

#[tokio::test]
async fn what_the_agent_could_not_read_or_must_not_hold_is_not_saved() {
    let fixture = Fixture::start().await;
    let soul = fixture.get("file?path=SOUL.md").await;
    let lost = with_text(soul.clone(), "---\nmodel: nowhere/large\n---\nHello.");
    assert!(refusal(fixture.post("file", lost).await, 400).await.contains("nowhere"));
    for (path, text) in [
        ("rules/experience/a.md", "---\nchecks: [nonsense]\n---\nBe brief."),
        ("memory/../../../config.md", "x"),
        ("../../config.toml", "x"),
        ("needs.toml", "presett = 1"),
        ("workspace/a.md", "x"),
    ] {
        assert!(
            refusal(fixture.post("file", json!({"path": path, "text": text})).await, 400)
                .await
                .contains(path)
        );
    }
    assert_eq!(fixture.get("file?path=../../token").await["text"], "");
    assert_eq!(fixture.get("file?path=SOUL.md").await, soul);
}

#[tokio::test]
async fn looking_at_the_rules_runs_no_health_pass() {
    let fixture = Fixture::start().await;
    fixture.write("main/SOUL.md", "An agent.");
    fixture.write("main/rules/experience/brief.md", "Be brief.");
    assert_eq!(fixture.get("rules").await["health"]["health_score"], 100);
    assert_eq!(fixture.get("journal?kind=health_passed").await["items"], json!([]));
}
