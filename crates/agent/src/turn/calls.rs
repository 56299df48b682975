//! Tool calls: checked by the rules, inspected for risk, journalled, and only then run.

use ingrain_model::{Finish, Message, Reply, ToolCall};
use ingrain_text::{Origin, preview, say};
use ingrain_tools::{Scene, Verdict, urls_in};
use serde_json::Value;

use super::prepare::Prepared;
use super::replay::Replay;
use super::{Outcome, Step, Turn, TurnEvent};
use crate::context::Budget;
use crate::{AgentError, Notice, NoticeKind, memory_tools, receipt, task};

const MOST_FAILURES_IN_A_ROW: usize = 3;

/// The run of failures that the latest call continues.
#[derive(Default)]
pub(super) struct Failures {
    signature: String,
    count: usize,
}

impl Failures {
    fn is_last_straw(&mut self, signature: String) -> bool {
        self.count = if self.signature == signature { self.count + 1 } else { 1 };
        self.signature = signature;
        self.count >= MOST_FAILURES_IN_A_ROW
    }
}

fn arguments_of(call: &ToolCall) -> Option<Value> {
    if call.arguments.trim().is_empty() {
        Some(Value::Object(Default::default()))
    } else {
        serde_json::from_str(&call.arguments).ok()
    }
}

