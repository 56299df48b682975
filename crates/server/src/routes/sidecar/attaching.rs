//! What `ingrain attach` asks of a server.

use axum::extract::State;
use axum::{Extension, Json};
use ingrain_service::Caller;
use ingrain_service::sidecar::{Attached, Attaching, RuleFiles};
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::Permitted;
use crate::error::Answer;
use crate::extract::Body;
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(attach)).routes(routes!(detach)).routes(routes!(rule_files))
}

/// Issue a host's tokens. Owner only.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/attach",
    params(Permitted),
    request_body = Attaching,
    responses((status = OK, description = "The tokens, shown this once", body = Attached))
)]
async fn attach(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Extension(caller): Extension<Caller>,
    Body(asked): Body<Attaching>,
) -> Answer<Attached> {
    api.answer(|service| async move { service.attach(&caller, &agent, asked).await }).await
}

/// Give up a host's tokens.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/detach",
    params(Permitted),
    request_body = Attached,
    responses((status = OK, description = "They are revoked", body = Object))
)]
async fn detach(State(api): State<Api>, _: Permitted, Body(tokens): Body<Attached>) -> Answer<Value> {
    let service = api.service.clone();
    api.finish(async move { service.detach(&tokens).await }).await?;
    Ok(Json(json!({})))
}

/// The files of the rules in force, for a host to work from while it is offline.
#[utoipa::path(
    get,
    path = "/v1/agents/{agent}/rule-files",
    params(Permitted),
    responses((status = OK, description = "The files and their version", body = RuleFiles))
)]
async fn rule_files(State(api): State<Api>, Permitted { agent }: Permitted) -> Answer<RuleFiles> {
    Ok(Json(api.service.rule_files(&agent).await?))
}
