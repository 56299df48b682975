//! The arithmetic of the needs. Nothing here reads, writes or calls a model.

mod choice;
mod decay;
mod simulation;
mod spontaneity;

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

pub use choice::{Chosen, Prospects};
pub(crate) use decay::{after_hours, hours_between};
pub use simulation::{Course, Simulation, simulate};

use crate::Tuning;

pub const FLOOR: f64 = 0.5;
pub const CEILING: f64 = 3.0;
const START: f64 = 2.0;

pub fn tension(importance: f64, satisfaction: f64) -> f64 {
    let deprivation = CEILING - satisfaction;
    deprivation.powi(2) + importance * (deprivation - 1.0).max(0.0).powi(2)
}

impl Tuning {
    /// The chance, in percent, that a need which has a slot is acted on.
    pub fn probability(&self, importance: f64, satisfaction: f64) -> u8 {
        let highest = self.needs.values().map(|need| need.importance.0).fold(0.0, f64::max);
        let bonus = (tension(importance, satisfaction) * 50.0 / (9.0 + 4.0 * highest)).floor();
        let base = self.levels.at(satisfaction).base.0;
        if base == 0.0 { 0 } else { (base + bonus).min(100.0) as u8 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeedState {
    /// As it was at `at`.
    pub satisfaction: f64,
    pub at: Timestamp,
    /// Until it is first served, when it began.
    pub served_at: Timestamp,
    pub high_action_at: Timestamp,
    pub spontaneous_at: Option<Timestamp>,
    pub surplus: f64,
    /// When it last dragged each other need.
    pub dragged: BTreeMap<String, Timestamp>,
}

impl NeedState {
    pub fn new(now: Timestamp) -> Self {
        Self {
            satisfaction: START,
            at: now,
            served_at: now,
            high_action_at: now,
            spontaneous_at: None,
            surplus: 0.0,
            dragged: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Needs {
    pub each: BTreeMap<String, NeedState>,
    pub cycled_at: Option<Timestamp>,
    /// When each action was last chosen.
    pub chosen: BTreeMap<String, Timestamp>,
    /// A deliberation has put this need first, for one cycle.
    pub flagged: Option<String>,
}

impl Needs {
    /// Lets time pass. Doing so in many steps or in one comes to the same.
    pub fn decay(&mut self, tuning: &Tuning, zone: &TimeZone, now: Timestamp) {
        self.each.retain(|name, _| tuning.needs.contains_key(name));
        for (name, need) in &tuning.needs {
            let state = self.each.entry(name.clone()).or_insert_with(|| NeedState::new(now));
            if state.at < now {
                let hours = tuning.night.weigh(zone, state.at, now, CEILING * need.decay_hours.0);
                state.satisfaction = (state.satisfaction - hours / need.decay_hours.0).max(FLOOR);
                state.at = now;
            }
        }
    }

    pub fn shift(&mut self, need: &str, by: f64) {
        if let Some(state) = self.each.get_mut(need) {
            state.satisfaction = (state.satisfaction + by).clamp(FLOOR, CEILING);
        }
    }

    pub fn satisfy(&mut self, tuning: &Tuning, need: &str, impact: f64, now: Timestamp) {
        self.shift(need, impact);
        if let Some((state, tuned)) = self.each.get_mut(need).zip(tuning.needs.get(need))
            && impact > 0.0
        {
            state.served_at = now;
            if crate::Band::of(impact) == crate::Band::High {
                state.high_action_at = now;
            }
            tuned.effects.iter().for_each(|(target, by)| self.shift(target, by.0));
        }
    }

    /// Returns each source and target. Who is deprived is settled first, so the order does not matter.
    pub fn drag(&mut self, tuning: &Tuning, now: Timestamp) -> Vec<(String, String)> {
        let mut due = Vec::new();
        for (source, state) in &mut self.each {
            let deprived =
                tuning.needs.get(source).filter(|_| state.satisfaction <= tuning.deprivation.level.0);
            for (target, by) in deprived.iter().flat_map(|need| &need.drags).filter(|(_, by)| by.0 != 0.0) {
                let last = state.dragged.get(target);
                if last.is_none_or(|&at| hours_between(at, now) >= tuning.deprivation.every_hours.0) {
                    state.dragged.insert(target.clone(), now);
                    due.push((source.clone(), target.clone(), by.0));
                }
            }
        }
        due.iter().for_each(|(_, target, by)| self.shift(target, *by));
        due.into_iter().map(|(source, target, _)| (source, target)).collect()
    }

    pub fn levels(&self) -> BTreeMap<String, f64> {
        self.each.iter().map(|(name, state)| (name.clone(), rounded(state.satisfaction))).collect()
    }
}

pub(crate) fn rounded(figure: f64) -> f64 {
    (figure * 1e4).round() / 1e4
}

impl Tuning {
    pub(crate) fn is_starving(&self, state: &NeedState, now: Timestamp) -> bool {
        state.satisfaction <= self.starvation.level.0
            && hours_between(state.served_at, now) >= self.starvation.after_hours.0
    }
}
