use ingrain_intentions::Schedule;
use jiff::civil::date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use crate::wording::seeded;

const ZONES: [&str; 5] =
    ["America/New_York", "Europe/London", "Australia/Lord_Howe", "Asia/Shanghai", "Africa/Cairo"];

fn runs(schedule: &Schedule, from: Timestamp, zone: &TimeZone, count: usize) -> Vec<Timestamp> {
    std::iter::successors(Some(from), |at| schedule.next_after(*at, zone)).skip(1).take(count).collect()
}

#[test]
fn a_skipped_time_runs_as_the_clocks_land_and_a_repeated_one_runs_once() {
    let zone = TimeZone::get("America/New_York").unwrap();
    let local = |cron: &str, from: &str| {
        let runs = runs(&Schedule::cron(cron, None).unwrap(), from.parse().unwrap(), &zone, 2);
        runs.iter()
            .map(|at| at.to_zoned_datetime(zone.clone()).strftime("%d %H:%M%z").to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(local("30 2 * * *", "2030-03-09T12:00Z"), ["10 03:00-0400", "11 02:30-0400"]);
    assert_eq!(local("30 1 * * *", "2030-11-02T12:00Z"), ["03 01:30-0400", "04 01:30-0500"]);
    assert_eq!(local("30 1,13 * * *", "2030-11-03T00:00Z"), ["03 01:30-0400", "03 13:30-0500"]);
}

#[test]
fn a_zone_of_its_own_overrides_the_agents() {
    let schedule = Schedule::cron("0 8 * * *", Some("Asia/Shanghai")).unwrap();
    let next = schedule.next_after("2030-01-01T12:00Z".parse().unwrap(), &TimeZone::UTC);
    assert_eq!(next.unwrap().to_string(), "2030-01-02T00:00:00Z");
    assert!(
        Schedule::cron("0 8 * * *", Some("Mars/Base")).unwrap_err().to_string().contains("not a time zone")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..seeded() })]

    #[test]
    fn a_daily_schedule_runs_once_on_each_day_of_a_year(zone in 0..5_usize, hour in 0..23_i8, minute in 0..60_i8) {
        let zone = TimeZone::get(ZONES[zone]).unwrap();
        let eve = zone.to_timestamp(date(2029, 12, 31).at(23, 59, 0, 0)).unwrap();
        let cron = Schedule::cron(&format!("{minute} {hour} * * *"), None).unwrap();
        for schedule in [cron, Schedule::Days { every: 1, from: date(2029, 6, 1).at(hour, minute, 0, 0) }] {
            let local: Vec<_> = runs(&schedule, eve, &zone, 365).into_iter().map(|at| zone.to_datetime(at)).collect();
            let days: Vec<i16> = local.iter().map(|at| at.day_of_year()).collect();
            prop_assert_eq!(days, (1..=365).collect::<Vec<i16>>());
            prop_assert!(local.iter().filter(|at| (at.hour(), at.minute()) != (hour, minute)).count() <= 1);
        }
    }

    #[test]
    fn downtime_shifts_no_later_run(zone in 0..5_usize, every in 1..40_u32, down in 0..3_000_000_000_i64) {
        let (zone, from) = (TimeZone::get(ZONES[zone]).unwrap(), "2030-03-01T07:30Z".parse::<Timestamp>().unwrap());
        let back = from + SignedDuration::from_millis(down);
        let days = Schedule::Days { every, from: zone.to_datetime(from) };
        for schedule in [Schedule::Minutes { every: every * 97, from }, days, Schedule::cron("30 2 * * 0,3", None).unwrap()] {
            let unbroken = std::iter::successors(Some(from), |at| schedule.next_after(*at, &zone)).find(|at| *at > back);
            prop_assert_eq!(schedule.next_after(back, &zone), unbroken);
        }
    }
}
