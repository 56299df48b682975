//! Weeks of a tuning in a moment, as if every action were eligible and were done.

use std::collections::BTreeMap;

use fastrand::Rng;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{FLOOR, Needs, Prospects, after_hours, hours_between, rounded};
use crate::Tuning;

/// About as many points as a plot can show.
const SAMPLES: u32 = 720;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Simulation {
    pub days: u16,
    pub seed: u64,
    pub cycles: u32,
    pub actions: u32,
    pub needs: BTreeMap<String, Course>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Course {
    pub actions: u32,
    pub spontaneous: u32,
    pub mean: f64,
    pub hours_at_floor: f64,
    /// The longest that it lay at the floor and unserved, counted from when it was last served.
    pub longest_starved_hours: f64,
    /// Evenly spaced over the days.
    pub satisfaction: Vec<f64>,
}

pub fn simulate(
    tuning: &Tuning,
    mut needs: Needs,
    zone: &TimeZone,
    from: Timestamp,
    days: u16,
    seed: u64,
) -> Simulation {
    let minutes = tuning.cycle.every_minutes.get();
    let (cycles, step) = ((u32::from(days) * 24 * 60).div_ceil(minutes.into()), f64::from(minutes) / 60.0);
    let prospects = Prospects { eligible: tuning.actions.keys().cloned().collect(), ..Prospects::default() };
    let (mut dice, mut courses) = (Rng::with_seed(seed), BTreeMap::<String, Course>::new());
    for cycle in 0..cycles {
        let now = after_hours(from, f64::from(cycle) * step);
        needs.decay(tuning, zone, now);
        needs.drag(tuning, now);
        for (name, state) in &needs.each {
            let course = courses.entry(name.clone()).or_default();
            course.mean += state.satisfaction / f64::from(cycles);
            if state.satisfaction <= FLOOR {
                course.hours_at_floor += step;
                course.longest_starved_hours =
                    course.longest_starved_hours.max(hours_between(state.served_at, now));
            }
            if cycle % cycles.div_ceil(SAMPLES) == 0 {
                course.satisfaction.push(rounded(state.satisfaction));
            }
        }
        for chosen in needs.choose(tuning, &prospects, now, &mut dice) {
            let impact = tuning.actions.get(&chosen.action).map_or(0.0, |action| action.impact.0);
            needs.satisfy(tuning, &chosen.need, impact, now);
            let course = courses.entry(chosen.need).or_default();
            course.actions += 1;
            course.spontaneous += u32::from(chosen.is_spontaneous);
        }
    }
    courses.values_mut().for_each(|course| course.mean = rounded(course.mean));
    Simulation {
        days,
        seed,
        cycles,
        actions: courses.values().map(|course| course.actions).sum(),
        needs: courses,
    }
}
