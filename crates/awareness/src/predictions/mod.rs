//! Predict, record, wait, compare, update.

mod analysis;
mod misses;
mod scoring;
mod self_model;
mod verify;

use ingrain_agent::{Agent, RequestError};
use ingrain_text::{Origin, complain, preview};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

pub use scoring::Scoring;
pub use self_model::{SelfModel, TopicRecord};
pub(crate) use verify::Settled;
pub use verify::Verification;

use crate::log::{PROPOSALS_TOPIC, plain};
use crate::{EventType, Log, LogId, NewEvent, Result, Selection, SharedEvent};

const TOPIC_CHARS: usize = 40;
const GENERAL_TOPIC: &str = "general";

/// One agent's predictions.
#[derive(Clone, Copy)]
pub struct Predictions<'a> {
    agent: &'a Agent,
}

/// Other agents can read all of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct NewPrediction {
    pub context: String,
    /// A number, a boolean, or text: a date, a range or a sentence.
    pub predicted: Value,
    /// What the self-model counts it under. By default its context, if that is short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    /// The chance that it comes true, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// How far off a number may be, or a date in days.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prediction {
    pub id: LogId,
    pub at: Timestamp,
    pub topic: String,
    pub context: String,
    pub predicted: String,
    pub confidence: Option<f64>,
    pub status: Status,
    pub verification: Option<Verification>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Open,
    Right,
    Wrong,
    /// Of a proposal that was never put to the test.
    Void,
}

impl<'a> Predictions<'a> {
    pub fn of(agent: &'a Agent) -> Self {
        Self { agent }
    }

    pub async fn record(&self, prediction: &NewPrediction) -> Result<LogId> {
        self.record_in(None, Origin::Agent, prediction).await
    }

    pub(crate) async fn record_in(
        &self,
        turn: Option<&str>,
        origin: Origin,
        new: &NewPrediction,
    ) -> Result<LogId> {
        if plain(&new.predicted).is_empty() {
            return Err(RequestError::Invalid(complain!(
                "`predicted` is empty; say what will happen",
                "`predicted` 为空，请写明预测的内容"
            )));
        }
        if new.confidence.is_some_and(|chance| !(0.0..=1.0).contains(&chance)) {
            return Err(RequestError::Invalid(complain!(
                "`confidence` must be from 0 to 1",
                "`confidence` 须在 0 到 1 之间"
            )));
        }
        let NewEvent { kind, data } = NewEvent::new(EventType::Prediction, json!(new))?;
        let entry = kind.entry(self.name(), origin, &data);
        self.log().append(turn.into_iter().fold(entry, |entry, turn| entry.subject(turn))).await
    }

    /// The newest first.
    pub async fn latest(&self, limit: usize) -> Result<Vec<Prediction>> {
        let events = self.latest_events(limit).await?;
        futures::future::try_join_all(events.iter().map(|event| self.standing(event))).await
    }

    pub(crate) async fn latest_events(&self, limit: usize) -> Result<Vec<SharedEvent>> {
        self.log().read(&Selection::latest(Some(self.name()), &[EventType::Prediction], limit)).await
    }

    pub(crate) async fn standing(&self, event: &SharedEvent) -> Result<Prediction> {
        let settled = self.settled(event.log_id).await?;
        let status = match settled.as_ref().map(|settled| &settled.verification) {
            None => Status::Open,
            Some(None) => Status::Void,
            Some(Some(it)) if it.comparison.is_match => Status::Right,
            Some(Some(_)) => Status::Wrong,
        };
        Ok(Prediction {
            status,
            verification: settled.and_then(|it| it.verification),
            ..Prediction::open(event)
        })
    }

    fn name(&self) -> &'a str {
        self.agent.name.as_str()
    }

    fn log(&self) -> Log {
        Log::new(&self.agent.foundation.store)
    }
}

impl Prediction {
    /// The data is as its poster wrote it, so any field may be missing or of another type.
    fn open(event: &SharedEvent) -> Self {
        let text = |field| plain(&event.data[field]);
        let stated = text("confidence").trim_end_matches('%').parse::<f64>().ok();
        let chance = stated.map(|stated| if stated > 1.0 { stated / 100.0 } else { stated });
        Self {
            id: event.log_id,
            at: event.ts,
            topic: event.proposal().map_or_else(|| topic_in(&event.data), |_| PROPOSALS_TOPIC.to_owned()),
            predicted: Some(text("predicted"))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| text("prediction")),
            confidence: chance.filter(|chance| (0.0..=1.0).contains(chance)),
            status: Status::Open,
            verification: None,
            context: text("context"),
        }
    }
}

/// The one that an event's data states, or else its context, if that is short.
fn topic_in(data: &Value) -> String {
    let context = Some(plain(&data["context"])).filter(|context| context.chars().count() <= TOPIC_CHARS);
    let topic = [plain(&data["topic"])].into_iter().chain(context).find(|topic| !topic.is_empty());
    preview(topic.as_deref().unwrap_or(GENERAL_TOPIC), TOPIC_CHARS)
}
