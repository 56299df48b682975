//! needs.toml: the needs, their actions and every figure.

mod action;
mod figure;
mod read;

use std::collections::BTreeMap;

use ingrain_agent::RequestError;
use ingrain_text::complain;
use jiff::civil::Time;
use serde::Deserialize;

pub use action::{Action, Band, Mode, Work};
use figure::{Amount, Odds, Percent, Points, Positive, Share, Shift, Wording};

use crate::{EvidenceKind, Matter};

pub const NEEDS_FILE: &str = "needs.toml";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    #[serde(default)]
    pub preset: Preset,
    pub cycle: Cycle,
    pub night: Night,
    pub levels: Levels,
    pub deprivation: Deprivation,
    pub starvation: Starvation,
    pub repetition: Repetition,
    pub spontaneity: Spontaneity,
    pub gate: Gate,
    pub watchdog: Watchdog,
    pub needs: BTreeMap<String, Need>,
    pub actions: BTreeMap<String, Action>,
    #[serde(default)]
    pub triggers: BTreeMap<String, Trigger>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    #[default]
    Default,
    Assistant,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Need {
    enabled: Option<bool>,
    pub about: Option<Wording>,
    pub importance: Percent,
    /// Hours to lose 1.0.
    pub decay_hours: Positive,
    /// Absent, or all 0, where the need is never spontaneous.
    pub spontaneous: Option<Odds>,
    /// On other needs, when this one is satisfied.
    #[serde(default)]
    pub effects: BTreeMap<String, Shift>,
    /// On other needs, while this one is deprived.
    #[serde(default)]
    pub drags: BTreeMap<String, Shift>,
    /// On this need, once for each new fact.
    #[serde(default)]
    pub senses: BTreeMap<Matter, Shift>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cycle {
    pub slots: u8,
    pub every_minutes: std::num::NonZeroU16,
    pub read_daily_notes: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Night {
    pub from: Time,
    pub until: Time,
    pub speed: Share,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Levels {
    #[serde(rename = "0.5")]
    empty: Level,
    #[serde(rename = "1.0")]
    deprived: Level,
    #[serde(rename = "1.5")]
    low: Level,
    #[serde(rename = "2.0")]
    fair: Level,
    #[serde(rename = "2.5")]
    good: Level,
    #[serde(rename = "3.0")]
    full: Level,
}

impl Levels {
    /// To the nearest 0.5, with ties to the whole number.
    pub fn at(&self, satisfaction: f64) -> &Level {
        match (satisfaction * 2.0).round_ties_even() as u8 {
            0 | 1 => &self.empty,
            2 => &self.deprived,
            3 => &self.low,
            4 => &self.fair,
            5 => &self.good,
            _ => &self.full,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Level {
    pub base: Percent,
    pub bands: Odds,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deprivation {
    pub level: Points,
    pub every_hours: Amount,
    pub follow_up_cost: Points,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Starvation {
    pub level: Points,
    pub after_hours: Amount,
    pub slots: u8,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repetition {
    pub avoid_hours: Amount,
    pub stale_hours: Amount,
    pub stale_weight: Share,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spontaneity {
    pub enabled: bool,
    pub gate: Points,
    pub baseline: Points,
    pub cap: Positive,
    pub threshold: Amount,
    pub least_spend: Amount,
    pub most_spend: Share,
    pub miss_cost: Share,
    pub boredom: Share,
    pub boredom_days: Amount,
    pub echo: Share,
    pub echo_hours: Positive,
    pub lift_cap: Share,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub timeout_hours: Positive,
    pub allowed_evidence: Vec<EvidenceKind>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Watchdog {
    pub stuck_minutes: Positive,
    pub allow_kill: bool,
    pub allow_cleanup: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trigger {
    pub on: Change,
    /// A file or folder within the workspace.
    pub path: String,
    #[serde(default)]
    pub keyword: String,
    #[serde(default)]
    pub at_least: u32,
    pub needs: Vec<String>,
    pub boost: Option<Share>,
    pub cooldown_hours: Option<Amount>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    NewFiles,
    ChangedFile,
    Keyword,
}

impl Tuning {
    pub fn actions_of<'a>(&'a self, need: &'a str) -> impl Iterator<Item = (&'a String, &'a Action)> {
        let serves = move |action: &Action| action.needs.iter().any(|served| served == need);
        self.actions.iter().filter(move |(_, action)| action.weight.0 > 0.0 && serves(action))
    }

    /// A need's name, from the name in any letter case.
    pub fn need_named(&self, typed: &str) -> Result<&str, RequestError> {
        let plain = |name: &str| ingrain_text::fold(name.trim()).replace([' ', '-'], "_");
        let names = || self.needs.keys().map(String::as_str);
        names().find(|name| plain(name) == plain(typed)).ok_or_else(|| {
            let (typed, known) = (ingrain_text::preview(typed, 80), names().collect::<Vec<_>>().join(", "));
            RequestError::Unknown(complain!(
                "there is no need `{typed}`; the needs are {known}",
                "没有 `{typed}` 这项需求；现有的是 {known}"
            ))
        })
    }
}
