//! Marking a reply that is likely wrong.

use ingrain_confidence::{Assessment, Author, Case, Claim, Effort};
use ingrain_memory::{Recalled, Scope};
use ingrain_model::{Format, Message, Priority, TokenLogprob};
use ingrain_text::{Language, Origin, redact, say};

use super::prepare::Prepared;
use super::{Turn, TurnEvent};
use crate::{Agent, AgentError, Notice, NoticeKind};

/// How many of the latest messages and tool results may support a reply.
const MESSAGES_WEIGHED: usize = 20;

/// The agent's own earlier words prove nothing.
fn is_evidence(memory: &Recalled) -> bool {
    !memory.superseded && matches!(memory.origin, Origin::Owner | Origin::Outside)
}

fn evidence_in(profile: &[String], memories: &[Recalled]) -> Vec<String> {
    let memories = memories.iter().filter(|memory| is_evidence(memory)).map(|memory| memory.text.clone());
    memories.chain(profile.iter().cloned()).collect()
}

impl Agent {
    /// Estimates any answer, on request.
    pub async fn check(
        &self,
        question: &str,
        answer: &str,
        effort: Effort,
    ) -> Result<Assessment, AgentError> {
        let (question, answer) = (&*redact(question), &*redact(answer));
        let mut evidence = Vec::new();
        if self.settings.memory {
            let (files, query) =
                (self.files.snapshot().await?, self.foundation.embeddings.query(question).await);
            let memories = self.memory.recall(&files, &query, Scope::default()).await?;
            evidence = evidence_in(&self.memory.profile(&files), &memories);
        }
        let model = self.persona().await?.model.clone();
        let case = Case {
            agent: self.name.as_str(),
            model: &model,
            light_model: &self.foundation.gateway.resolve(&self.light_model().await?)?,
            author: Author::Other,
            logprobs: &[],
            evidence: &evidence,
            priority: Priority::Interactive,
            question,
            answer,
        };
        Ok(self.foundation.estimator.assess(&case, &Claim::of(question, answer), effort).await?)
    }

    /// For the reply of an agent that runs elsewhere. None, at no cost, for small talk and code.
    pub async fn assess_reply(&self, message: &str, reply: &str) -> Option<Assessment> {
        Claim::worth_estimating(message, reply, false).filter(|_| self.settings.confidence)?;
        self.check(message, reply, Effort::Chat).await.ok()
    }
}

impl Turn<'_> {
    pub(super) fn may_be_assessed(&self) -> bool {
        let client = &self.request.client;
        let is_wanted = self.agent.settings.confidence || self.request.confidence != Effort::Chat;
        // The estimate is made from words alone, and would doubt what the model has seen.
        let is_of_words = self.request.images.is_empty();
        is_wanted && is_of_words && self.replay.is_none() && !client.chore && client.format == Format::Text
    }

    pub(super) async fn assess(
        &mut self,
        prepared: &Prepared,
        logprobs: &[TokenLogprob],
    ) -> Result<(), AgentError> {
        let (question, answer) = (self.round.ask(), &self.report.reply);
        let effort = self.request.confidence;
        let claim = match effort {
            _ if !self.may_be_assessed() || self.request.priority == Priority::Background => None,
            Effort::Chat => Claim::worth_estimating(question, answer, self.info.small && self.info.embedded),
            Effort::Check | Effort::Full => Some(Claim::of(question, answer)),
        };
        let Some(claim) = claim else { return Ok(()) };
        (self.events)(TurnEvent::Activity(say!(self.language, "Checking", "正在核对")));
        let earlier = self.conversation.rounds.iter().flat_map(|round| &round.messages);
        let told = earlier
            .chain(self.round.messages.iter().skip(1))
            .filter(|it| !matches!(it, Message::Assistant { .. }));
        let mut evidence = evidence_in(&prepared.profile, &prepared.memories);
        evidence.extend(told.rev().take(MESSAGES_WEIGHED).map(|message| message.text().to_owned()));
        evidence.extend([self.request.client.system.clone(), prepared.prompt.brief.clock.clone()]);
        let case = Case {
            agent: self.agent.name.as_str(),
            model: &self.report.record.model,
            light_model: &self.agent.foundation.gateway.resolve(self.light_call("confidence").model)?,
            author: Author::Own,
            evidence: &evidence,
            priority: self.request.priority,
            question,
            answer,
            logprobs,
        };
        let assessment = self.agent.foundation.estimator.assess(&case, &claim, effort).await?;
        if !assessment.flag.is_empty() {
            let text = format!("{} {}", assessment.flag, assessment.advice(Language::of(question)));
            self.notify(Notice { kind: NoticeKind::Confidence, text });
        }
        self.report.record.confidence = Some(assessment);
        Ok(())
    }
}
