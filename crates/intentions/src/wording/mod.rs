//! Times and requests in plain English and Chinese, read by code.

mod calendar;
mod cursor;
mod day;
mod grammar;
mod reminder;
mod request;
mod when;

use ingrain_agent::RequestError;
use ingrain_text::{Language, preview, say};
use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, ZonedDateTime};

use crate::{NewIntention, Result, Schedule};
use cursor::Cursor;
use day::Day;
use when::{Trouble, When};

const MAX_TIME_BYTES: usize = 200;

fn refusal(trouble: Trouble, now: &ZonedDateTime, language: Language) -> RequestError {
    RequestError::Invalid(match trouble {
        Trouble::Past => say!(
            language,
            "that time has passed (it is now {}); name a later one",
            "这个时间已经过去（现在是 {}），请换一个更晚的时间",
            now.strftime("%Y-%m-%d %H:%M")
        ),
        Trouble::Impossible => {
            say!(
                language,
                "there is no such time; check the date and the hour",
                "没有这个时间，请检查日期和钟点"
            )
        }
        Trouble::Unclear => say!(
            language,
            "write a time such as `in 20 minutes`, `tomorrow at 9`, `every weekday at 8`, `2031-05-01 14:00`, or a cron pattern",
            "请写明时间，例如“20 分钟后”“明天上午九点”“每个工作日 8 点”“2031-05-01 14:00”，或 cron 表达式"
        ),
    })
}

/// Whether `message` has the form of a request with a time. It needs no clock, and is quick to say no.
pub fn may_be_request(message: &str) -> bool {
    request::read(message).is_some()
}

/// The reminder or task that `message` unmistakably sets, or why its time cannot be kept.
pub fn read_request(message: &str, now: &ZonedDateTime, language: Language) -> Option<Result<NewIntention>> {
    let request = request::read(message)?;
    match request.when.schedule(now) {
        Ok(schedule) => Some(Ok(NewIntention::scheduled(request.work, &request.text, schedule))),
        Err(Trouble::Unclear) => None,
        Err(trouble) => Some(Err(refusal(trouble, now, language))),
    }
}

/// A time alone: in words, as a length such as `4h`, in ISO 8601, or as a cron pattern.
pub fn read_time(text: &str, now: &ZonedDateTime, language: Language) -> Result<Schedule> {
    let text = text.trim();
    let in_words = |text: &str| {
        let mut cursor = Cursor::new(text);
        let when = grammar::when(&mut cursor);
        cursor.is_at_end().then(|| when.schedule(now))
    };
    let in_iso = || {
        let local = || now.time_zone().to_timestamp(text.parse::<DateTime>().ok()?).ok();
        let at = text.parse::<Timestamp>().ok().or_else(local)?;
        Some(if at > now.timestamp() { Ok(Schedule::Once { at }) } else { Err(Trouble::Past) })
    };
    let is_cron = text.starts_with('@') || (text.contains('*') && text.split_whitespace().count() > 1);
    match text {
        _ if text.len() > MAX_TIME_BYTES => Err(Trouble::Unclear),
        "now" | "现在" => Ok(Schedule::Once { at: now.timestamp() }),
        _ if is_cron => return Schedule::cron(text, None),
        _ => in_words(text)
            .or_else(|| in_words(&format!("in {text}")))
            .or_else(in_iso)
            .unwrap_or(Err(Trouble::Unclear)),
    }
    .map_err(|trouble| {
        RequestError::Invalid(format!("`{}`: {}", preview(text, 60), refusal(trouble, now, language)))
    })
}

/// The first day that `text`, said at `then`, names.
pub(crate) fn day_named(text: &str, then: &ZonedDateTime) -> Option<Date> {
    let mut before = ' ';
    text.char_indices().find_map(|(at, c)| {
        let is_within_word = std::mem::replace(&mut before, c).is_ascii_alphanumeric() && c.is_ascii();
        let day = (!is_within_word).then(|| grammar::when(&mut Cursor::new(text.split_at(at).1)))?.day?;
        // "Next week" names no day.
        (!matches!(day, Day::Within(_))).then_some(())?;
        let morning = then.start_of_day().ok()?;
        let when = When { day: Some(day), ..When::default() };
        let at = when.schedule(&morning).ok()?.first(morning.timestamp(), then.time_zone())?;
        Some(then.time_zone().to_datetime(at).date())
    })
}
