//! What tasks have asked the owner, and wait to hear.

use ingrain_intentions::{Intention, Status, Work};
use ingrain_store::StoreError;
use serde::Serialize;

use crate::{Service, ServiceError};

#[derive(Clone, Debug, Serialize)]
pub struct WaitingQuestion {
    pub agent: String,
    pub intention: Intention,
}

impl Service {
    /// Of every agent. Only those with something waiting are opened.
    pub async fn waiting_questions(&self) -> Result<Vec<WaitingQuestion>, ServiceError> {
        let agents = sqlx::query_scalar(
            "SELECT DISTINCT agent FROM intentions WHERE status = 'waiting' ORDER BY agent",
        );
        let agents: Vec<String> = agents.fetch_all(self.store().reader()).await.map_err(StoreError::from)?;
        let mut questions = Vec::new();
        for agent in agents {
            for intention in self.intentions(&agent, false).await? {
                if intention.status == Status::Waiting && matches!(intention.what.work, Work::Question { .. })
                {
                    questions.push(WaitingQuestion { agent: agent.clone(), intention });
                }
            }
        }
        Ok(questions)
    }
}
