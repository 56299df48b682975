//! Finished work, journalled for the briefing.

use ingrain_memory::Said;
use ingrain_store::{ApprovalDecided, Entry, Event};
use ingrain_text::Origin;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{IntentionChanged, Pool, Result, table};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkItem {
    /// What was attempted, in one line of the owner's language.
    pub text: String,
    #[serde(flatten)]
    pub result: WorkResult,
    pub evidence: Vec<Proof>,
    /// A finding or a conclusion, for the briefing's "Learned".
    pub learned: Option<String>,
}

impl Event for WorkItem {
    const KIND: &'static str = "work_item";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum WorkResult {
    Done,
    /// The agent says so, and nothing bears it out.
    Unverified,
    Failed {
        cause: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    /// Absolute, or within the workspace. The briefing links it.
    File(String),
    /// What the runtime saw, in a few words.
    Receipt(String),
}

/// A briefing was sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Briefed {
    /// It covers the journal up to this event.
    pub upto: i64,
}

impl Event for Briefed {
    const KIND: &'static str = "briefed";
}

impl Pool {
    pub async fn report(&self, item: &WorkItem) -> Result<()> {
        self.store.append(vec![Entry::new(&self.agent, Origin::Agent, item)]).await?;
        Ok(())
    }

    /// How many briefings have been sent since the owner last said or decided anything.
    pub async fn unanswered_briefings(&self) -> Result<u64> {
        let heard = self.last_heard().await?.map_or(0, |(event, _)| event);
        Ok(self.store.events().agent(&self.agent).kinds(&[Briefed::KIND]).after(heard).count().await?)
    }

    pub(crate) async fn last_heard(&self) -> Result<Option<(i64, Timestamp)>> {
        let mut latest = None;
        for kind in
            [Said::KIND, IntentionChanged::KIND, ApprovalDecided::KIND, ingrain_evolve::Feedback::KIND]
        {
            latest = latest.max(table::owners_latest(&self.store, &self.agent, kind).await?);
        }
        Ok(latest)
    }
}
