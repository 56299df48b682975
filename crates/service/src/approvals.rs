use ingrain_agent::{Held, Input, TurnEvents, TurnReport, TurnRequest};
use ingrain_evolve::INBOX_KIND;
use ingrain_store::{ApprovalStatus, Decision, StoreError};
use tokio_util::sync::CancellationToken;

use crate::{ErrorKind, Service, ServiceError};

impl Service {
    /// Records the owner's answer, and lets the turn that asked go on.
    pub async fn decide(
        &self,
        approval: i64,
        decision: Decision,
        events: TurnEvents<'_>,
        cancel: &CancellationToken,
    ) -> Result<TurnReport, ServiceError> {
        let pending = self.store().approval(approval).await?;
        if pending.kind == INBOX_KIND {
            let (evolution, id) = (
                self.evolution(&pending.agent).await?,
                pending.detail["proposal"].as_str().unwrap_or_default(),
            );
            let proposal = match decision {
                Decision::Deny if pending.status == ApprovalStatus::Pending => {
                    evolution.reject(id, None).await?
                }
                Decision::Deny => {
                    return Err(StoreError::AlreadyDecided { id: approval, status: pending.status }.into());
                }
                Decision::AllowOnce | Decision::AllowAlways => evolution.approve(id, None).await?,
            };
            return Ok(TurnReport { reply: self.standing(&proposal), ..TurnReport::default() });
        }
        if pending.kind == ingrain_drive::INBOX_KIND {
            let reply = self.decide_drive_action(&pending.agent, approval, decision).await?;
            return Ok(TurnReport { reply, ..TurnReport::default() });
        }
        let held: Held = serde_json::from_value(pending.detail)
            .map_err(|error| ServiceError::new(ErrorKind::Internal, error))?;
        let agent = self.agent(&pending.agent).await?;
        let delegator = match &held.delegator {
            Some(name) => Some(self.agent(name).await?),
            None => None,
        };
        // An answer is given once, so it is not spent on an agent that cannot act on it.
        agent.persona().await?;
        let decided = self.store().decide(approval, decision).await?;
        let request = TurnRequest::new(
            &held.channel,
            pending.conversation.as_deref(),
            Input::Decision(Box::new(decided)),
        );
        let request = TurnRequest {
            speaker: held.speaker,
            project: held.project,
            delegator,
            streamed: true,
            ..request
        };
        Ok(agent.turn(&request, events, cancel).await?)
    }
}
