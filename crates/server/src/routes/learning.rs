//! Teaching after the fact, and taking it back.

use axum::extract::State;
use axum::{Extension, Json};
use ingrain_service::{Caller, Feedback};
use ingrain_store::Reverted;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::{OwnerOnly, Permitted};
use crate::error::Answer;
use crate::extract::Body;
use crate::state::Api;
use crate::turn::texts_of;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(give_feedback)).routes(routes!(learn)).routes(routes!(undo))
}

#[derive(Serialize, ToSchema)]
struct Receipts {
    notices: Vec<String>,
}

/// Rate or correct an earlier turn. Only the owner's feedback teaches.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/feedback",
    params(Permitted),
    request_body = Feedback,
    responses((status = OK, description = "The correction is in force", body = Receipts))
)]
async fn give_feedback(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Extension(caller): Extension<Caller>,
    Body(feedback): Body<Feedback>,
) -> Answer<Receipts> {
    let service = api.service.clone();
    let notices = api.finish(async move { service.feedback(&caller, &agent, feedback).await }).await?;
    Ok(Json(Receipts { notices: texts_of(&notices) }))
}

/// Do all pending learning now.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/learn",
    params(Permitted),
    responses((status = OK, description = "Nothing is left to learn", body = Receipts))
)]
async fn learn(State(api): State<Api>, Permitted { agent }: Permitted) -> Answer<Receipts> {
    let service = api.service.clone();
    let notices = api.finish(async move { service.learn(&agent).await }).await?;
    Ok(Json(Receipts { notices: texts_of(&notices) }))
}

/// A misspelt field would take back the wrong change, and so is refused.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Undo {
    /// Prefer the latest change that this conversation made.
    conversation: Option<String>,
}

/// Take back the latest change to the agent's files. Owner only.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/undo",
    params(Permitted),
    request_body = Option<Undo>,
    responses((status = OK, description = "The new `operation`, and the one `taken_back`", body = Object))
)]
async fn undo(
    State(api): State<Api>,
    _: OwnerOnly,
    Permitted { agent }: Permitted,
    Body(Undo { conversation }): Body<Undo>,
) -> Answer<Reverted> {
    api.answer(|service| async move { service.undo(&agent, conversation.as_deref()).await }).await
}
