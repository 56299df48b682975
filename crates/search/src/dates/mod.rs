//! The days that a text names, in English or Chinese, by the calendar or counted from today.

mod named;
mod tokens;

use std::ops::Range;

use ingrain_text::fold;
use jiff::civil::Date;

use named::{Named, Unit};
use tokens::Token::{self, Number, Word};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

pub(crate) fn days_named(text: &str, today: Date) -> Vec<Range<Date>> {
    let folded = fold(text);
    let tokens = tokens::tokens(&folded);
    let (mut rest, mut days) = (tokens.as_slice(), Vec::new());
    while !rest.is_empty() {
        // What is still to come has not been talked about on its day, and 当前天气 holds no 前天.
        if let [Word("next"), Word(_), after @ ..]
        | [Word("下"), Word("周" | "星" | "礼"), after @ ..]
        | [Word("当" | "目"), Word("前"), after @ ..] = rest
        {
            rest = after;
            continue;
        }
        let found = numeric(rest).or_else(|| chinese(rest, today.year().into())).or_else(|| english(rest));
        days.extend(found.into_iter().flat_map(|(named, _)| named.days(today)));
        rest = &rest[found.map_or(1, |(_, length)| length)..];
    }
    days
}

/// A date at the start of the tokens, and how many of them it takes.
type Found = Option<(Named, usize)>;

fn numeric(tokens: &[Token]) -> Found {
    Some(match *tokens {
        [
            Number(year @ 1900..2200),
            Word("-" | "/" | "." | "年"),
            Number(month),
            Word("-" | "/" | "." | "月"),
            Number(day),
            ..,
        ] => (Named::Day(Some(year), month, day), 5),
        [Number(year @ 1900..2200), Word("-" | "/" | "年"), Number(month @ 1..=12), ..] => {
            (Named::Month(Some(year), month), 3)
        }
        [Number(year @ 1900..2200), ..] => (Named::Year(year), 1),
        _ => return None,
    })
}

fn chinese(tokens: &[Token], this_year: i32) -> Found {
    let back = |word| match word {
        "今" | "本" | "这" => Some(0),
        "昨" | "上" | "去" => Some(1),
        "前" => Some(2),
        _ => None,
    };
    let longer = |(named, length): (Named, usize)| (named, length + 1);
    Some(match *tokens {
        [Number(month), Word("月"), Number(day), Word("日" | "号"), ..] => {
            (Named::Day(None, month, day), 4)
        }
        [Number(count), Word(unit), Word("前"), ..] => (Named::Ago(count, unit_named(unit)?), 3),
        [Number(count), Word("星"), Word("期"), Word("前"), ..] => (Named::Ago(count, Unit::Week), 4),
        [Number(month), Word("月"), ..] => (Named::Month(None, month), 2),
        [Word("前" | "这"), Word("几") | Number(2), Word("天"), ..] => (Named::Past(1, Unit::Week), 3),
        [Word("近" | "去"), Number(count), Word(unit), ..] => (Named::Past(count, unit_named(unit)?), 3),
        [Word("大"), Word("前"), Word("天"), ..] => (Named::Ago(3, Unit::Day), 3),
        [Word("上"), Word("上"), Word(unit), ..] => (Named::Ago(2, unit_named(unit)?), 3),
        [Word(which @ ("今" | "昨" | "前")), Word("天" | "日" | "晚" | "早"), ..] => {
            (Named::Ago(back(which)?, Unit::Day), 2)
        }
        [Word(which @ ("今" | "去" | "前")), Word("年"), ref rest @ ..] => {
            let year = this_year - back(which)?;
            match *rest {
                [Number(month), Word("月"), Number(day), Word("日" | "号"), ..] => {
                    (Named::Day(Some(year), month, day), 6)
                }
                [Number(month), Word("月"), ..] => (Named::Month(Some(year), month), 4),
                _ => (Named::Year(year), 2),
            }
        }
        [Word(which @ ("本" | "这" | "上")), Word("月"), ..] => {
            (Named::Ago(back(which)?, Unit::Month), 2)
        }
        [Word(which @ ("本" | "这" | "上")), ref rest @ ..] => longer(chinese_week(rest, back(which))?),
        _ => chinese_week(tokens, None)?,
    })
}

