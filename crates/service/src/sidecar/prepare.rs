use ingrain_agent::outside::Briefing;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Scene;
use crate::{Caller, Service, ServiceError};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Prepare {
    pub message: String,
    #[serde(flatten)]
    pub scene: Scene,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Preparation {
    /// Text for the prompt; empty if there is nothing to add.
    pub context: String,
    /// The ids of the rules in it.
    pub rules: Vec<String>,
    /// The ids of the memories in it.
    pub memories: Vec<String>,
    /// Receipts and warnings, for the owner to see.
    pub notices: Vec<String>,
    /// Changes when the rules in force or SOUL.md do.
    pub rules_version: String,
}

impl Service {
    /// A correction in the message is in force, and in the context, by the time that this returns.
    pub async fn prepare(
        &self,
        caller: &Caller,
        agent: &str,
        asked: Prepare,
    ) -> Result<Preparation, ServiceError> {
        caller.may_use(agent)?;
        let visit = asked.scene.visit(caller, asked.message)?;
        let Briefing { context, rules, memories, notices } =
            Box::pin(self.agent(agent).await?.brief(&visit)).await?;
        let notices = notices.into_iter().map(|notice| notice.text).collect();
        Ok(Preparation { context, rules, memories, notices, rules_version: self.rules_version(agent).await? })
    }
}
