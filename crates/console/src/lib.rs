//! The web console.

pub fn routes(_: ingrain_service::Service) -> axum::Router {
    axum::Router::new()
}

pub async fn sign_in_link(
    _: &ingrain_service::Service,
    base_url: &str,
) -> Result<String, ingrain_service::ServiceError> {
    Ok(format!("{base_url}/console"))
}
