//! Each feature owns its routes; this only lists them.

mod approvals;
mod confidence;
mod consciousness;
mod drive;
mod health;
mod intentions;
mod learning;
mod memory;
mod metrics;
mod models;
mod openapi;
mod proposals;
mod remote;
mod rules;
mod sidecar;

use axum::http::{Method, StatusCode, Uri};
use axum::{Router, middleware};
use ingrain_service::ErrorKind;
use ingrain_text::preview;
use utoipa_axum::router::OpenApiRouter;

use crate::error::ApiError;
use crate::state::Api;
use crate::{access, chat};

fn documented() -> OpenApiRouter<Api> {
    let features = [
        health::routes(),
        metrics::routes(),
        openapi::routes(),
        models::routes(),
        chat::routes(),
        learning::routes(),
        rules::routes(),
        memory::routes(),
        approvals::routes(),
        proposals::routes(),
        confidence::routes(),
        consciousness::routes(),
        drive::routes(),
        intentions::routes(),
        sidecar::routes(),
        remote::routes(),
    ];
    features.into_iter().fold(OpenApiRouter::new(), OpenApiRouter::merge)
}

pub fn all(api: Api) -> Router {
    // The console admits by its own cookie too, so it stands outside the check for a token.
    let console = api.console();
    Router::from(documented())
        .with_state(api.clone())
        .merge(ingrain_mcp_server::routes(api.service.clone()))
        .fallback(unknown_path)
        .method_not_allowed_fallback(unknown_method)
        .layer(middleware::from_fn_with_state(api, access::admit))
        .merge(console)
}

async fn unknown_path(uri: Uri) -> ApiError {
    let path = preview(uri.path(), 120);
    let cure = "a client's base URL must end in /v1, and GET /openapi.json lists the routes";
    ApiError::new(ErrorKind::NotFound, format!("there is no route {path}; {cure}"))
}

async fn unknown_method(method: Method) -> ApiError {
    ApiError::invalid(format!("this route does not take {method}; the Allow header says what it does take"))
        .with_status(StatusCode::METHOD_NOT_ALLOWED)
}
