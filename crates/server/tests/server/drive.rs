use serde_json::json;

use crate::fixture::{Fixture, ok, refused};

const DRIVE: &str = "/v1/agents/main/drive";

#[tokio::test]
async fn an_outside_agent_takes_suggestions_and_brings_evidence_but_cannot_vouch() {
    let fixture = Fixture::start().await;
    fixture.write("needs.toml", "levels.'2.0'.base = 100\n[actions.backup]\nweight = 0\n");
    fixture.write("workspace/newsletter-draft.md", "New glaze. Open day in April.");
    let token = fixture.token_of("main").await;
    let post = |path: &str, body| fixture.post_as(&token, &format!("{DRIVE}/{path}"), &body);

    let action = ok(post("cycle", json!({"seed": 1}))).await["actions"][0].clone();
    assert!(action["material"].as_str().unwrap().contains("New glaze"), "{action}");
    assert_eq!(ok(fixture.get(&format!("{DRIVE}/status"))).await["gate"], "blocked");
    refused(post("satisfy", json!({"need": "expression"})), 403).await;
    refused(post("gate/1", json!({"evidence": "mark_satisfied"})), 403).await;
    refused(post("gate/1/run", json!({})), 403).await;
    refused(post("gate/1", json!({"reason": "I have finished it"})), 409).await;
    refused(post("gate/9", json!({})), 404).await;
    refused(fixture.post_as(&token, "/v1/agents/other/drive/gate/1", &json!({})), 403).await;
    for owners in ["audit", "mindstate"] {
        refused(
            fixture.anonymous(reqwest::Method::GET, &format!("{DRIVE}/{owners}")).bearer_auth(&token),
            403,
        )
        .await;
    }

    fixture.write("workspace/newsletter.md", "We have a new glaze, and the studio opens its doors in April.");
    assert_eq!(ok(post("gate/1", json!({"path": "newsletter.md"}))).await["evidence"], "file_created");
    assert_eq!(ok(fixture.get(&format!("{DRIVE}/gate"))).await["execution_rate"], 1.0);
    let history = ok(fixture.get(&format!("{DRIVE}/history?hours=1"))).await;
    assert!(history["history"][1]["needs"]["expression"].as_f64().unwrap() > 2.9, "{history}");

    let satisfy = |body| fixture.post(&format!("{DRIVE}/satisfy"), &body);
    refused(satisfy(json!({"need": "closure", "impact": 4})), 400).await;
    assert_eq!(ok(satisfy(json!({"need": "closure"}))).await["satisfaction"], 3.0);
    assert!(fixture.model.requests().is_empty());
}
