use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::OwnerOnly;
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(metrics))
}

/// Turns, their time and tokens, for Prometheus. Owner only.
#[utoipa::path(
    get,
    path = "/metrics",
    responses((status = OK, description = "Since this node started", body = String, content_type = "application/openmetrics-text"))
)]
async fn metrics(State(api): State<Api>, _: OwnerOnly) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], api.service.metrics())
}
