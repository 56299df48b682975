//! The owner's answers to the questions in the inbox.

mod orphans;

use std::sync::Arc;
use std::time::Duration;

use ingrain_agent::{Agent, Held, Input, TurnEvents, TurnReport, TurnRequest};
use ingrain_store::{Approval, ApprovalStatus, Decision, Entry, KeptLease, Resumption, StoreError};
use tokio_util::sync::CancellationToken;

use crate::{ErrorKind, Service, ServiceError};

/// How long an answer waits for a process that died or stalled while acting on it.
const LEASE: Duration = Duration::from_secs(15);

fn lease_name(approval: i64) -> String {
    format!("approval/{approval}")
}

fn held_by(approval: &Approval) -> Result<Held, ServiceError> {
    serde_json::from_value(approval.detail.clone())
        .map_err(|error| ServiceError::new(ErrorKind::Internal, error))
}

/// The turn's end may not be recorded, and a later attempt can do better.
fn is_outage(error: &ServiceError) -> bool {
    matches!(error.kind, ErrorKind::Unavailable | ErrorKind::DiskFull)
}

impl Service {
    /// Records the owner's answer, and acts on it.
    pub async fn decide(
        &self,
        approval: i64,
        decision: Decision,
        events: TurnEvents<'_>,
        cancel: &CancellationToken,
    ) -> Result<TurnReport, ServiceError> {
        let asked = self.store().approval(approval).await?;
        let reply = match asked.kind.as_str() {
            ingrain_evolve::INBOX_KIND => self.answer_proposal(&asked, decision).await?,
            ingrain_drive::INBOX_KIND => self.decide_drive_action(&asked.agent, approval, decision).await?,
            _ => return self.answer_call(&asked, decision, events, cancel).await,
        };
        Ok(TurnReport { reply, ..TurnReport::default() })
    }

    async fn answer_proposal(&self, asked: &Approval, decision: Decision) -> Result<String, ServiceError> {
        let evolution = self.evolution(&asked.agent).await?;
        let id = asked.detail["proposal"].as_str().unwrap_or_default();
        let proposal = match decision {
            Decision::Deny => {
                check_pending(asked)?;
                evolution.reject(id, None).await?
            }
            Decision::AllowOnce | Decision::AllowAlways => evolution.approve(id, None).await?,
        };
        Ok(self.standing(&proposal))
    }

    async fn answer_call(
        &self,
        asked: &Approval,
        decision: Decision,
        events: TurnEvents<'_>,
        cancel: &CancellationToken,
    ) -> Result<TurnReport, ServiceError> {
        check_pending(asked)?;
        // An answer is given once, so it is not spent on an agent that cannot act on it.
        let (agent, request) = self.continuation(asked).await?;
        let id = asked.id;
        let lease = self.store().queue_for(&lease_name(id), LEASE).await?;
        let decided = self.store().write(move |tx| {
            Box::pin(async move {
                tx.put_state("", &id.to_string(), &Resumption::default()).await?;
                tx.decide(id, decision).await
            })
        });
        let input = Input::Decision(Box::new(decided.await?));
        let request = TurnRequest { input, streamed: true, ..request };
        let ended = agent.turn(&request, events, cancel).await.map_err(ServiceError::from);
        if !ended.as_ref().is_err_and(is_outage) {
            // If this fails, the owner only hears of the outcome a second time.
            self.end_resumption(id, &lease, Vec::new()).await.ok();
        }
        ended
    }

    /// The agent that asked, and the request that continues its turn.
    async fn continuation(&self, approval: &Approval) -> Result<(Arc<Agent>, TurnRequest), ServiceError> {
        let Held { channel, speaker, project, delegator, .. } = held_by(approval)?;
        let agent = self.agent(&approval.agent).await?;
        agent.persona().await?;
        let delegator = match delegator {
            Some(name) => Some(self.agent(&name).await?),
            None => None,
        };
        let input = Input::Decision(Box::new(approval.clone()));
        let request = TurnRequest::new(&channel, approval.conversation.as_deref(), input);
        Ok((agent, TurnRequest { speaker, project, delegator, ..request }))
    }

    async fn end_resumption(&self, id: i64, kept: &KeptLease, entries: Vec<Entry>) -> Result<(), StoreError> {
        let lease = kept.lease.clone();
        let ended = self.store().write(move |tx| {
            Box::pin(async move {
                tx.fence(&lease).await?;
                tx.append(entries).await?;
                tx.remove_state::<Resumption>("", &id.to_string()).await
            })
        });
        ended.await
    }
}

fn check_pending(&Approval { id, status, .. }: &Approval) -> Result<(), StoreError> {
    if status == ApprovalStatus::Pending { Ok(()) } else { Err(StoreError::AlreadyDecided { id, status }) }
}
