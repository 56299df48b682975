use std::path::{Path, PathBuf};
use std::sync::Arc;

use ingrain_agent::Agent;
use ingrain_intentions::Pool;
use ingrain_store::{Events, Snapshot, Store};
use ingrain_text::Language;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::{NEEDS_FILE, Result, Tuning};

/// Each adds to the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    #[default]
    Off,
    Interactive,
    Heartbeat,
    Continuity,
    Watchdog,
    SelfHealing,
}

/// One agent's drive, under its files as they were when this was opened.
#[derive(Clone)]
pub struct Drive {
    pub tuning: Arc<Tuning>,
    pub zone: TimeZone,
    pub(crate) agent: Arc<Agent>,
    pub(crate) home: PathBuf,
    pub(crate) tier: Tier,
    pub(crate) files: Arc<Snapshot>,
    pub(crate) pool: Pool,
}

impl Drive {
    pub async fn open(agent: Arc<Agent>, home: &Path, tier: Tier) -> Result<Self> {
        let files = agent.files.snapshot().await?;
        let unreadable =
            files.problems.iter().find(|it| it.file.as_deref().is_some_and(|it| it.ends_with(NEEDS_FILE)));
        let tuning = unreadable
            .map_or_else(
                || Tuning::parse(files.text(NEEDS_FILE).unwrap_or_default()),
                |problem| Err(problem.clone()),
            )
            .map_err(|problem| problem.in_file(agent.settings.folder.join(NEEDS_FILE).display()))?;
        let zone = agent.local_now(&*agent.persona().await?).time_zone().clone();
        let pool = Pool::of(&agent).await;
        Ok(Self { tuning: Arc::new(tuning), zone, agent, home: home.to_owned(), tier, files, pool })
    }

    pub(crate) fn name(&self) -> &str {
        self.agent.name.as_str()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.agent.foundation.store
    }

    pub(crate) fn events(&self) -> Events {
        self.store().events().agent(self.name())
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.store().now()
    }

    pub(crate) fn date_of(&self, at: Timestamp) -> Date {
        self.zone.to_datetime(at).date()
    }

    pub(crate) fn local_time(&self, at: Timestamp) -> String {
        self.zone.to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string()
    }

    pub(crate) fn language(&self) -> Language {
        self.agent.settings.language
    }

    pub(crate) fn workspace(&self) -> &Path {
        &self.agent.settings.access.workspace
    }

    pub(crate) async fn has_small_model(&self) -> Result<bool> {
        Ok(self.agent.foundation.gateway.info(&self.agent.persona().await?.model)?.small)
    }

    /// Does disk work off the async threads.
    pub(crate) async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> std::io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let drive = self.clone();
        Ok(tokio::task::spawn_blocking(move || work(&drive)).await.map_err(std::io::Error::other)??)
    }
}
