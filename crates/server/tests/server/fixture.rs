//! A real server on loopback, over a real service and a scripted model.

use std::fs;
use std::net::SocketAddr;
use std::time::Duration;

use ingrain_agent::{Outcome, TurnRecord};
use ingrain_model::Retries;
use ingrain_scripted::{Answer, ScriptedModel};
use ingrain_server::{Patience, Server};
use ingrain_service::{Caller, Home, Options, Service};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

pub const CHAT: &str = "/v1/chat/completions";
pub const CORRECTION: &str = "From now on, never use the word delve.";
pub const RULE: &str = "Never use the word delve.";

pub struct Fixture {
    pub model: ScriptedModel,
    pub service: Service,
    pub address: SocketAddr,
    pub token: String,
    pub stop: CancellationToken,
    pub running: JoinHandle<()>,
    pub home: TempDir,
    http: reqwest::Client,
}

impl Fixture {
    pub async fn start() -> Self {
        Self::with(Patience::default()).await
    }

    pub async fn with(patience: Patience) -> Self {
        let (model, home) = (ScriptedModel::start().await, TempDir::new().unwrap());
        let config = format!(
            "model = 'test/model'\nembeddings = 'none'\nlanguage = 'en'\n\
             [providers.test]\nkind = 'openai-compatible'\nbase_url = '{0}'\ncontext = 32768\n\
             [providers.seeing]\nbase_url = '{0}'\nimages = true\n",
            model.base_url()
        );
        fs::write(home.path().join("config.toml"), config).unwrap();
        let options = Options { retries: Retries::instant(), ..Options::new(Home::at(home.path())) };
        let service = Service::open(options).await.unwrap();
        service.agent("main").await.unwrap();
        let (server, stop) = (Server::listen("127.0.0.1:0").await.unwrap(), CancellationToken::new());
        Self {
            address: server.address(),
            token: service.owner_token().unwrap(),
            running: tokio::spawn(server.run(service.clone(), patience, stop.clone())),
            http: reqwest::Client::builder().no_proxy().build().unwrap(),
            model,
            service,
            stop,
            home,
        }
    }

    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("http://{}{path}", self.address))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.anonymous(Method::GET, path).bearer_auth(&self.token)
    }

    pub fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        self.post_as(&self.token, path, body)
    }

    pub fn post_as(&self, token: &str, path: &str, body: &Value) -> RequestBuilder {
        self.anonymous(Method::POST, path).bearer_auth(token).json(body)
    }

    pub fn chat(&self, body: &Value) -> RequestBuilder {
        self.post(CHAT, body)
    }

    pub fn chat_in(&self, conversation: &str, body: &Value) -> RequestBuilder {
        self.chat(body).header("X-Conversation-Id", conversation.as_bytes())
    }

    pub async fn token_of(&self, agent: &str) -> String {
        self.service.issue_token(agent, Caller::Agent(agent.to_owned())).await.unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::write(self.home.path().join("agents/main").join(path), text).unwrap();
    }

    /// Lets the model read whatever it is asked to study as [`RULE`].
    pub fn study_as_rule(&self) {
        self.model.respond_with(|request| {
            let draft = json!({
                "kind": "rule", "text": RULE, "corrects_reply": true, "when": "", "unless": "",
                "category": "data", "checks": ["forbid: [delve]"], "request": "", "breaking_reply": "",
                "good_reply": "", "repeats": "", "contradicts": "",
            });
            request["messages"].to_string().contains("<owner_says>").then(|| Answer::json(draft))
        });
    }

    /// The messages of the model's latest request, as one text.
    pub fn last_prompt(&self) -> String {
        self.model.requests().last().unwrap()["messages"].to_string()
    }

    pub async fn rules(&self) -> Vec<Value> {
        ok(self.get("/v1/agents/main/rules")).await["rules"].as_array().unwrap().clone()
    }

    pub async fn outcomes(&self) -> Vec<Outcome> {
        let turns = self.service.store().events().agent("main").fetch::<TurnRecord>().await.unwrap();
        turns.into_iter().map(|turn| turn.event.outcome).collect()
    }

    pub async fn until_model_is_asked(&self) {
        until(async || !self.model.requests().is_empty()).await;
    }
}

pub async fn until(condition: impl AsyncFn() -> bool) {
    let waiting = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting).await.unwrap();
}

pub fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

pub fn asking(text: &str) -> Value {
    json!({"model": "main", "messages": [user(text)]})
}

pub fn with(mut body: Value, fields: Value) -> Value {
    body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    body
}

pub fn streaming(text: &str) -> Value {
    with(asking(text), json!({"stream": true}))
}

pub fn content(completion: &Value) -> &str {
    completion["choices"][0]["message"]["content"].as_str().unwrap()
}

pub async fn ok(request: RequestBuilder) -> Value {
    let response = request.send().await.unwrap();
    let (status, body) = (response.status(), response.text().await.unwrap());
    assert_eq!(status, 200, "{body}");
    serde_json::from_str(&body).unwrap()
}

/// The message of an error that has this status and the documented shape.
pub async fn refused(request: RequestBuilder, expected: u16) -> String {
    let response = request.send().await.unwrap();
    let (url, status, body) = (response.url().clone(), response.status(), response.text().await.unwrap());
    assert_eq!(status, expected, "{url}: {body}");
    let body: Value = serde_json::from_str(&body).unwrap();
    assert!(body["error"]["type"].is_string(), "{body}");
    body["error"]["message"].as_str().unwrap().to_owned()
}

pub struct Stream {
    pub events: Vec<Value>,
    /// It ended with `[DONE]`.
    pub is_whole: bool,
}

impl Stream {
    pub async fn of(request: RequestBuilder) -> Self {
        Self::read(request.send().await.unwrap()).await
    }

    pub async fn read(response: reqwest::Response) -> Self {
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        let body = response.text().await.unwrap();
        let before_done = body.strip_suffix("data: [DONE]\n\n");
        let data = before_done.unwrap_or(&body).lines().filter_map(|line| line.strip_prefix("data: "));
        Self {
            events: data.map(|data| serde_json::from_str(data).unwrap()).collect(),
            is_whole: before_done.is_some(),
        }
    }

    pub fn text(&self) -> String {
        self.events.iter().filter_map(|chunk| chunk["choices"][0]["delta"]["content"].as_str()).collect()
    }

    pub fn last(&self) -> &Value {
        self.events.last().unwrap()
    }
}
