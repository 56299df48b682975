//! The loop of model and tools, and the review of the draft that ends it.

use std::sync::Arc;
use std::time::Instant;

use ingrain_model::{Delta, Finish, Format, Message, ModelError, Reply, Request, ToolCall};
use ingrain_rules::{Reviewed, Reviewer, Rule};
use ingrain_text::{Origin, say};

use super::calls::Failures;
use super::prepare::Prepared;
use super::record::micros_since;
use super::{Outcome, Turn, TurnEvent};
use crate::{AgentError, Notice};

/// A long task is reminded of its goal after every so many steps.
const STEPS_BETWEEN_REMINDERS: usize = 8;

impl Turn<'_> {
    /// Runs the calls that are still `open`, and goes on until the model answers in words.
    pub(super) async fn reply(&mut self, mut open: Vec<ToolCall>) -> Result<Outcome, AgentError> {
        let mut prepared = self.prepare(&self.round.clone(), false).await?;
        self.note_selection(&prepared);
        if let Some(draft) = self.matched_draft(&prepared) {
            return self.conclude(&prepared, draft).await;
        }
        let mut failures = Failures::default();
        let mut overflowed = false;
        let mut challenge: Vec<Message> = Vec::new();
        let mut challenged = false;
        for step in 0..self.agent.settings.max_steps {
            let began = Instant::now();
            let ended = self.run_calls(std::mem::take(&mut open), &prepared, &mut failures).await?;
            self.report.record.timing.tools += micros_since(began);
            if let Some(outcome) = ended {
                return Ok(outcome);
            }
            let mut request = self.request_with(&prepared, &self.round.messages, &prepared.selection.shown);
            request.messages.append(&mut challenge);
            if step > 0 && step % STEPS_BETWEEN_REMINDERS == 0 {
                self.remind(&mut request);
            }
            let reply = match self.draft(&prepared, &request).await {
                Err(AgentError::Model(ModelError::Overflow(_))) if !overflowed => {
                    overflowed = true;
                    prepared = self.prepare_smaller(&request).await?;
                    continue;
                }
                reply => reply?,
            };
            if self.drop_parroted_examples(&mut prepared, &reply) {
                continue;
            }
            if reply.calls.is_empty() {
                let Some(words) = self.challenge_claims(&reply.text).filter(|_| !challenged) else {
                    return self.conclude(&prepared, reply).await;
                };
                (self.events)(TurnEvent::Discard);
                (challenge, challenged) = (vec![reply.to_message(), words], true);
                continue;
            }
            self.say(reply.to_message(), Origin::Agent);
            if !self.request.client.tools.is_empty()
                && reply.finish == Finish::Stop
                && !self.refuse_any(&reply.calls, &prepared)
            {
                (self.report.reply, self.report.calls) = (reply.text, reply.calls);
                return Ok(Outcome::HandedBack);
            }
            match self.refuse_cut_off(&reply, &mut failures) {
                Some(outcome) => return Ok(outcome),
                None if reply.finish == Finish::Stop && self.request.client.tools.is_empty() => {
                    open = reply.calls
                }
                None => {}
            }
        }
        if let Some(outcome) = self.run_calls(open, &prepared, &mut failures).await? {
            return Ok(outcome);
        }
        let limit = self.agent.settings.max_steps;
        Ok(self.give_up(say!(
            self.language,
            "The task is not finished: it reached the limit of {limit} steps. Say “continue”, or raise `limits.steps`.",
            "任务尚未完成：已达到 {limit} 步的上限。可以说“继续”，或调高 `limits.steps`。"
        )))
    }

    /// Ends the turn with the runtime's own words.
    pub(super) fn give_up(&mut self, cause: String) -> Outcome {
        self.answer(Message::assistant(&cause));
        Outcome::Incomplete { cause }
    }

    pub(super) fn answer(&mut self, message: Message) {
        self.report.reply = message.text().to_owned();
        self.say(message, Origin::Agent);
    }

    pub(super) fn note_selection(&mut self, prepared: &Prepared) {
        let rules = self.rules.clone();
        rules
            .constitution()
            .into_iter()
            .chain(&prepared.selection.shown)
            .for_each(|rule| self.note_rule(&rule.id));
    }

    pub(super) fn request_with(
        &self,
        prepared: &Prepared,
        round: &[Message],
        rules: &[Arc<Rule>],
    ) -> Request {
        // They are free in process, while some providers refuse a request that asks for them.
        let logprobs = (self.info.embedded && self.may_be_assessed()).then_some(0);
        Request {
            logprobs,
            banned: prepared.selection.banned_terms(rules),
            ..prepared.prompt.request(round, rules)
        }
    }

    fn remind(&self, request: &mut Request) {
        let anchor = self.conversation.task.as_ref().filter(|task| task.is_open()).map(|task| task.wording());
        let anchor =
            anchor.unwrap_or_else(|| format!("Goal: {}", ingrain_text::preview(self.round.ask(), 600)));
        request.messages.push(Message::briefed(&anchor, ""));
    }

    /// The provider counts more tokens than was estimated: believe it from now on.
    async fn prepare_smaller(&mut self, refused: &Request) -> Result<Prepared, AgentError> {
        let model = &self.report.record.model;
        let implied = self.info.context as f32 / refused.estimated_tokens().max(1) as f32;
        self.agent.token_scale.set(model, (self.agent.token_scale.of(model) * 1.25).max(implied));
        self.prepare(&self.round.clone(), true).await
    }

    /// One model call, streamed.
    pub(super) async fn draft(
        &mut self,
        prepared: &Prepared,
        request: &Request,
    ) -> Result<Reply, AgentError> {
        self.draft.lock().clear();
        (self.events)(TurnEvent::Drafting {
            checked: prepared.selection.may_change_draft()
                || prepared.prompt.brief.examples.may_be_parroted()
                || (self.info.small && !prepared.prompt.brief.memories.is_empty()),
        });
        let sink = |delta: Delta<'_>| {
            (self.events)(match delta {
                Delta::Text(text) => {
                    self.draft.lock().push_str(text);
                    TurnEvent::Text(text.to_owned())
                }
                Delta::Reasoning(text) => TurnEvent::Reasoning(text.to_owned()),
                Delta::Restart => {
                    self.draft.lock().clear();
                    TurnEvent::Discard
                }
            });
        };
        let sink = self.request.streamed.then_some(&sink as _);
        let began = Instant::now();
        let reply = self.agent.foundation.gateway.chat(self.call("turn"), request, sink).await;
        self.report.record.timing.model += micros_since(began);
        let mut reply = reply?;
        self.report.record.usage += reply.usage;
        self.report.record.finish = reply.finish;
        if reply.model == self.report.record.model && !self.info.small {
            self.agent.token_scale.observe(&reply.model, request.estimated_tokens(), reply.usage.input);
        }
        for warning in std::mem::take(&mut reply.warnings) {
            self.warn(warning).await?;
        }
        Ok(reply)
    }

    pub(super) async fn review(&self, prepared: &Prepared, round: &[Message], draft: &str) -> Reviewed {
        let request_with = |rules: &[Arc<Rule>]| self.request_with(prepared, round, rules);
        let reviewer = Reviewer {
            book: &self.agent.rules,
            gateway: &self.agent.foundation.gateway,
            call: self.call("repair"),
            small_model: self.info.small,
            // Mending prose would break the JSON that a client asked for.
            may_mend: self.request.client.format == Format::Text,
            selection: &prepared.selection,
            request_with: &request_with,
        };
        reviewer.review(draft).await
    }

    async fn conclude(&mut self, prepared: &Prepared, reply: Reply) -> Result<Outcome, AgentError> {
        if reply.text.trim().is_empty() {
            return Ok(self.give_up(match reply.finish {
                Finish::Length => say!(
                    self.language,
                    "The model ran out of tokens before it answered.",
                    "模型在回答之前就用完了 token。"
                ),
                _ => say!(
                    self.language,
                    "The model gave an empty reply. Try again.",
                    "模型没有给出回复，请重试。"
                ),
            }));
        }
        self.replay.iter_mut().for_each(|replay| replay.draft.clone_from(&reply.text));
        let began = Instant::now();
        let reviewed = self.review(prepared, &self.round.messages, &reply.text).await;
        let outcome = self.deliver(prepared, reviewed, reply).await;
        self.report.record.timing.review += micros_since(began);
        outcome
    }

    pub(super) async fn deliver(
        &mut self,
        prepared: &Prepared,
        reviewed: Reviewed,
        draft: Reply,
    ) -> Result<Outcome, AgentError> {
        self.report.record.usage += reviewed.usage;
        self.report.record.repairs = reviewed.repairs;
        let still_broken = |id: &str| reviewed.remaining.iter().any(|breach| breach.rule.id == id);
        reviewed
            .found
            .iter()
            .filter(|breach| !still_broken(&breach.rule.id))
            .for_each(|breach| self.note_breach(breach, true));
        for breach in &reviewed.remaining {
            self.note_breach(breach, false);
            let (id, instruction) = (&breach.rule.id, &breach.instruction);
            self.notify(Notice::warning(say!(
                self.language,
                "This reply still breaks the rule `{id}`: {instruction}",
                "这条回复仍违反规则 `{id}`：{instruction}"
            )));
        }
        let shown = |id: &&str| self.report.record.rules.iter().any(|shown| shown == id);
        let in_scope: Vec<&str> =
            prepared.selection.fitting().map(|rule| rule.id.as_str()).filter(shown).collect();
        let habits = prepared.selection.habits.iter().map(|rule| rule.id.as_str());
        self.note_firings(in_scope.into_iter().chain(habits));
        for warning in reviewed.warnings {
            self.warn(warning).await?;
        }
        self.answer(Message::Assistant {
            text: reviewed.text,
            reasoning: draft.reasoning,
            calls: Vec::new(),
        });
        self.mark_false_claims();
        self.assess(prepared, &draft.logprobs).await?;
        if draft.finish != Finish::Length {
            return Ok(Outcome::Completed);
        }
        let cause = say!(
            self.language,
            "The reply was cut off by the token limit.",
            "回复因达到 token 上限而被截断。"
        );
        if self.request.client.max_tokens.is_none() {
            self.notify(Notice::warning(&cause));
        }
        Ok(Outcome::Incomplete { cause })
    }
}
