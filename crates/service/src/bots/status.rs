//! How each bot is doing, as any process can read it.

use ingrain_store::{State, StoreError};
use serde::{Deserialize, Serialize};

use super::Person;
use super::bot::Bot;
use super::settings::Profile;
use crate::{Service, ServiceError};

/// What the last process to run the bot, or to try, found.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Reported {
    pub handle: Option<String>,
    pub problem: Option<String>,
}

impl State for Reported {
    const TOPIC: &'static str = "bot_status";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BotState {
    Running,
    /// A process holds it, and keeps trying.
    Failing,
    Stopped,
    Disabled,
}

#[derive(Clone, Debug, Serialize)]
pub struct BotStatus {
    pub channel: &'static str,
    pub name: String,
    pub agent: Option<String>,
    pub handle: Option<String>,
    pub state: BotState,
    pub problem: Option<String>,
    /// Those listed in config.toml have no name.
    pub owners: Vec<Person>,
    /// Strangers whose codes are still good.
    pub waiting: Vec<Person>,
    /// Messages in the outbox.
    pub unsent: i64,
}

impl Service {
    pub async fn bots(&self) -> Result<Vec<BotStatus>, ServiceError> {
        let mut all = Vec::new();
        for bot in self.bot_profiles() {
            all.push(self.bot_status(bot).await?);
        }
        Ok(all)
    }

    async fn bot_status(&self, bot: Profile) -> Result<BotStatus, StoreError> {
        let (store, key) = (self.store(), bot.key());
        let Reported { handle, problem } = store.state(&key, "").await?.unwrap_or_default();
        let agent = self.bot_agent(&bot).await;
        let (state, problem) = match problem {
            _ if !bot.settings.enabled => (BotState::Disabled, None),
            _ if !store.is_leased(&key).await? => {
                let here = self.bot_token(&bot).and(agent.clone()).err();
                (BotState::Stopped, here.map(|error| error.message).or(problem))
            }
            None => (BotState::Running, None),
            Some(_) => (BotState::Failing, problem),
        };
        let people = self.people(&bot).await?;
        let listed = bot.settings.owners.iter().map(|id| Person { id: id.to_string(), name: String::new() });
        let unsent = sqlx::query_scalar("SELECT COUNT(*) FROM outbox WHERE bot = $1").bind(&key);
        let unsent = unsent.fetch_one(store.reader()).await?;
        Ok(BotStatus {
            waiting: people.waiting(store.now()),
            owners: listed.chain(people.paired).collect(),
            agent: agent.ok(),
            channel: bot.channel,
            name: bot.name,
            handle,
            state,
            problem,
            unsent,
        })
    }

    /// While another node runs the bot, that node's report stands.
    pub(super) async fn note_stopped_bot(&self, bot: &Profile, problem: &ServiceError) {
        let (key, reported) = (bot.key(), Reported { handle: None, problem: Some(problem.to_string()) });
        tracing::warn!(bot = key, "{problem}");
        if let Ok(false) = self.store().is_leased(&key).await {
            let noted = self
                .store()
                .write(move |tx| Box::pin(async move { tx.put_state(&key, "", &reported).await }));
            noted.await.ok();
        }
    }
}

impl Bot {
    pub(super) async fn report(&self, reported: Reported) -> Result<(), StoreError> {
        match &reported.problem {
            Some(problem) => tracing::warn!(bot = self.key, "{problem}"),
            None => tracing::info!(bot = self.key, "receiving messages"),
        }
        self.write(move |tx, bot| Box::pin(async move { tx.put_state(&bot, "", &reported).await })).await
    }
}
