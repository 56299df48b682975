//! The health pass. It moves no rule: it reports what firings and time have done.

use std::collections::BTreeMap;

use ingrain_store::{Entry, Event, Recorded, StoreError};
use ingrain_text::Origin;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::gene::Keeper;
use super::score::{is_counted, points, score};
use super::{Concern, Course, Courses, Gene, Grade, Question, Reason, Status, Transition, Warning};
use crate::events::Noticed;
use crate::{RuleSet, Rulebook, Tier};

/// Each list is in the order of the rules' ids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Health {
    pub health_score: u8,
    pub health_grade: Grade,
    pub changes: Vec<Transition>,
    pub warnings: Vec<Warning>,
    pub genes: BTreeMap<String, Gene>,
    pub questions: Vec<Question>,
    /// Rules in force that are to be verified again, or probed because they are idle.
    pub due: Vec<String>,
}

/// A pass as the journal keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HealthPassed {
    pub score: u8,
    pub grade: Grade,
    pub genes: usize,
    /// Pending, active or verified.
    pub active: usize,
    pub triggers: u64,
    pub failures: u64,
    pub changes: usize,
    pub warnings: usize,
}

impl Event for HealthPassed {
    const KIND: &'static str = "health_passed";
}

impl Rulebook {
    /// What a pass would find, without journalling one.
    pub async fn health(&self) -> Result<Health, StoreError> {
        let (set, courses) = self.with_courses(&*self.files.snapshot().await?).await?;
        Ok(Health::of(&set, &courses, self.store.now()))
    }

    pub async fn health_pass(&self) -> Result<Health, StoreError> {
        let _one_at_a_time = self.writing.lock().await;
        let (set, courses) = self.with_courses(&*self.files.snapshot().await?).await?;
        let health = Health::of(&set, &courses, self.store.now());
        let noticed = health.changes.iter().map(|Transition { rule, .. }| {
            Entry::new(&self.agent, Origin::Agent, &Noticed::of(&health.genes[rule])).subject(rule)
        });
        let passed = Entry::new(&self.agent, Origin::Agent, &health.summary());
        self.store.append(noticed.chain([passed]).collect()).await?;
        Ok(health)
    }

    /// Oldest first.
    pub async fn health_log(&self) -> Result<Vec<Recorded<HealthPassed>>, StoreError> {
        self.store.events().agent(&self.agent).fetch().await
    }
}

impl Health {
    fn of(set: &RuleSet, courses: &Courses, now: Timestamp) -> Self {
        let (mut changes, mut warnings, mut questions, mut due) = (vec![], vec![], vec![], vec![]);
        let (mut genes, mut counted) = (BTreeMap::new(), Vec::new());
        let mut by_id: Vec<_> = set.filed.iter().collect();
        by_id.sort_by_key(|filed| &filed.rule.id);
        let unborn = Course::default();
        for filed in by_id {
            let (rule, id) = (&filed.rule, || filed.rule.id.clone());
            let course = courses.get(&rule.id).unwrap_or(&unborn);
            let gene = course.gene(filed, now);
            let before = course.noticed(filed);
            if rule.tier == Tier::Experience && before != Noticed::of(&gene) {
                let marked =
                    Some(gene.is_retirement_candidate).filter(|mark| *mark != before.is_retirement_candidate);
                changes.push(Transition { rule: id(), from: before.status, to: gene.status, marked });
            }
            if is_counted(rule, &gene) {
                counted.push(points(rule, &gene, now));
                let concerns = Concern::all_of(rule, &gene, now);
                let is_stale =
                    |concern: &Concern| matches!(concern, Concern::Idle { .. } | Concern::Unverified { .. });
                if !rule.text.is_empty() && concerns.iter().any(is_stale) {
                    due.push(id());
                }
                warnings.extend(concerns.into_iter().map(|concern| Warning { rule: id(), concern }));
                let managed = course.under(Keeper::Lifecycle, filed, now);
                if !managed.status.is_in_force() && managed.status != gene.status {
                    questions.push(Question {
                        rule: id(),
                        wanted: managed.status,
                        reason: Reason::of(&managed, &gene),
                    });
                }
            }
            genes.insert(id(), gene);
        }
        let health_score = score(&counted);
        Self { health_score, health_grade: Grade::of(health_score), changes, warnings, genes, questions, due }
    }

    fn summary(&self) -> HealthPassed {
        let genes = || self.genes.values();
        HealthPassed {
            score: self.health_score,
            grade: self.health_grade,
            genes: self.genes.len(),
            active: genes()
                .filter(|gene| gene.status.is_in_force() && gene.status != Status::Internalized)
                .count(),
            triggers: genes().map(|gene| u64::from(gene.triggered)).sum(),
            failures: genes().map(|gene| u64::from(gene.failures)).sum(),
            changes: self.changes.len(),
            warnings: self.warnings.len(),
        }
    }
}
