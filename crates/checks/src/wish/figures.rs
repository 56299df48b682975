//! Formats that a message names or shows: date templates, units, decimal places, examples.

use std::sync::LazyLock;

use ingrain_text::is_han;

use super::Mention;
use crate::fault::{Span, is_within, just_before, keep_longest, part};
use crate::format::{MONTHS, UNITS, WrittenDate, dates, measures, numbers, spelled, times, whole_number};
use crate::pattern::{group, regex};
use crate::term::Folded;
use crate::{Check, Clock, DateFormat, Separator, Term, Unit, Units};

/// Date templates and numbers of decimal places.
pub(crate) fn figures(text: &str) -> Vec<Mention> {
    let template = regex!(
        r"(?i)\b(?:yyyy|yy|month|m{1,4}|dd?|do)(?:(?:[-/.年月]|,? )(?:yyyy|yy|month|mon|m{1,4}|dd?|do)\b){1,2}日?|\byyyymmdd\b"
    );
    let templates = template
        .find_iter(text)
        .filter(|found| !found.as_str().to_lowercase().contains("do m") || found.len() > 8)
        .filter_map(|found| {
            let format =
                DateFormat::new(&found.as_str().to_uppercase().replace("MONTH", "MMMM").replace("DO", "Do"))
                    .ok()?;
            Some(Mention::of(found.range(), Check::DateFormat(format)))
        });
    let places = regex!(format!(
        r"(?i)(?<count>\d|{0})[ -]?(?:decimals?(?: places?| points?)?\b|d\.?p\b|digits? after the|位小数)|小数点后(?:面|保留)? ?(?<after>\d|{0}) ?位",
        spelled()
    ));
    let places = places.captures_iter(text).filter_map(|found| {
        let count = whole_number(&[group(&found, "count"), group(&found, "after")].concat())?;
        let check = Check::DecimalPlaces(u8::try_from(count).ok()?);
        let is_limit = regex!(r"(?:than|超过) ?$").is_match(just_before(text, found.get_match().start()));
        Some(Mention {
            unwanted: Vec::from_iter(is_limit.then(|| check.clone())),
            ..Mention::of(found.get_match().range(), check)
        })
    });
    templates.chain(places).collect()
}

/// Units named with no amount before them: "in miles", but not "I ran 5 miles".
pub(crate) fn unit_mentions(text: &str, folded: &Folded) -> Vec<Mention> {
    static NAMES: LazyLock<Vec<(Term, &Unit)>> = LazyLock::new(|| {
        let spellings = UNITS.iter().flat_map(|unit| unit.spellings().map(move |spelling| (spelling, unit)));
        // "ºF" would fold to "of".
        let distinct = spellings.filter(|(spelling, _)| spelling.len() > 1 && !spelling.contains('º'));
        distinct.map(|(spelling, unit)| (Term::new(spelling), unit)).collect()
    });
    let mut found: Vec<_> = NAMES
        .iter()
        .flat_map(|(name, unit)| folded.find(name.folded()).map(move |span| (span, *unit)))
        .collect();
    if found.is_empty() {
        return Vec::new();
    }
    keep_longest(&mut found, |(span, _)| span);
    let amounts: Vec<Span> = measures(text).into_iter().map(|measure| measure.span).collect();
    found.retain(|(span, _)| {
        !is_within(span, &amounts) && !just_before(text, span.start).ends_with(['/', '-'])
    });
    // 米 alone is a unit after 用, but not in 小米.
    found.retain(|(span, _)| {
        let is_lone_han = part(text, span).chars().all(is_han) && part(text, span).chars().count() == 1;
        !is_lone_han || just_before(text, span.start).ends_with(['用', '成', '少', '几', '要', '是'])
    });
    let mention = |(span, unit): (Span, &'static Unit)| {
        let name = part(text, &span).to_lowercase();
        let is_doubtful = name.chars().count() == 1
            || regex!(r"^(?:feet|foot|(?:pound|cup|yard|pint|meter|mile)s?|mm|mi|gal|qt)$").is_match(&name);
        let unwanted = Vec::from_iter(unit.counterpart().map(|other| Check::Units(Units::Only(other))));
        Mention { unwanted, is_doubtful, ..Mention::of(span, Check::Units(Units::Only(unit))) }
    };
    found.into_iter().map(mention).collect()
}

/// Formats shown by example, where the message is about form and not about the fact.
pub(crate) fn examples(text: &str) -> Vec<Mention> {
    let is_about_form = regex!(
        r"(?i)\b(?:format\w*|style|like|write|dates|times|numbers|e\.g)\b|格式|写成|写法|这样|这种|比如|例如"
    )
    .is_match(text);
    let (dates, times) = (dates(text), times(text));
    let mut found = Vec::new();
    let is_restated = |date: &WrittenDate| {
        dates
            .iter()
            .take(4)
            .filter(|other| other.readings.iter().any(|reading| date.readings.contains(reading)))
            .count()
            > 1
    };
    for date in dates.iter().filter(|date| is_about_form || is_restated(date)) {
        found.extend(
            template_of(part(text, &date.span), date, &dates)
                .map(|format| Mention::of(date.span.clone(), Check::DateFormat(format))),
        );
    }
    for time in &times {
        let is_restated =
            times.iter().take(4).any(|other| other.time == time.time && other.clock != time.clock);
        if let Some(clock) = time.clock.filter(|_| is_about_form || is_restated) {
            let other = if clock == Clock::Twelve { Clock::TwentyFour } else { Clock::Twelve };
            found.push(Mention {
                unwanted: vec![Check::Clock(other)],
                ..Mention::of(time.span.clone(), Check::Clock(clock))
            });
        }
    }
    let large: Vec<_> = numbers(text).filter(|number| number.whole.len() > 3).take(4).collect();
    for number in &large {
        let is_restated =
            large.iter().any(|other| other.whole == number.whole && other.separator != number.separator);
        if is_restated || is_about_form && number.separator != Separator::None {
            found.push(Mention::of(number.span.clone(), Check::ThousandsSeparator(number.separator)));
        }
    }
    found
}

/// The template that `written` follows. Another writing of the same date can settle its order.
fn template_of(written: &str, date: &WrittenDate, others: &[WrittenDate]) -> Option<DateFormat> {
    let settled =
        || others.iter().take(4).filter_map(WrittenDate::certain).find(|other| date.readings.contains(other));
    let reading = if let [only] = date.readings.as_slice() { *only } else { settled()? };
    let is_numeric = !written.contains(char::is_alphabetic);
    let mut has_month = !is_numeric && written.is_ascii();
    let template =
        regex!(r"\d+(?:st|nd|rd|th)?|[A-Za-z]+").replace_all(written, |found: &::regex::Captures| {
            let token = found.get_match().as_str();
            let is_padded = token.starts_with('0') || is_numeric && token.len() == 2;
            match token.parse::<u32>() {
                Ok(_) if token.len() == 4 => "YYYY",
                Ok(number) if number == reading.month && !std::mem::replace(&mut has_month, true) => {
                    if is_padded {
                        "MM"
                    } else {
                        "M"
                    }
                }
                Ok(number) if number == reading.day => {
                    if is_padded {
                        "DD"
                    } else {
                        "D"
                    }
                }
                Ok(_) => "YY",
                Err(_) if token.starts_with(|c: char| c.is_ascii_digit()) => "Do",
                Err(_) if MONTHS.iter().any(|month| month.eq_ignore_ascii_case(token)) => "MMMM",
                Err(_) if token == "of" => "of",
                Err(_) if token == "the" => "",
                Err(_) => "MMM",
            }
        });
    DateFormat::new(&template).ok()
}
