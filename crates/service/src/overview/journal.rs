//! Leafing through the journal.

use ingrain_store::{Recorded, StoreError};
use ingrain_text::truncate;
use serde::Serialize;
use serde_json::Value;

use super::{Page, older};
use crate::{Service, ServiceError};

const PAGE: usize = 60;
const CHARS_SHOWN: usize = 2000;

#[derive(Clone, Debug, Serialize)]
pub struct JournalPage {
    /// Every kind of event that the agent has.
    pub kinds: Vec<String>,
    #[serde(flatten)]
    pub page: Page<Recorded<Value>>,
}

impl Service {
    /// Long texts are cut short.
    pub async fn journal(
        &self,
        agent: &str,
        kind: Option<&str>,
        before: Option<i64>,
    ) -> Result<JournalPage, ServiceError> {
        let agent = self.agent(agent).await?;
        let kinds = self.kinds_of(agent.name.as_str()).await?;
        // Naming every kind lets the agent's index serve, however busy the other agents have been.
        let wanted = kind.map_or_else(|| kinds.iter().map(String::as_str).collect(), |kind| vec![kind]);
        let events = self.store().events().agent(agent.name.as_str()).kinds(&wanted);
        let mut items =
            events.before(before.unwrap_or(i64::MAX)).newest_first().limit(PAGE).fetch_raw().await?;
        items.iter_mut().for_each(|item| shorten(&mut item.event));
        Ok(JournalPage { kinds, page: Page { older: older(items.iter().map(|item| item.id), PAGE), items } })
    }

    /// Hops through the index from kind to kind, where DISTINCT would read every event.
    async fn kinds_of(&self, agent: &str) -> Result<Vec<String>, StoreError> {
        let kinds = sqlx::query_scalar(
            "WITH RECURSIVE hop (kind) AS (
                 SELECT MIN(kind) FROM journal WHERE agent = $1
                 UNION ALL
                 SELECT (SELECT MIN(j.kind) FROM journal j WHERE j.agent = $1 AND j.kind > hop.kind)
                 FROM hop WHERE hop.kind IS NOT NULL
             ) SELECT kind FROM hop WHERE kind IS NOT NULL",
        );
        Ok(kinds.bind(agent).fetch_all(self.store().reader()).await?)
    }
}

fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => *text = shortened(text),
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(fields) => fields.values_mut().for_each(shorten),
        _ => {}
    }
}

/// Unlike a preview, it keeps the lines.
pub(super) fn shortened(text: &str) -> String {
    let kept = truncate(text, CHARS_SHOWN);
    format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" })
}
