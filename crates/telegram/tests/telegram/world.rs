//! A home with bots, between a scripted model and a fake Bot API.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ingrain_model::Retries;
use ingrain_scripted::{Answer, Database, ScriptedModel};
use ingrain_service::bots::{BotStatus, Pace};
use ingrain_service::{Home, Options, Service, ServiceError};
use ingrain_store::ManualClock;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::fake::{FakeApi, Sent, token};

pub const OWNER: i64 = 42;
pub const GUEST: i64 = 77;
pub const GROUP: i64 = -1_001_234_567_890;
pub const TICK: Duration = Duration::from_millis(10);
const PACE: Pace = Pace { lease: Duration::from_secs(600), backoff: TICK, news: TICK, draft: TICK };

pub struct Node {
    pub service: Service,
    stop: CancellationToken,
    pub bots: JoinHandle<Result<(), ServiceError>>,
}

impl Node {
    pub async fn start(options: &Options) -> Self {
        let (service, stop) = (Service::open(options.clone()).await.unwrap(), CancellationToken::new());
        let bots = tokio::spawn(ingrain_telegram::run_at(service.clone(), PACE, stop.clone()));
        Self { service, stop, bots }
    }

    pub async fn stop(&mut self) {
        self.stop.cancel();
        (&mut self.bots).await.unwrap().unwrap();
        self.service.close().await;
    }
}

pub struct World {
    pub node: Node,
    pub model: ScriptedModel,
    pub api: FakeApi,
    pub clock: Arc<ManualClock>,
    pub options: Options,
    _kept: (TempDir, Database),
}

pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(TICK).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting)
        .await
        .unwrap_or_else(|_| panic!("no sign of {what}"));
}

impl World {
    /// One bot, for the default agent.
    pub async fn new() -> Self {
        Self::on(Database::sqlite()).await
    }

    pub async fn on(database: Database) -> Self {
        let world = Self::with(database, 1, &[], &bot("one", 1, "")).await;
        until("a poll", async || world.api.state().accounts[&1].polls > 1).await;
        world
    }

    /// `tables` end config.toml, with `API` for the fake's address. `souls` are names and texts.
    pub async fn with(database: Database, bots: i64, souls: &[(String, String)], tables: &str) -> Self {
        let (model, api, folder) =
            (ScriptedModel::start().await, FakeApi::start(bots).await, TempDir::new().unwrap());
        let (url, tables) = (model.base_url(), tables.replace("API", &api.url));
        let config = format!(
            "model = 'work/large'\nembeddings = 'none'\nlanguage = 'en'\ntimezone = 'UTC'\n\
             [providers.work]\nbase_url = '{url}'\n[providers.seeing]\nbase_url = '{url}'\nimages = true\n{tables}"
        );
        std::fs::write(folder.path().join("config.toml"), config).unwrap();
        for (name, soul) in souls {
            write(folder.path().join(format!("agents/{name}/SOUL.md")), soul);
        }
        let clock = Arc::new(ManualClock::new("2030-03-04T12:00:00Z".parse().unwrap()));
        let mut options = Options {
            clock: clock.clone(),
            retries: Retries::instant(),
            ..Options::new(Home::at(folder.path()))
        };
        options.environment.extend((1..=bots + 1).map(|bot| (format!("TOKEN_{bot}"), token(bot))));
        options
            .environment
            .extend(database.url().map(|url| ("INGRAIN_DATABASE_URL".to_owned(), url.to_owned())));
        Self { node: Node::start(&options).await, model, api, clock, options, _kept: (folder, database) }
    }

    pub async fn restart(&mut self) {
        self.node.stop().await;
        self.node = Node::start(&self.options).await;
    }

    /// Within the default agent's folder.
    pub fn path(&self, path: &str) -> PathBuf {
        self.options.home.path().join("agents/main").join(path)
    }

    pub async fn status(&self) -> BotStatus {
        self.node.service.bots().await.unwrap().remove(0)
    }

