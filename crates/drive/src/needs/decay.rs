//! Time as the needs feel it: slower at night.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;

use crate::tuning::Night;

pub fn hours_between(from: Timestamp, to: Timestamp) -> f64 {
    (to.duration_since(from).as_secs_f64() / 3600.0).max(0.0)
}

pub fn after_hours(from: Timestamp, hours: f64) -> Timestamp {
    let later = jiff::SignedDuration::try_from_secs_f64(hours * 3600.0).and_then(|by| from.checked_add(by));
    later.unwrap_or(Timestamp::MAX)
}

impl Night {
    /// The hours of decay in a stretch of time. It stops counting at `enough`.
    pub(super) fn weigh(&self, zone: &TimeZone, from: Timestamp, to: Timestamp, enough: f64) -> f64 {
        let on = |date: Date, time: Time| zone.to_timestamp(date.to_datetime(time)).ok();
        let night_of = |date: Date| {
            let morning = if self.until < self.from { date.tomorrow().ok()? } else { date };
            Some((on(date, self.from)?, on(morning, self.until)?))
        };
        let first = zone.to_datetime(from).date();
        let dates =
            std::iter::successors(Some(first.yesterday().unwrap_or(first)), |date| date.tomorrow().ok());
        let mut spared = 0.0;
        for (dusk, dawn) in dates.filter_map(night_of) {
            if dusk >= to || hours_between(from, dusk) - spared >= enough {
                return (hours_between(from, dusk.min(to)) - spared).min(enough);
            }
            spared += hours_between(dusk.max(from), dawn.min(to)) * (1.0 - self.speed.0);
        }
        (hours_between(from, to) - spared).min(enough)
    }
}
