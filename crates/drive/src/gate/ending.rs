//! How an action leaves the gate.

use ingrain_agent::RequestError;
use ingrain_intentions::{Proof, WorkItem, WorkResult};
use ingrain_store::Event;
use ingrain_text::{Language, Origin, preview, say};
use serde::{Deserialize, Serialize};

use super::Proven;
use crate::ledger::Edit;
use crate::needs::rounded;
use crate::{EvidenceKind, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = DriveOutcome)]
pub enum Outcome {
    #[default]
    Completed,
    Failed,
    Deferred,
    Abandoned,
}

impl Outcome {
    pub fn say(self, language: Language) -> &'static str {
        match self {
            Self::Completed => language.pick("completed", "已完成"),
            Self::Failed => language.pick("failed", "已失败"),
            Self::Deferred => language.pick("deferred", "已推迟"),
            Self::Abandoned => language.pick("abandoned", "已放弃"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub completed: u64,
    pub failed: u64,
    pub deferred: u64,
    pub abandoned: u64,
}

impl Tally {
    pub(super) fn execution_rate(self) -> Option<f64> {
        let ended = self.completed + self.failed + self.deferred + self.abandoned;
        (ended > 0).then(|| rounded(self.completed as f64 / ended as f64))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolved {
    pub id: u64,
    pub need: String,
    pub action: String,
    pub title: String,
    /// None after a self-report, which leaves the action pending.
    pub outcome: Option<Outcome>,
    pub evidence: Option<EvidenceKind>,
    /// The file, the receipt or the reason.
    pub detail: String,
}

impl Event for Resolved {
    const KIND: &'static str = "drive_resolved";
}

impl Resolved {
    pub fn say(&self, language: Language) -> String {
        let Self { id, title, detail, .. } = self;
        let outcome =
            self.outcome.map_or(language.pick("unverified", "未经验证"), |outcome| outcome.say(language));
        format!("{id} {outcome}: {title}{}{detail}", if detail.is_empty() { "" } else { " — " })
    }
}

pub(crate) enum Ending {
    Proven(Proven),
    /// By `satisfy`, which raises the need itself.
    Marked(String),
    Failed(String),
    Deferred(String),
    Abandoned(String),
    /// Through no fault of the action, whose material stays fresh.
    PutOff(String),
    /// Not an end: it stays pending.
    SelfReport(String),
}

impl Edit {
    pub(crate) fn close(&mut self, id: u64, by: Origin, ending: Ending) -> Result<Resolved> {
        let (pending, tuning) = (self.ledger.find(id)?.clone(), self.drive.tuning.clone());
        let mut item = WorkItem {
            text: pending.title.clone(),
            result: WorkResult::Done,
            evidence: Vec::new(),
            learned: None,
        };
        let is_briefed = matches!(ending, Ending::Proven(_) | Ending::Failed(_) | Ending::SelfReport(_));
        let keeps_material =
            matches!(ending, Ending::Deferred(_) | Ending::PutOff(_) | Ending::SelfReport(_));
        let (outcome, evidence, detail) = match ending {
            Ending::Proven(Proven { kind, proof, content, learned }) => {
                if content.is_some_and(|content| !self.ledger.spent_evidence.insert(content)) {
                    let refusal = say!(
                        self.drive.language(),
                        "that content has already completed another action",
                        "该内容已被用作另一项行动的证据"
                    );
                    return Err(RequestError::Refused(refusal));
                }
                self.ledger.needs.satisfy(&tuning, &pending.need, pending.impact, self.now);
                let (Proof::File(detail) | Proof::Receipt(detail)) = proof.clone();
                (item.evidence, item.learned) = (vec![proof], learned);
                (Some(Outcome::Completed), Some(kind), detail)
            }
            Ending::Marked(reason) => (Some(Outcome::Completed), Some(EvidenceKind::MarkSatisfied), reason),
            Ending::Failed(cause) => {
                item.result = WorkResult::Failed { cause: preview(&cause, 300) };
                (Some(Outcome::Failed), None, cause)
            }
            Ending::PutOff(cause) if pending.starving => (Some(Outcome::Failed), None, cause),
            Ending::Deferred(reason) | Ending::PutOff(reason) => (Some(Outcome::Deferred), None, reason),
            Ending::Abandoned(reason) => (Some(Outcome::Abandoned), None, reason),
            Ending::SelfReport(words) => {
                item.result = WorkResult::Unverified;
                item.text = format!("{}: {}", item.text, preview(&words, 200));
                self.ledger.find(id)?.self_report = Some(preview(&words, 500));
                (None, Some(EvidenceKind::SelfReport), words)
            }
        };
        if let Some(outcome) = outcome {
            let tally = &mut self.ledger.tally;
            *match outcome {
                Outcome::Completed => &mut tally.completed,
                Outcome::Failed => &mut tally.failed,
                Outcome::Deferred => &mut tally.deferred,
                Outcome::Abandoned => &mut tally.abandoned,
            } += 1;
            self.ledger.pending.retain(|pending| pending.id != id);
        }
        if let Some(action) = tuning.actions.get(&pending.action).filter(|_| !keeps_material) {
            self.ledger.worked.entry(action.material_key()).or_default().extend(&pending.facts);
        }
        if is_briefed && (outcome.is_some() || pending.self_report.is_none()) {
            self.record(Origin::Agent, &item);
        }
        let (need, action, title, detail) =
            (pending.need, pending.action, pending.title, preview(&detail, 500));
        let resolved = Resolved { id, need, action, title, outcome, evidence, detail };
        self.record(by, &resolved);
        Ok(resolved)
    }
}
