//! Whether the agent is getting better, day by day.

use std::collections::{BTreeMap, BTreeSet};

use ingrain_agent::{Corrected, Outcome, TurnRecord};
use ingrain_examples::gives_answer;
use ingrain_memory::Said;
use ingrain_rules::FiringResult;
use ingrain_store::{Event, Recorded, State, StoreError};
use ingrain_text::Origin;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Feedback, Rating, Service, ServiceError};

/// Of the owner's turns on one local day. A later correction counts on the day of its turn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Day {
    pub turns: u64,
    pub corrected: u64,
    /// Corrected, rated down, not the expected answer, in breach of a rule, or left unfinished.
    pub faulted: u64,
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
    pub(super) fn add(&mut self, other: Self) {
        self.turns += other.turns;
        self.corrected += other.corrected;
        self.faulted += other.faulted;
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

pub(super) fn ended_badly(record: &TurnRecord) -> bool {
    record.outcome != Outcome::Completed || record.failed_checks.iter().any(|check| !check.repaired)
}

/// What is known against one turn.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    pub corrected: bool,
    pub faulted: bool,
}

impl Marks {
    /// From the turn's events, oldest first.
    pub fn of(events: &[Recorded<Value>]) -> Result<Self, StoreError> {
        let (mut marks, mut reply) = (Self::default(), String::new());
        for event in events {
            if let Some(Said { message, .. }) = event.parse()? {
                message.text().clone_into(&mut reply);
            } else if let Some(record) = event.parse::<TurnRecord>()? {
                marks.faulted |= counts(&record) && ended_badly(&record);
            } else if let Some(Feedback { rating, text, expected, .. }) = event.parse()?
                && event.origin == Origin::Owner
            {
                let written = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
                marks.corrected |= written(text).is_some() && rating != Some(Rating::Up);
                marks.faulted |= rating == Some(Rating::Down)
                    || written(expected).is_some_and(|expected| !gives_answer(&reply, &expected));
            }
            marks.corrected |= event.kind == Corrected::KIND;
        }
        Ok(Self { faulted: marks.faulted || marks.corrected, ..marks })
    }
}

impl Service {
    /// Each day on which something happened, oldest first, by its date.
    pub async fn progress(&self, agent: &str) -> Result<Vec<(String, Day)>, ServiceError> {
        let agent = self.agent(agent).await?;
        agent.files.snapshot().await?;
        self.tally(agent.name.as_str()).await?;
        Ok(self.store().states(agent.name.as_str()).await?)
    }
}
