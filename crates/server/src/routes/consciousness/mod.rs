//! The consciousness API: the shared event log, predictions, anchors and distillation.

mod anchor;
mod distill;
mod events;
mod predictions;
mod stream;

use utoipa_axum::router::OpenApiRouter;

use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    let parts = [events::routes(), predictions::routes(), anchor::routes(), distill::routes()];
    parts.into_iter().fold(OpenApiRouter::new(), OpenApiRouter::merge)
}
