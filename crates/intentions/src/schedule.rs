//! When an intention falls due.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule};
use ingrain_agent::RequestError;
use ingrain_text::{Language, complain, preview, say};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp};
use serde::{Deserialize, Serialize};

const MAX_CRON_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Schedule {
    Once {
        at: Timestamp,
    },
    Cron {
        cron: String,
        /// An IANA name, in place of the agent's zone.
        timezone: Option<String>,
    },
    /// In elapsed time, whatever the clocks do.
    Minutes {
        every: u32,
        from: Timestamp,
    },
    /// At the same time by the clock.
    Days {
        every: u32,
        from: DateTime,
    },
}

/// A time that the clocks skip runs as they land, and one that they repeat runs once.
fn parse(cron: &str) -> Result<Cron, String> {
    if cron.len() > MAX_CRON_BYTES {
        return Err(complain!("it is longer than {MAX_CRON_BYTES} bytes", "长度超过 {MAX_CRON_BYTES} 字节"));
    }
    let fields: Vec<&str> = cron.split_whitespace().collect();
    if fields.len() > 5 && fields[0].parse::<u8>().is_err() {
        return Err(complain!("it would run more than once a minute", "每分钟会运行不止一次"));
    }
    let parser = CronParser::builder().fixed_time_rule(FixedTimeRule::NoWildcard).build();
    parser.parse(cron).map_err(|error| error.to_string())
}

impl Schedule {
    pub fn cron(cron: &str, timezone: Option<&str>) -> Result<Self, RequestError> {
        parse(cron).map_err(|cause| {
            RequestError::Invalid(complain!("`{}` is not a usable cron pattern ({cause}); write minute, hour, day, month and weekday, as in `0 8 * * 1-5`", "`{}` 不是可用的 cron 表达式（{cause}）；请依次写分、时、日、月、星期，如 `0 8 * * 1-5`",
                preview(cron, 60)
            ))
        })?;
        if let Some(name) = timezone.filter(|name| TimeZone::get(name).is_err()) {
            let name = preview(name, 60);
            return Err(RequestError::Invalid(complain!(
                "`{name}` is not a time zone; name one such as Asia/Shanghai",
                "`{name}` 不是时区；请写 Asia/Shanghai 这样的名称"
            )));
        }
        Ok(Self::Cron { cron: cron.trim().to_owned(), timezone: timezone.map(str::to_owned) })
    }

    pub fn repeats(&self) -> bool {
        !matches!(self, Self::Once { .. })
    }

    /// The first run of a schedule that is set at `now`. A single time in the past is due at once.
    pub fn first(&self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        if let Self::Once { at } = self { Some(*at) } else { self.next_after(now, zone) }
    }

    pub fn next_after(&self, after: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::Once { at } => Some(*at).filter(|at| *at > after),
            Self::Cron { cron, timezone } => {
                let zone = timezone.as_deref().map_or(Ok(zone.clone()), TimeZone::get).ok()?;
                let start = Timestamp::from_second(after.as_second()).ok()?.to_zoned_datetime(zone);
                Some(parse(cron).ok()?.find_next_occurrence(&start, false).ok()?.timestamp())
            }
            Self::Minutes { from, .. } if *from > after => Some(*from),
            Self::Minutes { every, from } => {
                let step = i64::from(*every) * 60;
                let steps = after.duration_since(*from).as_secs().checked_div(step)? + 1;
                from.checked_add(SignedDuration::from_secs(steps * step)).ok()
            }
            Self::Days { every, from } => {
                let (every, elapsed) = (i64::from(*every), zone.to_datetime(after).duration_since(*from));
                // One step back, since a skipped hour may have pushed that run past `after`.
                let first = ((elapsed.as_hours() / 24).checked_div(every)? - 1).max(0);
                let run = |step: i64| {
                    zone.to_timestamp(from.checked_add(Span::new().try_days(step * every).ok()?).ok()?).ok()
                };
                (first..first + 4).filter_map(run).find(|run| *run > after)
            }
        }
    }

    /// How it repeats, for the owner; nothing if it does not.
    pub fn rhythm(&self, language: Language) -> Option<String> {
        Some(match self {
            Self::Once { .. } => return None,
            Self::Minutes { every: 60, .. } => say!(language, "every hour", "每小时"),
            Self::Minutes { every, .. } if every % 60 == 0 => {
                say!(language, "every {} hours", "每 {} 小时", every / 60)
            }
            Self::Minutes { every, .. } => say!(language, "every {every} min", "每 {every} 分钟"),
            Self::Days { every, from } => {
                say!(language, "every {every} days at {}", "每 {every} 天 {}", from.strftime("%H:%M"))
            }
            Self::Cron { cron, timezone } => {
                let words = in_words(cron, language).unwrap_or_else(|| format!("cron `{cron}`"));
                timezone.iter().fold(words, |words, zone| format!("{words} ({zone})"))
            }
        })
    }
}

/// From Sunday, as cron counts.
pub(crate) fn weekday_name(day: usize, language: Language) -> &'static str {
    let names = language.pick(
        ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"],
        ["周日", "周一", "周二", "周三", "周四", "周五", "周六"],
    );
    names[day % 7]
}

/// The patterns that plain language gives, back in plain language.
fn in_words(cron: &str, language: Language) -> Option<String> {
    let [minute, hour, day, "*", weekdays] = cron.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let time = format!("{:02}:{:02}", hour.parse::<u8>().ok()?, minute.parse::<u8>().ok()?);
    let days = match (day, weekdays) {
        ("*", "*") => say!(language, "every day", "每天"),
        ("*", "1-5" | "1,2,3,4,5") => say!(language, "every weekday", "每个工作日"),
        ("*", list) => {
            let names = list.split(',').map(|day| Some(weekday_name(day.parse().ok()?, language)));
            let names = names.collect::<Option<Vec<_>>>()?.join(language.pick(", ", "、"));
            say!(language, "every {names}", "每{names}")
        }
        ("L", "*") => say!(language, "on the last day of every month", "每月最后一天"),
        (day, "*") => say!(language, "on day {} of every month", "每月 {} 日", day.parse::<u8>().ok()?),
        _ => return None,
    };
    Some(say!(language, "{days} at {time}", "{days} {time}"))
}
