//! All that happens to memory between turns.

mod backlog;
mod distill;
mod extraction;
mod old_age;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use ingrain_model::{Call, ModelError, Priority};
use ingrain_store::{Event, FilesChanged, Job, JobError, Recorded, this_process};
use ingrain_text::Origin;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use distill::Distilled;

use crate::error::Result;
use crate::indexing::INDEXED;
use crate::summary::Reader;
use crate::{Memory, MemoryError};
use backlog::{Allowance, Backlog, Stage};

/// A conversation has ended when it has been quiet for this long.
const IDLE: SignedDuration = SignedDuration::from_mins(30);
/// A model that has failed is left alone for this long, since each attempt may cost tokens.
const REST: SignedDuration = SignedDuration::from_mins(30);
const TOKENS_IN_A_ROUND: usize = 20_000;
const LEASE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug)]
pub struct Upkeep<'a> {
    /// The light model.
    pub model: &'a str,
    /// Messages are deleted after this many days. None keeps them for good.
    pub retention_days: Option<u32>,
}

/// The owner has left the conversation.
#[derive(Serialize, Deserialize)]
struct ConversationLeft {}

impl Event for ConversationLeft {
    const KIND: &'static str = "conversation_left";
}

impl Memory {
    /// Makes it due for distillation at the next upkeep of any process, so that leaving waits for no model.
    pub async fn leave(&self, conversation: &str) -> Result<()> {
        let left = self.entry(Origin::Agent, &ConversationLeft {}).conversation(conversation);
        self.store.append(vec![left]).await?;
        Ok(())
    }

    /// For the store's scheduler: they keep the index up with the journal and the files, and call no chat model.
    pub fn jobs(self: &Arc<Self>) -> Vec<Arc<dyn Job>> {
        [false, true].map(|embeds| Arc::new(Indexing { memory: self.clone(), embeds }) as Arc<dyn Job>).into()
    }

    /// One round of the work that time brings, to be called about once a minute: follows documents,
    /// embeds, distils conversations that are idle or left, summarises old ones and applies the retention period.
    pub async fn tend(&self, upkeep: Upkeep<'_>) -> Result<()> {
        self.catch_up().await?;
        self.index.embed_pending(usize::MAX).await?;
        let is_rested = *self.resting_until.lock() <= self.store.now();
        let outcome = if is_rested { self.read_what_is_due(upkeep).await } else { Ok(()) };
        if let Some(days) = upkeep.retention_days {
            self.expire(days).await?;
        }
        match outcome {
            // The daily cap is no fault: the work waits for tomorrow.
            Err(MemoryError::Model(ModelError::OverBudget(_))) => Ok(()),
            outcome => outcome,
        }
    }

    async fn read_what_is_due(&self, upkeep: Upkeep<'_>) -> Result<()> {
        let now = self.store.now();
        let mut idle = self.backlog(Stage::Distillation, jiff::Timestamp::MAX).await?;
        let left = self.events().since(now - IDLE).fetch::<ConversationLeft>().await?;
        let is_left = |backlog: &Backlog| {
            left.iter().any(|left| {
                left.id > backlog.upto && left.conversation.as_ref() == Some(&backlog.conversation)
            })
        };
        idle.retain(|backlog| backlog.last_at <= now - IDLE || is_left(backlog));
        let old = self.backlog(Stage::Summary, self.old_before(upkeep.retention_days)).await?;
        if idle.is_empty() && old.is_empty() {
            return Ok(());
        }
        let Some(lease) = self.store.lease(&self.upkeep_lease(), &this_process(), LEASE).await? else {
            return Ok(());
        };
        let outcome = lease.hold(self.read_backlog(upkeep, &idle, &old)).await?;
        outcome.inspect_err(|_| *self.resting_until.lock() = now + REST)
    }

    async fn read_backlog(&self, upkeep: Upkeep<'_>, idle: &[Backlog], old: &[Backlog]) -> Result<()> {
        let reader = |purpose| {
            self.reader(Call { agent: &self.agent, model: upkeep.model, purpose }, Priority::Background)
        };
        let mut allowance = Allowance(TOKENS_IN_A_ROUND);
        let distilled =
            self.work_off(Stage::Distillation, reader("distillation")?, idle, &mut allowance).await;
        let summarised = self.work_off(Stage::Summary, reader("summary")?, old, &mut allowance).await;
        distilled.and(summarised).map(drop)
    }

    /// Returns what was stored. A conversation that the model cannot cope with holds up no other.
    async fn work_off(
        &self,
        stage: Stage,
        reader: Reader<'_>,
        all: &[Backlog],
        allowance: &mut Allowance,
    ) -> Result<Vec<String>> {
        let (mut stored, mut failure) = (Vec::new(), None);
        for backlog in all {
            match self.read_through(stage, reader, backlog, allowance).await {
                Ok(texts) => stored.extend(texts),
                Err(
                    error @ MemoryError::Model(
                        ModelError::Malformed(_) | ModelError::Refused { .. } | ModelError::Overflow(_),
                    ),
                ) => failure = Some(error),
                Err(error) => return Err(error),
            }
        }
        failure.map_or(Ok(stored), Err)
    }

    fn upkeep_lease(&self) -> String {
        format!("memory/{}", self.agent)
    }
}

/// Words and vectors are two jobs, so that a slow embedder does not keep words from being found.
struct Indexing {
    memory: Arc<Memory>,
    embeds: bool,
}

#[async_trait]
impl Job for Indexing {
    fn name(&self) -> &str {
        if self.embeds { "memory_vectors" } else { "memory_words" }
    }

    fn kinds(&self) -> &[&'static str] {
        &[INDEXED[0], INDEXED[1], INDEXED[2], FilesChanged::KIND]
    }

    /// The events only wake it: commands index too, so memory keeps a cursor of its own.
    async fn catch_up(&self, _: &[Recorded<Value>]) -> std::result::Result<(), JobError> {
        let memory = &self.memory;
        memory.index_files(&*memory.files.snapshot().await?).await?;
        memory.index_events().await?;
        if self.embeds {
            memory.index.embed_pending(usize::MAX).await?;
        }
        Ok(())
    }
}
