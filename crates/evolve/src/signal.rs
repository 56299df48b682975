//! What in the agent's experience calls for attention, decided by code.

use std::collections::{BTreeMap, HashSet};

use ingrain_agent::Outcome;
use ingrain_corrections::listed::{comparable, has_any};
use ingrain_store::Event;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::evolution::{DAY, Result};
use crate::experience::Lived;
use crate::{Evolution, Rating};

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
pub(crate) const RECURRING: usize = 3;
const COSTLY_TIMES_MEDIAN: u64 = 5;
const COSTLY_TOKENS: u64 = 20_000;
/// The success rate is compared between two runs of this many turns.
const RUN: usize = 20;
const CANNOT: &str = "i can't|i cannot|i am unable|i'm unable|i don't have access|i do not have access|我无法|我不能|我没有权限";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignalClass {
    Error,
    Efficiency,
    SkillGap,
    Preference,
}

/// The event's subject is its `key`, so that it is raised once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal {
    pub class: SignalClass,
    pub what: String,
    pub turns: Vec<String>,
    /// Enough by itself to call on the architect.
    pub is_critical: bool,
}

impl Event for Signal {
    const KIND: &'static str = "signal";
}

impl Signal {
    /// Holds none of its words: `forget` does not reach a subject, and a subject's length is limited.
    pub(crate) fn key(&self) -> String {
        let what = hex::encode(&Sha256::digest(&self.what)[..8]);
        format!("{} {what}", self.turns.last().map_or("", String::as_str))
    }
}

impl Evolution {
    /// Journals those that are new, and returns their number.
    pub(crate) async fn raise_signals(&self, lived: &[Lived]) -> Result<usize> {
        let now = self.store().now();
        let recorded = self.events().since(now - WEEK - DAY).fetch::<Signal>().await?;
        let raised: HashSet<String> = recorded.into_iter().filter_map(|signal| signal.subject).collect();
        let new = signals(lived, now).into_iter().filter(|signal| !raised.contains(&signal.key()));
        let entries: Vec<_> = new.map(|signal| self.entry(&signal).subject(&signal.key())).collect();
        Ok(if entries.is_empty() { 0 } else { self.store().append(entries).await?.len() })
    }
}

fn signals(lived: &[Lived], now: Timestamp) -> Vec<Signal> {
    let mut tokens: Vec<u64> = lived.iter().map(|turn| turn.record.usage.total()).collect();
    tokens.sort_unstable();
    let costly =
        (tokens.get(tokens.len() / 2).copied().unwrap_or(0) * COSTLY_TIMES_MEDIAN).max(COSTLY_TOKENS);

    let mut signals = Vec::new();
    let mut by_kind: BTreeMap<String, (SignalClass, Vec<String>)> = BTreeMap::new();
    for turn in lived.iter().filter(|turn| turn.at > now - WEEK) {
        for (class, what) in faults(turn, costly) {
            signals.push(Signal {
                class,
                what: what.clone(),
                turns: vec![turn.turn.clone()],
                is_critical: false,
            });
            // A correction has taken the short way already.
            if class != SignalClass::Preference {
                by_kind.entry(what).or_insert((class, Vec::new())).1.push(turn.turn.clone());
            }
        }
    }
    for (what, (class, turns)) in by_kind.into_iter().filter(|(_, (_, turns))| turns.len() >= RECURRING) {
        let turns = turns[turns.len() - RECURRING..].to_vec();
        signals.push(Signal {
            class,
            what: format!("three times in a week: {what}"),
            turns,
            is_critical: true,
        });
    }
    // A signal is remembered for little more than a week, and an older fall would be raised again.
    let is_recent = |signal: &Signal| {
        lived.iter().any(|turn| turn.at > now - WEEK && signal.turns.last() == Some(&turn.turn))
    };
    signals.extend(falling_success(lived).filter(is_recent));
    signals
}

fn faults(turn: &Lived, costly: u64) -> Vec<(SignalClass, String)> {
    let mut faults = Vec::new();
    let mut note = |class, what: &str| faults.push((class, what.to_owned()));
    let opening = comparable(ingrain_text::truncate(&turn.reply, 120));
    if turn.corrected {
        note(SignalClass::Preference, "the owner corrected the reply");
    } else if turn.was_unlucky() {
        return faults;
    } else if turn.expected.is_some() && turn.succeeded() == Some(false) {
        note(SignalClass::Error, "the reply was not the expected answer");
    } else if turn.rating == Some(Rating::Down) {
        note(SignalClass::Error, "the owner rated the reply down");
    } else if matches!(turn.record.outcome, Outcome::Incomplete { .. }) {
        note(SignalClass::Error, "the task was left unfinished");
    } else if has_any(&opening, CANNOT) {
        note(SignalClass::SkillGap, "the request could not be served");
    }
    if turn.record.usage.total() >= costly {
        note(SignalClass::Efficiency, "the turn was costly");
    }
    turn.tool_failures().for_each(|(tool, _)| note(SignalClass::Error, &format!("{tool} failed")));
    faults.sort_by(|a, b| a.1.cmp(&b.1));
    faults.dedup();
    faults
}

fn falling_success(lived: &[Lived]) -> Option<Signal> {
    let known: Vec<(&Lived, bool)> =
        lived.iter().filter_map(|turn| Some((turn, turn.succeeded()?))).collect();
    let mut runs = known.rchunks_exact(RUN);
    let (latest, earlier) = (runs.next()?, runs.next()?);
    let successes = |run: &[(&Lived, bool)]| run.iter().filter(|(_, succeeded)| *succeeded).count();
    let failed = latest.iter().filter(|(_, succeeded)| !succeeded).map(|(turn, _)| turn.turn.clone());
    (successes(latest) + RUN / 4 < successes(earlier)).then(|| Signal {
        class: SignalClass::Error,
        what: "the success rate is falling".to_owned(),
        turns: failed.collect(),
        is_critical: true,
    })
}
