//! The keys that were set. Their values are in the journal, where `forget` reaches them, and a state
//! points to each key's latest.

use ingrain_store::{Event, State, StoreError};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{Any, AssertSqlSafe, Executor};

use super::Layer;

#[derive(Serialize, Deserialize)]
pub(crate) struct AnchorSet {
    /// Null removes the key.
    pub value: Value,
}

impl Event for AnchorSet {
    const KIND: &'static str = "anchor_set";
}

/// Kept under `LAYER/KEY`.
#[derive(Serialize, Deserialize)]
pub(super) struct Pointer {
    pub event: i64,
}

impl State for Pointer {
    const TOPIC: &'static str = "anchor";
}

/// The oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Posted(Vec<(String, Value)>);

impl Posted {
    pub(super) fn place(layer: Layer, key: &str) -> String {
        format!("{layer:?}/{key}")
    }

    pub(super) async fn read<'c>(
        from: impl Executor<'c, Database = Any>,
        pointers: Vec<(String, Pointer)>,
    ) -> Result<Self, StoreError> {
        if pointers.is_empty() {
            return Ok(Self::default());
        }
        let ids =
            pointers.iter().map(|(_, pointer)| pointer.event.to_string()).collect::<Vec<_>>().join(", ");
        let sql = AssertSqlSafe(format!("SELECT id, data FROM journal WHERE id IN ({ids}) ORDER BY id"));
        let rows: Vec<(i64, String)> = sqlx::query_as(sql).persistent(false).fetch_all(from).await?;
        let mut keys = Vec::new();
        for (id, data) in rows {
            let AnchorSet { value } = serde_json::from_str(&data)?;
            keys.extend(
                pointers.iter().find(|(_, it)| it.event == id).map(|(place, _)| (place.clone(), value)),
            );
        }
        Ok(Self(keys))
    }

    pub fn layer(&self, layer: Layer) -> Vec<(&str, &Value)> {
        let prefix = Self::place(layer, "");
        self.0.iter().filter_map(|(place, value)| Some((place.strip_prefix(&prefix)?, value))).collect()
    }
}
