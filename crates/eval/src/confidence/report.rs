//! Each half of the answers is scored with weights fitted on the other half.

use std::collections::BTreeMap;

use ingrain_confidence::{Bin, Calibration, Outcome, Reliability, Signal, auroc};
use serde::Serialize;

use super::Answer;

const RESAMPLES: usize = 1000;
const UNFLAGGED_FROM: f64 = 0.8;

#[derive(Debug, Serialize)]
pub struct Report {
    pub model: String,
    pub asked: usize,
    /// Of those that could be estimated, which `answers` lists.
    pub right: usize,
    pub rows: Vec<Row>,
    /// Fitted on all the answers, without samples and with.
    pub weights: Vec<BTreeMap<&'static str, f64>>,
    pub tokens: u64,
    pub answers: Vec<Answer>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub name: &'static str,
    pub auroc: Option<Figure>,
    pub calibration_error: Option<Figure>,
    /// For each answer, beyond the one that gave it.
    pub calls: f64,
    /// The shares that a chat would have shown with no flag.
    pub right_unflagged: Option<f64>,
    pub wrong_unflagged: Option<f64>,
    pub bins: Vec<Bin>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Figure {
    pub value: f64,
    /// At 95%, by the bootstrap.
    pub interval: [f64; 2],
}

/// A confidence, and the calls that it took.
type Scored = (f64, usize);

impl Report {
    pub(super) fn of(
        model: String,
        asked: usize,
        answers: Vec<Answer>,
        present: &Calibration,
        tokens: u64,
    ) -> Self {
        let outcomes: Vec<Outcome> = answers.iter().map(|answer| answer.outcome.clone()).collect();
        let withheld = |it: &Outcome| Outcome { signals: it.signals.without_logprobs(), ..it.clone() };
        let raw = |it: &Outcome| Some((1.0 / (1.0 + (-it.signals.get(Signal::PTrue)?).exp()), 1));
        let scores = [
            ("as now calibrated", Some(outcomes.iter().map(|outcome| score(present, outcome)).collect())),
            ("fitted here", Some(cross_fitted(&outcomes))),
            ("no log-probabilities", Some(cross_fitted(&outcomes.iter().map(withheld).collect::<Vec<_>>()))),
            ("P(True) alone, raw", outcomes.iter().map(raw).collect::<Option<Vec<Scored>>>()),
        ];
        let whole = Calibration::from_outcomes_alone(outcomes.clone());
        let fullest = outcomes.iter().max_by_key(|outcome| outcome.signals.0.len());
        let weights = |it: &Outcome| {
            [it.signals.unsampled(), it.signals.clone()].map(|like| whole.weights(it.author, &like))
        };
        Self {
            right: outcomes.iter().filter(|outcome| outcome.right).count(),
            rows: scores
                .into_iter()
                .filter_map(|(name, scores)| Some(Row::of(name, &scores?, &answers)))
                .collect(),
            weights: fullest.into_iter().flat_map(weights).collect(),
            model,
            asked,
            tokens,
            answers,
        }
    }
}

/// As a live estimate would be, which draws samples only while in doubt.
fn score(calibration: &Calibration, outcome: &Outcome) -> Scored {
    let in_doubt = calibration.is_in_doubt(outcome.author, &outcome.signals);
    let signals = if in_doubt { outcome.signals.clone() } else { outcome.signals.unsampled() };
    (calibration.estimate(outcome.author, &signals).probability, signals.calls())
}

fn cross_fitted(outcomes: &[Outcome]) -> Vec<Scored> {
    let (first, second) = outcomes.split_at(outcomes.len() / 2);
    let scored = |(tested, fitted): (&[Outcome], &[Outcome])| {
        let calibration = Calibration::from_outcomes_alone(fitted.to_vec());
        tested.iter().map(|outcome| score(&calibration, outcome)).collect::<Vec<_>>()
    };
    [(first, second), (second, first)].into_iter().flat_map(scored).collect()
}

impl Row {
    fn of(name: &'static str, scores: &[Scored], answers: &[Answer]) -> Self {
        let judged = || scores.iter().zip(answers).map(|(&(confidence, _), answer)| (confidence, answer));
        let pairs: Vec<(f64, bool)> =
            judged().map(|(confidence, answer)| (confidence, answer.outcome.right)).collect();
        let unflagged = |right: bool| {
            let (shown, flagged): (Vec<_>, Vec<_>) = judged()
                .filter(|(_, answer)| answer.outcome.right == right)
                .partition(|(confidence, answer)| *confidence >= UNFLAGGED_FROM || !answer.estimated_in_chat);
            Some(shown.len() as f64 / (shown.len() + flagged.len()) as f64).filter(|share| share.is_finite())
        };
        Self {
            name,
            auroc: Figure::of(&pairs, auroc),
            calibration_error: Figure::of(&pairs, |pairs| Reliability::of("", pairs).error),
            calls: scores.iter().map(|(_, calls)| *calls as f64).sum::<f64>() / scores.len() as f64,
            right_unflagged: unflagged(true),
            wrong_unflagged: unflagged(false),
            bins: Reliability::of("", &pairs).bins,
        }
    }
}

impl Figure {
    fn of(pairs: &[(f64, bool)], measure: impl Fn(&[(f64, bool)]) -> Option<f64>) -> Option<Self> {
        let mut random = fastrand::Rng::with_seed(0);
        let mut resample = || pairs.iter().map(|_| pairs[random.usize(..pairs.len())]).collect::<Vec<_>>();
        let mut values: Vec<f64> = (0..RESAMPLES).filter_map(|_| measure(&resample())).collect();
        values.sort_by(f64::total_cmp);
        let at = |share: f64| values.get((values.len() as f64 * share) as usize).copied();
        Some(Self { value: measure(pairs)?, interval: [at(0.025)?, at(0.975)?] })
    }
}