fn chinese_week(tokens: &[Token], back: Option<i32>) -> Found {
    let length = match tokens {
        [Word("周"), ..] => 1,
        [Word("星"), Word("期"), ..] | [Word("礼"), Word("拜"), ..] => 2,
        _ => return None,
    };
    Some(match tokens.get(length) {
        Some(Number(day @ 1..=6)) => (Named::Weekday(back, day - 1), length + 1),
        Some(Word("日" | "天")) => (Named::Weekday(back, 6), length + 1),
        _ => (Named::Ago(back?, Unit::Week), length),
    })
}

fn english(tokens: &[Token]) -> Found {
    let weekday = |word| (0..).zip(WEEKDAYS).find_map(|(day, name)| (name == word).then_some(day));
    english_calendar(tokens).or_else(|| {
        Some(match *tokens {
            [Word("day"), Word("before"), Word("yesterday"), ..] => (Named::Ago(2, Unit::Day), 3),
            [Word("yesterday"), ..] | [Word("last"), Word("night"), ..] => (Named::Ago(1, Unit::Day), 1),
            [Word("today" | "tonight"), ..]
            | [Word("this"), Word("morning" | "afternoon" | "evening"), ..] => (Named::Ago(0, Unit::Day), 1),
            [Number(count), Word(unit), Word("ago"), ..] => (Named::Ago(count, unit_named(unit)?), 3),
            [Word("a"), Word(unit), Word("ago"), ..] => (Named::Ago(1, unit_named(unit)?), 3),
            [Word("few" | "couple"), Word(unit), Word("ago"), ..]
            | [Word("last" | "past"), Word("few"), Word(unit), ..] => (Named::Past(5, unit_named(unit)?), 3),
            [Word("last" | "past"), Number(count), Word(unit), ..] => {
                (Named::Past(count, unit_named(unit)?), 3)
            }
            [Word("past"), Word(unit), ..] => (Named::Past(1, unit_named(unit)?), 2),
            [Word(which @ ("last" | "this")), Word(unit), ..] => {
                (Named::Ago((which == "last").into(), unit_named(unit)?), 2)
            }
            [Word(day), ..] => (Named::Weekday(None, weekday(day)?), 1),
            _ => return None,
        })
    })
}

fn english_calendar(tokens: &[Token]) -> Found {
    let (month, day, length) = match *tokens {
        [Number(day @ 1..=31), Word(month), ..] | [Word(month), Number(day @ 1..=31), ..] => {
            (month, Some(day), 2)
        }
        [Word(month), Number(1900..2200), ..] => (month, None, 1),
        // Alone, "may", "march" and "jan" are as often a verb or a name.
        [
            Word("in" | "during" | "last" | "this" | "since" | "from" | "early" | "late"),
            Word(month),
            ref rest @ ..,
        ] if !matches!(rest, [Number(_), ..]) => (month, None, 2),
        _ => return None,
    };
    let is_month = |name: &str| name == month || (matches!(month.len(), 3 | 4) && name.starts_with(month));
    let month = (1..).zip(MONTHS).find_map(|(number, name)| is_month(name).then_some(number))?;
    let year = match tokens.get(length) {
        Some(&Number(year @ 1900..2200)) => Some(year),
        _ => None,
    };
    let named = day.map_or(Named::Month(year, month), |day| Named::Day(year, month, day));
    Some((named, length + usize::from(year.is_some())))
}

fn unit_named(word: &str) -> Option<Unit> {
    match word {
        "day" | "days" | "天" => Some(Unit::Day),
        "week" | "weeks" | "weekend" | "周" => Some(Unit::Week),
        "month" | "months" | "月" => Some(Unit::Month),
        "year" | "years" | "年" => Some(Unit::Year),
        _ => None,
    }
}
