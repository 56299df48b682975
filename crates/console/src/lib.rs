//! The web console: static files, and small JSON routes over the service. It guards its own routes,
//! as a browser brings a cookie and no token.

mod api;
mod assets;
mod guard;
mod host;
mod markdown;
mod sign_in;

use axum::extract::DefaultBodyLimit;
use axum::response::Redirect;
use axum::routing::get;
use axum::{Router, middleware};
use ingrain_service::Service;

pub use host::Host;
pub use sign_in::sign_in_link;

/// Each request must bring an `Arc<dyn Host>` among its extensions.
pub fn routes(service: Service) -> Router {
    let guarded = Router::new()
        .nest("/console/api", api::routes())
        .merge(assets::routes(assets::PRIVATE))
        .layer(DefaultBodyLimit::max(guard::MAX_BODY_BYTES))
        .route_layer(middleware::from_fn_with_state(service.clone(), guard::admit));
    let to_the_console = get(|| async { Redirect::to("/console/") });
    Router::new()
        .route("/", to_the_console.clone())
        .route("/console", to_the_console)
        .merge(sign_in::routes())
        .merge(assets::routes(assets::PUBLIC))
        .merge(guarded)
        .route_layer(middleware::from_fn(guard::protect))
        .with_state(service)
}
