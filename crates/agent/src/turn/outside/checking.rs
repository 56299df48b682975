//! The rules' checks, on a reply or a call that the host has not yet let through.

use ingrain_confidence::Assessment;
use ingrain_memory::Said;
use ingrain_model::Message;
use ingrain_rules::{Breach, Reviewed, Selection};
use ingrain_text::{Origin, redact};
use serde_json::{Value, json};

use super::Visit;
use crate::turn::{Turn, TurnRecord};
use crate::{Agent, AgentError};

/// What hosts call the tool that checks know as `shell`.
const SHELLS: [&str; 5] = ["bash", "exec", "exec_command", "shell_command", "powershell"];

impl Agent {
    async fn selection_for(&self, visit: &Visit) -> Result<Selection, AgentError> {
        let request = visit.without_history();
        let turn = Turn::begin_outside(self, &request).await?.for_hosts_model();
        if turn.persona.rules.is_empty() && turn.rules.iter().all(|(rule, _)| rule.checks.is_empty()) {
            return Ok(Selection::default());
        }
        let query = self.foundation.embeddings.query(&redact(&visit.message)).await;
        Ok(turn.select(&query, usize::MAX).await)
    }

    /// The first rule that the call would break.
    pub async fn check_call(
        &self,
        visit: &Visit,
        tool: &str,
        arguments: &Value,
    ) -> Result<Option<Breach>, AgentError> {
        Ok(breach_by_call(&self.selection_for(visit).await?, tool, arguments))
    }

    /// By code alone, and with no repair.
    pub async fn check_reply(&self, visit: &Visit, reply: &str) -> Result<Reviewed, AgentError> {
        let found = self.selection_for(visit).await?.breaches(reply);
        Ok(Reviewed { text: reply.to_owned(), remaining: found.clone(), found, ..Reviewed::default() })
    }

    /// Checks and repairs it, as a draft of the agent's own.
    pub async fn review_reply(&self, visit: &Visit, reply: &str) -> Result<Reviewed, AgentError> {
        let request = visit.without_history();
        let mut turn = Turn::begin_outside(self, &request).await?;
        turn.round.push(Message::user(&visit.message), visit.speaker);
        match turn.prepare(&turn.round.clone(), false).await {
            // The host's model has a larger window than ours.
            Err(AgentError::TooLarge(_)) => self.check_reply(visit, reply).await,
            prepared => Ok(turn.review(&prepared?, &turn.round.messages, reply).await),
        }
    }

    /// None if the host looked the answer up: a model here has not seen what it found, and would doubt it.
    pub async fn assess_for_host(
        &self,
        visit: &Visit,
        reply: &str,
    ) -> Result<Option<Assessment>, AgentError> {
        if self.host_used_a_tool(visit).await? {
            return Ok(None);
        }
        // A correction may be one of the owner's memories, word for word.
        let is_private = visit.speaker >= Origin::Agent && !visit.overheard;
        let assessment = self.assess_reply(&visit.message, reply).await;
        Ok(assessment.map(|it| Assessment { correction: it.correction.filter(|_| is_private), ..it }))
    }

    /// Known only where the turn was recorded before its reply came for review.
    async fn host_used_a_tool(&self, visit: &Visit) -> Result<bool, AgentError> {
        let Some(conversation) = &visit.conversation else { return Ok(false) };
        let events = || self.foundation.store.events().agent(self.name.as_str()).limit(1);
        let latest = events().conversation(conversation).newest_first().fetch::<TurnRecord>().await?.pop();
        let with_tools = latest.filter(|turn| turn.event.steps.iter().any(|step| !step.failed));
        let Some(turn) = with_tools.and_then(|turn| turn.subject) else { return Ok(false) };
        let opening = events().subject(&turn).fetch::<Said>().await?.pop();
        Ok(opening.is_some_and(|said| said.event.message.text().trim() == redact(&visit.message).trim()))
    }
}

pub(super) fn breach_by_call(selection: &Selection, tool: &str, arguments: &Value) -> Option<Breach> {
    selection.refuse_call(tool, arguments).or_else(|| {
        SHELLS.iter().find(|shell| shell.eq_ignore_ascii_case(tool))?;
        let command = arguments.get("command").or_else(|| arguments.get("cmd"))?;
        selection.refuse_call("shell", &json!({"command": command}))
    })
}
