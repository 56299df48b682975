//! Verifying a prediction, once.

use ingrain_agent::RequestError;
use ingrain_confidence::{Outcome, PredictionOutcome};
use ingrain_model::Priority;
use ingrain_store::{Entry, Event};
use ingrain_text::{Origin, complain, preview, truncate};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::analysis::analyse;
use super::{Prediction, Predictions};
use crate::log::{IMPORT_SUBJECT, check_size, plain};
use crate::{Comparison, EventType, Log, LogId, Question, Result, SharedEvent};

/// How much of each text is compared.
const COMPARED_CHARS: usize = 4000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    #[serde(flatten)]
    pub comparison: Comparison,
    pub actual: Value,
    pub error_analysis: String,
    pub adjustment: String,
}

/// The event's subject is the prediction's id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Settled {
    pub topic: String,
    pub confidence: Option<f64>,
    /// None if it was never put to the test.
    pub verification: Option<Verification>,
}

impl Event for Settled {
    const KIND: &'static str = "prediction_settled";
}

impl Log {
    /// The agent that made this prediction.
    pub async fn predictor(&self, id: &str) -> Result<String> {
        Ok(self.prediction(id, None).await?.agent_id)
    }

    async fn prediction(&self, id: &str, agent: Option<&str>) -> Result<SharedEvent> {
        let found = match id.parse() {
            Ok(id) => self.get(id).await?,
            Err(_) => None,
        };
        let is_it =
            |it: &SharedEvent| it.kind == EventType::Prediction && agent.is_none_or(|own| own == it.agent_id);
        if let Some(event) = found.filter(is_it) {
            return Ok(event);
        }
        let latest = self.read(&crate::Selection::latest(agent, &[EventType::Prediction], 5)).await?;
        let ids: Vec<String> = latest.iter().map(|event| event.log_id.to_string()).collect();
        let id = preview(id, 60);
        let valid = match ids.is_empty() {
            true => complain!("there is none yet", "目前还没有"),
            false => complain!("the latest are {}", "最近的有 {}", ids.join(", ")),
        };
        Err(RequestError::Unknown(complain!(
            "there is no prediction `{id}`; give the `log_id` of a `prediction` event: {valid}",
            "没有 `{id}` 这条预测；请给出 `prediction` 事件的 `log_id`：{valid}"
        )))
    }
}