impl Turn<'_> {
    /// Returns an outcome if the turn ends here.
    pub(super) async fn run_calls(
        &mut self,
        calls: Vec<ToolCall>,
        prepared: &Prepared,
        failures: &mut Failures,
    ) -> Result<Option<Outcome>, AgentError> {
        for (index, call) in calls.iter().enumerate() {
            if let Some(replay) = self.replay.as_ref().filter(|_| !Replay::may_run(call)) {
                match (replay.recorded_result(call), self.broken_rule(call, prepared)) {
                    (_, Some(reason)) => drop(self.refuse(call, reason)),
                    (Some(result), None) => self.say(result, Origin::Outside),
                    (None, None) => return Ok(Some(Outcome::HandedBack)),
                }
                continue;
            }
            let scene = self.scene(prepared.holds_outside_text);
            let failure = match self.verdict(call, &scene, prepared).await? {
                Verdict::Allow => self.run_call(call, &scene, prepared.budget).await?,
                Verdict::Deny(reason) => Some(self.refuse(call, reason)),
                Verdict::Ask { .. } if self.replay.is_some() => return Ok(Some(Outcome::HandedBack)),
                Verdict::Ask { question, grant } => {
                    return self.hold(&calls[index..], question, grant).await.map(Some);
                }
            };
            let Some(cause) = failure else {
                *failures = Failures::default();
                continue;
            };
            // Garbled arguments differ each time, and are the same failure all the same.
            let signature =
                arguments_of(call).map(|arguments| format!("{} {arguments}", call.name)).unwrap_or_default();
            if failures.is_last_straw(signature) {
                calls
                    .iter()
                    .skip(index + 1)
                    .for_each(|skipped| drop(self.refuse(skipped, "Not run.".to_owned())));
                return Ok(Some(self.stop_failing(&call.name, &cause)));
            }
        }
        Ok(None)
    }

    /// The calls of a reply that was cut off never run, however whole they look.
    pub(super) fn refuse_cut_off(&mut self, reply: &Reply, failures: &mut Failures) -> Option<Outcome> {
        let cause = "Not run: the arguments were cut off by the token limit. Send less at a time.";
        let name = &reply.calls.first().filter(|_| reply.finish != Finish::Stop)?.name;
        reply.calls.iter().for_each(|call| drop(self.refuse(call, cause.to_owned())));
        failures.is_last_straw(String::new()).then(|| self.stop_failing(name, cause))
    }

    /// A client's calls go back to it only if none breaks a rule.
    pub(super) fn refuse_any(&mut self, calls: &[ToolCall], prepared: &Prepared) -> bool {
        let Some(reason) = calls.iter().find_map(|call| self.broken_rule(call, prepared)) else {
            return false;
        };
        calls.iter().for_each(|call| drop(self.refuse(call, reason.clone())));
        true
    }

    fn stop_failing(&mut self, tool: &str, cause: &str) -> Outcome {
        let cause = preview(cause, 300);
        self.give_up(say!(
            self.language,
            "I stopped, because `{tool}` failed {MOST_FAILURES_IN_A_ROW} times in a row: {cause}",
            "`{tool}` 连续失败 {MOST_FAILURES_IN_A_ROW} 次，已停止：{cause}"
        ))
    }

    fn broken_rule(&mut self, call: &ToolCall, prepared: &Prepared) -> Option<String> {
        let breach = prepared.selection.refuse_call(&call.name, &arguments_of(call)?)?;
        self.note_breach(&breach, true);
        Some(format!("Not run: it breaks the owner's rule \"{}\" {}", breach.rule.text, breach.instruction))
    }

    async fn verdict(
        &mut self,
        call: &ToolCall,
        scene: &Scene,
        prepared: &Prepared,
    ) -> Result<Verdict, AgentError> {
        let offered = &prepared.prompt.base;
        if offered.forbid_calls || !offered.tools.iter().any(|spec| spec.name == call.name) {
            let names: Vec<&str> = offered.tools.iter().map(|spec| spec.name.as_str()).collect();
            return Ok(Verdict::Deny(format!(
                "`{}` is not on offer. The tools are: {}.",
                call.name,
                names.join(", ")
            )));
        }
        if let Some(reason) = self.broken_rule(call, prepared) {
            return Ok(Verdict::Deny(reason));
        }
        let store = &self.agent.foundation.store;
        Ok(match self.inspect(call, scene) {
            Verdict::Ask { grant, .. } if store.is_granted(self.agent.name.as_str(), &grant).await? => {
                Verdict::Allow
            }
            verdict => verdict,
        })
    }

    pub(super) fn inspect(&self, call: &ToolCall, scene: &Scene) -> Verdict {
        let own = self.toolbox.inspect(call, scene);
        match self.delegators_toolbox.as_ref().map(|toolbox| toolbox.inspect(call, scene)) {
            Some(theirs) if theirs != own => own.strictest(theirs),
            _ => own,
        }
    }

    pub(super) fn scene(&self, holds_outside_text: bool) -> Scene {
        let rounds = || self.conversation.rounds.iter().chain([&self.round]);
        let given = rounds().flat_map(|round| &round.messages).filter(|message| match message {
            // A failure quotes the address that the model composed.
            Message::Tool { failed, .. } => !failed,
            Message::User { .. } => self.request.delegator.is_none(),
            Message::Assistant { .. } => false,
        });
        Scene {
            agent: self.agent.name.to_string(),
            conversation: self.request.conversation.clone(),
            turn: self.round.turn.clone(),
            project: self.report.record.project.clone(),
            language: self.language,
            speaker: self.request.audience(),
            request: self.round.ask().to_owned(),
            outside_text: holds_outside_text
                || self.request.client.has_sources
                || self.request.delegator.is_some()
                || rounds().any(|round| round.holds_outside_text),
            known_urls: given
                .map(Message::text)
                .chain([self.request.client.system.as_str()])
                .flat_map(urls_in)
                .collect(),
            depth: u8::from(self.request.delegator.is_some()),
        }
    }

    pub(super) fn refuse(&mut self, call: &ToolCall, reason: String) -> String {
        (self.events)(TurnEvent::ToolEnded { call: call.clone(), failed: true });
        self.report.record.steps.push(Step { tool: call.name.clone(), failed: true });
        self.say(Message::result(call, &reason, true), Origin::Agent);
        reason
    }

    /// Returns the cause, if the call failed.
    pub(super) async fn run_call(
        &mut self,
        call: &ToolCall,
        scene: &Scene,
        budget: Budget,
    ) -> Result<Option<String>, AgentError> {
        // After a crash, the history must show that this may have run.
        self.save().await?;
        (self.events)(TurnEvent::ToolStarted(call.clone()));
        let outcome = self.toolbox.run(call, scene, budget.tool_result()).await;
        (self.events)(TurnEvent::ToolEnded { call: call.clone(), failed: outcome.failed });
        self.report.record.steps.push(Step { tool: call.name.clone(), failed: outcome.failed });
        self.say(Message::result(call, &outcome.text, outcome.failed), outcome.origin);
        self.save().await?;
        match call.name.as_str() {
            _ if outcome.failed => return Ok(Some(outcome.text)),
            task::TOOL => self.conversation.task = serde_json::from_str(&call.arguments).ok(),
            memory_tools::REMEMBER
                if receipt::tells_of_change(&outcome.text) || !self.has_given_receipt() =>
            {
                self.notify(Notice { kind: NoticeKind::Receipt, text: outcome.text })
            }
            _ => {}
        }
        Ok(None)
    }
}
