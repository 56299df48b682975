//! Examples in a turn, and how an expected answer becomes one.

use ingrain_examples::{Expectation, Offered, Recall, Situation, Use};
use ingrain_memory::{Forgotten, Said};
use ingrain_model::{Format, Message, Reply};
use ingrain_text::Origin;
use jiff::SignedDuration;

use super::prepare::Prepared;
use super::{Turn, TurnEvent, TurnRecord};
use crate::context::take_whole;
use crate::context::{Brief, MEMORIES_NOTED};
use crate::history::Round;
use crate::{Agent, AgentError, Notice, Section, SectionReport, receipt};

impl Turn<'_> {
    /// A guest never sees the owner's examples.
    pub(super) async fn recall_examples(&self, round: &Round) -> Result<Recall, AgentError> {
        let client = &self.request.client;
        if !self.agent.settings.learning || self.request.audience() < Origin::Agent || client.chore {
            return Ok(Recall::default());
        }
        let wants_words =
            client.format == Format::Text && client.tools.is_empty() && round.messages.len() == 1;
        let situation = Situation {
            request: round.ask(),
            project: self.report.record.project.as_deref(),
            channel: &self.request.channel,
            model: &self.report.record.model,
            small_model: self.info.small,
            may_match: self.info.small && wants_words,
            before: self.replay.as_ref().and_then(|replay| replay.case.at),
        };
        Ok(self.agent.examples.recall(situation).await?)
    }

    /// Keeps those that fit in what the rules have left, and records them.
    pub(super) fn fit_examples(&mut self, recall: &mut Recall, room: usize) -> SectionReport {
        let section = take_whole(Section::Examples, &mut recall.offered, room, Offered::tokens);
        let record = &mut self.report.record;
        record.examples = recall.offered.iter().map(|offered| offered.example.id.clone()).collect();
        record.examples_use = recall.used.filter(|used| *used != Use::Shown || section.items > 0);
        section
    }

    /// The draft that examples give in the model's place, if they have earned that.
    pub(super) fn matched_draft(&self, prepared: &Prepared) -> Option<Reply> {
        let text = prepared.prompt.brief.examples.matched()?.to_owned();
        (self.events)(TurnEvent::Drafting { checked: prepared.selection.may_change_draft() });
        if self.request.streamed {
            (self.events)(TurnEvent::Text(text.clone()));
        }
        Some(Reply { text, ..Reply::default() })
    }

    /// Takes out of the prompt the examples or memories whose reply `draft` only copies, so that it can
    /// be written again.
    pub(super) fn drop_parroted_examples(&self, prepared: &mut Prepared, draft: &Reply) -> bool {
        let Brief { examples, memories, .. } = &mut prepared.prompt.brief;
        let copies_example = draft.calls.is_empty() && examples.is_parroted(&draft.text);
        let copies_receipt = self.info.small && !memories.is_empty() && draft.text.trim() == MEMORIES_NOTED;
        if copies_example {
            examples.offered.clear();
        }
        if copies_receipt {
            memories.clear();
        }
        let is_parroted = copies_example || copies_receipt;
        if is_parroted {
            (self.events)(TurnEvent::Discard);
        }
        is_parroted
    }
}

impl Agent {
    /// Keeps the answer that the owner expected of `turn`, and returns the receipt.
    pub async fn keep_example(&self, turn: &str, expected: &str) -> Result<Notice, AgentError> {
        let language = self.settings.language;
        if !self.settings.learning {
            return Ok(receipt::switched_off("learning", language));
        }
        let events = || self.foundation.store.events().agent(self.name.as_str()).subject(turn);
        let (said, record) = (events().fetch::<Said>().await?, events().fetch::<TurnRecord>().await?.pop());
        let asked = said.iter().find(|said| matches!(said.event.message, Message::User { .. }));
        let (Some(asked), Some(last), Some(record)) = (asked, said.last(), record) else {
            return Ok(receipt::no_request(language));
        };
        let (record, request) = (record.event, asked.event.message.text());
        let situation = Situation {
            request,
            project: record.project.as_deref(),
            channel: &record.channel,
            model: &record.model,
            // The journal counts in milliseconds.
            before: Some(asked.at + SignedDuration::from_millis(1)),
            ..Situation::default()
        };
        let reply = if last.id == asked.id { "" } else { last.event.message.text() };
        let expectation =
            Expectation { turn, situation, origin: asked.origin, used: record.examples_use, reply, expected };
        let keeping = self.examples.keep(expectation).await?;
        Ok(receipt::of_example(&keeping, request, expected, language))
    }

    /// The memory's `forget`, which takes examples too, followed by their cached vectors.
    pub async fn forget(&self, id_or_phrase: &str) -> Result<Forgotten, AgentError> {
        self.examples.refresh().await?;
        let forgotten = self.memory.forget(id_or_phrase).await?;
        if self.examples.refresh().await? {
            self.foundation.store.scrub().await?;
        }
        Ok(forgotten)
    }
}
