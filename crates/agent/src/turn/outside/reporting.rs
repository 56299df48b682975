//! A turn that took place elsewhere, journalled like one of the agent's own.

use ingrain_model::{Message, ToolCall};
use ingrain_rules::Selection;
use ingrain_store::{Entry, Event};
use ingrain_text::{Origin, say, truncate};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::checking::breach_by_call;
use super::heeding::Stage;
use super::{ELSEWHERE, Visit, subject_for};
use crate::turn::{Outcome, Step, Turn, TurnReport};
use crate::{Agent, AgentError, Notice};

const RESULT_CHARS: usize = 8000;

/// How the host answered.
pub struct Course {
    /// Empty if the turn was interrupted.
    pub reply: String,
    /// The first answer, where that was repaired.
    pub draft: Option<String>,
    pub tools: Vec<ToolUse>,
    pub model: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolUse {
    #[serde(alias = "tool")]
    pub name: String,
    #[serde(default, alias = "input")]
    pub arguments: Value,
    #[serde(default, alias = "output")]
    pub result: Value,
    #[serde(default)]
    pub failed: bool,
    /// A rule kept it from running.
    #[serde(default)]
    pub refused: bool,
}

/// The subject is a fingerprint of the host's name for the turn.
#[derive(Serialize, Deserialize)]
struct Reported {
    turn: String,
}

impl Event for Reported {
    const KIND: &'static str = "outside_reported";
}

impl Agent {
    /// A turn that the host has named is recorded once, however often it is sent.
    pub async fn witness(&self, visit: &Visit, course: Course) -> Result<TurnReport, AgentError> {
        let subject = visit.id.as_ref().map(|id| subject_for("reported", (&visit.conversation, id)));
        if let Some(report) = self.reported(subject.as_deref()).await? {
            return Ok(report);
        }
        let (id, receipts) = Box::pin(self.heed(visit, Stage::AfterReply)).await?;
        let request = visit.as_message();
        let mut turn = Turn::begin_outside(self, &request).await?.for_hosts_model();
        // A copy may have held the conversation in the meantime.
        if let Some(report) = self.reported(subject.as_deref()).await? {
            return Ok(report);
        }
        turn.rename(&id);
        turn.report.notices = receipts;
        turn.say(Message::user(&visit.message), visit.speaker);
        let selection = turn.choose_for_host().await?.selection;
        turn.report.record.model = turn.hosts_model(course.model.as_deref());
        turn.note_tools(&course.tools, &selection);
        let outcome = turn.note_reply(course, &selection);
        let reported = Entry::new(self.name.as_str(), Origin::Agent, &Reported { turn: id });
        turn.unsaved.extend(subject.map(|subject| reported.subject(&subject)));
        turn.record(Ok(outcome)).await
    }

    async fn reported(&self, subject: Option<&str>) -> Result<Option<TurnReport>, AgentError> {
        let Some(subject) = subject else { return Ok(None) };
        let events = self.foundation.store.events().agent(self.name.as_str()).subject(subject);
        let earlier = events.fetch::<Reported>().await?.pop();
        Ok(earlier.map(|earlier| TurnReport { turn: earlier.event.turn, ..TurnReport::default() }))
    }
}

impl Turn<'_> {
    /// Hosts name providers in their own way, so the model's own name decides.
    fn hosts_model(&self, named: Option<&str>) -> String {
        let ours = &self.persona.model;
        let is_ours = |named: &str| {
            named.rsplit('/').next() == ours.rsplit('/').next()
                || self.agent.foundation.gateway.resolve(named).is_ok_and(|model| model == *ours)
        };
        if named.is_some_and(is_ours) {
            return ours.clone();
        }
        format!("{ELSEWHERE}{}", truncate(named.unwrap_or(&self.request.channel), 200))
    }

    fn note_tools(&mut self, tools: &[ToolUse], selection: &Selection) {
        for (index, tool) in tools.iter().enumerate() {
            if let Some(breach) = breach_by_call(selection, &tool.name, &tool.arguments) {
                self.note_breach(&breach, tool.refused);
            }
            let arguments = if tool.arguments.is_null() { "{}".to_owned() } else { text_of(&tool.arguments) };
            let call = ToolCall { id: format!("call_{index}"), name: tool.name.clone(), arguments };
            let failed = tool.failed || tool.refused;
            let result = Message::result(&call, truncate(&text_of(&tool.result), RESULT_CHARS), failed);
            self.report.record.steps.push(Step { tool: tool.name.clone(), failed });
            self.say(
                Message::Assistant { text: String::new(), reasoning: None, calls: vec![call] },
                Origin::Agent,
            );
            self.say(result, Origin::Outside);
        }
    }

    fn note_reply(&mut self, Course { reply, draft, .. }: Course, selection: &Selection) -> Outcome {
        if reply.trim().is_empty() {
            return Outcome::Cancelled;
        }
        let remaining = selection.breaches(&reply);
        for breach in draft.iter().flat_map(|draft| selection.breaches(draft)) {
            if !remaining.iter().any(|still| still.rule.id == breach.rule.id) {
                self.note_breach(&breach, true);
            }
        }
        // A rule's first reply is no firing, and often quotes what the rule forbids.
        let turn = Some(self.round.turn.clone());
        for breach in remaining.iter().filter(|breach| breach.rule.turn != turn) {
            self.note_breach(breach, false);
            let (id, instruction) = (&breach.rule.id, &breach.instruction);
            self.notify(Notice::warning(say!(
                self.language,
                "This reply breaks the rule `{id}`: {instruction}",
                "这条回复违反规则 `{id}`：{instruction}"
            )));
        }
        let shown = selection.fitting().filter(|rule| self.report.record.rules.contains(&rule.id));
        let in_scope: Vec<&str> = shown
            .chain(&selection.habits)
            .filter(|rule| rule.turn != turn)
            .map(|rule| rule.id.as_str())
            .collect();
        self.note_firings(in_scope.into_iter());
        self.answer(Message::assistant(reply));
        Outcome::Completed
    }
}

fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
