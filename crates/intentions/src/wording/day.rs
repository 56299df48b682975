//! A day as it was spoken, and the dates that it may mean.

use jiff::Span;
use jiff::civil::Date;

/// Far enough to reach any 29 February.
const DAYS_SEARCHED: usize = 8 * 366;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Day {
    FromToday(i64),
    /// A bit for each weekday, from Sunday.
    Weekdays(u8),
    /// This weekday, counted from Sunday, so many weeks from the one that began on Monday.
    InWeek {
        weeks: i64,
        weekday: i64,
    },
    Date {
        year: Option<i64>,
        month: Option<i64>,
        day: i64,
    },
    /// So many months from this one. A day that the month lacks is its last.
    InMonth {
        months: i64,
        day: i64,
    },
    Within(Stretch),
}

/// Several days, of which the first that is still ahead is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stretch {
    Weekend { weeks: i64 },
    Week { weeks: i64 },
    NextMonth,
}

impl Day {
    /// The earliest first; none if there is no such day.
    pub fn dates(self, today: Date) -> Vec<Date> {
        let after = |days: i64| today.checked_add(Span::new().try_days(days).ok()?).ok();
        let coming = || today.series(Span::new().days(1)).take(DAYS_SEARCHED);
        let in_week = |weeks: i64, weekday: i64| {
            after(weeks * 7 + (weekday + 6) % 7 - i64::from(today.weekday().to_monday_zero_offset()))
        };
        let in_month = |months: i64, day: i64| {
            let first = today.first_of_month().checked_add(Span::new().try_months(months).ok()?).ok()?;
            let day = i8::try_from(day).ok().filter(|day| *day <= 31)?.min(first.days_in_month());
            Date::new(first.year(), first.month(), day).ok()
        };
        match self {
            Self::FromToday(days) => Vec::from_iter(after(days)),
            Self::Weekdays(days) => coming()
                .take(8)
                .filter(|date| days >> date.weekday().to_sunday_zero_offset() & 1 == 1)
                .collect(),
            Self::InWeek { weeks, weekday } => Vec::from_iter(in_week(weeks, weekday)),
            Self::Date { year: Some(year), month, day } => {
                let date =
                    || Date::new(year.try_into().ok()?, month?.try_into().ok()?, day.try_into().ok()?).ok();
                Vec::from_iter(date())
            }
            Self::Date { year: None, month, day } => {
                let fits = |date: &Date| {
                    i64::from(date.day()) == day && month.is_none_or(|month| i64::from(date.month()) == month)
                };
                coming().filter(fits).take(2).collect()
            }
            Self::InMonth { months, day } => Vec::from_iter(in_month(months, day)),
            Self::Within(Stretch::Weekend { weeks }) => {
                [6, 0].into_iter().filter_map(|weekday| in_week(weeks, weekday)).collect()
            }
            Self::Within(Stretch::Week { weeks }) => Vec::from_iter(in_week(weeks, 1)),
            Self::Within(Stretch::NextMonth) => Vec::from_iter(in_month(1, 1)),
        }
    }
}
