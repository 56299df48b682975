//! Corrections take the short way: what the owner states takes effect before the next reply.

use ingrain_corrections::{
    Certainty, Exchange, Reading, Teaching, Utterance, asks_to_remember, statement_of,
};
use ingrain_memory::{NewFact, Preceded, RuleTaught, sentences};
use ingrain_model::{Finish, Message, Reply, Request};
use ingrain_rules::{Correction, Lesson, Reviewed, Taught};
use ingrain_store::Entry;
use ingrain_text::{Origin, REDACTED, fill, redact, say};

use super::prepare::Prepared;
use super::{Corrected, Input, Outcome, Turn, TurnEvent};
use crate::history::Round;
use crate::{AgentError, NoticeKind, receipt};

/// How many corrections in a row are looked past for the request that they are all about.
const CORRECTIONS_IN_A_ROW: usize = 4;

/// The agent's answer under a rule that it is learning.
struct Demonstration {
    prepared: Prepared,
    reviewed: Reviewed,
    draft: Reply,
}

/// `text` less its sentences about a credential, unless it has no others. In a rule they would be recited.
fn teachable(text: &str) -> String {
    let redacted = redact(text);
    if redacted == text {
        return text.to_owned();
    }
    let mut others = sentences(&redacted);
    others.retain(|sentence| !sentence.contains(REDACTED));
    if others.is_empty() { redacted.into_owned() } else { others.join(" ") }
}

fn exchange(round: &Round) -> Option<Exchange<'_>> {
    Some(Exchange { ask: round.ask(), reply: round.reply()? })
}

