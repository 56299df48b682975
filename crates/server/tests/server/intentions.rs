use serde_json::json;

use crate::fixture::*;

const INTENTIONS: &str = "/v1/agents/main/intentions";

#[tokio::test]
async fn the_owner_sets_and_steers_tasks_and_an_agents_token_only_its_own_followups() {
    let fixture = Fixture::start().await;
    let token = fixture.token_of("main").await;
    let task = json!({"text": "stretch", "kind": "reminder", "when": "every weekday at 8"});
    refused(fixture.post_as(&token, INTENTIONS, &task), 403).await;
    let added = ok(fixture.post(INTENTIONS, &task)).await;
    assert_eq!(
        (&added["source"], &added["schedule"]["cron"]),
        (&json!("schedule"), &json!("0 8 * * 1,2,3,4,5"))
    );
    let (path, cancel) = (format!("{INTENTIONS}/{}", added["id"]), json!({"action": "cancel"}));
    refused(fixture.post_as(&token, &path, &cancel), 403).await;
    refused(fixture.post_as(&token, &format!("{path}/answer"), &json!({"text": "a"})), 403).await;
    assert!(
        refused(fixture.post(&format!("{path}/answer"), &json!({"text": "a"})), 400)
            .await
            .contains("not a question")
    );
    assert_eq!(ok(fixture.post(&path, &cancel)).await["status"], "cancelled");
    refused(fixture.post(&path, &cancel), 409).await;
    refused(fixture.get(&format!("{INTENTIONS}/99")), 404).await;
    refused(fixture.post(INTENTIONS, &json!({"text": "x", "when": "whenever"})), 400).await;

    let followup = json!({"text": "check the build", "need": "closure", "when": "2h"});
    let id = ok(fixture.post_as(&token, "/v1/agents/main/followups", &followup)).await["id"].clone();
    ok(fixture.post_as(&token, &format!("{INTENTIONS}/{id}"), &json!({"action": "done"}))).await;
    assert_eq!(ok(fixture.get(INTENTIONS)).await, json!({"intentions": []}));
    assert_eq!(ok(fixture.get(&format!("{INTENTIONS}?all=true"))).await["intentions"][0]["id"], id);
    assert_eq!(ok(fixture.get("/v1/agents/main/briefing")).await["text"], json!(null));
}
