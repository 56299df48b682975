//! Writing a turn to the journal.

use std::pin::Pin;
use std::time::Instant;

use ingrain_confidence::Assessment;
use ingrain_examples::Use;
use ingrain_memory::Said;
use ingrain_model::{Finish, Message, ToolCall, Usage};
use ingrain_rules::{Breach, Firing, FiringResult};
use ingrain_store::{Entry, Event, StoreError, Tx};
use ingrain_text::Origin;
use serde::{Deserialize, Serialize};

use super::{Input, Turn};
use crate::{AgentError, ContextReport, Notice};

type Writing<'t, T> = Pin<Box<dyn Future<Output = Result<T, StoreError>> + Send + 't>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    #[default]
    Completed,
    /// A limit ended the task halfway. Never a success.
    Incomplete {
        cause: String,
    },
    Waiting {
        approval: i64,
    },
    /// The client is to run its own tools.
    HandedBack,
    Cancelled,
    Failed {
        cause: String,
    },
}

impl Outcome {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Incomplete { .. } => "incomplete",
            Self::Waiting { .. } => "waiting",
            Self::HandedBack => "handed_back",
            Self::Cancelled => "cancelled",
            Self::Failed { .. } => "failed",
        }
    }
}

/// A turn in figures and ids. Its words are in its messages alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnRecord {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub model: String,
    pub channel: String,
    /// Absent for the owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speaker: Option<Origin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The rules that the model was shown, or that a check enforced.
    pub rules: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_checks: Vec<FailedCheck>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memories: Vec<String>,
    /// The best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub examples_use: Option<Use>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Assessment>,
    /// Model calls spent on putting the draft right.
    pub repairs: usize,
    pub finish: Finish,
    pub usage: Usage,
    pub millis: u64,
    pub timing: Timing,
    pub context: ContextReport,
}

/// Where a turn's time went, in microseconds. The rest is waiting, learning and storing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    pub prepare: u64,
    pub model: u64,
    pub tools: u64,
    /// Checks, repair and confidence.
    pub review: u64,
}

pub(super) fn micros_since(began: Instant) -> u64 {
    began.elapsed().as_micros() as u64
}

impl Event for TurnRecord {
    const KIND: &'static str = "turn";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailedCheck {
    pub rule: String,
    pub check: String,
    pub repaired: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub tool: String,
    pub failed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TurnReport {
    pub turn: String,
    pub conversation: String,
    pub reply: String,
    /// Calls of the client's own tools.
    pub calls: Vec<ToolCall>,
    pub notices: Vec<Notice>,
    pub record: TurnRecord,
}

impl TurnReport {
    /// The reply, led by its flag if it has one.
    pub fn flagged_reply(&self) -> String {
        let flag = self.record.confidence.iter().map(|it| it.flag.as_str()).find(|flag| !flag.is_empty());
        // A heading or a list must start its line.
        let gap = if self.reply.starts_with(char::is_alphanumeric) && !self.reply.contains('\n') {
            " "
        } else {
            "\n\n"
        };
        flag.map_or_else(|| self.reply.clone(), |flag| format!("{flag}{gap}{}", self.reply))
    }
}

/// The owner corrected the reply of the turn that is this event's subject.
#[derive(Serialize, Deserialize)]
pub struct Corrected {}

impl Event for Corrected {
    const KIND: &'static str = "corrected";
}

/// Who answers in a conversation, and through which model.
#[derive(Serialize, Deserialize)]
struct IdentityConfirmed {
    name: String,
    model: String,
    soul: String,
}

impl Event for IdentityConfirmed {
    const KIND: &'static str = "identity_confirmed";
}

impl Turn<'_> {
    pub(super) fn entry(&self, origin: Origin, event: &impl Event) -> Entry {
        Entry::new(self.agent.name.as_str(), origin, event)
            .conversation(&self.request.conversation)
            .subject(&self.round.turn)
    }

    pub(super) fn confirm_identity(&mut self) {
        let name = self.persona.soul.name.clone().unwrap_or_else(|| self.agent.name.to_string());
        let model = self.report.record.model.clone();
        let confirmed = IdentityConfirmed { name, model, soul: self.persona.soul_hash.clone() };
        self.unsaved.push(self.entry(Origin::Agent, &confirmed));
    }

