//! A cycle: from facts to proposed actions, with no model call.

use std::collections::BTreeSet;

use fastrand::Rng;
use ingrain_intentions::Intention;
use ingrain_text::{Origin, say};
use jiff::Timestamp;
use serde::Serialize;

use crate::audit::Happened;
use crate::facts::{Facts, Item, material_text};
use crate::gate::Baseline;
use crate::ledger::{Edit, Ledger};
use crate::needs::{after_hours, hours_between};
use crate::{Action, Chosen, Drive, GateState, Matter, Pending, Prospects, Result, Stage, Work};

/// One kind of fact moves a need at most this many times in a cycle.
const MOST_SENSED: usize = 3;
const HOURS_BETWEEN_QUESTIONS: f64 = 24.0;
const MATERIAL_SHOWN_CHARS: usize = 6000;

#[derive(Clone, Debug, Serialize)]
pub struct CycleReport {
    /// As the cycle found it. If it was blocked, nothing was done.
    pub gate: GateState,
    pub blocked_by: Vec<Pending>,
    pub actions: Vec<Suggestion>,
    /// Those that have just fallen due.
    pub follow_ups: Vec<Intention>,
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Suggestion {
    #[serde(flatten)]
    pub pending: Pending,
    pub brief: Option<String>,
    /// What its precondition found. This is outside text.
    pub material: String,
}

/// Who would carry the actions out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hands {
    Anyone,
    Agent { has_small_model: bool },
}

impl Drive {
    /// Only proposes. The same seed makes the same choices from the same state.
    pub async fn cycle(&self, seed: Option<u64>) -> Result<CycleReport> {
        self.cycle_for(Hands::Anyone, seed).await
    }

    pub(crate) async fn cycle_for(&self, hands: Hands, seed: Option<u64>) -> Result<CycleReport> {
        let seed = seed.unwrap_or_else(|| fastrand::u32(..).into());
        let ledger = self.settle().await?;
        if let Some(blocked) = self.blocked(&ledger, seed) {
            return Ok(blocked);
        }
        let follow_ups = self.charge_follow_ups().await?;
        let facts = self.facts().await?;
        let eligible = self.eligible(&ledger, &facts, hands, self.now());
        let wants_file =
            |id: &String| self.tuning.actions.get(id).is_some_and(|action| action.evidence().is_file());
        let baseline = match eligible.iter().any(wants_file) {
            true => Some(self.baseline(facts.listing.clone()).await?),
            false => None,
        };
        let report = self.edit(move |edit| {
            let blocked = edit.drive.blocked(&edit.ledger, seed);
            Ok(blocked.unwrap_or_else(|| {
                // Another cycle may have come and gone since the ledger was read.
                let still = edit.drive.eligible(&edit.ledger, &facts, hands, edit.now);
                let actions = edit.turn_over(&facts, &eligible & &still, baseline, seed);
                CycleReport {
                    gate: GateState::Clear,
                    blocked_by: Vec::new(),
                    actions,
                    follow_ups: Vec::new(),
                    seed,
                }
            }))
        });
        let mut report = CycleReport { follow_ups, ..report.await? };
        // An approval has its number only once it is stored.
        if report.actions.iter().any(|suggestion| suggestion.pending.external) {
            for stored in self.ledger().await?.pending {
                let same = report.actions.iter_mut().filter(|suggestion| suggestion.pending.id == stored.id);
                same.for_each(|suggestion| suggestion.pending.stage = stored.stage);
            }
        }
        Ok(report)
    }

    fn blocked(&self, ledger: &Ledger, seed: u64) -> Option<CycleReport> {
        let blocked_by: Vec<Pending> =
            ledger.pending.iter().filter(|it| it.blocks(self.now())).cloned().collect();
        let (gate, actions, follow_ups) = (GateState::Blocked, Vec::new(), Vec::new());
        (!blocked_by.is_empty()).then_some(CycleReport { gate, blocked_by, actions, follow_ups, seed })
    }

    async fn charge_follow_ups(&self) -> Result<Vec<Intention>> {
        let due = self.pool.take_due_followups().await?;
        let charges: Vec<_> = due.iter().filter_map(|it| Some((it.id, it.need()?.to_owned()))).collect();
        if !charges.is_empty() {
            self.edit(move |edit| {
                for (intention, need) in charges {
                    let need = edit.drive.tuning.need_named(&need).map_or(need.clone(), str::to_owned);
                    edit.ledger.needs.shift(&need, -edit.drive.tuning.deprivation.follow_up_cost.0);
                    edit.record(Origin::Agent, &Happened::FollowUpDue { intention, need });
                }
                Ok(())
            })
            .await?;
        }
        Ok(due)
    }

