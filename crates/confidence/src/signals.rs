//! Raw evidence about one answer. None of it is a probability.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// In the order of their cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// 1 if a memory or a tool result holds the answer, and -1 if one gives another figure.
    Support,
    /// The log-probability of the answer's least likely new token, as it was written.
    Tokens,
    /// The log-odds of "True" when the model is asked to verify the answer.
    PTrue,
    /// 1 or -1: that verdict as a word, where there are no log-probabilities.
    Verdict,
    /// The log-odds of a probability that a model stated.
    Stated,
    /// 1 if the model gives the same answer when asked for a short one, and otherwise -1.
    Repeat,
    /// How likely that short answer was. It counts against another author's answer that it contradicts.
    Sureness,
    /// From -1 to 1: how far sampled answers agree with the one in question.
    Samples,
    /// The same, with the short answer.
    Consensus,
}

impl Signal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Support => "support",
            Self::Tokens => "tokens",
            Self::PTrue => "p_true",
            Self::Verdict => "verdict",
            Self::Stated => "stated",
            Self::Repeat => "repeat",
            Self::Sureness => "sureness",
            Self::Consensus => "consensus",
            Self::Samples => "samples",
        }
    }

    /// What a unit of it adds to the log-odds, for a model of which nothing is known.
    pub(crate) fn usual_weight(self) -> f64 {
        match self {
            Self::Support => 2.5,
            Self::Stated => 1.0,
            Self::Samples | Self::Verdict | Self::Repeat => 0.7,
            Self::PTrue | Self::Consensus => 0.4,
            Self::Tokens | Self::Sureness => 0.2,
        }
    }
}

/// A model agrees with its own answers far more readily, so each has weights of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    #[default]
    Own,
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signals(pub BTreeMap<Signal, f64>);

impl Signals {
    pub fn of(signal: Signal, value: f64) -> Self {
        Self([(signal, value)].into())
    }

    pub fn get(&self, signal: Signal) -> Option<f64> {
        self.0.get(&signal).copied()
    }

    /// Such as `p_true+samples`.
    pub fn method(&self) -> String {
        self.0.keys().map(|signal| signal.name()).collect::<Vec<_>>().join("+")
    }

    /// As they stand before any sample is drawn.
    pub fn unsampled(&self) -> Self {
        self.without(&[Signal::Samples, Signal::Consensus])
    }

    fn without(&self, dropped: &[Signal]) -> Self {
        Self(self.0.clone().into_iter().filter(|(signal, _)| !dropped.contains(signal)).collect())
    }

    /// What a provider that gives no log-probabilities would have yielded.
    pub fn without_logprobs(&self) -> Self {
        let mut left = self.without(&[Signal::Tokens, Signal::PTrue, Signal::Sureness]);
        left.0.extend(self.get(Signal::PTrue).map(|odds| (Signal::Verdict, sign(odds > 0.0))));
        left
    }

    /// The model calls that they took.
    pub fn calls(&self) -> usize {
        let has = |signals: &[Signal]| usize::from(signals.iter().any(|signal| self.0.contains_key(signal)));
        has(&[Signal::PTrue, Signal::Verdict, Signal::Stated])
            + has(&[Signal::Repeat])
            + crate::inquiry::SAMPLES * has(&[Signal::Samples])
    }
}

pub(crate) fn sign(is_for: bool) -> f64 {
    if is_for { 1.0 } else { -1.0 }
}

/// Bounded, since a model's certainty is no more telling than its near certainty.
pub(crate) fn log_odds(probability: f64) -> f64 {
    let probability = probability.clamp(0.005, 0.995);
    (probability / (1.0 - probability)).ln()
}