    /// Adds a message to the round; it is stored with the next save.
    pub(super) fn say(&mut self, message: Message, origin: Origin) {
        let said = Said { message, project: self.report.record.project.clone() };
        if !self.request.client.chore && !matches!(self.request.input, Input::Feedback { .. }) {
            self.unsaved.push(self.entry(origin, &said));
        }
        self.round.push(said.message, origin);
    }

    pub(super) async fn save(&mut self) -> Result<(), AgentError> {
        match (&self.replay, &self.lease) {
            (Some(_), _) => {}
            // With no lease to check, the entries can share one statement with other turns'.
            (None, None) => {
                drop(self.agent.foundation.store.append(std::mem::take(&mut self.unsaved)).await?)
            }
            (None, Some(_)) => self.save_with(|_, _| Box::pin(async { Ok(()) })).await?,
        }
        Ok(())
    }

    /// Saves the turn so far in one write with `work`, which is given the id of its last event.
    pub(super) async fn save_with<T, F>(&mut self, work: F) -> Result<T, StoreError>
    where
        T: Send + 'static,
        F: for<'t> FnOnce(&'t mut Tx, Option<i64>) -> Writing<'t, T> + Send + 'static,
    {
        let entries = std::mem::take(&mut self.unsaved);
        let lease = self.lease.as_ref().map(|kept| kept.lease.clone());
        let saved = self.agent.foundation.store.write(move |tx| {
            Box::pin(async move {
                if let Some(lease) = &lease {
                    tx.fence(lease).await?;
                }
                let last = tx.append(entries).await?.pop();
                work(tx, last).await
            })
        });
        saved.await
    }

    pub(super) fn note_rule(&mut self, id: &str) {
        if !self.report.record.rules.iter().any(|known| known == id) {
            self.report.record.rules.push(id.to_owned());
        }
    }

    pub(super) fn note_breach(&mut self, breach: &Breach, repaired: bool) {
        self.note_rule(&breach.rule.id);
        let failed = FailedCheck { rule: breach.rule.id.clone(), check: breach.check.to_string(), repaired };
        self.report.record.failed_checks.push(failed);
    }

    /// One firing for each rule in `in_scope`, and for each other whose check failed.
    pub(super) fn note_firings<'r>(&mut self, in_scope: impl Iterator<Item = &'r str>) {
        let failed = &self.report.record.failed_checks;
        let mut ids: Vec<String> =
            in_scope.map(str::to_owned).chain(failed.iter().map(|check| check.rule.clone())).collect();
        ids.sort();
        ids.dedup();
        for id in ids {
            let result =
                match failed.iter().filter(|check| check.rule == id).map(|check| check.repaired).min() {
                    None => FiringResult::Held,
                    Some(true) => FiringResult::Repaired,
                    Some(false) => FiringResult::Broken,
                };
            let firing = Firing { turn: self.round.turn.clone(), result };
            self.unsaved.push(Entry::new(self.agent.name.as_str(), Origin::Agent, &firing).subject(&id));
        }
    }

    pub(super) async fn record(
        mut self,
        ended: Result<Outcome, AgentError>,
    ) -> Result<TurnReport, AgentError> {
        let outcome =
            ended.as_ref().map_or_else(|error| Outcome::Failed { cause: error.to_string() }, Outcome::clone);
        if outcome == Outcome::Cancelled && !self.round.messages.is_empty() && self.round.reply().is_none() {
            self.report.reply = std::mem::take(&mut *self.draft.lock());
            let stopped = format!("{}\n[stopped before the end]", self.report.reply);
            self.say(Message::assistant(stopped.trim_start()), Origin::Agent);
        }
        self.unsaved.extend(self.news_given.take().filter(|_| ended.is_ok()));
        self.report.record.outcome = outcome;
        self.report.record.speaker = (!self.is_owners()).then(|| self.request.speaker.min(Origin::Agent));
        self.report.record.millis = self.began.elapsed().as_millis() as u64;
        if !matches!(self.request.input, Input::Feedback { .. }) {
            self.unsaved.push(self.entry(Origin::Agent, &self.report.record));
        }
        let saved = self.save().await;
        self.agent.foundation.monitor.turn_ended(
            self.agent.name.as_str(),
            &self.report,
            self.began.elapsed(),
        );
        ended.and(saved).map(|()| self.report)
    }
}