    fn eligible(&self, ledger: &Ledger, facts: &Facts, hands: Hands, now: Timestamp) -> BTreeSet<String> {
        let was_chosen_within = |id: &String, hours: f64| {
            ledger.needs.chosen.get(id).is_some_and(|&at| hours_between(at, now) < hours)
        };
        let actions = || self.tuning.actions.iter();
        let mut may_ask = !actions()
            .any(|(id, action)| action.work == Work::Ask && was_chosen_within(id, HOURS_BETWEEN_QUESTIONS));
        let can_be_done = |action: &Action| match (hands, action.work) {
            (Hands::Anyone, _) => true,
            (_, Work::Outside) => false,
            _ if !self.tuning.gate.allowed_evidence.contains(&action.evidence()) => false,
            (_, Work::Note | Work::Task | Work::Distil) if ledger.resting_until(now).is_some() => false,
            (Hands::Agent { has_small_model }, _) => !has_small_model || action.suits_small_model(),
        };
        actions()
            .filter(|(_, action)| {
                action.weight.0 > 0.0 && action.needs.iter().any(|it| self.tuning.needs.contains_key(it))
            })
            .filter(|(_, action)| can_be_done(action))
            .filter(|(id, action)| !was_chosen_within(id, action.rest_hours.map_or(0.0, |hours| hours.0)))
            .filter(|(id, _)| ledger.pending.iter().all(|pending| pending.action != **id))
            .filter(|(_, action)| {
                action.when == Matter::Always || ledger.fresh(facts, action).len() >= action.at_least.max(1)
            })
            .filter(|(_, action)| action.work != Work::Ask || std::mem::take(&mut may_ask))
            .map(|(id, _)| id.clone())
            .collect()
    }
}

impl Ledger {
    fn fresh<'f>(&self, facts: &'f Facts, action: &Action) -> Vec<&'f Item> {
        let worked = self.worked.get(&action.material_key());
        facts
            .of(action.when)
            .iter()
            .filter(|item| !worked.is_some_and(|worked| worked.contains(&item.print)))
            .collect()
    }
}

impl Edit {
    fn turn_over(
        &mut self,
        facts: &Facts,
        eligible: BTreeSet<String>,
        baseline: Option<Baseline>,
        seed: u64,
    ) -> Vec<Suggestion> {
        let tuning = self.drive.tuning.clone();
        let drags = self.ledger.needs.drag(&tuning, self.now);
        let sensed = self.sense(facts);
        let (triggers, boosts) = self.pull_triggers(facts);
        let chosen = self.ledger.needs.choose(
            &tuning,
            &Prospects { eligible, boosts },
            self.now,
            &mut Rng::with_seed(seed),
        );
        self.record(
            Origin::Agent,
            &Happened::Cycle { seed, drags, sensed, triggers, proposed: chosen.len() },
        );
        for action in tuning.actions.values() {
            if let Some(worked) = self.ledger.worked.get_mut(&action.material_key()) {
                worked.retain(|print| facts.of(action.when).iter().any(|item| item.print == *print));
            }
        }
        if self.ledger.pending.is_empty() {
            self.ledger.spent_evidence.clear();
        }
        let cycle = self.ledger.last_id + 1;
        self.baseline = baseline.filter(|_| !chosen.is_empty()).map(|baseline| (cycle, baseline));
        chosen
            .into_iter()
            .filter_map(|it| Some(self.propose(tuning.actions.get(&it.action)?, it, facts, cycle)))
            .collect()
    }

    /// Returns the kinds of fact that were new.
    fn sense(&mut self, facts: &Facts) -> Vec<Matter> {
        let (before, mut moved) = (std::mem::take(&mut self.ledger.sensed), BTreeSet::new());
        for (name, need) in &self.drive.tuning.needs {
            for (matter, by) in &need.senses {
                let present: BTreeSet<_> = facts.of(*matter).iter().map(|item| item.print).collect();
                let new = before.get(matter).map_or(present.len(), |known| present.difference(known).count());
                self.ledger.needs.shift(name, by.0 * new.min(MOST_SENSED) as f64);
                self.ledger.sensed.insert(*matter, present);
                moved.extend((new > 0).then_some(*matter));
            }
        }
        moved.into_iter().collect()
    }

    fn propose(&mut self, action: &Action, chosen: Chosen, facts: &Facts, cycle: u64) -> Suggestion {
        let mut items = self.ledger.fresh(facts, action);
        if action.when.is_documents() && !matches!(action.work, Work::Report | Work::Ask) {
            items.truncate(1);
        }
        let (language, material) = (self.drive.language(), material_text(&items, MATERIAL_SHOWN_CHARS));
        self.ledger.last_id += 1;
        let pending = Pending {
            id: self.ledger.last_id,
            need: chosen.need,
            action: chosen.action,
            title: action.title.say(language).to_owned(),
            impact: action.impact.0,
            mode: action.mode,
            work: action.work,
            evidence: action.evidence(),
            external: action.external,
            starving: chosen.is_starving,
            spontaneous: chosen.is_spontaneous,
            proposed_at: self.now,
            expires_at: after_hours(self.now, self.drive.tuning.gate.timeout_hours.0),
            stage: if action.external { Stage::Unapproved { approval: 0 } } else { Stage::Ready },
            self_report: None,
            facts: items.iter().map(|item| item.print).collect(),
            cycle,
        };
        let Pending { id, need, title, .. } = pending.clone();
        if action.external {
            let question = say!(
                language,
                "This reaches other people. May I do it? {title}\n{material}",
                "这会联系到其他人，可以做吗？{title}\n{material}"
            );
            self.questions.push((id, question.trim_end().to_owned()));
        }
        self.record_about(id, Origin::Agent, &Happened::Proposed { id, need, title });
        self.ledger.pending.push(pending.clone());
        Suggestion { pending, brief: action.brief.clone(), material }
    }
}
