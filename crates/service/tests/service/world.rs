//! A home, a database and a strict scripted model.

use std::path::PathBuf;
use std::sync::Arc;

use ingrain_agent::{Input, TurnReport, TurnRequest};
use ingrain_model::Retries;
use ingrain_scripted::{Answer, Database, ScriptedModel};
use ingrain_service::{Home, Options, Response, Service, ServiceError};
use ingrain_store::ManualClock;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

pub struct World {
    pub model: ScriptedModel,
    pub service: Service,
    pub clock: Arc<ManualClock>,
    options: Options,
    _kept: (TempDir, Database),
}

impl World {
    /// `settings` come first in config.toml, so they may open with keys of its top level.
    pub async fn new(settings: &str) -> Self {
        Self::on(Database::sqlite(), settings).await
    }

    pub async fn on_each_database(settings: &str) -> Vec<Self> {
        futures::future::join_all(
            Database::all().await.into_iter().map(|database| Self::on(database, settings)),
        )
        .await
    }

    async fn on(database: Database, settings: &str) -> Self {
        let (model, folder) = (ScriptedModel::start().await, TempDir::new().unwrap());
        let url = model.base_url();
        let config = format!(
            "model = 'work/large'\nembeddings = 'none'\nlanguage = 'en'\ntimezone = 'UTC'\n{settings}\n\
             [providers.work]\nbase_url = '{url}'\n[providers.narrow]\nbase_url = '{url}'\ncontext = 3000\n\
             [providers.tiny]\nbase_url = '{url}'\nsmall = true\n"
        );
        std::fs::write(folder.path().join("config.toml"), config).unwrap();
        let clock = Arc::new(ManualClock::new("2030-03-04T12:00:00Z".parse().unwrap()));
        let mut options = Options {
            clock: clock.clone(),
            retries: Retries::instant(),
            ..Options::new(Home::at(folder.path()))
        };
        options
            .environment
            .extend(database.url().map(|url| ("INGRAIN_DATABASE_URL".to_owned(), url.to_owned())));
        Self {
            model,
            service: Service::open(options.clone()).await.unwrap(),
            clock,
            options,
            _kept: (folder, database),
        }
    }

    pub async fn restart(&mut self) {
        self.service.close().await;
        self.service = Service::open(self.options.clone()).await.unwrap();
    }

    /// `path` starts with the agent's name.
    /// Another node: the same configuration and database, and an empty home.
    pub async fn node(&self) -> (Service, TempDir) {
        let folder = TempDir::new().unwrap();
        let options = Options {
            home: Home::at(folder.path()),
            config: Some(self.service.config().clone()),
            ..self.options.clone()
        };
        (Service::open(options).await.unwrap(), folder)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.service.home().path().join("agents").join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    pub async fn send(&self, agent: &str, request: TurnRequest) -> Result<Response, ServiceError> {
        self.service.send(agent, request, &|_| {}, &CancellationToken::new()).await
    }

    pub async fn ask(&self, agent: &str, conversation: &str, text: &str) -> Result<TurnReport, ServiceError> {
        match self.send(agent, message(conversation, text)).await? {
            Response::Turn(report) => Ok(*report),
            Response::Text(reply) => Ok(TurnReport { reply, ..TurnReport::default() }),
        }
    }

    pub async fn say(&self, conversation: &str, text: &str) -> TurnReport {
        self.ask("main", conversation, text).await.unwrap()
    }

    pub async fn exchange(&self, conversation: &str, text: &str, reply: &str) -> TurnReport {
        self.model.push(Answer::text(reply));
        self.say(conversation, text).await
    }

    pub fn last_request(&self) -> Value {
        self.model.requests().pop().unwrap()
    }

    /// All the words of the latest request.
    pub fn last_prompt(&self) -> String {
        let messages = self.last_request()["messages"].as_array().unwrap().clone();
        messages.iter().filter_map(|message| message["content"].as_str()).collect::<Vec<_>>().join("\n")
    }

    pub async fn rule_texts(&self) -> Vec<String> {
        self.service.rules("main").await.unwrap().0.into_iter().map(|rule| rule.text).collect()
    }
}

pub fn message(conversation: &str, text: &str) -> TurnRequest {
    TurnRequest::new("test", Some(conversation), Input::Message(text.to_owned()))
}

pub fn notices(report: &TurnReport) -> Vec<&str> {
    report.notices.iter().map(|notice| notice.text.as_str()).collect()
}

/// A capable model's reading of a correction, with `fields` over an empty one.
pub fn reading(fields: Value) -> Answer {
    let mut draft = json!({
        "kind": "rule", "text": "", "corrects_reply": false, "when": "", "unless": "", "category": "data", "checks": [],
        "request": "", "breaking_reply": "", "good_reply": "", "repeats": "", "contradicts": "",
    });
    draft.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    Answer::json(draft)
}
