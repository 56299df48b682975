//! A running server, with a scripted model that plays every part.

use std::sync::Arc;
use std::time::Duration;

use ingrain_intentions::{Choice, NewIntention, Question, Sequel, Source};
use ingrain_model::Retries;
use ingrain_scripted::{Answer, Database, ScriptedModel};
use ingrain_server::{Patience, Server};
use ingrain_service::{Home, Options, Service};
use ingrain_store::ManualClock;
use reqwest::{Client, Method, RequestBuilder, Response};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

pub struct Node {
    pub service: Service,
    pub url: String,
    stop: CancellationToken,
    serving: JoinHandle<()>,
}

impl Node {
    pub async fn start(options: Options) -> Self {
        let (service, server) =
            (Service::open(options).await.unwrap(), Server::listen("127.0.0.1:0").await.unwrap());
        let (url, stop) = (format!("http://{}", server.address()), CancellationToken::new());
        let patience = Patience { stopping: Duration::from_millis(50), ..Patience::default() };
        Self {
            serving: tokio::spawn(server.run(service.clone(), patience, stop.clone())),
            service,
            url,
            stop,
        }
    }

    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        Client::builder().no_proxy().build().unwrap().request(method, format!("{}{path}", self.url))
    }

    pub async fn stop(&mut self) {
        self.stop.cancel();
        (&mut self.serving).await.unwrap();
    }
}

pub struct Fixture {
    pub node: Node,
    pub model: ScriptedModel,
    pub clock: Arc<ManualClock>,
    pub options: Options,
    _kept: (TempDir, Database),
}

impl Fixture {
    pub async fn start() -> Self {
        Self::on(Database::sqlite()).await
    }

    pub async fn on_each_database() -> Vec<Self> {
        futures::future::join_all(Database::all().await.into_iter().map(Self::on)).await
    }

    async fn on(database: Database) -> Self {
        let (model, folder) = (ScriptedModel::start().await, TempDir::new().unwrap());
        let config = format!(
            "model = 'work/large'\nembeddings = 'none'\nlanguage = 'en'\ntimezone = 'Asia/Shanghai'\n\
             [providers.work]\nbase_url = '{}'\n",
            model.base_url()
        );
        std::fs::write(folder.path().join("config.toml"), config).unwrap();
        let clock = Arc::new(ManualClock::new("2030-03-04T04:00:00Z".parse().unwrap()));
        let mut options = Options {
            clock: clock.clone(),
            retries: Retries::instant(),
            ..Options::new(Home::at(folder.path()))
        };
        options
            .environment
            .extend(database.url().map(|url| ("INGRAIN_DATABASE_URL".to_owned(), url.to_owned())));
        Self { node: Node::start(options.clone()).await, model, clock, options, _kept: (folder, database) }
    }

    fn owners(&self, method: Method, route: &str) -> RequestBuilder {
        let token = self.node.service.owner_token().unwrap();
        self.node.anonymous(method, &format!("/console/api/{route}")).bearer_auth(token)
    }

    pub async fn get(&self, route: &str) -> Value {
        json_of(self.owners(Method::GET, route).send().await.unwrap(), 200).await
    }

    pub async fn post(&self, route: &str, body: Value) -> Response {
        self.owners(Method::POST, route).json(&body).send().await.unwrap()
    }

    /// Returns the stream's last line.
    pub async fn send(&self, conversation: &str, text: &str) -> Value {
        let lines = self
            .post("send", json!({"conversation": conversation, "text": text}))
            .await
            .text()
            .await
            .unwrap();
        serde_json::from_str(lines.lines().last().unwrap()).unwrap()
    }

    /// Returns the turn's id.
    pub async fn exchange(&self, conversation: &str, text: &str, reply: &str) -> Value {
        self.model.push(Answer::text(reply).usage(90, 0, 10));
        self.send(conversation, text).await["turn"].take()
    }

    /// As a task does that cannot go on alone.
    pub async fn ask_owner(&self, agent: &str) {
        let choice = |label: &str, merit: &str| Choice { label: label.into(), merit: merit.into() };
        let question = Question {
            options: vec![choice("By train", "Cheaper"), choice("By air", "Quicker")],
            plan: Some("Book the journey, and then the hotel.".into()),
            ..Question::new("How will you travel to Lyon?")
        };
        let pool = self.node.service.pool(agent).await.unwrap();
        pool.add(NewIntention::question(Source::Owner, question, Sequel::Nothing)).await.unwrap();
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.node.service.home().path().join("agents").join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
}

pub async fn json_of(response: Response, status: u16) -> Value {
    let (got, text) = (response.status().as_u16(), response.text().await.unwrap());
    assert_eq!(got, status, "{text}");
    serde_json::from_str(&text).unwrap()
}

pub async fn refusal(response: Response, status: u16) -> String {
    json_of(response, status).await["error"]["message"].as_str().unwrap().to_owned()
}

/// A capable model's reading of a correction of the last reply.
pub fn rule_reading(text: &str) -> Answer {
    Answer::json(json!({
        "kind": "rule", "text": text, "corrects_reply": true, "when": "", "unless": "", "category": "data", "checks": [],
        "request": "", "breaking_reply": "", "good_reply": "", "repeats": "", "contradicts": "",
    }))
}
