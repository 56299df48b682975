//! From one model's signals to a probability.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use serde::Deserialize;

use crate::fit::{Observation, fit, probability};
use crate::{Author, Outcome, Reliability, Signal, Signals};

/// A model with no fitted prior is calibrated from this many outcomes, both kinds among them.
const ENOUGH_OUTCOMES: usize = 30;
const ENOUGH_OF_EACH: usize = 3;
/// How firmly weights keep to a guess, and to a prior that was fitted on some hundred answers.
const GUESS_PRECISION: f64 = 1.0;
const FITTED_PRECISION: f64 = 8.0;
/// Volunteered misses weigh as much as volunteered hits and this many more, at most. Otherwise an
/// owner who only ever corrects would get a flag on every answer.
const COMPLAINTS_AHEAD: f64 = 5.0;
/// Outside this range, samples would not change the flag.
const IN_DOUBT: std::ops::Range<f64> = 0.15..0.92;
const INTERCEPT: &str = "intercept";

#[derive(Deserialize)]
struct Prior {
    model: String,
    author: Author,
    weights: BTreeMap<String, f64>,
}

static PRIORS: LazyLock<Vec<Prior>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../data/priors.json")).expect("the priors are valid")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub probability: f64,
    pub calibrated: bool,
}

struct Fitted {
    weights: Vec<f64>,
    calibrated: bool,
}

pub struct Calibration {
    model: String,
    outcomes: Vec<Outcome>,
    uses_priors: bool,
    fitted: Mutex<HashMap<(Author, String), Arc<Fitted>>>,
}

impl Calibration {
    pub fn new(model: &str, outcomes: Vec<Outcome>) -> Self {
        Self { model: model.to_owned(), outcomes, uses_priors: true, fitted: Mutex::default() }
    }

    /// As if nothing were shipped for this model.
    pub fn from_outcomes_alone(outcomes: Vec<Outcome>) -> Self {
        Self { uses_priors: false, ..Self::new("", outcomes) }
    }

    pub(crate) fn with(&self, more: Vec<Outcome>) -> Self {
        Self::new(&self.model, [self.outcomes.clone(), more].concat())
    }

    pub fn estimate(&self, author: Author, signals: &Signals) -> Estimate {
        let fitted = self.fitted(author, signals);
        let values: Vec<f64> = [1.0].into_iter().chain(signals.0.values().copied()).collect();
        Estimate { probability: probability(&fitted.weights, &values), calibrated: fitted.calibrated }
    }

    /// Whether samples are worth drawing, after the other signals.
    pub fn is_in_doubt(&self, author: Author, signals: &Signals) -> bool {
        // For another author's answer, they were measured to add nothing to P(True).
        let is_settled = author == Author::Other && signals.get(Signal::PTrue).is_some();
        !is_settled && IN_DOUBT.contains(&self.estimate(author, &signals.unsampled()).probability)
    }

    /// Whether `signal` has been fitted for this model, and so is worth its calls in a chat.
    pub(crate) fn knows(&self, author: Author, signal: Signal) -> bool {
        let seen = self.outcomes.iter().filter(|it| it.author == author && it.signals.get(signal).is_some());
        self.priors(author).any(|prior| prior.weights.contains_key(signal.name())) || is_enough(seen)
    }

    /// By the signals' names, with the intercept's.
    pub fn weights(&self, author: Author, signals: &Signals) -> BTreeMap<&'static str, f64> {
        names(signals).zip(self.fitted(author, signals).weights.iter().copied()).collect()
    }

    /// How the outcomes so far compare with what would now be stated for them.
    pub fn reliability(&self) -> Reliability {
        let stated = |it: &Outcome| (self.estimate(it.author, &it.signals).probability, it.right);
        Reliability::of(&self.model, &self.outcomes.iter().map(stated).collect::<Vec<_>>())
    }

    fn priors(&self, author: Author) -> impl Iterator<Item = &Prior> {
        PRIORS
            .iter()
            .filter(move |prior| self.uses_priors && prior.model == self.model && prior.author == author)
    }

    fn fitted(&self, author: Author, like: &Signals) -> Arc<Fitted> {
        let mut fitted = self.fitted.lock();
        fitted.entry((author, like.method())).or_insert_with(|| Arc::new(self.fit(author, like))).clone()
    }

    fn fit(&self, author: Author, like: &Signals) -> Fitted {
        let shipped =
            self.priors(author).filter(|prior| prior.weights.len() == like.0.len() + 1).find_map(|prior| {
                names(like).map(|name| prior.weights.get(name).copied()).collect::<Option<Vec<f64>>>()
            });
        let comparable =
            |it: &&Outcome| it.author == author && like.0.keys().all(|&key| it.signals.get(key).is_some());
        let outcomes: Vec<&Outcome> = self.outcomes.iter().filter(comparable).collect();
        let volunteered =
            |right| outcomes.iter().filter(|it| it.volunteered && it.right == right).count() as f64;
        let complaint = ((volunteered(true) + COMPLAINTS_AHEAD) / volunteered(false)).min(1.0);
        let observe = |it: &&Outcome| Observation {
            values: [1.0].into_iter().chain(like.0.keys().filter_map(|&key| it.signals.get(key))).collect(),
            right: it.right,
            weight: if it.volunteered && !it.right { complaint } else { 1.0 },
        };
        let observations: Vec<Observation> = outcomes.iter().map(observe).collect();
        // One miss must not overturn a guess, which is held firmly until there are enough outcomes.
        let lacking =
            (ENOUGH_OUTCOMES as f64 - observations.iter().map(|it| it.weight).sum::<f64>()).max(0.0);
        match shipped {
            Some(prior) => {
                Fitted { weights: fit(&prior, FITTED_PRECISION + lacking, &observations), calibrated: true }
            }
            None => {
                let guess: Vec<f64> =
                    [0.0].into_iter().chain(like.0.keys().map(|key| key.usual_weight())).collect();
                Fitted {
                    weights: fit(&guess, GUESS_PRECISION + lacking, &observations),
                    calibrated: is_enough(outcomes.into_iter()),
                }
            }
        }
    }
}

fn names(signals: &Signals) -> impl Iterator<Item = &'static str> {
    [INTERCEPT].into_iter().chain(signals.0.keys().map(|signal| signal.name()))
}

fn is_enough<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> bool {
    let (right, wrong): (Vec<_>, Vec<_>) = outcomes.partition(|outcome| outcome.right);
    right.len() + wrong.len() >= ENOUGH_OUTCOMES && right.len().min(wrong.len()) >= ENOUGH_OF_EACH
}
