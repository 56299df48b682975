//! Candidate checks, read by code from the owner's correction.

mod cased;
mod diet;
mod echo;
mod grounds;
mod literals;
mod named;
mod phrase;
mod terms;

use ingrain_text::truncate;

use crate::fault::Span;
use crate::wish::Wish;
use crate::{Check, Reply};

pub use grounds::{Grounds, grounds};

/// A correction is a few sentences. What runs on beyond this is pasted material.
const MAX_CORRECTION_CHARS: usize = 2_000;

/// The checks that `words` may be asking for, the likeliest first. They are candidates: admit one
/// only if it fails the `rejected` reply and passes one that the owner would accept.
pub fn suggest(words: &str, rejected: Option<&str>) -> Vec<Check> {
    let mut checks = Vec::new();
    for check in Reading::of(words, rejected).checks {
        if !checks.contains(&check) {
            checks.push(check);
        }
    }
    checks
}

struct Reading<'a> {
    wish: Wish<'a>,
    rejected: Option<Reply<'a>>,
    /// The parts of the correction that an earlier step has accounted for.
    explained: Vec<Span>,
    checks: Vec<Check>,
    /// How many of the last `checks` are on terms, which may as well be facts in dispute.
    term_checks: usize,
}

impl<'a> Reading<'a> {
    fn of(words: &'a str, rejected: Option<&'a str>) -> Self {
        let mut reading = Self {
            wish: Wish::read(truncate(words, MAX_CORRECTION_CHARS)),
            rejected: rejected.map(Reply::new),
            explained: Vec::new(),
            checks: Vec::new(),
            term_checks: 0,
        };
        reading.find_literals();
        reading.find_diet();
        reading.find_named();
        reading.find_cased_words();
        reading.find_respellings();
        let before_terms = reading.checks.len();
        reading.find_terms();
        reading.term_checks = reading.checks.len() - before_terms;
        reading
    }

    fn is_explained(&self, span: &Span) -> bool {
        self.explained.iter().any(|other| crate::fault::overlap(other, span))
    }

    fn fails_rejected(&self, check: &Check) -> bool {
        self.rejected.as_ref().is_some_and(|reply| check.verify(reply).is_some())
    }
}
