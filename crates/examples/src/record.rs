//! How examples have served so far, and what follows from it for the next request.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// Examples are not doubted before they have been shown this often.
const SHOWN_BEFORE_DOUBT: usize = 8;
/// With this many attempts on each side, a difference that is still unclear is a small one.
const ATTEMPTS_TO_SETTLE: usize = 40;
const ATTEMPTS_TO_SHOW_A_GAIN: usize = 20;
/// If both sides always fail, the owner reports only mistakes, and comparing tells nothing.
const ATTEMPTS_TO_GIVE_UP: usize = 4;
/// One request in so many goes the way that seems worse, so that the record can change its mind.
const TRIES_WHILE_UNSURE: u64 = 3;
const TRIES_ONCE_SETTLED: u64 = 16;
/// How many of the latest disagreements between the match and the model count.
const DISAGREEMENTS: usize = 60;

/// What a turn did with the examples that bore on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    Shown,
    /// The model answered without them.
    Withheld,
    /// The best label was the reply, and no model was called.
    Matched,
}

/// How the turn went that an example came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub model: String,
    pub channel: String,
    pub used: Use,
    pub reply_right: bool,
    /// Whether the pooled match alone was right; absent where there were no labels.
    pub match_right: Option<bool>,
}

/// Whether requests foretell their labels: the match must clearly beat always giving the commonest.
/// Each attempt comes with the number of its expected answer.
pub(crate) fn match_beats_guessing<'a>(attempts: impl Iterator<Item = (&'a Attempt, usize)>) -> bool {
    let (mut right, mut by_answer) = (0.0, HashMap::new());
    for (is_right, answer) in attempts.filter_map(|(attempt, answer)| Some((attempt.match_right?, answer))) {
        right += f64::from(is_right);
        *by_answer.entry(answer).or_insert(0.0) += 1.0;
    }
    let guessed = by_answer.into_values().fold(0.0, f64::max);
    right > guessed + 2.0 * guessed.sqrt()
}

/// Compares the two on the same requests, the newest first. `lot` is the request's own random number.
pub(crate) fn passes_over_model<'a>(attempts: impl Iterator<Item = &'a Attempt>, lot: u64) -> bool {
    let attempts: Vec<&Attempt> = attempts.filter(|attempt| attempt.used == Use::Shown).collect();
    let disagreements =
        attempts.iter().filter_map(|it| it.match_right.filter(|right| *right != it.reply_right));
    let (lead, count) = (disagreements.take(DISAGREEMENTS))
        .fold((0.0, 0.0_f64), |(lead, count), won| (lead + if won { 1.0 } else { -1.0 }, count + 1.0));
    // If only mistakes are reported, the model could never win a disagreement.
    let hears_of_successes = attempts.iter().any(|attempt| attempt.reply_right);
    hears_of_successes && lead > count.sqrt() && !lot.is_multiple_of(TRIES_ONCE_SETTLED)
}

/// Compares the replies that were given with examples and without.
pub(crate) fn shown_or_withheld(attempts: &[&Attempt], lot: u64) -> Use {
    let [shown, withheld] = [Use::Shown, Use::Withheld].map(|used| Tally::of(attempts, used));
    if shown.attempts < SHOWN_BEFORE_DOUBT && withheld.attempts == 0 || shown.rate() == 1.0 {
        return Use::Shown;
    }
    let (lead, fewest) = (shown.rate() - withheld.rate(), shown.attempts.min(withheld.attempts));
    let error = (shown.variance() + withheld.variance()).sqrt();
    let is_settled = lead.abs() > 2.0 * error
        || fewest >= if shown.right + withheld.right == 0 { ATTEMPTS_TO_GIVE_UP } else { ATTEMPTS_TO_SETTLE };
    let tries_other = lot.is_multiple_of(if is_settled { TRIES_ONCE_SETTLED } else { TRIES_WHILE_UNSURE });
    // Examples cost tokens, so after a fair chance they must show a gain.
    let has_had_chance = fewest >= ATTEMPTS_TO_SHOW_A_GAIN && shown.right + withheld.right > 0;
    let helps = if has_had_chance { lead > error } else { lead >= 0.0 };
    if helps == tries_other { Use::Withheld } else { Use::Shown }
}

struct Tally {
    attempts: usize,
    right: usize,
}

impl Tally {
    fn of(attempts: &[&Attempt], used: Use) -> Self {
        let own = || attempts.iter().filter(|attempt| attempt.used == used);
        Self { attempts: own().count(), right: own().filter(|attempt| attempt.reply_right).count() }
    }

    fn rate(&self) -> f64 {
        self.right as f64 / self.attempts.max(1) as f64
    }

    /// Of the rate; never 0, however few the attempts.
    fn variance(&self) -> f64 {
        let rate = (self.right + 1) as f64 / (self.attempts + 2) as f64;
        rate * (1.0 - rate) / (self.attempts + 1) as f64
    }
}
