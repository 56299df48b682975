//! The JSON behind the pages. It is the console's own, and may change with them.

mod agents;
mod chat;
mod drive;
mod files;
mod inbox;
mod memory;
mod progress;
mod rules;
mod stream;

use std::sync::Arc;

use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use axum::{Extension, Json, Router};
use ingrain_agent::Agent;
use ingrain_service::{DEFAULT_AGENT, ErrorKind, Service};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::Refusal;

type Answer = Result<Json<Value>, Refusal>;

fn answer(value: impl Serialize) -> Answer {
    serde_json::to_value(value).map(Json).map_err(|error| Refusal::new(ErrorKind::Internal, error))
}

pub fn routes() -> Router<Service> {
    let pages = [
        agents::routes(),
        chat::routes(),
        drive::routes(),
        files::routes(),
        inbox::routes(),
        memory::routes(),
        progress::routes(),
        rules::routes(),
    ];
    pages.into_iter().fold(Router::new(), Router::merge).layer(Extension(stream::Running::default()))
}

/// The agent that `?agent=` names, and the service.
struct Chosen {
    service: Service,
    agent: Arc<Agent>,
}

impl Chosen {
    fn name(&self) -> &str {
        self.agent.name.as_str()
    }
}

impl FromRequestParts<Service> for Chosen {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Refusal> {
        #[derive(Deserialize)]
        struct Named {
            agent: Option<String>,
        }
        let Query(Named { agent }) = Query::try_from_uri(&parts.uri)
            .map_err(|refusal| Refusal::new(ErrorKind::Invalid, refusal.body_text()))?;
        Ok(Self {
            agent: service.agent(agent.as_deref().unwrap_or(DEFAULT_AGENT)).await?,
            service: service.clone(),
        })
    }
}

#[derive(Deserialize)]
struct Paging {
    before: Option<i64>,
}

#[derive(Deserialize)]
struct ById<T = String> {
    id: T,
}
