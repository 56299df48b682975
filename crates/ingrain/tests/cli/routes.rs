//! Every route of the running binary, walked by each kind of caller against routes.txt.

use std::collections::BTreeSet;
use std::path::Path;

use ingrain_scripted::Answer;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::format::files_under;
use crate::remote::Pair;

/// `route` is like `GET /healthz`. Returns the status and the body.
pub async fn send(url: &str, route: &str, token: Option<&str>, body: &str) -> (u16, String) {
    let host = url.trim_start_matches("http://");
    let credentials = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
    // HTTP/1.0, so that the answer is not chunked and ends with the connection.
    let request = format!(
        "{route} HTTP/1.0\r\nHost: {host}\r\n{credentials}Content-Type: application/json\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let (mut connection, mut answer) = (TcpStream::connect(host).await.unwrap(), String::new());
    connection.write_all(request.as_bytes()).await.unwrap();
    connection.read_to_string(&mut answer).await.unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
}

struct Row {
    who: String,
    route: String,
    body: String,
}

impl Row {
    fn read(line: &str) -> Self {
        let mut cells = line.split('|').map(|cell| cell.trim().to_owned());
        let (who, route) = (cells.next().unwrap(), cells.next().unwrap());
        let body = cells.next().or(route.starts_with("POST").then(|| "{}".to_owned())).unwrap_or_default();
        Self { who, route, body }
    }

    /// For no token, a false one, the agent's, its relay's, another agent's, another's relay's and the
    /// owner's. `None` is admission.
    fn refusals(&self) -> [Option<u16>; 7] {
        let (unknown, forbidden) = (Some(401), Some(403));
        let (strangers, own, others) = match self.who.as_str() {
            "anyone" => (None, None, None),
            "token" => (unknown, None, None),
            "agent" => (unknown, None, forbidden),
            "owner" => (unknown, forbidden, forbidden),
            "console" => (unknown, unknown, unknown),
            other => panic!("routes.txt has an unknown caller `{other}`"),
        };
        [strangers, strangers, own, own, others, others, None]
    }
}

fn table() -> Vec<Row> {
    let text = std::fs::read_to_string("tests/cli/routes.txt").unwrap();
    let mut rows: Vec<Row> =
        text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(Row::read).collect();
    for file in files_under(Path::new("../console/assets")).into_keys() {
        let route = format!("GET /console/{}", file.display());
        let is_asset = [".js", ".css", ".svg"].iter().any(|ending| route.ends_with(ending));
        if is_asset && rows.iter().all(|row| row.route != route) {
            rows.push(Row::read(&format!("console | {route}")));
        }
    }
    rows
}

/// A router cannot be asked for its routes, so those outside the OpenAPI document are read from the source.
fn undocumented_paths() -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for folder in ["../console/src", "../mcp-server/src", "../server/src"] {
        for (file, source) in files_under(Path::new(folder)) {
            let prefix = if file.starts_with("api") { "/console/api" } else { "" };
            for call in String::from_utf8(source).unwrap().split(".route(").skip(1) {
                let path = call.trim_start().strip_prefix('"').and_then(|rest| rest.split('"').next());
                paths.extend(path.map(|path| format!("{prefix}{path}")));
            }
        }
    }
    paths
}

#[tokio::test]
async fn no_route_is_missing_from_the_table() {
    let (pair, table) = (Pair::start().await, table());
    let listed: BTreeSet<&str> = table.iter().map(|row| row.route.split('?').next().unwrap()).collect();
    let (_, document) = send(&pair.url, "GET /openapi.json", Some(&pair.token), "").await;
    let document: Value = serde_json::from_str(&document).unwrap();
    let mut routes = BTreeSet::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        let methods = operations.as_object().unwrap().keys();
        routes.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    for path in undocumented_paths() {
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            let route = format!("{method} {path}");
            if send(&pair.url, &route, Some(&pair.token), "").await.0 != 405 {
                routes.insert(route);
            }
        }
    }
    assert!(["GET /healthz", "POST /mcp", "GET /console/api/home"].iter().all(|it| routes.contains(*it)));
    routes.retain(|route| !listed.contains(route.as_str()));
    assert!(routes.is_empty(), "say in routes.txt who may use {routes:#?}");
}

#[tokio::test]
async fn each_route_admits_those_whom_the_table_names_and_nobody_else() {
    let pair = Pair::start().await;
    pair.server.model.respond_with(|_| Some(Answer::text("Fine.")));
    pair.server.ok(&["agents", "new", "other"]).await;
    let prediction = pair.server.ok(&["predictions", "add", "Orders in May", "3"]).await;
    let mut tokens = vec![None, Some("ing_false".to_owned())];
    for (agent, kind) in [("main", ""), ("main", "--relay"), ("other", ""), ("other", "--relay")] {
        let line = format!("token new {agent}{kind} --agent {agent} {kind}");
        tokens.push(Some(pair.server.ok(&Vec::from_iter(line.split_whitespace())).await.trim().to_owned()));
    }
    tokens.push(Some(pair.token.clone()));

    let mut faults = Vec::new();
    for row in table() {
        let route = row.route.replace("{agent}", "main").replace("{id}", "1");
        let body = row.body.replace("{prediction}", prediction.trim());
        let mut refusals = Vec::new();
        for token in &tokens {
            let (status, answer) = send(&pair.url, &route, token.as_deref(), &body).await;
            refusals.push(matches!(status, 401 | 403).then_some(status));
            if matches!(status, 405 | 500) || answer.contains("there is no route") {
                faults.push(format!("{route} answers {status} {answer}"));
            }
        }
        if refusals != row.refusals() {
            faults.push(format!("{route} is listed as `{}`, but refuses with {refusals:?}", row.who));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
