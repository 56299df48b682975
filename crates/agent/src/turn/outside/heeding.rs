//! Learning from the owner's message once, though it comes before the host's reply and again after.

use ingrain_corrections::{Exchange, Reading, Teaching, Utterance};
use ingrain_memory::Said;
use ingrain_search::{Match, Shelf};
use ingrain_store::{Entry, Event, Events, Recorded, new_id};
use ingrain_text::{Origin, redact, say, truncate};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::{Visit, subject_for};
use crate::turn::{Input, Outcome, Turn, TurnRecord};
use crate::{Agent, AgentError, Notice, NoticeKind};

/// Where the host names no turns, the same words within this time are the same message.
const RETRY: SignedDuration = SignedDuration::from_mins(10);
/// How far back a repeat finds its first time.
const REPEAT: SignedDuration = SignedDuration::from_hours(30 * 24);
const LOOKED_THROUGH: usize = 50;
const SAME_BY_MEANING: f32 = 0.75;
const SAME_BY_WORDS: f32 = 0.5;

/// A message that read like a correction was dealt with. The subject is a fingerprint of its words.
#[derive(Serialize, Deserialize)]
struct Heeded {
    /// The id that the turn gets when it is reported.
    turn: String,
    host_id: Option<String>,
    project: Option<String>,
    /// It was taken for a one-off instruction.
    awaits_repeat: bool,
}

impl Event for Heeded {
    const KIND: &'static str = "outside_heeded";
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    BeforeReply,
    AfterReply,
}

impl Agent {
    /// Returns the turn's id, and the receipts.
    pub(super) async fn heed(
        &self,
        visit: &Visit,
        stage: Stage,
    ) -> Result<(String, Vec<Notice>), AgentError> {
        let id = new_id("turn");
        if visit.speaker != Origin::Owner {
            return Ok((id, Vec::new()));
        }
        let certain = visit.message.trim_start().strip_prefix("/correct ");
        let words = certain.unwrap_or(&visit.message);
        let subject = subject_for("heeded", redact(words.trim()));
        let heeded = |awaits_repeat| {
            let (host_id, project) = (visit.id.clone(), visit.project.clone());
            let heeded = Heeded { turn: id.clone(), host_id, project, awaits_repeat };
            let entry = Entry::new(self.name.as_str(), Origin::Agent, &heeded).subject(&subject);
            visit.conversation.iter().fold(entry, |entry, conversation| entry.conversation(conversation))
        };
        // As feedback, it teaches without being answered or added to the conversation.
        let request = visit.request(Input::Feedback {
            turn: id.clone(),
            text: words.to_owned(),
            certain: certain.is_some(),
            receipt: Box::new(heeded(false)),
        });
        let mut turn = Turn::begin_outside(self, &request).await?;
        if let Some(earlier) = turn.heeded_already(visit, &subject, stage).await? {
            return Ok((earlier, Vec::new()));
        }
        turn.rename(&id);
        if turn.is_coding() && certain.is_none() {
            let Some(reading) = turn.read(words).await else { return Ok((id, Vec::new())) };
            if reading.teaching == Teaching::Rule
                && !reading.standing_words
                && !turn.is_repeat(&reading, &subject).await?
            {
                self.foundation.store.append(vec![heeded(true)]).await?;
                return Ok((id, Vec::new()));
            }
        }
        turn.learn_from(words).await?;
        if turn.report.notices.is_empty() && turn.unsaved.is_empty() {
            return Ok((id, Vec::new()));
        }
        turn.reword_for_host();
        Ok((id, turn.record(Ok(Outcome::Completed)).await?.notices))
    }
}

impl Turn<'_> {
    pub(super) fn journal(&self) -> Events {
        self.agent.foundation.store.events().agent(self.agent.name.as_str())
    }

    /// The turn in which these words were heeded, if that is this one.
    async fn heeded_already(
        &self,
        visit: &Visit,
        subject: &str,
        stage: Stage,
    ) -> Result<Option<String>, AgentError> {
        let now = self.agent.foundation.store.now();
        let is_this_turn = |earlier: &Recorded<Heeded>| {
            let places = earlier.conversation.as_ref().zip(visit.conversation.as_ref());
            places.is_none_or(|(there, here)| there == here)
                && match earlier.event.host_id.as_ref().zip(visit.id.as_ref()) {
                    Some((then, now)) => then == now,
                    None => stage == Stage::AfterReply || earlier.at > now - RETRY,
                }
        };
        let earlier = self.journal().subject(subject).newest_first().limit(LOOKED_THROUGH);
        let Some(earlier) = earlier.fetch::<Heeded>().await?.into_iter().find(is_this_turn) else {
            return Ok(None);
        };
        let records = self.journal().subject(&earlier.event.turn).kinds(&[TurnRecord::KIND]).count().await?;
        Ok((records == 0).then_some(earlier.event.turn))
    }

    async fn read(&self, words: &str) -> Option<Reading> {
        let foundation = &self.agent.foundation;
        let rounds = self.conversation.rounds.iter().rev();
        let previous =
            rounds.filter_map(|round| Some(Exchange { ask: round.ask(), reply: round.reply()? })).next();
        let embedder = foundation.embeddings.embedder().filter(|_| self.agent.settings.learning);
        foundation.detector.read(Utterance { text: &redact(words), previous }, embedder.as_deref()).await
    }

    /// Whether the owner has said as much before: in passing in this project, or as a rule.
    async fn is_repeat(&self, reading: &Reading, subject: &str) -> Result<bool, AgentError> {
        let foundation = &self.agent.foundation;
        let recent =
            self.journal().since(foundation.store.now() - REPEAT).newest_first().limit(LOOKED_THROUGH);
        let mut said: Vec<String> = self.rules.iter().map(|(rule, _)| rule.text.clone()).collect();
        for earlier in recent.fetch::<Heeded>().await? {
            if !earlier.event.awaits_repeat || earlier.event.project != self.report.record.project {
                continue;
            }
            if earlier.subject.as_deref() == Some(subject) {
                return Ok(true);
            }
            let opening = self.journal().subject(&earlier.event.turn).limit(1).fetch::<Said>().await?;
            said.extend(opening.iter().map(|said| truncate(said.event.message.text(), 500).to_owned()));
        }
        let shelf =
            Shelf::build(&foundation.embeddings, said.into_iter().map(|text| vec![text]).collect()).await;
        let is_same = |found: &Match| {
            found.overlap >= SAME_BY_WORDS || found.cosine.is_some_and(|cosine| cosine >= SAME_BY_MEANING)
        };
        Ok(shelf.rank(&foundation.embeddings.query(&reading.statement).await).iter().any(is_same))
    }

    /// A host keeps slash commands for itself.
    fn reword_for_host(&mut self) {
        let language = self.language;
        for notice in &mut self.report.notices {
            if notice.kind == NoticeKind::Question {
                notice.text = say!(
                    language,
                    "Should that hold from now on? If so, say it again with “from now on”.",
                    "以后都要这样吗？是的话请加上“以后”再说一遍。"
                );
            } else if let Some(receipt) = notice.text.strip_suffix(" /undo") {
                notice.text =
                    say!(language, "{receipt} (To undo: ingrain undo)", "{receipt}（撤销：ingrain undo）");
            }
        }
    }
}
