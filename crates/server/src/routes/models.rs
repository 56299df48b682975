//! Agents, under the name by which OpenAI's clients know them.

use axum::extract::State;
use axum::{Extension, Json};
use ingrain_service::Caller;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::Permitted;
use crate::error::Answer;
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(list_models)).routes(routes!(get_model))
}

#[derive(Serialize, ToSchema)]
struct Model {
    /// The agent's name.
    id: String,
    object: &'static str,
    /// Always 0.
    created: i64,
    owned_by: &'static str,
}

impl Model {
    fn named(id: String) -> Self {
        Self { id, object: "model", created: 0, owned_by: "ingrain" }
    }
}

#[derive(Serialize, ToSchema)]
struct Models {
    object: &'static str,
    data: Vec<Model>,
}

/// The agents that this token may use.
#[utoipa::path(get, path = "/v1/models", responses((status = OK, description = "By name", body = Models)))]
async fn list_models(State(api): State<Api>, Extension(caller): Extension<Caller>) -> Answer<Models> {
    let names = api.service.agent_names().await?.into_iter().filter(|name| caller.may_use(name).is_ok());
    Ok(Json(Models { object: "list", data: names.map(Model::named).collect() }))
}

/// One agent.
#[utoipa::path(
    get,
    path = "/v1/models/{agent}",
    params(Permitted),
    responses((status = OK, description = "The agent", body = Model))
)]
async fn get_model(State(api): State<Api>, Permitted { agent }: Permitted) -> Answer<Model> {
    Ok(Json(Model::named(api.service.agent(&agent).await?.name.to_string())))
}
