//! What the runtime, and not the model, tells the owner.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use ingrain_store::{Entry, Event, StoreError};
use ingrain_text::Origin;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::Agent;

/// A trouble that lasts is mentioned again after this long.
pub(crate) const REMINDER: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    #[serde(flatten)]
    pub kind: NoticeKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum NoticeKind {
    /// Something was stored.
    Receipt,
    Question,
    /// A call waits in the inbox.
    Approval {
        approval: i64,
    },
    Warning,
    /// The reply's flag, with what to verify.
    Confidence,
    /// What background work did, or wants to know.
    News,
}

impl Notice {
    pub fn warning(text: impl Into<String>) -> Self {
        Self { kind: NoticeKind::Warning, text: text.into() }
    }
}

impl Event for Notice {
    const KIND: &'static str = "notice";
}

/// When each warning was last given, by its fingerprint.
#[derive(Default)]
pub(crate) struct Told(Mutex<HashMap<String, Timestamp>>);

impl Agent {
    /// The warning, unless the owner has just had it, from this process or another.
    pub(crate) async fn warn_once(&self, text: String) -> Result<Option<Notice>, StoreError> {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let fingerprint = format!("notice_{:x}", hasher.finish());
        let store = &self.foundation.store;
        let since = store.now() - REMINDER;
        if self.told.0.lock().get(&fingerprint).is_some_and(|&at| at > since) {
            return Ok(None);
        }
        let recent = store
            .events()
            .agent(self.name.as_str())
            .subject(&fingerprint)
            .since(since)
            .fetch::<Notice>()
            .await?;
        self.told.0.lock().insert(fingerprint.clone(), recent.last().map_or(store.now(), |told| told.at));
        Ok(recent.is_empty().then(|| {
            let notice = Notice::warning(text);
            store.append_later(Entry::new(self.name.as_str(), Origin::Agent, &notice).subject(&fingerprint));
            notice
        }))
    }
}
