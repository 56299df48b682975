//! Values of needs.toml that check themselves as they are read, so that an error has its line.

use ingrain_text::{Language, complain};
use serde::Deserialize;

/// A number from `LOW` to `HIGH` thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Within<const LOW: i64, const HIGH: i64>(pub f64);

impl<const LOW: i64, const HIGH: i64> TryFrom<f64> for Within<LOW, HIGH> {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        let (low, high) = (LOW as f64 / 1000.0, HIGH as f64 / 1000.0);
        let refusal = || {
            complain!(
                "{value} is out of range; write a number from {low} to {high}",
                "{value} 超出范围；请写 {low} 到 {high} 之间的数"
            )
        };
        (low..=high).contains(&value).then_some(Self(value)).ok_or_else(refusal)
    }
}

pub type Share = Within<0, 1_000>;
pub type Points = Within<0, 3_000>;
pub type Shift = Within<-3_000, 3_000>;
pub type Percent = Within<0, 100_000>;
pub type Amount = Within<0, 100_000_000>;
pub type Positive = Within<10, 100_000_000>;

/// The odds of a low, a mid and a high action.
pub type Odds = [Percent; 3];

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "write a text, or two in brackets: English and Chinese")]
pub enum Wording {
    One(String),
    Both(String, String),
}

impl Wording {
    pub fn say(&self, language: Language) -> &str {
        match self {
            Self::One(text) => text,
            Self::Both(english, chinese) => language.pick(english, chinese),
        }
    }
}
