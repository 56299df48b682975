use axum::extract::State;
use axum::{Extension, Json};
use ingrain_awareness::Verification;
use ingrain_service::Caller;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::anchor::OfAgent;
use crate::error::Answer;
use crate::extract::{Body, Query};
use crate::state::Api;

const LISTED: usize = 100;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(verify_prediction)).routes(routes!(list_predictions))
}

#[derive(Deserialize, ToSchema)]
struct PredictionOutcome {
    /// The prediction's `log_id`.
    prediction_id: String,
    /// What happened: text, a number or a boolean.
    actual: Value,
}

/// Compare a prediction with what happened. Only the first time counts.
#[utoipa::path(
    post,
    path = "/consciousness/verify",
    request_body = PredictionOutcome,
    responses((status = OK, description = "`{match, error_analysis, adjustment, method, error, actual}`", body = Object))
)]
async fn verify_prediction(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Body(PredictionOutcome { prediction_id, actual }): Body<PredictionOutcome>,
) -> Answer<Verification> {
    api.answer(|service| async move { service.verify_prediction(&caller, &prediction_id, &actual).await })
        .await
}

/// The agent's latest predictions, and its self-model.
#[utoipa::path(
    get,
    path = "/consciousness/predictions",
    params(OfAgent),
    responses((status = OK, description = "`{predictions, self_model}`", body = Object))
)]
async fn list_predictions(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Query(OfAgent { agent_id }): Query<OfAgent>,
) -> Answer<Value> {
    caller.may_use(&agent_id)?;
    let predictions = api.service.predictions(&agent_id, LISTED).await?;
    Ok(Json(json!({"predictions": predictions, "self_model": api.service.self_model(&agent_id).await?})))
}
