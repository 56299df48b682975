//! Learning from expected answers: each is kept as an example, and recalled for similar requests.
//! The record of how examples have served decides whether they are shown, withheld, or answer alone.
//! Knows no data set, no prompt and nothing of the turn loop.

mod answer;
mod boilerplate;
mod collection;
mod example;
mod examples;
mod numbers;
mod recall;
mod record;
mod shelved;

pub use answer::{gives_answer, opening_polarity};
pub use example::Example;
pub use examples::{Examples, Expectation, Keeping, MAX_EXAMPLE_BYTES};
pub use numbers::{Number, written_numbers};
pub use recall::{Offered, Recall, Situation};
pub use record::Use;
