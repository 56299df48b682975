//! The rules' checks, on a reply or a call that the host has not yet let through.

use ingrain_model::Message;
use ingrain_rules::{Breach, Reviewed, Selection};
use ingrain_text::redact;
use serde_json::{Value, json};

use super::Visit;
use crate::turn::Turn;
use crate::{Agent, AgentError};

/// What hosts call the tool that checks know as `shell`.
const SHELLS: [&str; 5] = ["bash", "exec", "exec_command", "shell_command", "powershell"];

impl Agent {
    async fn selection_for(&self, visit: &Visit) -> Result<Selection, AgentError> {
        let request = visit.without_history();
        let turn = Turn::begin_outside(self, &request).await?.for_hosts_model();
        if turn.rules.iter().all(|(rule, _)| rule.checks.is_empty()) {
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
}

pub(super) fn breach_by_call(selection: &Selection, tool: &str, arguments: &Value) -> Option<Breach> {
    selection.refuse_call(tool, arguments).or_else(|| {
        SHELLS.iter().find(|shell| shell.eq_ignore_ascii_case(tool))?;
        let command = arguments.get("command").or_else(|| arguments.get("cmd"))?;
        selection.refuse_call("shell", &json!({"command": command}))
    })
}
