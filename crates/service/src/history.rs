//! Taking changes back.

use std::collections::HashSet;

use ingrain_agent::TurnRecord;
use ingrain_store::{Event, Operation, Reverted, StoreError};
use ingrain_text::Origin;

use crate::{Service, ServiceError};

/// How far back `undo` looks. Older operations are reverted by their id.
const OPERATIONS: usize = 1000;

/// Notes that the agent took by itself, which must not come between the owner and their last change.
fn is_bookkeeping(operation: &Operation) -> bool {
    operation.author != Origin::Owner
        && operation.turn.is_none()
        && operation.paths.iter().all(|path| path.starts_with("memory/"))
}

impl Service {
    /// Takes back the latest receipt of `conversation` or, if it has none, the agent's latest change.
    pub async fn undo(&self, agent: &str, conversation: Option<&str>) -> Result<Reverted, ServiceError> {
        let agent = self.agent(agent).await?;
        let log = agent.files.log(None, OPERATIONS).await?;
        let mut taken_back = HashSet::new();
        let standing = log.iter().filter(|operation| {
            let stands = !taken_back.contains(&operation.id);
            taken_back.extend(operation.reverts.filter(|_| stands));
            stands && operation.reverts.is_none() && !operation.paths.is_empty() && !is_bookkeeping(operation)
        });
        let standing: Vec<&Operation> = standing.collect();
        let mut chosen = standing.first();
        if let Some(conversation) = conversation {
            let turns = self.store().events().agent(agent.name.as_str()).conversation(conversation);
            let turns = turns.kinds(&[TurnRecord::KIND]).newest_first().limit(OPERATIONS);
            let turns: HashSet<_> = turns.fetch_raw().await?.into_iter().map(|turn| turn.subject).collect();
            chosen = standing.iter().find(|operation| turns.contains(&operation.turn)).or(chosen);
        }
        match agent.files.revert(chosen.ok_or(StoreError::NothingToUndo)?.id).await {
            Err(StoreError::WouldDeleteAgent(_)) => Err(StoreError::NothingToUndo.into()),
            reverted => Ok(reverted?),
        }
    }
}
