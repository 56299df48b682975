//! The part of L1 that is derived from the journal.

use std::cmp::Reverse;

use ingrain_agent::TurnRecord;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::Anchors;
use crate::{EventType, Log, LogId, Result, Selection, SharedEvent};

const OF_EACH: usize = 5;
const TURNS_READ: usize = 20;
const TEXT_CHARS: usize = 300;

#[derive(Serialize)]
struct Happening {
    #[serde(skip)]
    order: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    log_id: Option<LogId>,
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    ts: Timestamp,
    #[serde(rename = "type")]
    kind: &'static str,
    text: String,
}

impl Happening {
    fn of(event: SharedEvent) -> Self {
        let SharedEvent { log_id, ts, kind, .. } = event;
        let text = event.made_public().gist(TEXT_CHARS);
        Self { order: log_id.0, log_id: Some(log_id), ts, kind: kind.as_str(), text }
    }
}

impl Anchors<'_> {
    /// Each list has the newest first.
    pub(super) async fn recent(&self) -> Result<Value> {
        let mut actions =
            self.latest(&[EventType::Prediction, EventType::Reaction, EventType::Uncertainty]).await?;
        let turns = self.agent.foundation.store.events().agent(self.agent.name.as_str()).newest_first();
        for turn in turns.limit(TURNS_READ).fetch::<TurnRecord>().await? {
            actions.extend(turn.event.steps.iter().rev().map(|step| Happening {
                order: turn.id,
                log_id: None,
                ts: turn.at,
                kind: if step.failed { "failed_tool_call" } else { "tool_call" },
                text: step.tool.clone(),
            }));
        }
        actions.sort_by_key(|action| Reverse(action.order));
        actions.truncate(OF_EACH);
        Ok(json!({
            "recent_actions": actions,
            "recent_prediction_errors": self.latest(&[EventType::PredictionError]).await?,
            "recent_insights": self.latest(&[EventType::NewInsight]).await?,
        }))
    }

    async fn latest(&self, types: &[EventType]) -> Result<Vec<Happening>> {
        let latest = Selection::latest(Some(self.agent.name.as_str()), types, OF_EACH);
        Ok(Log::new(&self.agent.foundation.store)
            .read(&latest)
            .await?
            .into_iter()
            .map(Happening::of)
            .collect())
    }
}
