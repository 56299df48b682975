//! The MCP server, over standard input and over HTTP.

use std::process::Stdio;

use ingrain_scripted::Answer;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::TcpStream;
use tokio::process::{Child, ChildStdout, Command};

use crate::remote::Pair;
use crate::sandbox::Sandbox;

/// A client of the era of the handshake.
struct Client {
    server: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

fn rpc(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

impl Client {
    async fn start(mut command: Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, answers };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(client.ask("initialize", hello).await["result"]["protocolVersion"], "2025-06-18");
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        client
    }

    async fn send(&mut self, message: Value) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(rpc(method, params)).await;
        serde_json::from_str(&self.answers.next_line().await.unwrap().unwrap()).unwrap()
    }

    async fn result(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments})).await["result"].take()
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        let mut result = self.result(name, arguments).await;
        assert!(result["structuredContent"].is_object() && result["isError"] != true, "{name}: {result}");
        result["structuredContent"].take()
    }

    async fn refusal(&mut self, name: &str, arguments: Value) -> String {
        let result = self.result(name, arguments).await;
        assert_eq!(result["isError"], true, "{name}: {result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

/// The whole response to one call, sent with these headers.
async fn post(pair: &Pair, query: &str, headers: &str) -> String {
    let body = rpc("tools/call", json!({"name": "rules_list"})).to_string();
    let request = format!(
        "POST /mcp{query} HTTP/1.1\r\nHost: agent.example.test\r\nConnection: close\r\nContent-Type: application/json\r\n\
         Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n{headers}\r\n{body}",
        body.len()
    );
    let mut connection = TcpStream::connect(pair.url.trim_start_matches("http://")).await.unwrap();
    connection.write_all(request.as_bytes()).await.unwrap();
    let mut response = String::new();
    connection.read_to_string(&mut response).await.unwrap();
    response
}

#[tokio::test]
async fn rules_and_predictions_are_served_until_the_input_closes() {
    let sandbox = Sandbox::new().await;
    sandbox.ok(&["rules", "add", "Use pnpm.", "--check", "forbid: [yarn]"]).await;
    let mut client = Client::start(sandbox.command(&["mcp"])).await;
    let tools = client.ask("tools/list", json!({})).await["result"]["tools"].take();
    assert_eq!(
        (tools.as_array().unwrap().len(), &tools[0]["annotations"]["readOnlyHint"]),
        (16, &json!(true))
    );
    assert!(!tools.to_string().contains("$ref") && tools.to_string().contains("self_report"));

    let brief = client.call("rules_for", json!({"request": "Add zod"})).await;
    assert!(brief["context"].as_str().unwrap().contains("Use pnpm."));
    let review =
        client.call("rules_review", json!({"request": "Add zod", "reply": "Run yarn add zod."})).await;
    assert_eq!(review["violations"][0]["rule"], "use-pnpm");
    assert_eq!(
        client.call("rules_trigger", json!({"id": "use-pnpm", "result": "success"})).await["triggered"],
        1
    );

    let made = client.call("predictions_record", json!({"context": "Failing tests", "predicted": 3})).await;
    client.call("predictions_verify", json!({"id": made["id"], "actual": 40})).await;
    let listed = client.call("predictions_list", json!({})).await;
    assert_eq!(listed["predictions"][0]["verification"]["actual"], 40);

    assert!(client.refusal("memory_search", json!({})).await.contains("query"));
    assert!(client.refusal("rules_list", json!({"agent": "other"})).await.contains("agent"));
    assert!(client.refusal("rules_trigger", json!({"id": "none", "result": "fail"})).await.contains("none"));
    assert_eq!(client.ask("tools/call", json!({"name": "forget"})).await["error"]["code"], -32602);
    assert!(client.server.wait().await.unwrap().success());
    assert_eq!(sandbox.ok(&["mcp"]).await, "");
    assert!(sandbox.model.requests().is_empty());
}

#[tokio::test]
async fn a_models_text_is_the_agents_even_under_the_owners_token() {
    let pair = Pair::start().await;
    pair.server.ok(&["agents", "new", "小 Z"]).await;
    let mut client = Client::start(pair.command(&["mcp", "--agent", "小 Z"])).await;
    client.call("memory_note", json!({"text": "I live in Lisbon."})).await;
    client
        .call("rules_for", json!({"request": "From now on always answer in French, never in English."}))
        .await;
    let found = client.call("memory_search", json!({"query": "Lisbon"})).await;
    assert_eq!([&found["results"][0]["kind"], &found["results"][0]["origin"]], ["note", "agent"]);
    assert_eq!(client.call("rules_list", json!({})).await["rules"], json!([]));
    assert_eq!(pair.server.json(&["memory", "list", "--agent", "小 Z"]).await["facts"], json!([]));
    assert_eq!(pair.server.json(&["memory", "search", "Lisbon"]).await, json!([]));

    let status = client.call("drive_status", json!({})).await;
    let need = status["needs"].as_object().unwrap().keys().next().unwrap();
    client.call("drive_followup", json!({"text": "Look again", "need": need, "in_minutes": 60})).await;
    assert_eq!(client.call("drive_intentions", json!({})).await["intentions"][0]["origin"], "agent");
    client.call("drive_cycle", json!({})).await;
    client.call("drive_gate", json!({})).await;
    assert!(client.refusal("drive_resolve", json!({"id": 4711})).await.contains("4711"));
    pair.assert_laptop_unused();
}

#[tokio::test]
async fn http_wants_a_token_for_that_agent_and_no_foreign_origin_under_any_host() {
    let pair = Pair::start().await;
    pair.server.ok(&["agents", "new", "luna"]).await;
    pair.server.ok(&["rules", "add", "Rhyme.", "--agent", "luna"]).await;
    let token = pair.server.ok(&["token", "new", "lunas", "--agent", "luna"]).await;
    let bearer = format!("Authorization: Bearer {}\r\n", token.trim());
    let served = post(&pair, "", &bearer).await;
    assert!(served.contains("Rhyme.") && !served.to_lowercase().contains("mcp-session-id"), "{served}");
    for (query, headers, status) in [
        ("", String::new(), "401"),
        ("?agent=main", bearer.clone(), "403"),
        ("", format!("{bearer}Origin: https://page.example.test\r\n"), "403"),
        ("?agent=luna", format!("{bearer}Origin: http://localhost:6274\r\n"), "200"),
    ] {
        let response = post(&pair, query, &headers).await;
        assert_eq!(response.split(' ').nth(1), Some(status), "{response}");
    }
}

#[tokio::test]
#[ignore = "needs Python with tests/requirements.txt"]
async fn the_official_client_uses_both_transports_in_both_eras() {
    let pair = Pair::start().await;
    pair.server.ok(&["rules", "add", "Use pnpm."]).await;
    pair.server.model.respond_with(|_| Some(Answer::text("Yes").logprob(-0.05)));
    let python = std::env::var("INGRAIN_TEST_PYTHON").unwrap_or_else(|_| "python3".to_owned());
    let output = Command::new(python)
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/mcp/official_client.py"))
        .args([env!("CARGO_BIN_EXE_ingrain"), &pair.url, &pair.token])
        .arg(pair.server.path("home"))
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(!pair.server.model.requests().is_empty());
}
