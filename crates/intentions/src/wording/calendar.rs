//! How days are said, in English and Chinese.

use super::cursor::Cursor;
use super::day::{Day, Stretch};
use super::grammar::HOUR_MARK;
use super::when::{Period, When};

const ENGLISH_WEEKDAYS: [&str; 7] = [
    "sundays|sunday|sun",
    "mondays|monday|mon",
    "tuesdays|tuesday|tues|tue",
    "wednesdays|wednesday|wed",
    "thursdays|thursday|thurs|thu",
    "fridays|friday|fri",
    "saturdays|saturday|sat",
];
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
const WEEKS_AHEAD: [(&str, i64); 3] = [("下下个|下下", 2), ("next|下个|下", 1), ("这个|这|本", 0)];
const LAST_DAY: i64 = 31;

fn position(cursor: &mut Cursor, names: &[&str]) -> Option<i64> {
    names.iter().zip(0..).find(|(names, _)| cursor.skip(names)).map(|(_, position)| position)
}

fn on_day(day: Day) -> Option<When> {
    Some(When { day: Some(day), ..When::default() })
}

/// "Monday and Thursday", "Monday to Friday", "周一三五", as a bit for each day.
pub fn weekdays(cursor: &mut Cursor) -> Option<u8> {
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

pub fn named_day(cursor: &mut Cursor) -> Option<When> {
    let (days, period) = cursor.pick(&[
        ("today|later today|今天|今日|今儿", (0, None)),
        ("this morning|今早", (0, Some(Period::Morning))),
        ("this afternoon", (0, Some(Period::Afternoon))),
        ("tonight|this evening|今晚|今夜", (0, Some(Period::Evening))),
        ("tomorrow|tmrw|tmr|明天|明日|明儿", (1, None)),
        ("明早", (1, Some(Period::Morning))),
        ("明晚", (1, Some(Period::Evening))),
        ("the day after tomorrow|day after tomorrow|后天|後天", (2, None)),
        ("大后天", (3, None)),
    ])?;
    Some(When { day: Some(Day::FromToday(days)), period, ..When::default() })
}

pub fn weekday(cursor: &mut Cursor) -> Option<When> {
    cursor.skip("on");
    match cursor.pick(&WEEKS_AHEAD) {
        Some(weeks) => on_day(Day::InWeek { weeks, weekday: one_weekday(cursor)? }),
        None => {
            cursor.skip("this coming|the coming|this");
            let days = weekdays(cursor)?;
            if days.is_power_of_two() && cursor.skip("next week|of next week") {
                return on_day(Day::InWeek { weeks: 1, weekday: days.trailing_zeros().into() });
            }
            on_day(Day::Weekdays(days))
        }
    }
}

pub fn weekend(cursor: &mut Cursor) -> Option<When> {
    cursor.skip("this|on the|at the|over the");
    let weeks = cursor.pick(&WEEKS_AHEAD).unwrap_or(0);
    cursor.take("weekend|周末|週末")?;
    on_day(Day::Within(Stretch::Weekend { weeks }))
}

/// "Next week", and perhaps a day of it.
pub fn week(cursor: &mut Cursor) -> Option<When> {
    let weeks = cursor.pick(&WEEKS_AHEAD).filter(|weeks| *weeks > 0)?;
    cursor.take("week").or_else(|| cursor.take(WEEK))?;
    let weekday = cursor.attempt(|cursor| {
        cursor.skip(",|的");
        cursor.skip("on");
        one_weekday(cursor)
    });
    on_day(weekday.map_or(Day::Within(Stretch::Week { weeks }), |weekday| Day::InWeek { weeks, weekday }))
}

/// "Next month", "on the 5th of next month", "下个月5号", "月底".
pub fn month(cursor: &mut Cursor) -> Option<When> {
    let ends = [
        ("at the end of the month|at the end of this month|这个月底|本月底|月底|月末", 0),
        ("at the end of next month|下个月月底|下个月底|下月底", 1),
    ];
    if let Some(months) = cursor.pick(&ends) {
        return on_day(Day::InMonth { months, day: LAST_DAY });
    }
    let day_alone = |cursor: &mut Cursor| {
        cursor.skip("的");
        let Day::Date { year: None, month: None, day } = date(cursor)?.day? else { return None };
        Some(day)
    };
    let before = cursor.attempt(day_alone);
    cursor.take("next month|of next month|下个月|下月")?;
    let day = before.or_else(|| cursor.attempt(day_alone));
    on_day(day.map_or(Day::Within(Stretch::NextMonth), |day| Day::InMonth { months: 1, day }))
}

pub fn date(cursor: &mut Cursor) -> Option<When> {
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
        if cursor.skip("first") {
            return Some(Day::Date { year: None, month: None, day: 1 })
                .filter(|_| cursor.sees("of every|of each|of next"));
        }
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
