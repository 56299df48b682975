//! The drive. An agent's token may take suggestions and bring evidence.

use axum::extract::State;
use axum::{Extension, Json};
use ingrain_drive::{
    AuditLine, CycleReport, GateReport, Levels, Mindstate, Resolution, Resolved, Satisfied, Satisfy, Status,
};
use ingrain_service::Caller;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::{OwnerOnly, Permitted};
use crate::error::Answer;
use crate::extract::{Body, Path, Query};
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(drive_status))
        .routes(routes!(drive_history))
        .routes(routes!(drive_cycle))
        .routes(routes!(drive_satisfy))
        .routes(routes!(drive_gate))
        .routes(routes!(drive_resolve))
        .routes(routes!(drive_run))
        .routes(routes!(drive_mindstate))
        .routes(routes!(drive_audit))
}

/// Each need's satisfaction, tension and probability, and the gate.
#[utoipa::path(get, path = "/v1/agents/{agent}/drive/status", params(Permitted), responses((status = OK, description = "`needs`, `gate`, `tier` and `pending`", body = Object)))]
async fn drive_status(State(api): State<Api>, Permitted { agent }: Permitted) -> Answer<Status> {
    Ok(Json(api.service.drive_status(&agent).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Span {
    /// How far back; 168 when absent.
    hours: Option<u16>,
}

#[derive(Serialize)]
struct History {
    history: Vec<Levels>,
}

/// The needs over time, for a chart.
#[utoipa::path(get, path = "/v1/agents/{agent}/drive/history", params(Permitted, Span), responses((status = OK, description = "`history`: points with `at` and `needs`, oldest first", body = Object)))]
async fn drive_history(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Query(span): Query<Span>,
) -> Answer<History> {
    let since =
        api.service.store().now().checked_sub(SignedDuration::from_hours(span.hours.unwrap_or(168).into()));
    Ok(Json(History { history: api.service.drive_history(&agent, since.unwrap_or(Timestamp::MIN)).await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CycleRequest {
    /// Makes the choices repeatable.
    seed: Option<u64>,
}

/// Run a cycle. It only proposes, and calls no model.
#[utoipa::path(post, path = "/v1/agents/{agent}/drive/cycle", params(Permitted), request_body = Option<CycleRequest>, responses((status = OK, description = "`actions`, each with its `brief`, `material` and `evidence`; or `blocked_by`", body = Object)))]
async fn drive_cycle(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Body(request): Body<CycleRequest>,
) -> Answer<CycleReport> {
    api.answer(|service| async move { service.drive_cycle(&agent, request.seed).await }).await
}

/// Mark a need satisfied, without evidence. Owner only.
#[utoipa::path(post, path = "/v1/agents/{agent}/drive/satisfy", params(Permitted), request_body = Satisfy, responses((status = OK, description = "`need`, `before`, `satisfaction` and the actions `completed`", body = Object)))]
async fn drive_satisfy(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Extension(caller): Extension<Caller>,
    Body(satisfy): Body<Satisfy>,
) -> Answer<Satisfied> {
    api.answer(|service| async move { service.drive_satisfy(&caller, &agent, satisfy).await }).await
}

/// The pending actions, and the execution rate.
#[utoipa::path(get, path = "/v1/agents/{agent}/drive/gate", params(Permitted), responses((status = OK, description = "`gate`, `pending`, `execution_rate` and `recent`", body = Object)))]
async fn drive_gate(State(api): State<Api>, Permitted { agent }: Permitted) -> Answer<GateReport> {
    Ok(Json(api.service.drive_gate(&agent).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Numbered {
    agent: String,
    /// The pending action's id.
    id: u64,
}

/// Bring evidence for a pending action, or fail, defer or abandon it. Refused evidence is a 409.
#[utoipa::path(post, path = "/v1/agents/{agent}/drive/gate/{id}", params(Numbered), request_body = Resolution, responses((status = OK, description = "Its `outcome`, `evidence` and `detail`", body = Object)))]
async fn drive_resolve(
    State(api): State<Api>,
    _: Permitted,
    Path(Numbered { agent, id }): Path<Numbered>,
    Extension(caller): Extension<Caller>,
    Body(resolution): Body<Resolution>,
) -> Answer<Resolved> {
    api.answer(|service| async move { service.drive_resolve(&caller, &agent, id, resolution).await }).await
}

#[derive(Serialize)]
struct Ran {
    resolved: Vec<Resolved>,
}

/// Have the runtime carry a pending action out. One that calls a model needs the owner's token.
#[utoipa::path(post, path = "/v1/agents/{agent}/drive/gate/{id}/run", params(Numbered), responses((status = OK, description = "`resolved`, which is empty while it waits for an approval", body = Object)))]
async fn drive_run(
    State(api): State<Api>,
    _: Permitted,
    Path(Numbered { agent, id }): Path<Numbered>,
    Extension(caller): Extension<Caller>,
) -> Answer<Ran> {
    api.answer(
        |service| async move { Ok(Ran { resolved: service.drive_run(&caller, &agent, Some(id)).await? }) },
    )
    .await
}

/// What MINDSTATE.md holds. Owner only.
#[utoipa::path(get, path = "/v1/agents/{agent}/drive/mindstate", params(Permitted), responses((status = OK, description = "The sections, as lists of lines", body = Object)))]
async fn drive_mindstate(
    State(api): State<Api>,
    _: OwnerOnly,
    Permitted { agent }: Permitted,
) -> Answer<Mindstate> {
    Ok(Json(api.service.drive(&agent).await?.mindstate().await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Latest {
    /// 50 when absent.
    limit: Option<u16>,
}

#[derive(Serialize)]
struct Audit {
    events: Vec<AuditLine>,
}

/// The latest changes of state, redacted. Owner only.
#[utoipa::path(get, path = "/v1/agents/{agent}/drive/audit", params(Permitted, Latest), responses((status = OK, description = "`events`, oldest first", body = Object)))]
async fn drive_audit(
    State(api): State<Api>,
    _: OwnerOnly,
    Permitted { agent }: Permitted,
    Query(latest): Query<Latest>,
) -> Answer<Audit> {
    let drive = api.service.drive(&agent).await?;
    Ok(Json(Audit { events: drive.audit(latest.limit.unwrap_or(50).into()).await? }))
}
