use std::path::Path;

use ingrain_service::Caller;
use jiff::SignedDuration;
use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::fixture::{Fixture, Node, refusal};

async fn sign_in(node: &Node, credential: Value) -> Response {
    node.anonymous(Method::POST, "/console/sign-in").json(&credential).send().await.unwrap()
}

async fn code(node: &Node) -> Value {
    let link = ingrain_console::sign_in_link(&node.service, &node.url).await.unwrap();
    assert!(!link.contains(&node.service.owner_token().unwrap()));
    json!({"code": link.split_once("#code=").unwrap().1})
}

async fn cookie(node: &Node, credential: Value) -> String {
    let response = sign_in(node, credential).await;
    let (cookie, attributes) = response.headers()["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly") && attributes.contains("SameSite=Strict"));
    cookie.to_owned()
}

async fn status_with(node: &Node, cookie: &str) -> u16 {
    let request =
        node.anonymous(Method::GET, "/console/api/home").header("cookie", format!("other=1; {cookie}"));
    request.send().await.unwrap().status().as_u16()
}

fn files_in(folder: &Path) -> Vec<String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path.display().to_string()] })
        .collect()
}

#[tokio::test]
async fn no_route_answers_a_stranger_or_an_agents_token() {
    let Fixture { node, .. } = &Fixture::start().await;
    let agents = node.service.issue_token("bot", Caller::Agent("main".into())).await.unwrap();
    let sources: String =
        files_in(Path::new("src/api")).iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let routes = sources
        .split(".route(\"")
        .skip(1)
        .map(|rest| format!("/console/api{}", rest.split('"').next().unwrap()));
    let routes: Vec<String> = routes.chain(["/console/scripts/main.js".to_owned()]).collect();
    assert!(routes.len() > 30);
    for path in &routes {
        for (method, token) in [(Method::GET, ""), (Method::POST, agents.as_str())] {
            let request =
                node.anonymous(method, path).bearer_auth(token).header("cookie", "ingrain_session=guess");
            assert!(refusal(request.send().await.unwrap(), 401).await.contains("ingrain console"), "{path}");
        }
    }
    refusal(sign_in(node, json!({"token": agents})).await, 403).await;
    let root = node.anonymous(Method::GET, "/").send().await.unwrap();
    assert_eq!((root.url().path(), root.status().as_u16()), ("/console/", 401));
    assert!(root.text().await.unwrap().contains("sign-in.js"));
}

#[tokio::test]
async fn every_script_and_style_is_in_the_binary_under_a_strict_policy() {
    let Fixture { node, .. } = &Fixture::start().await;
    let session = cookie(node, code(node).await).await;
    for file in
        files_in(Path::new("assets")).iter().filter(|file| file.ends_with(".js") || file.ends_with(".css"))
    {
        let request =
            node.anonymous(Method::GET, &file.replacen("assets", "/console", 1)).header("cookie", &session);
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 200, "{file}");
        assert!(
            response.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'")
        );
    }
}

#[tokio::test]
async fn a_link_works_once_and_briefly_and_its_session_on_any_node_until_the_token_changes() {
    for fixture in Fixture::on_each_database().await {
        let (first, second) = (&fixture.node, &Node::start(fixture.options.clone()).await);
        let (used, late) = (code(first).await, code(first).await);
        assert_eq!(
            status_with(first, &format!("ingrain_session={}", late["code"].as_str().unwrap())).await,
            401
        );
        let (one, other) = tokio::join!(sign_in(first, used.clone()), sign_in(second, used));
        assert_ne!(one.status().is_success(), other.status().is_success());
        fixture.clock.advance(SignedDuration::from_mins(16));
        assert!(refusal(sign_in(first, late).await, 401).await.contains("expired"));

        let session = cookie(second, code(first).await).await;
        assert_eq!(status_with(first, &session).await, 200);
        first.service.rotate_owner_token().unwrap();
        assert_eq!(status_with(second, &session).await, 401);
    }
}

#[tokio::test]
async fn a_session_ends_on_signing_out_with_its_revoked_token_and_after_a_month() {
    let Fixture { node, clock, .. } = &Fixture::start().await;
    let laptop = node.service.issue_token("laptop", Caller::Owner).await.unwrap();
    let revoked = cookie(node, json!({"token": laptop})).await;
    let (left, aged) = (cookie(node, code(node).await).await, cookie(node, code(node).await).await);
    assert_eq!(status_with(node, &revoked).await, 200);
    node.service.store().revoke_token("laptop").await.unwrap();
    node.anonymous(Method::DELETE, "/console/sign-in").header("cookie", &left).send().await.unwrap();
    assert_eq!(
        [status_with(node, &revoked).await, status_with(node, &left).await, status_with(node, &aged).await],
        [401, 401, 200]
    );
    clock.advance(SignedDuration::from_hours(31 * 24));
    assert_eq!(status_with(node, &aged).await, 401);
}

#[tokio::test]
async fn a_post_from_another_origin_is_refused_even_with_the_cookie() {
    let Fixture { node, .. } = &Fixture::start().await;
    let session = cookie(node, code(node).await).await;
    let post = |name: &str, value: &str| {
        let request = node.anonymous(Method::POST, "/console/api/pause").json(&json!({"paused": true}));
        request.header("cookie", &session).header(name, value).send()
    };
    for (name, value) in [
        ("sec-fetch-site", "same-site"),
        ("sec-fetch-site", "cross-site"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
    ] {
        assert!(refusal(post(name, value).await.unwrap(), 403).await.contains("another site"));
    }
    assert_eq!(post("origin", &node.url).await.unwrap().status(), 200);
}

#[tokio::test]
async fn bad_requests_are_refused_with_their_cause() {
    let fixture = Fixture::start().await;
    assert!(refusal(fixture.post("send", json!({"words": "Hi"})).await, 400).await.contains("`text`"));
    assert!(
        refusal(fixture.post("send?agent=mian", json!({"text": "Hi"})).await, 404).await.contains("`main`")
    );
    let elsewhere = json!({"conversation": "telegram:group", "text": "Hi"});
    assert!(refusal(fixture.post("send", elsewhere).await, 400).await.contains("another channel"));
    refusal(sign_in(&fixture.node, json!({"token": "x".repeat(20_000)})).await, 413).await;
    let ending = fixture.send("console_a", &"x".repeat(1024 * 1024 + 1)).await;
    assert!(ending["type"] == "error" && ending["text"].as_str().unwrap().contains("1 MiB"));
}
