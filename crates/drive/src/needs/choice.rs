//! Filling a cycle's slots.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use jiff::Timestamp;

use super::{Needs, hours_between, tension};
use crate::{Action, Band, Matter, Tuning};

/// What the world offers a cycle.
#[derive(Clone, Debug, Default)]
pub struct Prospects {
    /// The actions whose preconditions hold.
    pub eligible: BTreeSet<String>,
    /// From triggers, for each need.
    pub boosts: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chosen {
    pub need: String,
    pub action: String,
    pub is_starving: bool,
    pub is_spontaneous: bool,
}

type Candidate<'t> = (&'t String, &'t Action);

impl Needs {
    pub fn choose(
        &mut self,
        tuning: &Tuning,
        prospects: &Prospects,
        now: Timestamp,
        dice: &mut Rng,
    ) -> Vec<Chosen> {
        self.gather_surplus(tuning, now);
        self.cycled_at = Some(now);
        self.chosen.retain(|id, _| tuning.actions.contains_key(id));
        let mut eligible = prospects.eligible.clone();
        let mut chosen = Vec::new();
        for (name, is_starving) in self.slots(tuning, &eligible, now) {
            let Some((state, need)) = self.each.get_mut(name).zip(tuning.needs.get(name)) else { continue };
            let candidates: Vec<Candidate> =
                tuning.actions_of(name).filter(|(id, _)| eligible.contains(*id)).collect();
            let is_acted_on = dice.u8(..100) < tuning.probability(need.importance.0, state.satisfaction);
            if candidates.is_empty() || !(is_starving || is_acted_on) {
                continue;
            }
            let boost = prospects.boosts.get(name).copied().unwrap_or_default();
            let (band, is_spontaneous) = state.roll_band(tuning, need, boost, now, dice);
            let Some((id, action)) = self.pick(tuning, candidates, band, now, dice) else { continue };
            let shares_material = |other: &Action| {
                action.when != Matter::Always && other.material_key() == action.material_key()
            };
            eligible.retain(|other| other != id && !tuning.actions.get(other).is_some_and(shares_material));
            self.chosen.insert(id.clone(), now);
            chosen.push(Chosen { need: name.clone(), action: id.clone(), is_starving, is_spontaneous });
        }
        chosen
    }

    /// A need with nothing to do takes no slot, or it would keep the others out for good.
    fn slots<'t>(
        &mut self,
        tuning: &'t Tuning,
        eligible: &BTreeSet<String>,
        now: Timestamp,
    ) -> Vec<(&'t String, bool)> {
        let flagged = self.flagged.take();
        let mut ranked: Vec<_> = (tuning.needs.iter())
            .filter(|(name, _)| tuning.actions_of(name).any(|(id, _)| eligible.contains(id)))
            .filter_map(|(name, need)| Some((name, need, self.each.get(name)?)))
            .map(|(name, need, state)| (name, tension(need.importance.0, state.satisfaction), state))
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.2.served_at.cmp(&b.2.served_at)));
        let mut starving: Vec<_> =
            ranked.iter().filter(|(.., state)| tuning.is_starving(state, now)).collect();
        starving.sort_by_key(|(.., state)| state.served_at);
        starving.truncate(tuning.starvation.slots.into());
        let starving: Vec<&String> = starving.into_iter().map(|(name, ..)| *name).collect();
        let mut slots: Vec<_> = ranked.iter().map(|(name, ..)| (*name, starving.contains(name))).collect();
        slots.sort_by_key(|(name, is_starving)| (!is_starving, flagged.as_ref() != Some(*name)));
        slots.truncate(tuning.cycle.slots.into());
        slots
    }

    /// From `band`, or the nearest that has any. A recent action is taken only for want of another.
    fn pick<'t>(
        &self,
        tuning: &Tuning,
        candidates: Vec<Candidate<'t>>,
        band: Band,
        now: Timestamp,
        dice: &mut Rng,
    ) -> Option<Candidate<'t>> {
        let figures = &tuning.repetition;
        let hours_since = |id: &String| self.chosen.get(id).map_or(f64::MAX, |&at| hours_between(at, now));
        let distance = |(id, action): &Candidate| {
            (hours_since(id) < figures.avoid_hours.0, (action.band() as u8).abs_diff(band as u8))
        };
        let nearest = candidates.iter().map(distance).min()?;
        let weighted =
            candidates.iter().filter(|candidate| distance(candidate) == nearest).map(|&(id, action)| {
                let is_stale = hours_since(id) < figures.stale_hours.0;
                ((id, action), action.weight.0 * if is_stale { figures.stale_weight.0 } else { 1.0 })
            });
        by_weight(weighted.collect(), dice)
    }
}

pub(super) fn by_weight<T>(choices: Vec<(T, f64)>, dice: &mut Rng) -> Option<T> {
    let mut left = dice.f64() * choices.iter().map(|(_, weight)| weight).sum::<f64>();
    let drawn = choices.into_iter().find(|(_, weight)| {
        left -= weight;
        left < 0.0
    });
    drawn.map(|(choice, _)| choice)
}
