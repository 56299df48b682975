use axum::extract::State;
use axum::{Extension, Json};
use ingrain_service::Caller;
use ingrain_service::intentions::{Added, Briefing, Intention, NewFollowup, NewTask, TaskAction};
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
        .routes(routes!(list_intentions, add_intention))
        .routes(routes!(get_intention, steer_intention))
        .routes(routes!(answer_intention))
        .routes(routes!(add_followup))
        .routes(routes!(get_briefing))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// Include the latest closed ones.
    #[serde(default)]
    all: bool,
}

#[derive(Serialize, ToSchema)]
struct Intentions {
    intentions: Vec<Intention>,
}

#[derive(Deserialize, ToSchema)]
struct Steering {
    action: TaskAction,
}

#[derive(Deserialize, ToSchema)]
struct OwnersAnswer {
    /// An option's letter, or any words.
    text: String,
}

/// Tasks, reminders, follow-ups and questions.
#[utoipa::path(
    get,
    path = "/v1/agents/{agent}/intentions",
    params(Permitted, Listing),
    responses((status = OK, description = "The owner's first", body = Intentions))
)]
async fn list_intentions(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Query(listing): Query<Listing>,
) -> Answer<Intentions> {
    Ok(Json(Intentions { intentions: api.service.intentions(&agent, listing.all).await? }))
}

/// Set a task or a reminder. For the owner's token.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/intentions",
    params(Permitted),
    request_body = NewTask,
    responses((status = OK, description = "What was set, with its exact time", body = Added))
)]
async fn add_intention(
    State(api): State<Api>,
    _: OwnerOnly,
    Permitted { agent }: Permitted,
    Body(task): Body<NewTask>,
) -> Answer<Added> {
    api.answer(|service| async move { service.add_task(&agent, task).await }).await
}

/// One intention, with how its latest run ended.
#[utoipa::path(
    get,
    path = "/v1/agents/{agent}/intentions/{id}",
    params(Permitted, ("id" = i64, Path, description = "Its number")),
    responses((status = OK, description = "The intention", body = Intention))
)]
async fn get_intention(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Path((_, id)): Path<(String, i64)>,
) -> Answer<Intention> {
    Ok(Json(api.service.pool(&agent).await?.get(id).await?))
}

/// Cancel, pause or enable it, or mark it done. Other tokens may only close what the owner did not set.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/intentions/{id}",
    params(Permitted, ("id" = i64, Path, description = "Its number")),
    request_body = Steering,
    responses((status = OK, description = "The intention as it now stands", body = Intention))
)]
async fn steer_intention(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Permitted { agent }: Permitted,
    Path((_, id)): Path<(String, i64)>,
    Body(Steering { action }): Body<Steering>,
) -> Answer<Intention> {
    api.answer(|service| async move { service.steer_task(&agent, id, action, caller.origin()).await }).await
}

/// Answer a question. For the owner's token.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/intentions/{id}/answer",
    params(Permitted, ("id" = i64, Path, description = "The question's number")),
    request_body = OwnersAnswer,
    responses((status = OK, description = "The intention as it now stands", body = Intention))
)]
async fn answer_intention(
    State(api): State<Api>,
    _: OwnerOnly,
    Permitted { agent }: Permitted,
    Path((_, id)): Path<(String, i64)>,
    Body(OwnersAnswer { text }): Body<OwnersAnswer>,
) -> Answer<Intention> {
    api.answer(|service| async move { service.answer_question(&agent, id, &text).await }).await
}

/// Set a follow-up. One that the owner did not set expires seven days late.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/followups",
    params(Permitted),
    request_body = NewFollowup,
    responses((status = OK, description = "The follow-up", body = Added))
)]
async fn add_followup(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Permitted { agent }: Permitted,
    Body(followup): Body<NewFollowup>,
) -> Answer<Added> {
    api.answer(|service| async move { service.add_followup(&agent, followup, caller.origin()).await }).await
}

/// What was done, learned and is waiting since the last briefing. It makes no model call.
#[utoipa::path(
    get,
    path = "/v1/agents/{agent}/briefing",
    params(Permitted),
    responses((status = OK, description = "The next briefing as it stands", body = Briefing))
)]
async fn get_briefing(State(api): State<Api>, Permitted { agent }: Permitted) -> Answer<Briefing> {
    Ok(Json(api.service.briefing(&agent).await?))
}
