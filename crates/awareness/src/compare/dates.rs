//! A predicted day against the real one.

use std::ops::Range;
use std::sync::LazyLock;

use ingrain_text::{fold, pattern};
use jiff::Span;
use jiff::civil::{Date, DateTime};
use regex::Regex;

use super::stance::Stance;
use super::{Comparison, Deviation, Direction, Measured, Method, Question};

const NEARBY_DAYS: [(&str, i64); 11] = [
    ("day after tomorrow", 2),
    ("day before yesterday", -2),
    ("tomorrow", 1),
    ("yesterday", -1),
    ("today", 0),
    ("大后天", 3),
    ("后天", 2),
    ("前天", -2),
    ("明天", 1),
    ("昨天", -1),
    ("今天", 0),
];

static DEADLINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<by>\b(?:by|no later than|on or before) §|最[晚迟]\W*§|§\W*[之以]?前)|(?<before>\bbefore §)|(?<after>\bafter §|§\W*[之以]后)",
    )
});

struct Day {
    /// 01/02/2026 has two.
    readings: Vec<Date>,
    /// The folded text, with `§` for the day.
    around: String,
}

/// Whether the outcome is a matter of dates, and not merely dated: "it will rain tomorrow" is not.
pub(super) fn are_named(question: &Question) -> bool {
    [question.predicted, question.actual]
        .iter()
        .any(|text| !ingrain_checks::dates(&as_prose(text)).is_empty())
}

pub(super) fn compare(question: &Question) -> Option<Measured> {
    let predicted = day_in(question.predicted, question.predicted_on)?;
    let actual = day_in(question.actual, *predicted.readings.first()?);
    let actual = actual.filter(|_| !ingrain_checks::dates(&as_prose(question.actual)).is_empty());
    let actual = actual.or_else(|| day_in(question.actual, question.verified_on))?;
    let pairs =
        predicted.readings.iter().flat_map(|one| actual.readings.iter().map(move |other| (one, other)));
    let late_by =
        pairs.map(|(one, other)| one.duration_since(*other).as_hours() / 24).min_by_key(|it| it.abs())?;
    let is_match = match DEADLINE.captures(&predicted.around) {
        Some(found) if found.name("by").is_some() => late_by >= 0,
        Some(found) if found.name("before").is_some() => late_by > 0,
        Some(_) => late_by < 0,
        None => late_by == 0,
    };
    let size = late_by.abs() as f64;
    let direction = if late_by > 0 { Direction::TooLate } else { Direction::TooEarly };
    let error = (!is_match && late_by != 0).then_some(Deviation { direction, size, relative: None });
    let is_match = is_match || question.tolerance.is_some_and(|days| size <= days);
    let around = [predicted, actual].map(|day| Stance::of(&DEADLINE.replace(&day.around, " ")));
    Some(Measured { comparison: Comparison { is_match, method: Method::Date, error }, around })
}

/// Digits of ordinary width, and the day of a timestamp. A month's name needs its capital.
fn as_prose(text: &str) -> String {
    static MONTH: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"));
    let stamped = text.trim_end_matches('Z').parse::<DateTime>().map(|time| time.date().to_string());
    let folded = stamped.ok().filter(|_| text.contains('-')).unwrap_or_else(|| fold(text));
    MONTH.replace_all(&folded, |found: &regex::Captures| found[0].to_uppercase()).into_owned()
}

/// The one day that `text` names. Without a year, it is the one nearest to `near`.
fn day_in(text: &str, near: Date) -> Option<Day> {
    let prose = as_prose(text);
    let day = |readings: Vec<Date>, span: Range<usize>| {
        let around = fold(&format!("{}§{}", prose.get(..span.start)?, prose.get(span.end..)?));
        (!readings.is_empty()).then_some(Day { readings, around })
    };
    let dated = |written: &ingrain_checks::Date| {
        let years = written.year.map_or(near.year() - 1..=near.year() + 1, |year| year as i16..=year as i16);
        let dates = years.filter_map(|year| Date::new(year, written.month as i8, written.day as i8).ok());
        dates.min_by_key(|date| date.duration_since(near).abs())
    };
    match ingrain_checks::dates(&prose).as_slice() {
        [] => NEARBY_DAYS.iter().find_map(|(name, days)| {
            let start = prose.find(name)?;
            day(vec![near.checked_add(Span::new().days(*days)).ok()?], start..start + name.len())
        }),
        [written] => day(written.readings.iter().filter_map(dated).collect(), written.span.clone()),
        _ => None,
    }
}
