//! Memory, rules, confidence, predictions and the drive, as an MCP server.

pub fn routes(_: ingrain_service::Service) -> axum::Router {
    axum::Router::new()
}
