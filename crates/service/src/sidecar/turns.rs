use ingrain_agent::outside::{Course, ToolUse};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Scene, check_size};
use crate::{Caller, ErrorKind, Service, ServiceError};

const MAX_TOOLS: usize = 200;

/// It needs a `conversation`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct OutsideTurn {
    pub user: String,
    /// Empty for a turn that was interrupted.
    pub assistant: String,
    /// The first answer, if it was repaired.
    pub draft: Option<String>,
    /// Up to 200 of `{name, arguments?, result?, failed?, refused?}`. Their results are outside text.
    #[schema(value_type = Option<Vec<Object>>)]
    pub tools: Option<Vec<ToolUse>>,
    /// Trials replay the turn only if this is the agent's own model.
    pub model: Option<String>,
    #[serde(flatten)]
    pub scene: Scene,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct TurnRecorded {
    /// What feedback refers to.
    pub turn: String,
    /// Receipts and warnings, for the owner to see.
    pub notices: Vec<String>,
}

impl Service {
    /// A correction teaches here, unless `prepare` has had it already.
    pub async fn record_turn(
        &self,
        caller: &Caller,
        agent: &str,
        turn: OutsideTurn,
    ) -> Result<TurnRecorded, ServiceError> {
        caller.may_use(agent)?;
        let OutsideTurn { user, assistant, draft, tools, model, scene } = turn;
        draft.iter().chain([&assistant]).try_for_each(|reply| check_size(reply))?;
        let (agent, visit) = (self.agent(agent).await?, scene.visit(caller, user)?);
        let course = Course { reply: assistant, draft, tools: tools.unwrap_or_default(), model };
        if visit.conversation.is_none() {
            return Err(ServiceError::new(ErrorKind::Invalid, "a turn needs the id of its `conversation`"));
        }
        if course.tools.len() > MAX_TOOLS {
            let limit = format!("a turn may list {MAX_TOOLS} tool calls at most; send the last ones");
            return Err(ServiceError::new(ErrorKind::TooLarge, limit));
        }
        let report = Box::pin(agent.witness(&visit, course)).await?;
        Ok(TurnRecorded {
            turn: report.turn,
            notices: report.notices.into_iter().map(|notice| notice.text).collect(),
        })
    }
}
