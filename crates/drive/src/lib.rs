//! Needs, and work that counts only with evidence.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    #[default]
    Off,
    Interactive,
    Heartbeat,
    Continuity,
    Watchdog,
    SelfHealing,
}
