use axum::extract::State;
use axum::{Extension, Json};
use ingrain_memory::{Episode, Recalled};
use ingrain_service::Caller;
use ingrain_text::Origin;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::{Namespace, Permitted};
use crate::error::{Answer, ApiError};
use crate::extract::{Body, Query};
use crate::state::Api;

const USUAL_RESULTS: usize = 10;
const MOST_RESULTS: usize = 1000;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(add_episodes)).routes(routes!(search_memory))
}

#[derive(Deserialize, ToSchema)]
struct Episodes {
    conversation: String,
    /// Each is `{id, speaker, text, at?}`, with `at` in RFC 3339.
    #[schema(value_type = Vec<Object>)]
    messages: Vec<Episode>,
}

#[derive(Serialize, ToSchema)]
struct EpisodesAdded {
    /// How many of the messages were new.
    added: usize,
}

/// Remember a conversation that took place elsewhere.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/episodes",
    params(Permitted),
    request_body = Episodes,
    responses((status = OK, description = "The messages are searchable", body = EpisodesAdded))
)]
async fn add_episodes(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Extension(caller): Extension<Caller>,
    Body(Episodes { conversation, messages }): Body<Episodes>,
) -> Answer<EpisodesAdded> {
    let memory = api.service.agent(&agent).await?.memory.clone();
    let conversation = Namespace::of(&caller).stored(&conversation);
    let origin = messages.iter().map(|message| voucher(&caller, message)).min().unwrap_or(caller.origin());
    let adding = async move { Ok(memory.add_episodes(&conversation, messages, origin).await?) };
    Ok(Json(EpisodesAdded { added: api.finish(adding).await? }))
}

/// How far the caller vouches for a message. One guest makes all of a relay's post a guest's.
fn voucher(caller: &Caller, message: &Episode) -> Origin {
    match (caller, message.speaker.to_lowercase().as_str()) {
        (Caller::Owner | Caller::Agent(_), _) => caller.origin(),
        // Memory trusts these no further than the agent, whoever posts them.
        (_, "assistant" | "tool") => Origin::Owner,
        (_, "user" | "owner") => caller.speaker(None),
        (_, sender) => caller.speaker(Some(sender)),
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    /// Words or a question, in any language.
    q: String,
    /// From 1 to 1,000; by default 10.
    limit: Option<usize>,
    /// Look in this project's memory too.
    project: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Found {
    /// Each has `id`, `kind`, `text` and `score`, and says when, where and by whom it was said.
    #[schema(value_type = Vec<Object>)]
    results: Vec<Recalled>,
}

/// Search the agent's memory.
#[utoipa::path(
    get,
    path = "/v1/agents/{agent}/memory/search",
    params(Permitted, Search),
    responses((status = OK, description = "The best match first", body = Found))
)]
async fn search_memory(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Query(Search { q, limit, project }): Query<Search>,
) -> Answer<Found> {
    let memory = api.service.agent(&agent).await?.memory.clone();
    let limit = limit.unwrap_or(USUAL_RESULTS);
    if q.trim().is_empty() {
        return Err(ApiError::invalid("`q` is empty; say what to look for"));
    }
    if !(1..=MOST_RESULTS).contains(&limit) {
        return Err(ApiError::invalid(format!("`limit` must be from 1 to {MOST_RESULTS}")));
    }
    let project = project.filter(|project| !project.is_empty());
    Ok(Json(Found { results: memory.search(&q, project.as_deref(), limit).await? }))
}
