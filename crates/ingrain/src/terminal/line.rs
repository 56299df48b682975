//! The chat's line to an agent, which lives in this process or in a server.

use ingrain_agent::{Outcome, TurnEvents, TurnRecord, TurnReport};
use ingrain_remote::Remote;
use ingrain_service::{Response, Service};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::request::Request;
use crate::remote::{Errand, exchange};

#[derive(Clone)]
pub enum End {
    Local(Service),
    Remote(Remote),
}

#[derive(Clone)]
pub struct Line {
    pub end: End,
    pub agent: String,
}

impl Line {
    pub async fn ask<T: DeserializeOwned>(&self, request: Request) -> anyhow::Result<T> {
        Ok(serde_json::from_value(self.put(request, &|_| {}, &CancellationToken::new()).await?)?)
    }

    pub async fn turn(
        &self,
        request: Request,
        events: TurnEvents<'_>,
        cancel: &CancellationToken,
    ) -> anyhow::Result<Response> {
        let answer = self.put(request, events, cancel);
        let answer = match self.end {
            End::Local(_) => Some(answer.await),
            // Hanging up cancels the turn, and the server records how far it got.
            End::Remote(_) => cancel.run_until_cancelled(answer).await,
        };
        let Some(answer) = answer else {
            let record = TurnRecord { outcome: Outcome::Cancelled, ..TurnRecord::default() };
            return Ok(Response::Turn(Box::new(TurnReport { record, ..TurnReport::default() })));
        };
        Ok(serde_json::from_value(answer?)?)
    }

    async fn put(
        &self,
        request: Request,
        events: TurnEvents<'_>,
        cancel: &CancellationToken,
    ) -> anyhow::Result<Value> {
        match &self.end {
            End::Local(service) => Box::pin(request.answer(service, &self.agent, events, cancel)).await,
            End::Remote(remote) => {
                exchange(remote, &Errand::Chat { agent: self.agent.clone(), request }, events).await
            }
        }
    }
}
