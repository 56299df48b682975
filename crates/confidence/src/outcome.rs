use ingrain_store::Event;
use serde::{Deserialize, Serialize};

use crate::signals::log_odds;
use crate::{Author, Signal, Signals};

/// An estimated answer that turned out right or wrong. Of those with one subject, the last counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The one that gave the signals.
    pub model: String,
    pub author: Author,
    pub signals: Signals,
    pub right: bool,
    /// The owner chose to speak up, which people do far more for a wrong answer than for a right one.
    pub volunteered: bool,
}

impl Event for Outcome {
    const KIND: &'static str = "confidence_outcome";
}

/// An agent can make and verify any number of predictions, so these move only its own calibration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PredictionOutcome(pub Outcome);

impl Event for PredictionOutcome {
    const KIND: &'static str = "prediction_outcome";
}

impl Outcome {
    /// Of a prediction that was made with this `confidence`.
    pub fn stated(model: &str, confidence: f64, right: bool) -> Self {
        let signals = Signals::of(Signal::Stated, log_odds(confidence));
        Self { model: model.to_owned(), author: Author::Own, signals, right, volunteered: false }
    }
}
