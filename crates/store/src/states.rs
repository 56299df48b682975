//! Small values that change in place, where the journal holds what happened.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{Any, Executor};

use crate::{Store, StoreError, Tx, column};

/// Kept for each agent and key, with credentials redacted. What belongs to no agent is under `""`.
pub trait State: Serialize + DeserializeOwned + Send {
    const TOPIC: &'static str;
}

async fn read<'c, S: State>(
    from: impl Executor<'c, Database = Any>,
    agent: &str,
    key: &str,
) -> Result<Option<S>, StoreError> {
    let query = sqlx::query_scalar("SELECT data FROM states WHERE topic = $1 AND agent = $2 AND key = $3");
    let data: Option<String> =
        query.bind(S::TOPIC).bind(column::text(agent)).bind(column::text(key)).fetch_optional(from).await?;
    Ok(data.map(|data| serde_json::from_str(&data)).transpose()?)
}

async fn read_all<'c, S: State>(
    from: impl Executor<'c, Database = Any>,
    agent: &str,
) -> Result<Vec<(String, S)>, StoreError> {
    let query = sqlx::query_as("SELECT key, data FROM states WHERE topic = $1 AND agent = $2");
    let mut rows: Vec<(String, String)> =
        query.bind(S::TOPIC).bind(column::text(agent)).fetch_all(from).await?;
    // The two databases order text differently.
    rows.sort();
    rows.into_iter().map(|(key, data)| Ok((key, serde_json::from_str(&data)?))).collect()
}

impl Store {
    pub async fn state<S: State>(&self, agent: &str, key: &str) -> Result<Option<S>, StoreError> {
        read(self.reader(), agent, key).await
    }

    /// In the order of their keys.
    pub async fn states<S: State>(&self, agent: &str) -> Result<Vec<(String, S)>, StoreError> {
        read_all(self.reader(), agent).await
    }
}

impl Tx {
    /// No other write, of any node, comes between this and the end of the transaction.
    pub async fn state<S: State>(&mut self, agent: &str, key: &str) -> Result<Option<S>, StoreError> {
        read(self.connection(), agent, key).await
    }

    pub async fn states<S: State>(&mut self, agent: &str) -> Result<Vec<(String, S)>, StoreError> {
        read_all(self.connection(), agent).await
    }

    pub async fn put_state<S: State + Sync>(
        &mut self,
        agent: &str,
        key: &str,
        state: &S,
    ) -> Result<(), StoreError> {
        let put = sqlx::query(
            "INSERT INTO states (topic, agent, key, data) VALUES ($1, $2, $3, $4)
             ON CONFLICT (topic, agent, key) DO UPDATE SET data = excluded.data",
        );
        let put = put.bind(S::TOPIC).bind(column::text(agent)).bind(column::key("key", key)?);
        put.bind(column::json(state)?).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn remove_state<S: State>(&mut self, agent: &str, key: &str) -> Result<(), StoreError> {
        let remove = sqlx::query("DELETE FROM states WHERE topic = $1 AND agent = $2 AND key = $3");
        remove
            .bind(S::TOPIC)
            .bind(column::text(agent))
            .bind(column::text(key))
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
