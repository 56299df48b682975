use axum::Extension;
use axum::extract::State;
use ingrain_awareness::Anchor;
use ingrain_service::Caller;
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::error::Answer;
use crate::extract::{Body, Query};
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(get_anchor, set_anchor))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfAgent {
    /// The agent's name.
    pub agent_id: String,
}

/// The agent's three anchors.
#[utoipa::path(
    get,
    path = "/consciousness/anchor",
    params(OfAgent),
    responses((status = OK, description = "`{L3: {name, creator, platform}, L2, L1}`", body = Object))
)]
async fn get_anchor(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Query(OfAgent { agent_id }): Query<OfAgent>,
) -> Answer<Anchor> {
    api.answer(|service| async move { service.anchor(&caller, &agent_id).await }).await
}

#[derive(Deserialize, ToSchema)]
struct AnchorChange {
    agent_id: String,
    /// `L1`, `L2` or `L3`.
    #[schema(value_type = String)]
    layer: Value,
    key: String,
    /// Any JSON; null removes the key.
    // Without this, a forgotten `value` would read as null.
    #[serde(deserialize_with = "Value::deserialize")]
    value: Value,
}

/// Set one key of an anchor. A key of L3 is set once, and changing it is a 409.
#[utoipa::path(
    post,
    path = "/consciousness/anchor",
    request_body = AnchorChange,
    responses((status = OK, description = "The anchors as they now are", body = Object))
)]
async fn set_anchor(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Body(AnchorChange { agent_id, layer, key, value }): Body<AnchorChange>,
) -> Answer<Anchor> {
    let layer = layer.to_string().trim_matches('"').parse()?;
    api.answer(|service| async move { service.set_anchor(&caller, &agent_id, layer, &key, value).await })
        .await
}
