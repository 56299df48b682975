//! The history of an agent's files, with what still stands.

use std::collections::HashSet;

use ingrain_agent::Agent;
use ingrain_store::{Operation, StoreError};
use serde::Serialize;
use sqlx::AssertSqlSafe;

use super::{Page, older};
use crate::{Service, ServiceError};

const PAGE: usize = 25;

#[derive(Clone, Debug, Serialize)]
pub struct PastChange {
    #[serde(flatten)]
    pub operation: Operation,
    pub taken_back: bool,
}

impl Service {
    /// The changes to files whose paths start with `prefix`.
    pub async fn changes(
        &self,
        agent: &str,
        prefix: &str,
        before: Option<i64>,
    ) -> Result<Page<PastChange>, ServiceError> {
        let agent = self.agent(agent).await?;
        agent.files.snapshot().await?;
        let sql = format!(
            "SELECT DISTINCT operation FROM file_changes
             WHERE agent = $1 AND substr(path, 1, length($2)) = $2 AND operation < $3
             ORDER BY operation DESC LIMIT {PAGE}"
        );
        let query =
            sqlx::query_scalar(AssertSqlSafe(sql)).bind(agent.name.as_str()).bind(prefix.replace('\0', ""));
        let query = query.bind(before.unwrap_or(i64::MAX));
        let ids: Vec<i64> = query.fetch_all(self.store().reader()).await.map_err(StoreError::from)?;
        Ok(Page { older: older(ids.iter().copied(), PAGE), items: self.past_changes(&agent, &ids).await? })
    }

    /// What these turns taught, oldest first.
    pub(super) async fn changes_in(
        &self,
        agent: &Agent,
        turns: &[String],
    ) -> Result<Vec<PastChange>, StoreError> {
        let slots: String = (0..turns.len()).map(|index| format!(", ${}", index + 2)).collect();
        let sql = format!(
            "SELECT id FROM file_operations WHERE agent = $1 AND reverts IS NULL AND turn IN (NULL{slots}) ORDER BY id"
        );
        let mut query = sqlx::query_scalar(AssertSqlSafe(sql)).bind(agent.name.as_str());
        for turn in turns {
            query = query.bind(turn);
        }
        let ids: Vec<i64> = query.fetch_all(self.store().reader()).await?;
        self.past_changes(agent, &ids).await
    }

    async fn past_changes(&self, agent: &Agent, ids: &[i64]) -> Result<Vec<PastChange>, StoreError> {
        let Some(oldest) = ids.iter().min() else { return Ok(Vec::new()) };
        let undoings = sqlx::query_as(
            "SELECT id, reverts FROM file_operations WHERE agent = $1 AND id > $2 AND reverts IS NOT NULL ORDER BY id DESC",
        );
        let undoings: Vec<(i64, i64)> =
            undoings.bind(agent.name.as_str()).bind(oldest).fetch_all(self.store().reader()).await?;
        let mut taken_back = HashSet::new();
        for (id, reverted) in undoings {
            if !taken_back.contains(&id) {
                taken_back.insert(reverted);
            }
        }
        let mut changes = Vec::new();
        for id in ids {
            changes.push(PastChange {
                operation: agent.files.operation(*id).await?,
                taken_back: taken_back.contains(id),
            });
        }
        Ok(changes)
    }
}
