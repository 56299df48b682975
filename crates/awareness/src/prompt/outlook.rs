//! An agent's anchors and self-model, worded for its prompt and bounded in size.

use ingrain_agent::{Agent, Persona};
use ingrain_search::{Query, content_terms};
use ingrain_text::{Language, Origin, estimate_tokens, fill, preview};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{WATCHED, quoted};
use crate::anchors::{Posted, declared};
use crate::log::PROPOSALS_TOPIC;
use crate::{
    Anchors, EventType, Layer, Log, LogId, Predictions, Result, Selection, SharedEvent, Status, TopicRecord,
};

const LINE_CHARS: usize = 200;
const TOKENS_FOR_A_LAYER: usize = 200;
const TOKENS_FOR_L1_KEYS: usize = 80;
const PREDICTIONS_READ: usize = 10;
const OPEN_SHOWN: usize = 3;
const TOPICS_SHOWN: usize = 2;
const VERIFIED_FOR_A_RECORD: usize = 3;
/// An older event is recalled only where it is relevant.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Default)]
pub(super) struct Outlook {
    posted: Posted,
    /// The latest action, error and insight, then the open predictions.
    events: Vec<SharedEvent>,
    topics: Vec<TopicRecord>,
}

impl SharedEvent {
    /// What outside text may have steered stays out of prompts, and proposals are no part of a conversation.
    pub(super) fn suits_a_prompt(&self) -> bool {
        self.origin >= Origin::Agent && self.proposal().is_none()
    }
}

impl Outlook {
    pub async fn read(agent: &Agent) -> Result<Self> {
        // Most agents never log anything, and are spared the reads below.
        if agent.foundation.store.events().agent(agent.name.as_str()).kinds(&WATCHED).limit(1).count().await?
            == 0
        {
            return Ok(Self::default());
        }
        let (log, predictions) = (Log::new(&agent.foundation.store), Predictions::of(agent));
        let (mut events, mut open) = (Vec::new(), Vec::new());
        let actions = [EventType::Reaction, EventType::Uncertainty];
        for types in [&actions[..], &[EventType::PredictionError], &[EventType::NewInsight]] {
            let latest = log.read(&Selection::latest(Some(agent.name.as_str()), types, OPEN_SHOWN)).await?;
            events.extend(latest.into_iter().find(SharedEvent::suits_a_prompt));
        }
        for event in predictions.latest_events(PREDICTIONS_READ).await? {
            if open.len() < OPEN_SHOWN
                && event.suits_a_prompt()
                && predictions.standing(&event).await?.status == Status::Open
            {
                open.push(event);
            }
        }
        events.extend(open);
        let mut topics = predictions.self_model().await?.topics;
        topics.retain(|it| {
            it.verified >= VERIFIED_FOR_A_RECORD && it.origin >= Origin::Agent && it.topic != PROPOSALS_TOPIC
        });
        Ok(Self { posted: Anchors::of(agent).posted().await?, events, topics })
    }

    /// What SOUL.md declares is in the prompt already.
    pub fn standing(&self, persona: &Persona) -> Option<String> {
        let mut stable = self.posted.layer(Layer::L3);
        stable.retain(|(key, _)| !declared(persona).any(|(known, _)| known == *key));
        let mut lines = key_lines(Layer::L3, stable, TOKENS_FOR_A_LAYER);
        lines.extend(key_lines(Layer::L2, self.posted.layer(Layer::L2), TOKENS_FOR_A_LAYER));
        (!lines.is_empty())
            .then(|| fill(include_str!("../../prompts/standing.md"), &[("keys", &lines.join("\n"))]))
    }

    /// With the events that it shows.
    pub fn passing(&self, query: &Query, now: Timestamp) -> (Option<String>, Vec<LogId>) {
        let is_current =
            |it: &&SharedEvent| it.kind == EventType::Prediction || now.duration_since(it.ts) < RECENT;
        let events: Vec<&SharedEvent> = self.events.iter().filter(is_current).collect();
        let mut lines = key_lines(Layer::L1, self.posted.layer(Layer::L1), TOKENS_FOR_L1_KEYS);
        lines.extend(events.iter().map(|event| match event.kind {
            EventType::Prediction => {
                format!("- open prediction {}: {}", event.log_id, quoted(&event.gist(LINE_CHARS / 2)))
            }
            kind => format!("- latest {}: {}", kind.as_str(), quoted(&event.gist(LINE_CHARS))),
        }));
        let mut topics: Vec<&TopicRecord> = self.topics.iter().collect();
        topics
            .sort_by_cached_key(|it| !content_terms(&it.topic).iter().any(|term| query.terms.contains(term)));
        lines.extend(topics.into_iter().take(TOPICS_SHOWN).map(|record| {
            let (topic, tendency) = (quoted(&record.topic), record.tendency(Language::En));
            let line = format!(
                "- predictions on {topic}: {} of {} right, {tendency}",
                record.right, record.verified
            );
            line.trim_end_matches([',', ' ']).to_owned()
        }));
        let text = (!lines.is_empty())
            .then(|| fill(include_str!("../../prompts/recent.md"), &[("lines", &lines.join("\n"))]));
        (text, events.iter().map(|event| event.log_id).collect())
    }
}

/// The mode, then the latest keys, as far as `tokens` reach.
fn key_lines(layer: Layer, mut keys: Vec<(&str, &Value)>, mut tokens: usize) -> Vec<String> {
    keys.sort_by_key(|(key, _)| *key == "current_mode");
    let lines = keys.iter().rev().map(|(key, value)| {
        let value = match value {
            Value::String(text) => quoted(&preview(text, LINE_CHARS / 2)),
            other => preview(&other.to_string(), LINE_CHARS),
        };
        format!("- {layer:?} {}: {value}", quoted(key))
    });
    let fits = |line: &String| tokens.checked_sub(estimate_tokens(line)).map(|left| tokens = left).is_some();
    let mut lines: Vec<String> = lines.filter(fits).collect();
    let left_out = keys.len() - lines.len();
    lines.extend((left_out > 0).then(|| format!("- {left_out} more keys of {layer:?} are not shown")));
    lines
}
