use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use ingrain_agent::{Agent, AgentError, Announcement, Case, Replayed, Variant};
use ingrain_model::{Call, Message, ModelError, Priority, Request};
use ingrain_rules::RuleError;
use ingrain_store::{Entry, Event, Events, Recorded, Store, StoreError};
use ingrain_text::{Language, Origin, complain, estimate_tokens};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub(crate) const DAY: SignedDuration = SignedDuration::from_hours(24);
const LEASE: Duration = Duration::from_secs(30);
/// A background round leaves the rest of its work to the next once it has spent this.
const ROUND_TOKENS: u64 = 70_000;

pub(crate) type Result<T> = std::result::Result<T, EvolveError>;

#[derive(Debug, thiserror::Error)]
pub enum EvolveError {
    #[error("{}", no_such_proposal(id, nearest.as_deref()))]
    Unknown { id: String, nearest: Option<String> },
    /// The proposal is not in a state to allow this.
    #[error("{0}")]
    Refused(String),
    #[error("background work is paused, or this round has spent its tokens; a later round goes on with it")]
    Halted,
    #[error(transparent)]
    Agent(#[from] AgentError),
}

fn no_such_proposal(id: &str, nearest: Option<&str>) -> String {
    let cure = match nearest {
        Some(nearest) => complain!("the nearest is `{nearest}`", "最接近的是 `{nearest}`"),
        None => {
            complain!("`ingrain proposals list --all` lists them", "可用 `ingrain proposals list --all` 查看")
        }
    };
    complain!("there is no proposal `{id}`; {cure}", "没有提议 `{id}`；{cure}")
}

impl From<StoreError> for EvolveError {
    fn from(error: StoreError) -> Self {
        Self::Agent(error.into())
    }
}

impl From<ModelError> for EvolveError {
    fn from(error: ModelError) -> Self {
        Self::Agent(error.into())
    }
}

impl From<RuleError> for EvolveError {
    fn from(error: RuleError) -> Self {
        Self::Agent(error.into())
    }
}

/// One agent's loop. It holds no state: each step is an idempotent catch-up from the journal.
pub struct Evolution {
    pub(crate) agent: Arc<Agent>,
    /// `Background` counts against the daily cap, and yields to a person.
    pub(crate) priority: Priority,
    /// Tokens of the present round.
    pub(crate) spent: AtomicU64,
}

impl Evolution {
    pub fn new(agent: Arc<Agent>, priority: Priority) -> Self {
        Self { agent, priority, spent: AtomicU64::new(0) }
    }

    /// One decision at a time, among all processes. `work` calls no chat model, so the owner never waits for one.
    pub(crate) async fn deciding<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.holding("proposals", Box::pin(work)).await
    }

    pub(crate) async fn holding<T>(&self, lease: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.store().wait_for_lease(&format!("{lease}/{}", self.agent.name), LEASE).await?.hold(work).await?
    }

    pub(crate) fn store(&self) -> &Store {
        &self.agent.foundation.store
    }

    pub(crate) fn language(&self) -> Language {
        self.agent.settings.language
    }

    pub(crate) fn events(&self) -> Events {
        self.store().events().agent(self.agent.name.as_str())
    }

    pub(crate) async fn latest<E: Event>(&self) -> Result<Option<Recorded<E>>> {
        Ok(self.events().newest_first().limit(1).fetch().await?.pop())
    }

    pub(crate) fn entry(&self, event: &impl Event) -> Entry {
        Entry::new(self.agent.name.as_str(), Origin::Agent, event)
    }

    pub(crate) fn announce(&self, text: String) -> Entry {
        self.entry(&Announcement { text, is_timed: false })
    }

    pub(crate) async fn light_model(&self) -> Result<LightModel> {
        let name = self.agent.light_model().await?;
        Ok(LightModel { is_small: self.agent.foundation.gateway.info(&name)?.small, name })
    }

    async fn may_call_a_model(&self) -> Result<()> {
        let is_halted = self.priority == Priority::Background
            && (self.spent.load(Ordering::Relaxed) >= ROUND_TOKENS || self.is_paused().await?);
        if is_halted { Err(EvolveError::Halted) } else { Ok(()) }
    }

    /// `None` where it needs a tool result that was not recorded, or the model will never take it.
    pub(crate) async fn replay(&self, variant: &Variant, case: &Case) -> Result<Option<Replayed>> {
        self.may_call_a_model().await?;
        let replayed = match self.agent.replay(variant, case, self.priority).await {
            Err(AgentError::TooLarge(_)) => None,
            Err(AgentError::Model(error)) if is_the_requests_own(&error) => None,
            replayed => replayed?,
        };
        self.spent.fetch_add(replayed.as_ref().map_or(0, |replayed| replayed.tokens), Ordering::Relaxed);
        Ok(replayed)
    }

    /// `None` where the answer cannot be read, which is never taken for consent.
    pub(crate) async fn ask<T: DeserializeOwned + JsonSchema>(
        &self,
        purpose: &'static str,
        system: &str,
        case: String,
    ) -> Result<Option<T>> {
        self.may_call_a_model().await?;
        self.spent.fetch_add((estimate_tokens(system) + estimate_tokens(&case)) as u64, Ordering::Relaxed);
        let model = self.light_model().await?;
        let request = Request {
            system: system.trim_end().to_owned(),
            messages: vec![Message::user(case)],
            max_tokens: Some(if model.is_small { 160 } else { 2000 }),
            priority: self.priority,
            ..Request::default()
        };
        let call = Call { agent: self.agent.name.as_str(), model: &model.name, purpose };
        match self.agent.foundation.gateway.structured(call, request).await {
            Err(error) if is_the_requests_own(&error) => Ok(None),
            answer => Ok(Some(answer?)),
        }
    }
}

/// Asking again would fail again, while other requests would not.
fn is_the_requests_own(error: &ModelError) -> bool {
    matches!(
        error,
        ModelError::Malformed(_)
            | ModelError::Overflow(_)
            | ModelError::Refused { status: 400 | 413 | 422, .. }
    )
}

pub(crate) struct LightModel {
    pub name: String,
    pub is_small: bool,
}
