//! How times are said, in English and Chinese.

use super::cursor::Cursor;
use super::when::{Clock, Day, Length, Period, When};

const UNITS: [(&str, Length); 6] = [
    ("minutes|minute|mins|min|m|分钟|分鐘", Length::Minutes(1)),
    ("hours|hour|hrs|hr|h|小时|小時|钟头", Length::Minutes(60)),
    ("days|day|d|天|日", Length::Days(1)),
    ("weeks|week|w|星期|礼拜|周|週", Length::Days(7)),
    ("months|month|月", Length::Months(1)),
    ("years|year|年", Length::Months(12)),
];
const ENGLISH_WEEKDAYS: [&str; 7] = [
    "sundays|sunday|sun",
    "mondays|monday|mon",
    "tuesdays|tuesday|tues|tue",
    "wednesdays|wednesday|wed",
    "thursdays|thursday|thurs|thu",
    "fridays|friday|fri",
    "saturdays|saturday|sat",
];
const PLURAL_DAYS: &str = "sundays|mondays|tuesdays|wednesdays|thursdays|fridays|saturdays|weekdays|weekends";
const CHINESE_WEEKDAYS: [&str; 7] = ["日|天", "一", "二", "三", "四", "五", "六"];
const WEEK: &str = "星期|礼拜|周|週";
const MONTHS: [&str; 12] = [
    "january|jan",
    "february|feb",
    "march|mar",
    "april|apr",
    "may",
    "june|jun",
    "july|jul",
    "august|aug",
    "september|sept|sep",
    "october|oct",
    "november|nov",
    "december|dec",
];
const PERIODS: [(&str, Period); 5] = [
    ("凌晨", Period::SmallHours),
    ("morning|早上|早晨|上午|清晨", Period::Morning),
    ("中午", Period::Noon),
    ("afternoon|下午", Period::Afternoon),
    ("evening|night|晚上|傍晚|夜里|晚间", Period::Evening),
];
const HOUR_MARK: &str = "点|點|时";

/// All the parts of a time that follow one another here; an empty `When` if there are none.
pub fn when(cursor: &mut Cursor) -> When {
    let mut all = When::default();
    let parts = [repetition, delay, named_day, weekday, date, period, clock];
    loop {
        let next = parts.iter().find_map(|part| {
            cursor.attempt(|cursor| {
                cursor.skip(if all.is_empty() { "在|于" } else { ",|的|在" });
                all.and(part(cursor)?)
            })
        });
        let Some(more) = next else { return all };
        all = more;
    }
}

fn position(cursor: &mut Cursor, names: &[&str]) -> Option<i64> {
    names.iter().zip(0..).find(|(names, _)| cursor.skip(names)).map(|(_, position)| position)
}

fn on_day(day: Day) -> Option<When> {
    Some(When { day: Some(day), ..When::default() })
}