impl Turn<'_> {
    /// Returns an outcome if the message needs no answer beyond the one given here.
    pub(super) async fn learn_from(&mut self, text: &str) -> Result<Option<Outcome>, AgentError> {
        let certain =
            matches!(self.request.input, Input::Correction(_) | Input::Feedback { certain: true, .. });
        let settings = &self.agent.settings;
        if !self.is_owners() {
            return Ok(None);
        }
        self.keep_clients_history();
        let words = teachable(text);
        let Some((reading, is_suspected)) = self.detect(&words, certain).await else { return Ok(None) };
        let earlier = self.corrected_round().await;
        let previous = earlier.as_ref().map(|(round, reply)| Exchange { ask: round.ask(), reply });

        let sure = reading.certainty == Certainty::Sure;
        let taught = match reading.teaching {
            // A fact in passing costs no model call; a doubtful one stays findable in the transcript.
            Teaching::Fact if !reading.corrects_reply && sure => Taught::Fact(reading.statement.clone()),
            Teaching::Fact if !reading.corrects_reply => Taught::Nothing,
            Teaching::Rule if !settings.learning => {
                if certain {
                    self.notify(receipt::switched_off("learning", self.language));
                }
                Taught::Nothing
            }
            _ => {
                (self.events)(TurnEvent::Activity(say!(self.language, "Learning", "正在学习")));
                let project = self.report.record.project.as_deref();
                let correction = Correction {
                    words: &words,
                    reading: &reading,
                    certain,
                    previous,
                    turn: self.taught_in(),
                    project,
                    is_coding: self.is_coding(),
                };
                self.agent
                    .rules
                    .study(
                        &self.rules,
                        &self.agent.foundation.gateway,
                        self.light_call("learning"),
                        &correction,
                    )
                    .await
            }
        };
        if matches!(&taught, Taught::Rule(lesson) if lesson.corrects_reply)
            || (matches!(taught, Taught::Fact(_)) && reading.corrects_reply)
        {
            let corrected = self
                .conversation
                .rounds
                .last()
                .map(|round| round.turn.as_str())
                .filter(|turn| !turn.is_empty());
            self.unsaved.extend(corrected.map(|turn| self.entry(Origin::Owner, &Corrected {}).subject(turn)));
        }
        match taught {
            Taught::Rule(lesson) => {
                return self.learn_rule(*lesson, &reading, earlier.map(|(round, _)| round)).await;
            }
            Taught::Fact(fact) => self.learn_fact(&fact, &words).await?,
            Taught::Doubt if is_suspected => {}
            Taught::Doubt => self.notify(receipt::doubt(self.language)),
            Taught::Overruled(rule) => self.notify(receipt::overruled(&rule, self.language)),
            Taught::Nothing => {}
        }
        self.unsaved.extend(self.feedback_receipt());
        Ok(None)
    }

    /// A trial replays the turn, and the journal has no conversation to take its history from.
    fn keep_clients_history(&mut self) {
        let is_tried = self.agent.settings.learning && matches!(self.request.input, Input::Message(_));
        if let Some((preceded, origin)) =
            self.request.client.history.as_deref().filter(|_| is_tried).and_then(Preceded::of)
        {
            self.unsaved.push(self.entry(origin, &preceded));
        }
    }

    /// What `words` teach, and whether that is a mere suspicion, for a capable model to confirm.
    async fn detect(&self, words: &str, certain: bool) -> Option<(Reading, bool)> {
        let previous = self.answered_rounds().next().and_then(exchange);
        if certain {
            let reading = statement_of(words);
            let corrects_reply = previous.is_some() && (reading.corrects_reply || !reading.standing_words);
            return Some((Reading { corrects_reply, ..reading }, false));
        }
        let (foundation, is_learning) = (&self.agent.foundation, self.agent.settings.learning);
        let embedder = foundation.embeddings.embedder().filter(|_| is_learning);
        let utterance = Utterance { text: words, previous };
        if is_learning
            && foundation.gateway.info(self.light_call("learning").model).is_ok_and(|info| !info.small)
        {
            return foundation.detector.read_or_suspect(utterance, embedder.as_deref()).await;
        }
        Some((foundation.detector.read(utterance, embedder.as_deref()).await?, false))
    }

    /// A model says "saved" whether or not anything was.
    pub(super) fn tell_if_not_remembered(&mut self, text: &str) {
        let is_told = self.report.notices.iter().any(|notice| notice.kind != NoticeKind::News);
        if self.is_owners() && !is_told && self.report.record.steps.is_empty() && asks_to_remember(text) {
            self.notify(receipt::not_remembered(self.language));
        }
    }

    /// The turn that a rule or fact cites.
    fn taught_in(&self) -> &str {
        match &self.request.input {
            Input::Feedback { turn, .. } => turn,
            _ => &self.round.turn,
        }
    }

    fn feedback_receipt(&self) -> Option<Entry> {
        if let Input::Feedback { receipt, .. } = &self.request.input {
            Some(Entry::clone(receipt))
        } else {
            None
        }
    }

    /// The latest first.
    fn answered_rounds(&self) -> impl Iterator<Item = &Round> {
        // `/correct` alone repeats the message that the agent was unsure of.
        let repeated =
            usize::from(matches!(&self.request.input, Input::Correction(text) if text.trim().is_empty()));
        let answered =
            self.conversation.rounds.iter().rev().skip(repeated).filter(|round| round.reply().is_some());
        // A guest's or a forwarded request must not become part of a rule.
        answered.take_while(|round| round.speaker >= Origin::Agent)
    }

    /// The request that a correction is about, and the latest reply to it.
    async fn corrected_round(&self) -> Option<(Round, String)> {
        let rounds: Vec<&Round> = self.answered_rounds().take(CORRECTIONS_IN_A_ROW).collect();
        let reply = rounds.first()?.reply()?.to_owned();
        for (index, round) in rounds.iter().enumerate() {
            let previous = rounds.get(index + 1).copied().and_then(exchange);
            let reading =
                self.agent.foundation.detector.read(Utterance { text: round.ask(), previous }, None).await;
            if !reading.is_some_and(|reading| reading.teaching == Teaching::Rule && reading.request.is_none())
            {
                return Some((round.unanswered(), reply));
            }
        }
        None
    }

    async fn learn_fact(&mut self, text: &str, said: &str) -> Result<(), AgentError> {
        if !self.agent.settings.memory {
            return self.warn(receipt::switched_off("memory", self.language).text).await;
        }
        let fact = NewFact {
            text,
            said,
            turn: Some(self.taught_in()),
            project: self.report.record.project.as_deref(),
        };
        let remembered = self.agent.memory.remember(fact).await?;
        self.notify(receipt::of_fact(&remembered, self.language));
        self.snapshot = self.agent.files.snapshot().await?;
        Ok(())
    }

    async fn learn_rule(
        &mut self,
        mut lesson: Lesson,
        reading: &Reading,
        earlier: Option<Round>,
    ) -> Result<Option<Outcome>, AgentError> {
        let corrected = earlier.filter(|_| lesson.corrects_reply);
        let redo = corrected.is_some() && reading.request.is_none() && self.feedback_receipt().is_none();
        let imagined = || {
            let mut round = Round::new("", self.request.speaker);
            round.push(Message::user(lesson.ask.as_deref()?), self.request.speaker);
            Some(round)
        };
        let round = corrected.or_else(imagined).filter(|_| redo || lesson.rule.example.is_none());
        // The rule is the owner's decision, so it is kept even if the model now fails.
        let demonstration = match &round {
            Some(round) => self.demonstrate(&lesson, round).await.ok(),
            None => None,
        };
        lesson.settle(
            demonstration
                .as_ref()
                .filter(|shown| shown.draft.finish == Finish::Stop)
                .map(|shown| shown.reviewed.text.as_str()),
        );

        self.unsaved.push(self.entry(Origin::Owner, &RuleTaught {}));
        self.unsaved.extend(self.feedback_receipt());
        let events = std::mem::take(&mut self.unsaved);
        let adoption = self.agent.rules.adopt(lesson, events).await?;
        self.notify(receipt::adopted(&adoption, self.language));
        self.snapshot = self.agent.files.snapshot().await?;
        self.rules = self.agent.rules.as_of(&self.snapshot).await?;

        if let Some(Demonstration { mut prepared, mut reviewed, draft }) = demonstration.filter(|_| redo) {
            // It was tried without an id, and its first reply is no firing.
            reviewed.found.retain(|breach| !breach.rule.id.is_empty());
            reviewed.remaining.retain(|breach| !breach.rule.id.is_empty());
            prepared.selection.shown.retain(|rule| !rule.id.is_empty());
            self.note_selection(&prepared);
            let outcome = self.deliver(&prepared, reviewed, draft).await?;
            self.note_rule(&adoption.rule.id);
            return Ok(Some(outcome));
        }
        // Given a bare rule, a small model rambles or recites it.
        if self.info.small && reading.request.is_none() && !reading.statement.contains(['?', '？']) {
            self.answer(Message::assistant(say!(self.language, "Understood.", "明白了。")));
            return Ok(Some(Outcome::Completed));
        }
        Ok(None)
    }

    /// Answers `round` again from its recorded tool results, so that no side effect is repeated.
    async fn demonstrate(&mut self, lesson: &Lesson, round: &Round) -> Result<Demonstration, AgentError> {
        let mut prepared = self.prepare(round, false).await?;
        prepared.selection = prepared.selection.trying(lesson.rule.clone(), lesson.replaces());
        prepared.prompt.base.forbid_calls = true;
        if lesson.corrects_reply && !self.info.small {
            let words = lesson.rule.said.as_deref().unwrap_or_default();
            prepared.prompt.brief.note = fill(include_str!("../../prompts/redo.md"), &[("words", words)]);
        }
        let request: Request = self.request_with(&prepared, &round.messages, &prepared.selection.shown);
        let draft = match lesson.mended.clone().filter(|_| self.info.small) {
            Some(text) => Reply { text, ..Reply::default() },
            None => self.agent.foundation.gateway.chat(self.call("learning"), &request, None).await?,
        };
        self.report.record.usage += draft.usage;
        if draft.text.trim().is_empty() {
            return Err(AgentError::Invalid("the model gave an empty reply".to_owned()));
        }
        let reviewed = self.review(&prepared, &round.messages, &draft.text).await;
        Ok(Demonstration { prepared, reviewed, draft })
    }
}
