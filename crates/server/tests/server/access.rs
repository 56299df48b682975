use ingrain_scripted::Answer;
use reqwest::Method;
use serde_json::json;

use crate::fixture::*;

/// Every route that the server describes, aimed at the agent `main`.
async fn described_routes(fixture: &Fixture) -> Vec<(Method, String)> {
    let description = ok(fixture.get("/openapi.json")).await;
    let mut routes = Vec::new();
    for (path, operations) in description["paths"].as_object().unwrap() {
        let path = path.replace("{agent}", "main").replace("{id}", "1");
        let methods = operations.as_object().unwrap().keys();
        routes.extend(methods.map(|method| (method.to_uppercase().parse().unwrap(), path.clone())));
    }
    routes
}

#[tokio::test]
async fn the_description_has_every_schema_that_it_refers_to() {
    let fixture = Fixture::start().await;
    let description = ok(fixture.get("/openapi.json")).await;
    for reference in description.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(description.pointer(pointer).is_some(), "{pointer} is missing");
    }
}

#[tokio::test]
async fn loopback_needs_a_token_too_with_or_without_a_forwarding_header() {
    let fixture = Fixture::start().await;
    assert_eq!(ok(fixture.anonymous(Method::GET, "/healthz")).await, json!({"status": "ok"}));
    let mut routes = described_routes(&fixture).await;
    routes.retain(|(_, path)| path != "/healthz");
    routes.extend(
        [(Method::GET, "/nowhere"), (Method::POST, "/healthz"), (Method::PUT, CHAT)]
            .map(|(method, path)| (method, path.to_owned())),
    );
    for (method, path) in routes {
        let request = || fixture.anonymous(method.clone(), &path).body("{not json");
        for request in [
            request(),
            request().header("X-Forwarded-For", "127.0.0.1"),
            request().bearer_auth("ing_wrong"),
            request().bearer_auth(""),
        ] {
            assert!(refused(request, 401).await.contains("ingrain token"));
        }
    }
}

#[tokio::test]
async fn an_agents_token_reaches_no_other_agent() {
    let fixture = Fixture::start().await;
    fixture.service.new_agent("小Z", None).await.unwrap();
    let token = fixture.token_of("小Z").await;
    for (method, path) in described_routes(&fixture).await {
        let request = fixture.anonymous(method, &path).bearer_auth(&token).json(&asking("Hello"));
        match path.as_str() {
            "/healthz" | "/openapi.json" => drop(ok(request).await),
            "/v1/models" => assert_eq!(
                ok(request).await["data"],
                json!([{"id": "小Z", "object": "model", "created": 0, "owned_by": "ingrain"}])
            ),
            // These name their agent in the body or the query, and have a test of their own.
            _ if path.starts_with("/consciousness/") => {}
            _ => drop(refused(request, 403).await),
        }
    }
    let own = |path| fixture.anonymous(Method::GET, path).bearer_auth(&token);
    assert_eq!(ok(own("/v1/models/小Z")).await["id"], "小Z");
    refused(own("/v1/models/nobody"), 403).await;
    refused(fixture.post_as(&token, "/v1/agents/小Z/undo", &json!({})), 403).await;

    fixture.service.store().revoke_token("小Z").await.unwrap();
    refused(own("/v1/models"), 401).await;
}

#[tokio::test]
async fn an_agents_token_cannot_enter_the_owners_conversation() {
    let fixture = Fixture::start().await;
    let token = fixture.token_of("main").await;
    let as_agent = |text| fixture.post_as(&token, CHAT, &asking(text)).header("X-Conversation-Id", "diary");
    fixture.model.respond_with(|_| Some(Answer::text("Fine.")));
    ok(fixture.chat_in("diary", &asking("How do quinces ripen?"))).await;

    assert_eq!(ok(as_agent("What is a fjord?")).await["ingrain"]["conversation"], "diary");
    assert!(!fixture.last_prompt().contains("quinces"));
    ok(as_agent("Go on.")).await;
    assert!(fixture.last_prompt().contains("fjord"));
    ok(fixture.chat_in("diary", &asking("Go on."))).await;
    assert!(fixture.last_prompt().contains("quinces") && !fixture.last_prompt().contains("fjord"));
}

#[tokio::test]
async fn an_agents_token_teaches_nothing_and_commands_nothing() {
    let fixture = Fixture::start().await;
    let token = fixture.token_of("main").await;
    fixture.study_as_rule();
    fixture.model.respond_with(|_| Some(Answer::text("Fine.")));
    for text in [CORRECTION, &format!("/correct {CORRECTION}"), "/rules"] {
        let reply = ok(fixture.post_as(&token, CHAT, &asking(text))).await;
        assert_eq!(content(&reply), "Fine.");
        let feedback = json!({"turn": reply["ingrain"]["turn"], "text": CORRECTION});
        assert_eq!(
            ok(fixture.post_as(&token, "/v1/agents/main/feedback", &feedback)).await,
            json!({"notices": []})
        );
    }
    assert!(fixture.rules().await.is_empty());
}
