//! The journal: one append-only table of typed events.

mod entry;
mod events;
mod filter;

use ingrain_text::Origin;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use entry::Entry;
pub(crate) use entry::{ROWS_PER_INSERT, Row};
pub use events::Events;

use crate::StoreError;

/// Something that happened, in the form in which the journal keeps it.
pub trait Event: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

/// An event as it was read from the journal.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recorded<E> {
    pub id: i64,
    pub at: Timestamp,
    pub agent: String,
    pub conversation: Option<String>,
    pub subject: Option<String>,
    pub kind: String,
    pub origin: Origin,
    pub event: E,
}

impl Recorded<Value> {
    /// The event as an `E`, or `None` when it is of another kind.
    pub fn parse<E: Event>(&self) -> Result<Option<E>, StoreError> {
        Ok((self.kind == E::KIND).then(|| E::deserialize(&self.event)).transpose()?)
    }
}
