//! The steps of a turn, for an agent that runs elsewhere.

mod attaching;

use axum::Extension;
use axum::extract::State;
use ingrain_service::Caller;
use ingrain_service::sidecar::{
    Inspect, Inspection, OutsideTurn, Preparation, Prepare, Review, TurnRecorded, Verdict,
};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::Permitted;
use crate::error::Answer;
use crate::extract::Body;
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    attaching::routes()
        .routes(routes!(prepare))
        .routes(routes!(inspect_call))
        .routes(routes!(review))
        .routes(routes!(record_turn))
}

/// Rules and memories for an outside agent's prompt. The owner's correction takes effect first.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/prepare",
    params(Permitted),
    request_body = Prepare,
    responses((status = OK, description = "Text for the prompt", body = Preparation))
)]
async fn prepare(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Extension(caller): Extension<Caller>,
    Body(asked): Body<Prepare>,
) -> Answer<Preparation> {
    api.answer(|service| async move { service.prepare(&caller, &agent, asked).await }).await
}

/// Check an outside agent's tool call before it runs.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/inspect",
    params(Permitted),
    request_body = Inspect,
    responses((status = OK, description = "The rule that it breaks, if any", body = Inspection))
)]
async fn inspect_call(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Extension(caller): Extension<Caller>,
    Body(asked): Body<Inspect>,
) -> Answer<Inspection> {
    api.answer(|service| async move { service.inspect(&caller, &agent, asked).await }).await
}

/// Check and repair an outside agent's reply, and estimate how likely it is to be right.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/review",
    params(Permitted),
    request_body = Review,
    responses((status = OK, description = "The repaired reply", body = Verdict))
)]
async fn review(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Extension(caller): Extension<Caller>,
    Body(asked): Body<Review>,
) -> Answer<Verdict> {
    api.answer(|service| async move { service.review(&caller, &agent, asked).await }).await
}

/// Record an outside agent's turn, to be remembered and learned from.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/turns",
    params(Permitted),
    request_body = OutsideTurn,
    responses((status = OK, description = "The turn is stored", body = TurnRecorded))
)]
async fn record_turn(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Extension(caller): Extension<Caller>,
    Body(asked): Body<OutsideTurn>,
) -> Answer<TurnRecorded> {
    api.answer(|service| async move { service.record_turn(&caller, &agent, asked).await }).await
}
