//! Dates, times, measures and numbers: finding them in prose, and writing them as wanted.

mod clock;
mod date;
mod date_format;
mod measure;
mod number;
mod numeral;
mod unit;
mod units;

pub use clock::Clock;
pub(crate) use clock::{WrittenTime, times};
pub(crate) use date::MONTHS;
pub use date::{Date, WrittenDate, dates};
pub use date_format::DateFormat;
pub(crate) use measure::{Measure, is_close, measures};
pub use number::Separator;
pub(crate) use number::{WrittenNumber, decimal_faults, numbers};
pub(crate) use numeral::{spelled, whole_number};
pub use unit::Unit;
pub(crate) use unit::{Dimension, UNITS};
pub use units::Units;

use crate::fault::{Span, after, before};

/// Whether a figure stands by itself, rather than within an identifier, a path or a longer figure.
fn stands_alone(prose: &str, span: &Span) -> bool {
    fn is_clear(mut outwards: impl Iterator<Item = char>) -> bool {
        match outwards.next() {
            Some('.' | '/' | '_') => !outwards.next().is_some_and(|c| c.is_ascii_alphanumeric()),
            Some('-') => !outwards.next().is_some_and(|c| c.is_ascii_alphabetic()),
            next => !next.is_some_and(|c| c.is_ascii_alphanumeric()),
        }
    }
    is_clear(before(prose, span.start).chars().rev()) && is_clear(after(prose, span.end).chars())
}
