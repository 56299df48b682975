//! A home, a database, a clock and a strict scripted model.

use std::path::PathBuf;
use std::sync::Arc;

use ingrain_agent::{Announcement, Input, TurnRequest};
use ingrain_drive::{Drive, Pending, Resolution, Resolved, Tuning};
use ingrain_model::Retries;
use ingrain_scripted::{Answer, Database, ScriptedModel};
use ingrain_service::{Home, Options, Service};
use ingrain_store::ManualClock;
use ingrain_text::Origin;
use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

pub const REPORT: &str = "The supplier raised the price of clay by a tenth, so order before March.";

pub struct World {
    pub model: ScriptedModel,
    pub service: Service,
    pub clock: Arc<ManualClock>,
    options: Options,
    _kept: (TempDir, Database),
}

/// A needs.toml whose only need, `work`, is always acted on, with these actions.
pub fn only(actions: &[(&str, &str)]) -> String {
    let tuning = Tuning::parse("").unwrap();
    let mut text: String =
        tuning.needs.keys().map(|need| format!("needs.{need}.enabled = false\n")).collect();
    text.extend(["1.0", "1.5", "2.0", "2.5", "3.0"].map(|level| format!("levels.'{level}'.base = 100\n")));
    text += "[needs.work]\nimportance = 5\ndecay_hours = 8\n";
    for (name, rest) in actions {
        text += &format!(
            "[actions.{name}]\ntitle = 'Do {name}'\nneeds = ['work']\nimpact = 1.0\nweight = 1\n{rest}\n"
        );
    }
    text
}

impl World {
    pub async fn new(needs: &str) -> Self {
        Self::on(Database::sqlite(), "interactive", "", needs).await
    }

    /// `provider` is added to the provider's table, and may open others.
    pub async fn on(database: Database, tier: &str, provider: &str, needs: &str) -> Self {
        let (model, folder) = (ScriptedModel::start().await, TempDir::new().unwrap());
        let config = format!(
            "model = 'work/large'\nembeddings = 'none'\nlanguage = 'en'\ntimezone = 'UTC'\n\
             [agents.main]\ndrive = '{tier}'\n[providers.work]\nbase_url = '{}'\n{provider}\n",
            model.base_url()
        );
        std::fs::write(folder.path().join("config.toml"), config).unwrap();
        let clock = Arc::new(ManualClock::new("2030-03-04T08:00:00Z".parse().unwrap()));
        let mut options = Options {
            clock: clock.clone(),
            retries: Retries::instant(),
            ..Options::new(Home::at(folder.path()))
        };
        options
            .environment
            .extend(database.url().map(|url| ("INGRAIN_DATABASE_URL".to_owned(), url.to_owned())));
        let service = Service::open(options.clone()).await.unwrap();
        let world = Self { model, service, clock, options, _kept: (folder, database) };
        world.write("needs.toml", needs);
        world.service.agent("main").await.unwrap();
        world
    }

    pub async fn another_process(&self) -> Service {
        Service::open(self.options.clone()).await.unwrap()
    }

    pub async fn restart(&mut self) {
        self.service.close().await;
        self.service = self.another_process().await;
    }

    pub async fn drive(&self) -> Drive {
        self.service.drive("main").await.unwrap()
    }

    pub fn now(&self) -> Timestamp {
        self.service.store().now()
    }

    pub fn pass(&self, minutes: i64) {
        self.clock.advance(SignedDuration::from_mins(minutes));
    }

    /// Within the agent's folder.
    pub fn path(&self, path: &str) -> PathBuf {
        self.service.home().path().join("agents/main").join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), text).unwrap();
        std::fs::File::open(self.path(path))
            .unwrap()
            .set_modified(
                std::time::UNIX_EPOCH + std::time::Duration::from_secs(self.now().as_second() as u64),
            )
            .unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    pub async fn level(&self, need: &str) -> f64 {
        self.drive().await.status().await.unwrap().needs[need].satisfaction
    }

    pub async fn propose(&self) -> Pending {
        self.drive().await.cycle(Some(1)).await.unwrap().actions.remove(0).pending
    }

    pub async fn resolve(&self, id: u64, resolution: serde_json::Value) -> Result<Resolved, String> {
        let resolution: Resolution = serde_json::from_value(resolution).unwrap();
        self.drive().await.resolve(Origin::Agent, id, resolution).await.map_err(|error| error.to_string())
    }

    pub async fn beat(&self) -> Vec<Resolved> {
        self.drive().await.heartbeat().await.unwrap()
    }

    pub async fn beat_for(&self, hours: i64) -> Vec<Resolved> {
        let (drive, mut resolved) = (self.drive().await, Vec::new());
        for _ in 0..hours * 2 {
            resolved.extend(drive.heartbeat().await.unwrap());
            self.pass(30);
        }
        resolved
    }

    pub async fn announcements(&self) -> Vec<String> {
        let events = self.service.store().events().fetch::<Announcement>().await.unwrap();
        events.into_iter().map(|it| it.event.text).collect()
    }

    /// Returns the prompt.
    pub async fn chat(&self, speaker: Origin, conversation: &str, text: &str) -> String {
        self.model.push(Answer::text("Very well."));
        let request = TurnRequest {
            speaker,
            ..TurnRequest::new("test", Some(conversation), Input::Message(text.to_owned()))
        };
        self.service.send("main", request, &|_| {}, &CancellationToken::new()).await.unwrap();
        self.last_prompt()
    }

    pub fn last_prompt(&self) -> String {
        self.model.requests().pop().unwrap()["messages"].to_string()
    }
}
