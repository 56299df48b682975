//! How times are said, in English and Chinese.

use super::calendar::{date, month, named_day, week, weekday, weekdays, weekend};
use super::cursor::Cursor;
use super::day::Day;
use super::when::{Clock, Length, Period, When};

const UNITS: [(&str, Length); 7] = [
    ("minutes|minute|mins|min|m|分钟|分鐘", Length::Minutes(1)),
    ("hours|hour|hrs|hr|h|小时|小時|钟头", Length::Minutes(60)),
    ("days|day|d|天|日", Length::Days(1)),
    ("weeks|week|w|星期|礼拜|周|週", Length::Days(7)),
    ("fortnight", Length::Days(14)),
    ("months|month|月", Length::Months(1)),
    ("years|year|年", Length::Months(12)),
];
const PLURAL_DAYS: &str =
    "sundays|mondays|tuesdays|wednesdays|thursdays|fridays|saturdays|weekdays|weekends|工作日";
const PERIODS: [(&str, Period); 5] = [
    ("凌晨", Period::SmallHours),
    ("morning|first thing|早上|早晨|上午|清晨", Period::Morning),
    ("lunchtime|中午", Period::Noon),
    ("afternoon|下午", Period::Afternoon),
    ("evening|night|晚上|傍晚|夜里|晚间", Period::Evening),
];
pub const HOUR_MARK: &str = "点|點|时";

/// All the parts of a time that follow one another here; an empty `When` if there are none.
pub fn when(cursor: &mut Cursor) -> When {
    let mut all = When::default();
    let parts = [repetition, delay, named_day, weekend, weekday, week, month, date, period, clock];
    loop {
        let next = parts.iter().find_map(|part| {
            cursor.attempt(|cursor| {
                cursor.skip(if all.is_empty() { "在|于" } else { ",|的|在" });
                cursor.skip("大概|大约");
                let more = all.and(part(cursor)?);
                cursor.skip("左右|的时候|-ish|ish|sharp");
                more
            })
        });
        let Some(more) = next else { return all };
        all = more;
    }
}

/// "20 minutes", "an hour and a half", "1.5 hours", "一个半小时".
fn one_length(cursor: &mut Cursor) -> Option<Length> {
    let fixed = [
        ("half an hour|a half hour|半个小时|半小时|半个钟头", Length::Minutes(30)),
        ("a quarter of an hour|一刻钟", Length::Minutes(15)),
        ("半个月", Length::Days(15)),
        ("half a year|半年", Length::Months(6)),
    ];
    if let Some(length) = cursor.pick(&fixed) {
        return Some(length);
    }
    let count = cursor.number().or_else(|| cursor.pick(&[("a couple of", 2), ("an|a", 1)]))?;
    let is_counted = cursor.skip("个|個");
    let half = cursor.skip("半|.5|and a half");
    // 三月 is March, and 三日 the third.
    if !is_counted && cursor.sees("月|日") {
        return None;
    }
    let unit = cursor.pick(&UNITS)?;
    match (unit, half || cursor.skip("and a half")) {
        (Length::Minutes(60), true) => Some(Length::Minutes(count * 60 + 30)),
        (_, true) => None,
        (Length::Minutes(each), _) => Some(Length::Minutes(count * each)),
        (Length::Days(each), _) => Some(Length::Days(count * each)),
        (Length::Months(each), _) => Some(Length::Months(count * each)),
    }
}

pub fn length(cursor: &mut Cursor) -> Option<Length> {
    let first = cursor.attempt(one_length)?;
    let sum = cursor.attempt(|cursor| {
        cursor.skip("and|零");
        match (first, one_length(cursor)?) {
            (Length::Minutes(first), Length::Minutes(second)) => Some(Length::Minutes(first + second)),
            _ => None,
        }
    });
    sum.or(Some(first))
}

fn delay(cursor: &mut Cursor) -> Option<When> {
    let opened = cursor.skip("in about|in around|in|after|再过|过|等");
    let delay = Some(length(cursor)?);
    (cursor.skip("from now|之后|以后|后|後") || opened).then_some(When { delay, ..When::default() })
}