    pub fn sent(&self) -> Vec<Sent> {
        self.api.state().sent.clone()
    }

    pub async fn count(&self, sql: &'static str) -> i64 {
        sqlx::query_scalar(sql).fetch_one(self.node.service.store().reader()).await.unwrap()
    }

    pub async fn settle(&self) {
        let unfinished =
            "SELECT (SELECT COUNT(*) FROM inbox WHERE status <> 'done') + (SELECT COUNT(*) FROM outbox)";
        until("an answer", async || {
            let is_taken = self.api.state().accounts.values().all(|account| account.unconfirmed.is_empty());
            is_taken && self.count(unfinished).await == 0
        })
        .await;
    }

    /// All that the first bot sends in answer.
    pub async fn deliver(&self, update: Value) -> Vec<Sent> {
        let before = self.sent().len();
        self.api.push(1, update);
        self.settle().await;
        self.sent().split_off(before)
    }

    pub async fn exchange(&self, update: Value, reply: &str) -> Vec<Sent> {
        self.model.push(Answer::text(reply));
        self.deliver(update).await
    }

    /// The message sent after `count` others, once there is one.
    pub async fn message_after(&self, count: usize) -> Sent {
        until("a message", async || self.sent().len() > count).await;
        self.settle().await;
        self.sent().remove(count)
    }

    pub fn last_request(&self) -> Value {
        self.model.requests().pop().unwrap()
    }

    pub fn last_prompt(&self) -> String {
        self.last_request()["messages"].to_string()
    }

    /// All that the default agent has been taught.
    pub async fn taught(&self) -> String {
        let agent = self.node.service.agent("main").await.unwrap();
        let profile = agent.memory.profile(&agent.files.snapshot().await.unwrap());
        let rules = self.node.service.rules("main").await.unwrap().0.into_iter().map(|rule| rule.text);
        let facts = std::fs::read_to_string(self.path("memory/MEMORY.md")).into_iter();
        rules.chain(profile).chain(facts).collect::<Vec<_>>().join("\n")
    }
}

pub fn write(path: PathBuf, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

pub fn bot(name: &str, token: i64, more: &str) -> String {
    format!("[telegram.{name}]\ntoken_env = 'TOKEN_{token}'\nowners = [{OWNER}]\napi_url = 'API'\n{more}\n")
}

pub fn user(id: i64) -> Value {
    json!({"id": id, "is_bot": false, "first_name": format!("User{id}")})
}

pub fn chat(id: i64) -> Value {
    json!({"id": id, "type": if id > 0 { "private" } else { "supergroup" }})
}

pub fn said(from: i64, in_chat: i64, text: &str) -> Value {
    json!({"message": {"message_id": 7, "date": 0, "from": user(from), "chat": chat(in_chat), "text": text}})
}

pub fn owner_says(text: &str) -> Value {
    said(OWNER, OWNER, text)
}

/// The update, with `fields` added to its message; a null one is taken out.
pub fn with(mut update: Value, fields: Value) -> Value {
    let message = update["message"].as_object_mut().unwrap();
    message.extend(fields.as_object().unwrap().clone());
    message.retain(|_, value| !value.is_null());
    update
}

pub fn replying(update: Value, to: &Sent) -> Value {
    let bot = json!({"id": to.bot, "is_bot": true, "first_name": "Bot"});
    with(update, json!({"reply_to_message": {"message_id": to.id, "from": bot, "text": to.text}}))
}

pub fn pressed(from: i64, on: &Sent, data: &str) -> Value {
    let message = json!({"message_id": on.id, "date": 0, "chat": chat(on.chat)});
    json!({"callback_query": {"id": "press", "from": user(from), "chat_instance": "1", "message": message, "data": data}})
}

pub fn texts(sent: &[Sent]) -> Vec<&str> {
    sent.iter().map(|sent| sent.text.as_str()).collect()
}
