//! The learning signal of a wrong prediction, whether it was verified here or is only reported.

use ingrain_evolve::{Signal, SignalClass};
use ingrain_store::Entry;
use ingrain_text::{Origin, fold};
use jiff::SignedDuration;
use sha2::{Digest, Sha256};

use super::{Predictions, topic_in};
use crate::{LogId, NewEvent, Result};

/// This many misses on one topic in a week call on the architect.
const RECURRING: usize = 3;
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
const MISSES_READ: usize = 50;

impl Predictions<'_> {
    /// Logs a `prediction_error` that the agent has found for itself, together with its signal.
    pub async fn report_miss(&self, error: &NewEvent) -> Result<LogId> {
        let mut entries = vec![error.kind.entry(self.name(), Origin::Agent, &error.data)];
        entries.extend(self.signal(&topic_in(&error.data), error.data["turn"].as_str()).await?);
        let ids = self.agent.foundation.store.append(entries).await?;
        Ok(LogId(ids.first().copied().unwrap_or_default()))
    }

    /// None for an agent that does not learn. `turn` is the one that made the prediction.
    pub(super) async fn signal(&self, topic: &str, turn: Option<&str>) -> Result<Option<Entry>> {
        if !self.agent.settings.learning {
            return Ok(None);
        }
        // `forget` does not reach a subject, so it holds none of the topic's words.
        let subject = format!("miss_{}", hex::encode(&Sha256::digest(fold(topic))[..8]));
        let mut turns = Vec::from_iter(turn.filter(|turn| turn.starts_with("turn_")).map(str::to_owned));
        // The architect learns from turns, so misses that were made outside any give it nothing to read.
        if !turns.is_empty() {
            let store = &self.agent.foundation.store;
            let alike = store.events().agent(self.name()).subject(&subject).since(store.now() - WEEK);
            for mut earlier in alike.newest_first().limit(MISSES_READ).fetch::<Signal>().await? {
                let own = earlier.event.turns.pop();
                turns.extend(own.filter(|own| turns.len() < RECURRING && !turns.contains(own)));
            }
            turns.reverse();
        }
        let is_critical = turns.len() == RECURRING;
        let often = if is_critical { "three times in a week: " } else { "" };
        let what = format!("{often}a prediction was wrong");
        let signal = Signal { class: SignalClass::Error, what, turns, is_critical };
        Ok(Some(Entry::new(self.name(), Origin::Agent, &signal).subject(&subject)))
    }
}
