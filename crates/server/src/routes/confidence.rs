//! The chance that an answer is right.

use axum::extract::State;
use axum::{Extension, Json};
use ingrain_confidence::{Assessment, Reliability};
use ingrain_service::{Caller, DEFAULT_AGENT};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::Permitted;
use crate::error::Answer;
use crate::extract::Body;
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(check)).routes(routes!(calibration))
}

#[derive(Deserialize, ToSchema)]
struct Check {
    question: String,
    answer: String,
    /// Whose model and memory to use. By default the token's agent, or `main`.
    agent_id: Option<String>,
}

/// Estimate whether an answer is right.
#[utoipa::path(
    post,
    path = "/consciousness/check",
    request_body = Check,
    responses((status = OK, body = Object,
        description = "`confidence` (null if the estimate failed), `flag`, `suggestion`, `correction`, `method` and `calibrated`"))
)]
async fn check(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Body(Check { question, answer, agent_id }): Body<Check>,
) -> Answer<Assessment> {
    let agent = agent_id.as_deref().or(caller.agent()).unwrap_or(DEFAULT_AGENT);
    let agent = api.service.agent_for(&caller, agent).await?;
    Ok(Json(api.service.check(agent.name.as_str(), &question, &answer).await?))
}

/// How the confidence of the agent's model compares with known outcomes.
#[utoipa::path(
    get,
    path = "/v1/agents/{agent}/calibration",
    params(Permitted),
    responses((status = OK, description = "`model`, `outcomes`, `error` and `bins`", body = Object))
)]
async fn calibration(State(api): State<Api>, Permitted { agent }: Permitted) -> Answer<Reliability> {
    Ok(Json(api.service.calibration(&agent).await?))
}
