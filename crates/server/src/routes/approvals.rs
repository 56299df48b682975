//! The owner's inbox.

use axum::Json;
use axum::extract::State;
use ingrain_service::Caller;
use ingrain_store::{Approval, Decision};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::{Namespace, OwnerOnly};
use crate::error::Answer;
use crate::extract::{Body, Path, Query};
use crate::state::Api;
use crate::turn::{TurnSummary, unless_cancelled};

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(list_approvals)).routes(routes!(decide))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// Only this agent's.
    agent: Option<String>,
    /// Include those already answered.
    all: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct Approvals {
    /// Each has `id`, `agent`, `conversation`, `question`, `detail`, `status` and `asked_at`.
    #[schema(value_type = Vec<Object>)]
    approvals: Vec<Approval>,
}

/// The calls that wait for an answer. Owner only.
#[utoipa::path(
    get,
    path = "/v1/approvals",
    params(Filter),
    responses((status = OK, description = "The inbox", body = Approvals))
)]
async fn list_approvals(
    State(api): State<Api>,
    _: OwnerOnly,
    Query(Filter { agent, all }): Query<Filter>,
) -> Answer<Approvals> {
    Ok(Json(Approvals {
        approvals: api.service.store().approvals(agent.as_deref(), all != Some(true)).await?,
    }))
}

#[derive(Deserialize, ToSchema)]
struct ApprovalAnswer {
    /// `allow_once`, `allow_always` or `deny`.
    #[schema(value_type = String)]
    decision: Decision,
}

#[derive(Serialize, ToSchema)]
struct Resumed {
    reply: String,
    ingrain: TurnSummary,
}

/// Answer a waiting call, and let its turn go on. Owner only.
#[utoipa::path(
    post,
    path = "/v1/approvals/{id}",
    params(("id" = i64, Path, description = "The approval's id")),
    request_body = ApprovalAnswer,
    responses((status = OK, description = "The rest of the turn", body = Resumed))
)]
async fn decide(
    State(api): State<Api>,
    _: OwnerOnly,
    Path(id): Path<i64>,
    Body(ApprovalAnswer { decision }): Body<ApprovalAnswer>,
) -> Answer<Resumed> {
    // An answer is given once, so its turn goes on even if the client goes away.
    let (service, cancel) = (api.service.clone(), api.cancellation());
    let report = api
        .finish(async move { unless_cancelled(service.decide(id, decision, &|_| {}, &cancel).await?) })
        .await?;
    Ok(Json(Resumed {
        ingrain: TurnSummary::of(&report, Namespace::of(&Caller::Owner)),
        reply: report.reply,
    }))
}
