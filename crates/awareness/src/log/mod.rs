//! The event log that all agents share: six kinds of journal event, and so never a transcript.

mod event;
mod follow;
mod import;
mod page;

use ingrain_store::Store;
use ingrain_text::Origin;

use crate::Result;

pub(crate) use event::{ANCHOR_SUBJECT, PROPOSALS_TOPIC, check_size, gist, plain};
pub use event::{EventType, LogId, NewEvent, SharedEvent};
pub use follow::Follower;
pub(crate) use import::IMPORT_SUBJECT;
pub use import::{Imported, Line};
pub use page::{Page, Selection};

#[derive(Clone, Debug)]
pub struct Log {
    store: Store,
}

impl Log {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone() }
    }

    /// Durable on return. Whoever posts an event, it is the agent's text.
    pub async fn record(&self, agent: &str, event: &NewEvent) -> Result<LogId> {
        self.append(event.kind.entry(agent, Origin::Agent, &event.data)).await
    }

    pub(crate) async fn append(&self, entry: ingrain_store::Entry) -> Result<LogId> {
        Ok(LogId(self.store.append(vec![entry]).await?.pop().unwrap_or_default()))
    }
}
