use std::sync::Arc;

use ingrain_model::{Embedder, ModelError};
use ingrain_text::fold;
use parking_lot::Mutex;

use crate::{
    clause::Stop,
    cue::Cue,
    doubt::Doubt,
    examples::Examples,
    message::Message,
    reading::{Certainty, Reading, Teaching, Utterance},
    role::Role,
    verdict::{Case, Verdict},
};

/// Reads the owner's messages. Loads nothing until it is needed; keep one for the process, since it
/// holds the examples' vectors.
#[derive(Default)]
pub struct Detector {
    /// One for each embedder met.
    examples: Mutex<Vec<Arc<Examples>>>,
}

impl Detector {
    pub fn new() -> Self {
        Self::default()
    }

    /// What `utterance` teaches, if anything. `embedder` is called only when the words leave that
    /// open, and if it fails, the words decide.
    pub async fn read(&self, utterance: Utterance<'_>, embedder: Option<&dyn Embedder>) -> Option<Reading> {
        self.read_case(&Case::new(utterance.text, utterance.previous), embedder).await
    }

    async fn read_case(&self, case: &Case<'_>, embedder: Option<&dyn Embedder>) -> Option<Reading> {
        let mut verdict = case.verdict();
        if let Some(embedder) = embedder
            && let doubts = case.doubts(verdict)
            && !doubts.is_empty()
        {
            match self.settle(&doubts, embedder).await {
                Ok(settled) => {
                    verdict = settled.into_iter().chain(verdict).max_by_key(|verdict| verdict.certainty)
                }
                Err(error) => tracing::warn!(%error, "looking for corrections by their words alone"),
            }
        }
        verdict.map(|verdict| case.reading(verdict))
    }

    /// As `read`, but where that settles nothing, a doubtful rule if the message may yet be one; the
    /// flag tells these apart. Most are not, so they are worth the call of a model that can judge, but
    /// no question to the owner.
    pub async fn read_or_suspect(
        &self,
        utterance: Utterance<'_>,
        embedder: Option<&dyn Embedder>,
    ) -> Option<(Reading, bool)> {
        let case = Case::new(utterance.text, utterance.previous);
        let is_settled = |it: &Reading| {
            it.teaching == Teaching::Rule || it.corrects_reply || it.certainty == Certainty::Sure
        };
        if let Some(reading) = self.read_case(&case, embedder).await.filter(is_settled) {
            return Some((reading, false));
        }
        if utterance.previous.is_none() || !case.may_object() && !case.complains() {
            return None;
        }
        match embedder.filter(|_| case.grounds().is_none()) {
            Some(embedder) => _ = self.settle(&[case.suspicion()], embedder).await.ok()?.pop()?,
            None if case.has_a_sign() => {}
            None => return None,
        }
        Some((case.reading(Verdict { teaching: Teaching::Rule, certainty: Certainty::Doubtful }), true))
    }

    async fn settle(&self, doubts: &[Doubt], embedder: &dyn Embedder) -> Result<Vec<Verdict>, ModelError> {
        let examples = self.examples(embedder).await?;
        let texts: Vec<_> = doubts.iter().map(|doubt| doubt.text.clone()).collect();
        let vectors = embedder.embed(&texts).await?;
        let settle =
            |(doubt, vector): (&Doubt, Vec<f32>)| doubt.settle(examples.margin(&vector, doubt.teaching)?);
        Ok(doubts.iter().zip(vectors).filter_map(settle).collect())
    }

    async fn examples(&self, embedder: &dyn Embedder) -> Result<Arc<Examples>, ModelError> {
        let find =
            |all: &[Arc<Examples>]| all.iter().find(|examples| examples.embedder == embedder.name()).cloned();
        if let Some(known) = find(&self.examples.lock()) {
            return Ok(known);
        }
        let examples = Arc::new(Examples::embed(embedder).await?);
        let mut all = self.examples.lock();
        if find(&all).is_none() {
            all.push(examples.clone());
        }
        Ok(examples)
    }
}

/// Reads a text that is known to teach, as `/correct` and feedback do. It is taken to correct the
/// reply that it was given for.
pub fn statement_of(text: &str) -> Reading {
    let case = Case::new(text, None);
    let message = &case.message;
    let directs = [Role::Instruction, Role::Complaint, Role::Work].iter().any(|role| message.has(*role));
    let states =
        message.cues.any(&[Cue::Assertion, Cue::Value]) && !message.cues.any(&[Cue::Manner, Cue::Convention]);
    let teaching = match case.verdict() {
        Some(verdict) if verdict.teaching == Teaching::Rule => Teaching::Rule,
        _ if directs || message.cues.has(Cue::Convention) => Teaching::Rule,
        None if !states => Teaching::Rule,
        _ => Teaching::Fact,
    };
    let reading = case.reading(Verdict { teaching, certainty: Certainty::Sure });
    Reading { corrects_reply: true, ..reading }
}

/// Whether all that `text` does is to ask that something be remembered, whatever can be read from it.
pub fn asks_to_remember(text: &str) -> bool {
    let message = Message::parse(text);
    let mut parts = message.parts.iter().filter(|part| part.role != Role::Aside);
    let Some(first) = parts.next() else { return false };
    let words = fold(text.get(first.span.clone()).unwrap_or_default());
    let is_question = message.parts.iter().any(|part| part.stop == Stop::QuestionMark);
    let asks = if is_question || first.cues.has(Cue::Polite) {
        // "Can you remember my name?" asks for it back.
        first.lead_end.is_some() && words.contains("remember that ")
    } else {
        first.lead_end.is_some() || words.trim_start_matches("please ").starts_with("remember to ")
    };
    asks && parts.all(|part| part.sentence == first.sentence && !part.role.is_request())
}
