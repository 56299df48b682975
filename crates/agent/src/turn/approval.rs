//! A risky call waits in the inbox, and its turn goes on from the owner's answer.

use ingrain_model::{Message, ToolCall};
use ingrain_store::{Approval, ApprovalStatus, NewApproval, Resumption, StoreError};
use ingrain_text::{Origin, REDACTED, say};
use ingrain_tools::Verdict;
use serde::{Deserialize, Serialize};

use super::{Outcome, Turn};
use crate::context::Budget;
use crate::history::INTERRUPTED;
use crate::{AgentError, Notice, NoticeKind};

const WAITING: &str = "Not run: this waits for the owner's approval.";
const DENIED: &str = "Not run: the owner denied it. Do not try another way.";
const HELD_A_CREDENTIAL: &str = "Not run: a call of this step held a credential, which is never stored. Use a secret that the owner granted by name.";

/// The detail of an approval: the calls of one step that wait, the one asked about first, and what
/// their turn needs to go on.
#[derive(Serialize, Deserialize)]
pub struct Held {
    pub turn: String,
    pub channel: String,
    pub speaker: Origin,
    pub project: Option<String>,
    pub delegator: Option<String>,
    pub calls: Vec<ToolCall>,
}

impl Turn<'_> {
    /// Ends the turn with a question in the inbox. The answer starts it again, in any process.
    pub(super) async fn hold(
        &mut self,
        calls: &[ToolCall],
        question: String,
        grant: String,
    ) -> Result<Outcome, AgentError> {
        calls.iter().for_each(|call| self.say(Message::result(call, WAITING, true), Origin::Agent));
        let request = self.request;
        let held = Held {
            turn: self.round.turn.clone(),
            channel: request.channel.clone(),
            speaker: request.speaker,
            project: self.report.record.project.clone(),
            delegator: request.delegator.as_ref().map(|agent| agent.name.to_string()),
            calls: calls.to_vec(),
        };
        let approval = NewApproval {
            agent: self.agent.name.to_string(),
            conversation: Some(request.conversation.clone()),
            kind: "tool_call".to_owned(),
            detail: serde_json::to_value(held).unwrap_or_default(),
            question,
            grant,
        };
        let asked = self.save_with(|tx, _| Box::pin(tx.ask(approval)));
        let Approval { id, question, .. } = asked.await?;
        let text = say!(
            self.language,
            "Waiting for your approval: {question}\nAnswer with /allow {id} or /deny {id}, or with `ingrain approvals`.",
            "等待你批准：{question}\n请回复 /allow {id} 或 /deny {id}，或使用 `ingrain approvals`。"
        );
        self.notify(Notice { kind: NoticeKind::Approval { approval: id }, text });
        Ok(Outcome::Waiting { approval: id })
    }

    pub(super) async fn resume(&mut self, approval: &Approval) -> Result<Outcome, AgentError> {
        let held: Held = serde_json::from_value(approval.detail.clone())
            .map_err(|_| AgentError::Invalid(format!("approval {} is not about a tool call", approval.id)))?;
        if !self.request.streamed {
            // Nobody is waiting for this turn, so the news stays for one that is read.
            self.news_given = None;
            self.report.notices.retain(|notice| notice.kind != NoticeKind::News);
        }
        let Some((call, rest)) = held.calls.split_first() else { return Ok(Outcome::Completed) };
        let scene = self.scene(true);
        let refusal = match self.inspect(call, &scene) {
            _ if approval.status != ApprovalStatus::Allowed => Some(DENIED.to_owned()),
            _ if held.calls.iter().any(|call| call.arguments.contains(REDACTED)) => {
                Some(HELD_A_CREDENTIAL.to_owned())
            }
            // SOUL.md or the configuration has changed since the question was asked.
            Verdict::Deny(reason) => Some(reason),
            _ => None,
        };
        match &refusal {
            Some(reason) => drop(self.refuse(call, reason.clone())),
            None => self.say(Message::result(call, INTERRUPTED, true), Origin::Agent),
        }
        self.take_up(approval).await?;
        if refusal.is_none() {
            self.run_call(call, &scene, Budget::new(self.info.context, None, 1.0)).await?;
        }
        let is_latest = self.conversation.rounds.last().is_some_and(|round| round.is(&self.round));
        let rest = if is_latest && refusal.is_none() {
            rest.to_vec()
        } else {
            rest.iter().for_each(|call| drop(self.refuse(call, "Not run.".to_owned())));
            Vec::new()
        };
        if is_latest {
            return self.reply(rest).await;
        }
        // The conversation has moved on, so the result speaks for itself.
        let result = self
            .round
            .messages
            .iter()
            .rev()
            .find(|message| matches!(message, Message::Tool { call_id, .. } if *call_id == call.id));
        self.report.reply = result.map_or("", Message::text).to_owned();
        Ok(Outcome::Completed)
    }

    /// Of all the processes that come to act on an answer, only one gets past this.
    async fn take_up(&mut self, approval: &Approval) -> Result<(), StoreError> {
        let Approval { id, status, .. } = *approval;
        let taken = self.save_with(move |tx, started| {
            Box::pin(async move {
                let key = id.to_string();
                match tx.state("", &key).await? {
                    Some(Resumption { started: None }) => {
                        tx.put_state("", &key, &Resumption { started }).await
                    }
                    _ => Err(StoreError::AlreadyDecided { id, status }),
                }
            })
        });
        taken.await
    }
}
