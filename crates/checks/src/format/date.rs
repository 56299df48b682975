//! Finding dates, however they are written.

use regex::{Captures, Regex};

use super::numeral::whole_number;
use super::stands_alone;
use crate::fault::{Span, just_after, just_before, keep_longest};
use crate::pattern::{group, regex};

#[rustfmt::skip]
pub(crate) const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
];
const MONTH: &str = r"(?<month>(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?))";
const DAY: &str = r"(?<day>\d{1,2})(?i:st|nd|rd|th)?";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Date {
    pub year: Option<u32>,
    pub month: u32,
    pub day: u32,
}

#[derive(Debug)]
pub struct WrittenDate {
    pub span: Span,
    /// What it can mean: 01/02/2024 has two readings.
    pub readings: Vec<Date>,
    /// Whether something else would be guessed or garbled by rewriting it: a century, or a range.
    pub is_partial: bool,
}

impl WrittenDate {
    pub fn certain(&self) -> Option<Date> {
        self.readings.first().copied().filter(|_| self.readings.len() == 1 && !self.is_partial)
    }
}

pub fn dates(prose: &str) -> Vec<WrittenDate> {
    if !prose.contains(|c: char| c.is_ascii_digit() || c == '月') {
        return Vec::new();
    }
    let forms: [&Regex; 5] = [
        regex!(r"(?<year>\d{4})[-/.](?<month>\d{1,2})[-/.](?<day>\d{1,2})"),
        regex!(
            r"(?<day>\d{1,2})[-/.](?<either>\d{1,2})[-/.](?<year>\d{4})|(?<d>\d{1,2})/(?<m>\d{1,2})/(?<short>\d\d)"
        ),
        regex!(format!(r"\b{MONTH}\.? (?:the )?{DAY}\b(?:,? (?<year>\d{{4}})\b)?")),
        regex!(format!(r"\b(?:the )?{DAY}(?: of | |-){MONTH}\b(?:(?:\.?,? |-)(?<year>\d{{4}})\b)?")),
        regex!(
            r"(?:(?<year>\d{4}|[〇零一二三四五六七八九]{4}) ?年 ?)?(?<month>\d{1,2}|十[一二]?|[一二三四五六七八九]) ?月 ?(?<day>\d{1,2}|[一二三四五六七八九十]{1,3}) ?[日号]"
        ),
    ];
    let found = forms.into_iter().flat_map(|form| form.captures_iter(prose));
    let mut dates: Vec<WrittenDate> = found.filter_map(|found| read(prose, &found)).collect();
    keep_longest(&mut dates, |date| &date.span);
    dates
}

fn read(prose: &str, found: &Captures) -> Option<WrittenDate> {
    let span = found.get_match().range();
    let number = |name| whole_number(group(found, name));
    let month_name = group(found, "month").get(..3).unwrap_or_default().to_lowercase();
    let named = MONTHS
        .iter()
        .zip(1..)
        .find(|(name, _)| month_name.len() == 3 && name.to_lowercase().starts_with(&month_name));
    let year = number("year").or(number("short").map(|year| 2000 + year));
    let day = number("day").or(number("d"))?;
    let orders = match number("either").or(number("m")) {
        Some(other) => vec![(other, day), (day, other)],
        None => vec![(named.map(|(_, month)| month).or(number("month"))?, day)],
    };
    let mut readings: Vec<_> =
        orders.into_iter().map(|(month, day)| Date { year, month, day }).filter(exists).collect();
    readings.dedup();
    // "These 2 may differ" holds no date.
    let is_verb = named.is_some() && year.is_none() && group(found, "month").starts_with(char::is_lowercase);
    let is_in_range = regex!(r"(?:^|[ (])\d{1,2}(?:st|nd|rd|th)?(?: (?:to|and|or) | ?[-–] ?)$")
        .is_match(just_before(prose, span.start))
        && found.get_match().as_str().starts_with(|c: char| c.is_ascii_digit())
        && named.is_some()
        || year.is_none()
            && regex!(r"^(?: ?[-–] ?| (?:to|and|or) )\d{1,2}\b").is_match(just_after(prose, span.end))
        || regex!(r"^[至到\-–~]\d{1,2}[日号]").is_match(just_after(prose, span.end));
    let is_set_off = !found.get_match().as_str().is_ascii() || stands_alone(prose, &span);
    let is_partial = is_in_range || found.name("short").is_some();
    (is_set_off && !is_verb && !readings.is_empty()).then_some(WrittenDate { span, readings, is_partial })
}

fn exists(date: &Date) -> bool {
    let leap_year = 2000;
    let year = date.year.unwrap_or(leap_year);
    let parts = (i16::try_from(year), i8::try_from(date.month), i8::try_from(date.day));
    year >= 1000
        && matches!(parts, (Ok(year), Ok(month), Ok(day)) if jiff::civil::Date::new(year, month, day).is_ok())
}
