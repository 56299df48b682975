//! Whether what happened is what was predicted. Code decides where it can be sure, a capable model
//! judges free text, and words and vectors stand in where there is none.

mod dates;
mod meaning;
mod quantity;
mod stance;

use ingrain_examples::opening_polarity;
use ingrain_text::fold;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use stance::Stance;

/// A prediction beside its outcome.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub context: &'a str,
    pub predicted: &'a str,
    pub actual: &'a str,
    /// How far off a number may be, or a date in days.
    pub tolerance: Option<f64>,
    /// The days from which "tomorrow" counts, in the prediction and in the outcome.
    pub predicted_on: Date,
    pub verified_on: Date,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    #[serde(rename = "match")]
    pub is_match: bool,
    pub method: Method,
    /// For a number or a date that was not exactly right.
    pub error: Option<Deviation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Number,
    Date,
    Boolean,
    Words,
    Model,
    /// How a proposal's trial or probation ended.
    Proposal,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deviation {
    pub direction: Direction,
    /// In the prediction's unit; for a date, in days.
    pub size: f64,
    /// As a share of the actual number.
    pub relative: Option<f64>,
}

/// Where the prediction lay, seen from what happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    TooHigh,
    TooLow,
    TooEarly,
    TooLate,
}

impl Comparison {
    pub(crate) fn by(method: Method, is_match: bool) -> Self {
        Self { is_match, method, error: None }
    }
}

/// A number or a date on each side, compared, and the words around each.
struct Measured {
    comparison: Comparison,
    around: [Stance; 2],
}

impl Question<'_> {
    /// None where it takes an understanding of the words.
    pub fn by_code(&self) -> Option<Comparison> {
        if let Some(is_match) = self.yes_or_no() {
            return Some(Comparison::by(Method::Boolean, is_match));
        }
        if let Some(Measured { comparison, around: [predicted, actual] }) = self.measured() {
            // The right figure may still be said of the wrong thing.
            let is_settled =
                !comparison.is_match || predicted.is_within(&actual) || actual.is_within(&predicted);
            return is_settled.then_some(comparison);
        }
        let [predicted, actual] = [self.predicted, self.actual].map(Stance::of);
        let is_same_text = fold(self.predicted) == fold(self.actual);
        let agrees = if is_same_text { Some(true) } else { predicted.restates(&actual) };
        agrees.map(|is_match| Comparison::by(Method::Words, is_match))
    }

    fn measured(&self) -> Option<Measured> {
        let measured = if dates::are_named(self) { dates::compare(self) } else { quantity::compare(self) }?;
        let [predicted, actual] = &measured.around;
        // "Not 5" and "up 5" against "down 5" are no matter of arithmetic.
        (!predicted.is_denial && !actual.is_denial && !predicted.opposes(actual)).then_some(measured)
    }

    fn yes_or_no(&self) -> Option<bool> {
        let digit = |text| ["0", "1"].iter().position(|digit| *digit == text).map(|digit| digit == 1);
        match (answer(self.predicted), answer(self.actual)) {
            (Some(predicted), Some(actual)) => Some(predicted == actual),
            (Some(predicted), None) => digit(self.actual).map(|actual| predicted == actual),
            // A bare yes or no answers the context if that asks, and otherwise says whether it came true.
            (None, Some(actual)) if is_one_word(self.actual) => {
                let is_asked = self.context.trim_end().ends_with(['?', '？', '吗']);
                let says_no = is_asked && Stance::of(self.predicted).is_denial;
                Some(digit(self.predicted).unwrap_or(!says_no) == actual)
            }
            _ => None,
        }
    }
}

/// A yes or a no that stands alone or is set off, unlike that of "no rain".
fn answer(text: &str) -> Option<bool> {
    let folded = fold(text);
    let opening = folded.split([',', '.', '!', ';', ':', '。', '—']).next()?.trim();
    match opening {
        "y" | "yep" | "yeah" | "会" | "有" | "真" | "没错" => Some(true),
        "n" | "nope" | "不" | "不会" | "没" | "没有" | "假" => Some(false),
        word => opening_polarity(word).filter(|_| is_one_word(word)),
    }
}

fn is_one_word(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count() == 1
}