fn repetition(cursor: &mut Cursor) -> Option<When> {
    let every = |length| Some(When { every: Some(length), ..When::default() });
    let daily = When { every: Some(Length::Days(1)), ..When::default() };
    let adverbs = [
        ("hourly", Length::Minutes(60)),
        ("daily|everyday|天天", Length::Days(1)),
        ("weekly", Length::Days(7)),
        ("monthly", Length::Months(1)),
        ("every other day", Length::Days(2)),
        ("every other week", Length::Days(14)),
    ];
    if let Some(length) = cursor.pick(&adverbs) {
        return every(length);
    }
    if cursor.skip("on the last day of every month|on the last day of each month|每个月最后一天|每月最后一天|每个月底|每月底") {
        return Some(When { day: Some(Day::InMonth { months: 0, day: 31 }), ..every(Length::Months(1))? });
    }
    if let Some(period) = cursor.pick(&[("nightly|每晚", Period::Evening), ("每早", Period::Morning)]) {
        return Some(When { period: Some(period), ..daily });
    }
    cursor.skip("on");
    if !cursor.sees(PLURAL_DAYS) {
        cursor.take("every|each|of every|of each|每隔|每逢|每个|每個|每")?;
    }
    if cursor.skip("other") {
        return Some(When { day: Some(Day::Weekdays(weekdays(cursor)?)), ..every(Length::Days(14))? });
    }
    if let Some(days) = cursor.attempt(weekdays) {
        return Some(When { day: Some(Day::Weekdays(days)), ..daily });
    }
    if let Some(period) = cursor.pick(&PERIODS) {
        return Some(When { period: Some(period), ..daily });
    }
    every(length(cursor).or_else(|| cursor.pick(&UNITS))?)
}

fn period(cursor: &mut Cursor) -> Option<When> {
    cursor.skip("in the|at");
    Some(When { period: Some(cursor.pick(&PERIODS)?), ..When::default() })
}

fn clock(cursor: &mut Cursor) -> Option<When> {
    let at = |hour, minute, is_exact| {
        Some(When { clock: Some(Clock { hour, minute, is_exact }), ..When::default() })
    };
    let has_at = cursor.skip("at around|at about|around|at|@");
    if let Some(hour) = cursor.pick(&[("noon|midday", 12), ("midnight|午夜", 24)]) {
        return at(hour, 0, true);
    }
    let past = cursor.pick(&[("a quarter to|quarter to", -15)]).or_else(|| cursor.attempt(minutes_past));
    let is_padded = cursor.sees("0");
    let hour = cursor.number()?;
    if cursor.skip(HOUR_MARK) {
        let minute = cursor.pick(&[("半", 30), ("一刻", 15), ("三刻", 45), ("整|钟", 0)]).or_else(|| {
            // In 三点一起吃饭, the 一 is no minute.
            cursor.attempt(|cursor| {
                let is_padded = cursor.sees("0|零");
                cursor.number().filter(|minute| cursor.skip("分") || is_padded || *minute >= 10)
            })
        });
        return at(hour, minute.unwrap_or(0), is_padded);
    }
    let minute = cursor.attempt(|cursor| {
        cursor.take(":|.")?;
        cursor.digits().filter(|(_, digits)| *digits == 2).map(|(minute, _)| minute)
    });
    let minute = minute.or_else(|| {
        cursor.attempt(|cursor| cursor.english_number().filter(|minute| has_at && *minute >= 10))
    });
    let is_time = cursor.skip("o'clock") || has_at || past.or(minute).is_some();
    let minute = past.or(minute).unwrap_or(0);
    match cursor.pick(&[("am|a.m.|a.m", 0), ("pm|p.m.|p.m", 12)]) {
        Some(half) if hour <= 12 => at(hour % 12 + half, minute, true),
        Some(_) => at(hour, minute, true),
        None => at(hour, minute, is_padded).filter(|_| is_time),
    }
}

/// "Half past", "ten past".
fn minutes_past(cursor: &mut Cursor) -> Option<i64> {
    let minutes = cursor.pick(&[("half", 30), ("a quarter|quarter", 15)]).or_else(|| cursor.number())?;
    cursor.take("past").map(|()| minutes)
}
