//! Folding one rule's events.

use std::collections::{HashMap, HashSet};

use ingrain_store::{Event, Recorded, StoreError};
use ingrain_text::Origin;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::gene::Keeper;
use crate::events::{BecameHabit, Born, Noticed, StatusChanged};
use crate::set::Filed;
use crate::{Fired, Firing, FiringResult, Gene, Report, Source, Status, Tier};

pub(super) const KINDS: [&str; 6] =
    [Born::KIND, StatusChanged::KIND, Firing::KIND, Report::KIND, BecameHabit::KIND, Noticed::KIND];

/// A file that was put into the folder by hand has no event of birth; its own date stands in.
const UNDATED: Timestamp = Timestamp::MAX;

/// By rule id.
pub(crate) type Courses = HashMap<String, Course>;

/// A rule's life under either keeper. `managed` is in the file and may change at any time, so both
/// are kept; where they part, an owner's rule has a question.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Course {
    managed: Gene,
    owned: Gene,
    /// What the last health pass saw, or how the rule began.
    noticed: Option<Noticed>,
    /// How many were held, repaired, broken and repeated, whatever a replay made of them later.
    pub(crate) firings: [usize; 4],
    pub(crate) last_fired: Option<Timestamp>,
}

impl Default for Course {
    fn default() -> Self {
        Self {
            managed: Gene::new(Status::PendingVerification, UNDATED),
            owned: Gene::new(Status::Active, UNDATED),
            noticed: None,
            firings: [0; 4],
            last_fired: None,
        }
    }
}

pub(super) struct Step {
    pub id: i64,
    pub rule: String,
    at: Timestamp,
    origin: Origin,
    what: What,
}

enum What {
    Born(Gene),
    Status(Status),
    Firing(Firing),
    Report(Report),
    Habit,
    Noticed(Noticed),
}

impl Step {
    pub fn read(event: Recorded<Value>) -> Result<Self, StoreError> {
        let data = event.event;
        let what = match event.kind.as_str() {
            Born::KIND => What::Born(Born::deserialize(data)?.gene),
            StatusChanged::KIND => What::Status(StatusChanged::deserialize(data)?.status),
            Firing::KIND => What::Firing(Firing::deserialize(data)?),
            Report::KIND => What::Report(Report::deserialize(data)?),
            Noticed::KIND => What::Noticed(Noticed::deserialize(data)?),
            _ => What::Habit,
        };
        let rule = event.subject.unwrap_or_default();
        Ok(Self { id: event.id, rule, at: event.at, origin: event.origin, what })
    }

    /// The turn that this step is a replay of, and the verdict.
    pub fn revises(&self) -> Option<(&str, Fired)> {
        match &self.what {
            What::Report(Report { source: Source::Replay { turn: Some(turn) }, result, .. }) => {
                Some((turn, *result))
            }
            _ => None,
        }
    }
}

impl Course {
    /// From all of a rule's steps. The latest replay of a turn stands where the turn's `Held` stood.
    pub(super) fn of(steps: &[Step]) -> Self {
        let verdicts: HashMap<&str, Fired> = steps.iter().filter_map(Step::revises).collect();
        let mut counted: HashSet<&str> = HashSet::new();
        let mut course = Self::default();
        for step in steps {
            let revised = match (&step.what, step.revises()) {
                (What::Firing(Firing { turn, result }), _) => {
                    counted.insert(turn);
                    verdicts.get(turn.as_str()).filter(|_| *result == FiringResult::Held)
                }
                (_, Some((turn, _))) if counted.insert(turn) => verdicts.get(turn),
                (_, Some(_)) => continue,
                (_, None) => None,
            };
            match revised {
                Some(&fired) => {
                    course.count(step);
                    course.both(step.at, |gene, keeper| gene.fire(fired, step.at, keeper));
                }
                None => course.take(step),
            }
        }
        course
    }

    /// For any step that revises no turn.
    pub(super) fn take(&mut self, step: &Step) {
        let at = step.at;
        self.count(step);
        match &step.what {
            What::Born(gene) => {
                let noticed = Some(Noticed::of(gene));
                *self = Self { managed: gene.clone(), owned: gene.clone(), noticed, ..Self::default() };
                // An imported record may already meet a threshold.
                self.managed.weigh_failures(gene.last_failure.unwrap_or(at), Keeper::Lifecycle);
                self.managed.weigh_disuse(at, Keeper::Lifecycle);
            }
            What::Status(status) => self.both(at, |gene, keeper| gene.set(*status, step.origin, at, keeper)),
            What::Firing(firing) => self.both(at, |gene, keeper| gene.fire(firing.result.into(), at, keeper)),
            What::Report(report) => self.both(at, |gene, keeper| {
                gene.fire(report.result, at, keeper);
                if report.result == Fired::Success && report.source == Source::Reported {
                    gene.verify(at);
                }
            }),
            What::Habit => self.both(at, |gene, _| gene.is_habit = gene.status == Status::Internalized),
            What::Noticed(noticed) => self.noticed = Some(*noticed),
        }
    }

    fn count(&mut self, step: &Step) {
        if let What::Firing(firing) = &step.what {
            self.firings[firing.result as usize] += 1;
            self.last_fired = Some(step.at);
        }
    }

    fn both(&mut self, at: Timestamp, change: impl Fn(&mut Gene, Keeper)) {
        for (gene, keeper) in [(&mut self.managed, Keeper::Lifecycle), (&mut self.owned, Keeper::Owner)] {
            gene.wait_until(at, keeper);
            change(gene, keeper);
        }
    }

    pub(crate) fn gene(&self, filed: &Filed, now: Timestamp) -> Gene {
        if filed.rule.tier == Tier::Experience {
            return self.under(
                if filed.rule.managed { Keeper::Lifecycle } else { Keeper::Owner },
                filed,
                now,
            );
        }
        let gene = self.under(Keeper::Owner, filed, now);
        let status = if gene.status.is_in_force() { Status::Active } else { gene.status };
        Gene { status, is_retirement_candidate: false, is_habit: false, ..gene }
    }

    pub(super) fn under(&self, keeper: Keeper, filed: &Filed, now: Timestamp) -> Gene {
        let mut gene = if keeper == Keeper::Owner { &self.owned } else { &self.managed }.clone();
        for time in [&mut gene.created, &mut gene.since].into_iter().filter(|time| **time == UNDATED) {
            *time = filed.changed_at;
        }
        gene.wait_until(now, keeper);
        gene.mark_if_never_fired(now);
        gene
    }

    pub(super) fn noticed(&self, filed: &Filed) -> Noticed {
        self.noticed.unwrap_or(Noticed { status: filed.rule.first_status(), is_retirement_candidate: false })
    }
}
