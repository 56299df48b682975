//! The parts of a time as they were spoken, and the schedule that they come to.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Span, ZonedDateTime};

use super::day::Day;
use crate::Schedule;

/// A bare hour below this one means the afternoon.
const FIRST_MORNING_HOUR: i64 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Minutes(i64),
    Days(i64),
    Months(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    SmallHours,
    Morning,
    Noon,
    Afternoon,
    Evening,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    pub hour: i64,
    /// Negative in "a quarter to six".
    pub minute: i64,
    /// It cannot mean twelve hours later.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct When {
    pub delay: Option<Length>,
    pub every: Option<Length>,
    pub day: Option<Day>,
    pub period: Option<Period>,
    pub clock: Option<Clock>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The parts do not say one thing.
    Unclear,
    Impossible,
    Past,
}

impl When {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn has_time_of_day(&self) -> bool {
        self.period.is_some()
            || self.clock.is_some()
            || matches!(self.delay.or(self.every), Some(Length::Minutes(_)))
    }

    /// Both together, unless they disagree on a part.
    pub fn and(self, other: Self) -> Option<Self> {
        fn either<T: PartialEq>(one: Option<T>, other: Option<T>) -> Option<Option<T>> {
            if one.is_some() && other.is_some() && one != other { None } else { Some(one.or(other)) }
        }
        Some(Self {
            delay: either(self.delay, other.delay)?,
            every: either(self.every, other.every)?,
            day: either(self.day, other.day)?,
            period: either(self.period, other.period)?,
            clock: either(self.clock, other.clock)?,
        })
    }

    /// Minutes from the start of the day, the likeliest first. The small hours of a night pass 24 hours.
    fn minutes_of_day(&self) -> Result<Vec<i64>, Trouble> {
        let Some(Clock { hour, minute, is_exact }) = self.clock else {
            let hour = match self.period {
                Some(Period::SmallHours) => return Err(Trouble::Unclear),
                None | Some(Period::Morning) => 9,
                Some(Period::Noon) => 12,
                Some(Period::Afternoon) => 15,
                Some(Period::Evening) => 20,
            };
            return Ok(vec![hour * 60]);
        };
        if hour > 24 || minute > 59 {
            return Err(Trouble::Impossible);
        }
        let hours = match (self.period, hour) {
            (Some(Period::Evening), 0..=4 | 12) if !(is_exact && hour == 12) => vec![24 + hour % 12],
            (Some(Period::SmallHours), 12) => vec![0],
            (Some(Period::Afternoon | Period::Evening), 1..=11) | (Some(Period::Noon), 1..=3) => {
                vec![hour + 12]
            }
            (None, 1..FIRST_MORNING_HOUR) if !is_exact => vec![hour + 12],
            (None, FIRST_MORNING_HOUR..=11) if !is_exact => vec![hour, hour + 12],
            _ => vec![hour],
        };
        Ok(hours.into_iter().map(|hour| hour * 60 + minute).collect())
    }

    pub fn schedule(&self, now: &ZonedDateTime) -> Result<Schedule, Trouble> {
        let says_time = self.clock.is_some() || self.period.is_some();
        let once = |at: ZonedDateTime| Schedule::Once { at: at.timestamp() };
        let later = |length| now.checked_add(span(length)?).map_err(|_| Trouble::Impossible);
        match (self.delay, self.every, self.day) {
            (None, None, None) if !says_time => Err(Trouble::Unclear),
            (None, None, day) => self.first(day, now).map(once),
            (Some(length), None, None) if !says_time => later(length).map(once),
            (Some(length @ (Length::Days(_) | Length::Months(_))), None, None) => {
                let days = later(length)?.date().duration_since(now.date()).as_hours() / 24;
                self.first(Some(Day::FromToday(days)), now).map(once)
            }
            (None, Some(length @ Length::Minutes(every)), None) if !says_time => {
                Ok(Schedule::Minutes { every: count(every)?, from: later(length)?.timestamp() })
            }
            (None, Some(Length::Days(every @ 2..)), day) if every != 7 || day.is_none() => {
                let is_one_day =
                    |day| matches!(day, Day::Weekdays(days) if days.is_power_of_two() && every % 7 == 0);
                if !day.is_none_or(is_one_day) {
                    return Err(Trouble::Unclear);
                }
                Ok(Schedule::Days { every: count(every)?, from: self.first(day, now)?.datetime() })
            }
            (None, Some(every), day) => self.cron(every, day),
            _ => Err(Trouble::Unclear),
        }
    }