/// "20 minutes", "an hour and a half", "1.5 hours", "一个半小时".
fn one_length(cursor: &mut Cursor) -> Option<Length> {
    let fixed = [("half an hour|半个小时|半小时|半个钟头", 30), ("a quarter of an hour|一刻钟", 15)];
    if let Some(minutes) = cursor.pick(&fixed) {
        return Some(Length::Minutes(minutes));
    }
    let count = cursor.number().or_else(|| cursor.take("an|a").map(|()| 1))?;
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

fn length(cursor: &mut Cursor) -> Option<Length> {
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
    let opened = cursor.skip("in|after|再过|过");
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
    if let Some(period) = cursor.pick(&[("每晚", Period::Evening), ("每早", Period::Morning)]) {
        return Some(When { period: Some(period), ..daily });
    }
    cursor.skip("on");
    if !cursor.sees(PLURAL_DAYS) {
        cursor.take("every|each|每隔|每逢|每个|每個|每")?;
    }
    if let Some(days) = cursor.attempt(weekdays) {
        return Some(When { day: Some(Day::Weekdays(days)), ..daily });
    }
    if let Some(period) = cursor.pick(&PERIODS) {
        return Some(When { period: Some(period), ..daily });
    }
    every(length(cursor).or_else(|| cursor.pick(&UNITS))?)
}

/// "Monday and Thursday", "Monday to Friday", "周一三五", as a bit for each day.
fn weekdays(cursor: &mut Cursor) -> Option<u8> {
    let sets =
        [("weekdays|weekday|workday|working day|工作日", 0b011_1110), ("weekends|weekend|周末", 0b100_0001)];
    if let Some(days) = cursor.pick(&sets) {
        return Some(days);
    }
    let mut last = one_weekday(cursor)?;
    let mut days = 1_u8 << last;
    // In 周一三点 the 三 is the hour, and in 周五一起 the 一 is no day.
    let bare = |cursor: &mut Cursor, last: i64| {
        let mut ahead = *cursor;
        let is_hour = ahead.number().is_some() && ahead.sees(HOUR_MARK);
        position(cursor, &CHINESE_WEEKDAYS).filter(|day| !is_hour && (*day > last || (last, *day) == (6, 0)))
    };
    while let Some((is_range, day)) = cursor.attempt(|cursor| {
        let is_range = cursor.skip("to|through|-|到|至");
        cursor.skip(", and|and|,|、|和|&");
        Some((is_range, cursor.attempt(one_weekday).or_else(|| bare(cursor, last))?))
    }) {
        while is_range && last != day {
            last = (last + 1) % 7;
            days |= 1 << last;
        }
        (last, days) = (day, days | 1 << day);
    }
    Some(days)
}

fn one_weekday(cursor: &mut Cursor) -> Option<i64> {
    let names = if cursor.skip(WEEK) { &CHINESE_WEEKDAYS } else { &ENGLISH_WEEKDAYS };
    position(cursor, names)
}

fn named_day(cursor: &mut Cursor) -> Option<When> {
    let (days, period) = cursor.pick(&[
        ("today|今天|今日", (0, None)),
        ("this morning|今早", (0, Some(Period::Morning))),
        ("this afternoon", (0, Some(Period::Afternoon))),
        ("tonight|this evening|今晚", (0, Some(Period::Evening))),
        ("tomorrow|明天|明日", (1, None)),
        ("明早", (1, Some(Period::Morning))),
        ("明晚", (1, Some(Period::Evening))),
        ("the day after tomorrow|后天|後天", (2, None)),
        ("大后天", (3, None)),
    ])?;
    Some(When { day: Some(Day::FromToday(days)), period, ..When::default() })
}

fn weekday(cursor: &mut Cursor) -> Option<When> {
    cursor.skip("on");
    match cursor.pick(&[("下下个|下下", 2), ("next|下个|下", 1), ("这个|这|本", 0)]) {
        Some(weeks) => on_day(Day::InWeek { weeks, weekday: one_weekday(cursor)? }),
        None => {
            cursor.skip("this");
            on_day(Day::Weekdays(weekdays(cursor)?))
        }
    }
}

fn date(cursor: &mut Cursor) -> Option<When> {
    cursor.skip("on");
    cursor.skip("the");
    let year = |cursor: &mut Cursor| cursor.digits().filter(|(_, digits)| *digits == 4).map(|(year, _)| year);
    let in_figures = |cursor: &mut Cursor| {
        let year = year(cursor)?;
        let mut part = || cursor.take("-|/").and_then(|()| cursor.number());
        Some(Day::Date { year: Some(year), month: Some(part()?), day: part()? })
    };
    let in_chinese = |cursor: &mut Cursor| {
        let year = cursor.attempt(|cursor| year(cursor).filter(|_| cursor.skip("年")));
        let month = cursor.attempt(|cursor| cursor.number().filter(|_| cursor.skip("月")));
        let day = cursor.number()?;
        cursor.take("日|号|號").map(|()| Day::Date { year, month, day })
    };
    let in_english = |cursor: &mut Cursor| {
        let before = position(cursor, &MONTHS);
        let (day, _) = cursor.digits()?;
        let is_ordinal = cursor.skip("st|nd|rd|th");
        let after = |cursor: &mut Cursor| {
            cursor.skip("of");
            position(cursor, &MONTHS)
        };
        let month = before.or_else(|| cursor.attempt(after)).map(|month| month + 1);
        let year = cursor.attempt(|cursor| {
            cursor.skip(",");
            year(cursor)
        });
        (month.is_some() || is_ordinal).then_some(Day::Date { year, month, day })
    };
    on_day(
        cursor
            .attempt(in_figures)
            .or_else(|| cursor.attempt(in_chinese))
            .or_else(|| cursor.attempt(in_english))?,
    )
}

fn period(cursor: &mut Cursor) -> Option<When> {
    cursor.skip("in the|at");
    Some(When { period: Some(cursor.pick(&PERIODS)?), ..When::default() })
}

fn clock(cursor: &mut Cursor) -> Option<When> {
    let at = |hour, minute, is_exact| {
        Some(When { clock: Some(Clock { hour, minute, is_exact }), ..When::default() })
    };
    let has_at = cursor.skip("at|@");
    if let Some(hour) = cursor.pick(&[("noon|midday", 12), ("midnight|午夜", 24)]) {
        return at(hour, 0, true);
    }
    let past = cursor.pick(&[("half past", 30), ("a quarter past|quarter past", 15)]);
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
    let is_time = cursor.skip("o'clock") || has_at || past.or(minute).is_some();
    let minute = past.or(minute).unwrap_or(0);
    match cursor.pick(&[("am|a.m.|a.m", 0), ("pm|p.m.|p.m", 12)]) {
        Some(half) if hour <= 12 => at(hour % 12 + half, minute, true),
        Some(_) => at(hour, minute, true),
        None => at(hour, minute, is_padded).filter(|_| is_time),
    }
}
