//! `/mcp`. It has no sessions, so any node serves any request.

use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Extension, Json, Router};
use ingrain_service::{Caller, DEFAULT_AGENT, Service};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::json;

use crate::Backend;

const MAX_BODY_BYTES: usize = 8 * 1024 * 1024;
/// Programs send no Origin. Of web pages, only those served from the browser's own machine get in.
const ORIGINS: [&str; 3] = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

/// Must stand behind the check for a token, which supplies the [`Caller`].
pub fn routes(service: Service) -> Router {
    Router::new().route("/mcp", any(serve)).with_state(service)
}

#[derive(Deserialize)]
struct Choice {
    agent: Option<String>,
}

async fn serve(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Query(Choice { agent }): Query<Choice>,
    request: Request,
) -> Response {
    let agent = agent.unwrap_or_else(|| caller.agent().unwrap_or(DEFAULT_AGENT).to_owned());
    if let Err(refusal) = caller.may_use(&agent) {
        let error = json!({"error": {"message": refusal.message, "type": "permission_error"}});
        return (StatusCode::FORBIDDEN, Json(error)).into_response();
    }
    // A proxy sends a Host of its own, and a page that rebinds a name still has no token.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_allowed_origins(ORIGINS)
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_BODY_BYTES);
    let backend = Backend::Local { service, agent };
    let sessions = Arc::new(NeverSessionManager::default());
    StreamableHttpService::new(move || Ok(backend.clone()), sessions, config)
        .handle(request)
        .await
        .into_response()
}
