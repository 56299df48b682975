//! Why a contented agent sometimes does something large.

use fastrand::Rng;
use jiff::Timestamp;

use super::choice::by_weight;
use super::{NeedState, Needs, hours_between};
use crate::tuning::Need;
use crate::{Band, Tuning};

impl Needs {
    pub(super) fn gather_surplus(&mut self, tuning: &Tuning, now: Timestamp) {
        let (figures, hours) = (&tuning.spontaneity, hours_between(self.cycled_at.unwrap_or(now), now));
        if figures.enabled && self.each.values().all(|state| state.satisfaction >= figures.gate.0) {
            for state in self.each.values_mut() {
                let gathered = (state.satisfaction - figures.baseline.0) * hours;
                state.surplus = (state.surplus + gathered).clamp(0.0, figures.cap.0);
            }
        }
    }
}

impl NeedState {
    /// The band, and whether surplus made it high.
    pub(super) fn roll_band(
        &mut self,
        tuning: &Tuning,
        need: &Need,
        boost: f64,
        now: Timestamp,
        dice: &mut Rng,
    ) -> (Band, bool) {
        let figures = &tuning.spontaneity;
        let mut odds = tuning.levels.at(self.satisfaction).bands.map(|odds| odds.0);
        let wanted = need.spontaneous.filter(|odds| odds.iter().any(|odds| odds.0 > 0.0));
        let mut spend = 0.0;
        if let Some(wanted) = wanted.filter(|_| figures.enabled && self.surplus >= figures.threshold.0) {
            let most = figures.most_spend.0 * self.surplus;
            let least = figures.least_spend.0.min(most);
            spend = least + dice.f64() * (most - least);
            for (odds, wanted) in odds.iter_mut().zip(wanted) {
                *odds += (wanted.0 - *odds) * (spend / figures.cap.0).min(1.0);
            }
        }
        let band = by_weight(Band::ALL.into_iter().zip(odds).collect(), dice).unwrap_or(Band::Low);
        self.surplus -= if band == Band::High { spend } else { spend * figures.miss_cost.0 };
        let is_lifted = figures.enabled && dice.f64() < self.lift(tuning, boost, now);
        let is_spontaneous = spend > 0.0 && band == Band::High;
        if is_spontaneous {
            self.spontaneous_at = Some(now);
        }
        (if is_lifted { band.raised() } else { band }, is_spontaneous)
    }

    /// The chance of going up one band: boredom, the echo of a spontaneous action, and triggers.
    pub fn lift(&self, tuning: &Tuning, boost: f64, now: Timestamp) -> f64 {
        let figures = &tuning.spontaneity;
        let dull_days = (hours_between(self.high_action_at, now) / 24.0).min(figures.boredom_days.0);
        let fading = |at| (1.0 - hours_between(at, now) / figures.echo_hours.0).max(0.0);
        let echo = figures.echo.0 * self.spontaneous_at.map_or(0.0, fading);
        (figures.boredom.0 * dull_days + echo + boost).min(figures.lift_cap.0)
    }
}