    fn cron(&self, every: Length, day: Option<Day>) -> Result<Schedule, Trouble> {
        let minutes = self.minutes_of_day()?[0];
        let (days_later, hour, minute) = (minutes / (24 * 60), minutes / 60 % 24, minutes % 60);
        let days = match (every, day) {
            (Length::Days(1), None) => "* * *".to_owned(),
            (Length::Days(1 | 7), Some(Day::Weekdays(days))) => {
                let chosen = (0..7).filter(|day| days >> day & 1 == 1);
                let list: Vec<String> = chosen.map(|day: i64| ((day + days_later) % 7).to_string()).collect();
                format!("* * {}", list.join(","))
            }
            (Length::Months(1), Some(Day::InMonth { months: 0, day: 31 })) if days_later == 0 => {
                "L * *".to_owned()
            }
            (_, Some(Day::Date { year: None, month, day })) if days_later == 0 => match (every, month, day) {
                // The end of the month is meant, and short months are not to be skipped.
                (Length::Months(1), None, 31) => "L * *".to_owned(),
                (Length::Months(1), None, day) => format!("{day} * *"),
                (Length::Months(12), Some(month), day) => format!("{day} {month} *"),
                _ => return Err(Trouble::Unclear),
            },
            _ => return Err(Trouble::Unclear),
        };
        Schedule::cron(&format!("{minute} {hour} {days}"), None).map_err(|_| Trouble::Impossible)
    }

    /// The first moment after `now` that falls on `day` at this time.
    fn first(&self, day: Option<Day>, now: &ZonedDateTime) -> Result<ZonedDateTime, Trouble> {
        let (today, mut times) = (now.date(), self.minutes_of_day()?);
        let dates = match day {
            None => today.series(Span::new().days(1)).take(2).collect(),
            Some(Day::Weekdays(days)) if !days.is_power_of_two() => return Err(Trouble::Unclear),
            Some(day) => day.dates(today),
        };
        // "At 8" may be this evening, but "on Friday at 8" is never pushed to the evening.
        if !matches!(day, None | Some(Day::FromToday(0))) {
            times.truncate(1);
        }
        let moment = |date: &Date, minutes: i64| {
            let civil =
                date.to_datetime(Time::midnight()).checked_add(SignedDuration::from_mins(minutes)).ok()?;
            civil.to_zoned_datetime(now.time_zone().clone()).ok()
        };
        let moments: Vec<ZonedDateTime> = dates
            .iter()
            .flat_map(|date| times.iter().filter_map(move |minutes| moment(date, *minutes)))
            .collect();
        let trouble = match (moments.is_empty(), self.clock) {
            (true, _) => Trouble::Impossible,
            (false, Some(_)) => Trouble::Past,
            (false, None) => Trouble::Unclear,
        };
        moments.into_iter().find(|moment| moment.timestamp() > now.timestamp()).ok_or(trouble)
    }
}

fn count(number: i64) -> Result<u32, Trouble> {
    u32::try_from(number).map_err(|_| Trouble::Impossible)
}

fn span(length: Length) -> Result<Span, Trouble> {
    let span = match length {
        Length::Minutes(0) | Length::Days(0) | Length::Months(0) => return Err(Trouble::Impossible),
        Length::Minutes(minutes) => Span::new().try_minutes(minutes),
        Length::Days(days) => Span::new().try_days(days),
        Length::Months(months) => Span::new().try_months(months),
    };
    span.map_err(|_| Trouble::Impossible)
}