impl Predictions<'_> {
    /// The first verification stands: a later one returns it, and changes nothing.
    pub async fn verify(&self, id: &str, actual: &Value) -> Result<Verification> {
        self.verify_from(Origin::Agent, id, actual).await
    }

    pub(crate) async fn verify_from(&self, origin: Origin, id: &str, actual: &Value) -> Result<Verification> {
        let event = self.log().prediction(id, Some(self.name())).await?;
        let id = event.log_id;
        if plain(actual).is_empty() {
            return Err(RequestError::Invalid(complain!(
                "`actual` is empty; say what happened",
                "`actual` 为空，请写明实际结果"
            )));
        }
        check_size(actual)?;
        if event.proposal().is_some()
            && self.settled(event.log_id).await?.is_none_or(|it| it.verification.is_none())
        {
            let refusal = complain!(
                "{id} is a proposal's, and only its trial and probation score it",
                "{id} 属于一项提议，只由其试验和观察期来评定"
            );
            return Err(RequestError::Refused(refusal));
        }
        let event = SharedEvent { origin: event.origin.min(origin), ..event };
        let verification = self.compare(&event, actual, Priority::Interactive).await?;
        verification.ok_or_else(|| {
            RequestError::Invalid(complain!(
                "{id} has no `predicted` in its data to compare with",
                "{id} 的数据中没有可供比较的 `predicted`"
            ))
        })
    }

    /// None if the event predicts nothing.
    pub(super) async fn compare(
        &self,
        event: &SharedEvent,
        actual: &Value,
        priority: Priority,
    ) -> Result<Option<Verification>> {
        if let Some(settled) = self.settled(event.log_id).await? {
            return Ok(settled.verification);
        }
        let (prediction, outcome) = (Prediction::open(event), plain(actual));
        if prediction.predicted.is_empty() {
            return Ok(None);
        }
        let now = self.agent.local_now(&*self.agent.persona().await?);
        let [context, predicted, outcome] =
            [&prediction.context, &prediction.predicted, &outcome].map(|text| truncate(text, COMPARED_CHARS));
        let question = Question {
            context,
            predicted,
            actual: outcome,
            tolerance: event.data["tolerance"].as_f64(),
            predicted_on: now.time_zone().to_datetime(event.ts).date(),
            verified_on: now.date(),
        };
        // An import of years must not spend the day's tokens.
        let comparison = match is_history(event) && priority == Priority::Background {
            true => question.by_code().unwrap_or_else(|| question.by_words(None)),
            false => question.settle(self.agent, priority).await,
        };
        self.settle(event, Some((comparison, actual.clone())), priority).await
    }

    /// Journals the outcome with all that follows from it, unless another has come first.
    pub(super) async fn settle(
        &self,
        event: &SharedEvent,
        outcome: Option<(Comparison, Value)>,
        priority: Priority,
    ) -> Result<Option<Verification>> {
        let event = &event.clone().made_public();
        let prediction = Prediction::open(event);
        let language = self.agent.settings.language;
        let settled = Settled {
            verification: outcome
                .map(|(comparison, actual)| analyse(&prediction, comparison, actual, language)),
            topic: prediction.topic.clone(),
            confidence: prediction.confidence,
        };
        let id = event.log_id.to_string();
        let mut entries = vec![Entry::new(self.name(), event.origin, &settled).subject(&id)];
        if !(is_history(event) && priority == Priority::Background) {
            entries.extend(self.consequences(event, &prediction, &settled).await?);
        }
        // `|| ''` keeps SQLite on the index of subjects.
        let earlier = sqlx::query("SELECT id FROM journal WHERE subject = $1 AND kind || '' = $2");
        let earlier = earlier.bind(id).bind(Settled::KIND);
        let written = self.agent.foundation.store.write(|tx| {
            Box::pin(async move {
                if earlier.fetch_optional(tx.connection()).await?.is_none() {
                    tx.append(entries).await?;
                }
                Ok(())
            })
        });
        written.await?;
        Ok(self.settled(event.log_id).await?.and_then(|settled| settled.verification))
    }

    async fn consequences(
        &self,
        event: &SharedEvent,
        prediction: &Prediction,
        settled: &Settled,
    ) -> Result<Vec<Entry>> {
        let Some(verification) = &settled.verification else { return Ok(Vec::new()) };
        let (is_right, mut entries) = (verification.comparison.is_match, Vec::new());
        if let Some(confidence) = prediction.confidence {
            let outcome = Outcome::stated(&self.agent.persona().await?.model, confidence, is_right);
            entries.push(Entry::new(self.name(), Origin::Agent, &PredictionOutcome(outcome)));
        }
        if is_right {
            return Ok(entries);
        }
        let error = json!({
            "prediction_id": prediction.id,
            "context": event.data["context"],
            "predicted": event.data.get("predicted").unwrap_or(&json!(prediction.predicted)),
            "actual": verification.actual,
            "error_analysis": verification.error_analysis,
            "adjustment": verification.adjustment,
        });
        let subject = event.proposal().map_or_else(|| prediction.id.to_string(), str::to_owned);
        entries.push(EventType::PredictionError.entry(self.name(), event.origin, &error).subject(&subject));
        // The architect already reads how its proposals ended.
        if event.proposal().is_none() {
            let turn = event.data["turn"].as_str().or(event.subject.as_deref());
            entries.extend(self.signal(&prediction.topic, turn).await?);
        }
        Ok(entries)
    }

    pub(super) async fn settled(&self, id: LogId) -> Result<Option<Settled>> {
        let events = self.agent.foundation.store.events().subject(&id.to_string());
        Ok(events.limit(1).fetch::<Settled>().await?.pop().map(|recorded| recorded.event))
    }
}

fn is_history(event: &SharedEvent) -> bool {
    event.subject.as_deref() == Some(IMPORT_SUBJECT)
}
