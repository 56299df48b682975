//! A conversation's working state, read from the journal and kept while it is in use.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ingrain_memory::{Digest, Erased, Said};
use ingrain_store::{Entry, Event, KeptLease, Recorded, Store, StoreError};
use ingrain_text::Origin;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::history::Round;
use crate::task::TaskAnchor;
use crate::{Agent, AgentError};

/// Conversations of one agent that stay in memory between their turns.
const KEPT: usize = 32;
/// Events read at once; a conversation with more is read from its last compaction.
const PAGE: usize = 256;
/// How long a conversation waits for a node that has died or stalled in mid-turn.
const TURN_LEASE: Duration = Duration::from_secs(15);
const KINDS: [&str; 5] = [Said::KIND, Digest::KIND, Choices::KIND, TaskAnchor::KIND, Erased::KIND];

/// What the owner chose for one conversation alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    pub model: Option<String>,
    pub project: Option<String>,
}

impl Event for Choices {
    const KIND: &'static str = "conversation_choices";
}

#[derive(Default)]
pub(crate) struct Conversation {
    /// The rounds since the last compaction.
    pub rounds: Vec<Round>,
    pub digest: Option<Digest>,
    pub choices: Choices,
    pub task: Option<TaskAnchor>,
    last_event: i64,
}

impl Conversation {
    pub async fn catch_up(&mut self, store: &Store, agent: &str, id: &str) -> Result<(), StoreError> {
        let events = || store.events().agent(agent).conversation(id);
        let mut new =
            events().kinds(&KINDS).after(self.last_event).newest_first().limit(PAGE).fetch_raw().await?;
        let newest = new.first().map_or(self.last_event, |event| event.id);
        if new.len() < PAGE && !new.iter().any(|event| event.kind == Erased::KIND) {
            new.reverse();
        } else {
            *self = Self::default();
            self.digest = events().newest_first().limit(1).fetch().await?.pop().map(|found| found.event);
            self.choices = events()
                .newest_first()
                .limit(1)
                .fetch()
                .await?
                .pop()
                .map(|found| found.event)
                .unwrap_or_default();
            self.task = events().newest_first().limit(1).fetch().await?.pop().map(|found| found.event);
            new = events()
                .kinds(&[Said::KIND])
                .after(self.compacted_upto())
                .before(newest + 1)
                .fetch_raw()
                .await?;
        }
        new.into_iter().for_each(|event| self.absorb(event));
        self.last_event = newest;
        Ok(())
    }

    pub fn compacted(&mut self, digest: Digest) {
        self.rounds.retain(|round| round.last_event > digest.upto);
        self.digest = Some(digest);
    }

    fn compacted_upto(&self) -> i64 {
        self.digest.as_ref().map_or(0, |digest| digest.upto)
    }

    fn absorb(&mut self, recorded: Recorded<Value>) {
        fn read<E: DeserializeOwned>(event: Value) -> Option<E> {
            serde_json::from_value(event).ok()
        }
        match recorded.kind.as_str() {
            Choices::KIND => self.choices = read(recorded.event).unwrap_or_default(),
            TaskAnchor::KIND => self.task = read(recorded.event),
            Digest::KIND => read(recorded.event).into_iter().for_each(|digest| self.compacted(digest)),
            _ => {
                let Some(said) = read::<Said>(recorded.event) else { return };
                let turn = recorded.subject.unwrap_or_default();
                let at =
                    self.rounds.iter().rev().take(PAGE).position(|round| round.turn == turn).unwrap_or_else(
                        || {
                            self.rounds.push(Round::new(&turn, recorded.origin));
                            0
                        },
                    );
                if let Some(round) = self.rounds.iter_mut().rev().nth(at) {
                    round.push(said.message, recorded.origin);
                    round.last_event = recorded.id;
                }
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Conversations(parking_lot::Mutex<Open>);

#[derive(Default)]
struct Open {
    uses: u64,
    /// Each with the count of uses at its latest.
    by_id: HashMap<String, (u64, Arc<Mutex<Conversation>>)>,
}

impl Conversations {
    /// Waits for the turn before, so that the turns of one conversation stay in order.
    pub async fn enter(&self, id: &str) -> OwnedMutexGuard<Conversation> {
        let conversation = {
            let Open { uses, by_id: open } = &mut *self.0.lock();
            *uses += 1;
            if open.len() >= 2 * KEPT && uses.is_multiple_of(KEPT as u64) {
                open.retain(|_, (used, conversation)| {
                    *used + KEPT as u64 > *uses || Arc::strong_count(conversation) > 1
                });
            }
            let (used, conversation) = open.entry(id.to_owned()).or_default();
            *used = *uses;
            conversation.clone()
        };
        conversation.lock_owned().await
    }
}

impl Agent {
    pub(crate) async fn conversation(&self, id: &str) -> Result<OwnedMutexGuard<Conversation>, StoreError> {
        let mut conversation = self.conversations.enter(id).await;
        conversation.catch_up(&self.foundation.store, self.name.as_str(), id).await?;
        Ok(conversation)
    }

    /// Also waits for a turn of this conversation on another node. SQLite has no other nodes, and is
    /// spared the writes.
    pub(crate) async fn conversation_for_turn(
        &self,
        id: &str,
    ) -> Result<(OwnedMutexGuard<Conversation>, Option<KeptLease>), StoreError> {
        let store = &self.foundation.store;
        let mut conversation = self.conversations.enter(id).await;
        let lease = match store.location().is_sqlite() {
            true => None,
            false => Some(store.queue_for(&format!("turn/{}/{id}", self.name), TURN_LEASE).await?),
        };
        conversation.catch_up(store, self.name.as_str(), id).await?;
        Ok((conversation, lease))
    }

    pub async fn choices(&self, conversation: &str) -> Result<Choices, AgentError> {
        Ok(self.conversation(conversation).await?.choices.clone())
    }

    pub async fn choose(&self, conversation: &str, mut choices: Choices) -> Result<Choices, AgentError> {
        choices.model = choices.model.map(|model| self.foundation.gateway.resolve(&model)).transpose()?;
        let entry = Entry::new(self.name.as_str(), Origin::Owner, &choices).conversation(conversation);
        self.foundation.store.append(vec![entry]).await?;
        Ok(choices)
    }
}
