//! Whether the agent is getting better, day by day.

use std::collections::{BTreeMap, BTreeSet};

use ingrain_agent::{Corrected, Outcome, TurnRecord};
use ingrain_evolve::Reception;
use ingrain_memory::Said;
use ingrain_rules::FiringResult;
use ingrain_store::{Event, Recorded, State, StoreError};
use ingrain_text::{Origin, non_blank};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tally::BATCHES_FOR_A_PAGE;
use crate::{Feedback, Service, ServiceError};

/// Of the owner's turns on one local day. A later correction counts on the day of its turn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Day {
    pub turns: u64,
    pub corrected: u64,
    /// A turn that the owner was silent about is neither. What is added to a day may take one back.
    pub succeeded: i64,
    pub failed: i64,
    pub tokens: u64,
    /// The rules whose files changed.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub changed: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub firings: BTreeMap<String, Firings>,
}

impl State for Day {
    const TOPIC: &'static str = "progress_day";
}

impl Day {
    /// Moves one turn from what was known of its success to what is known now.
    pub(super) fn recount(&mut self, before: Option<bool>, now: Option<bool>) {
        let change = |success| i64::from(now == Some(success)) - i64::from(before == Some(success));
        self.succeeded += change(true);
        self.failed += change(false);
    }

    pub(super) fn add(&mut self, other: Self) {
        self.turns += other.turns;
        self.corrected += other.corrected;
        self.succeeded += other.succeeded;
        self.failed += other.failed;
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.changed.extend(other.changed);
        for (rule, Firings(counts)) in other.firings {
            self.firings
                .entry(rule)
                .or_default()
                .0
                .iter_mut()
                .zip(counts)
                .for_each(|(sum, count)| *sum += count);
        }
    }
}

/// Held, repaired, broken and repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Firings(pub [u64; 4]);

impl Firings {
    pub(super) fn count(&mut self, result: FiringResult) {
        let [held, repaired, broken, repeated] = &mut self.0;
        *match result {
            FiringResult::Held => held,
            FiringResult::Repaired => repaired,
            FiringResult::Broken => broken,
            FiringResult::Repeated => repeated,
        } += 1;
    }
}

/// A turn that waits or is handed back gets a second record when it goes on.
pub(super) fn counts(record: &TurnRecord) -> bool {
    record.speaker.is_none()
        && !matches!(record.outcome, Outcome::Waiting { .. } | Outcome::HandedBack | Outcome::Cancelled)
}

/// How one turn went.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub corrected: bool,
    pub succeeded: Option<bool>,
}

impl Marks {
    /// From the turn's events, oldest first.
    pub fn of(events: &[Recorded<Value>], carried_on: bool) -> Result<Self, StoreError> {
        let (mut reception, mut record) = (Reception { carried_on, ..Reception::default() }, None);
        let (mut reply, mut expected) = (String::new(), None);
        for event in events {
            if let Some(Said { message, .. }) = event.parse()? {
                message.text().clone_into(&mut reply);
            } else if let Some(feedback) = event.parse::<Feedback>()?
                && event.origin == Origin::Owner
            {
                reception.corrected |= feedback.is_correction();
                reception.rating = feedback.rating.or(reception.rating);
                expected = feedback.expected.as_deref().and_then(non_blank).or(expected);
            }
            record = event.parse::<TurnRecord>()?.or(record);
            reception.corrected |= event.kind == Corrected::KIND;
        }
        let reception = Reception { reply: &reply, expected: expected.as_deref(), ..reception };
        let succeeded = record.and_then(|record| reception.succeeded(&record));
        Ok(Self { corrected: reception.corrected, succeeded })
    }
}

impl Service {
    /// Each day on which something happened, oldest first, by its date.
    pub async fn progress(&self, agent: &str) -> Result<Vec<(String, Day)>, ServiceError> {
        let agent = self.agent(agent).await?;
        agent.files.snapshot().await?;
        self.tally(agent.name.as_str(), BATCHES_FOR_A_PAGE).await?;
        Ok(self.store().states(agent.name.as_str()).await?)
    }
}
