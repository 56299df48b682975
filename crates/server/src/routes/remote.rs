//! The way in for a terminal on another machine.

use std::convert::Infallible;

use axum::Extension;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::stream;
use ingrain_service::ErrorKind;
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::mpsc::unbounded_channel;
use tokio::task::spawn_blocking;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::OwnerOnly;
use crate::error::ApiError;
use crate::extract::Body;
use crate::server::TerminalHost;
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(terminal))
}

/// Run a command or a chat turn for an `ingrain` of the same version that has INGRAIN_URL set. Owner only.
#[utoipa::path(
    post,
    path = "/v1/terminal",
    request_body = Object,
    responses((status = OK, description = "What it prints, as it comes", content_type = "text/event-stream"))
)]
async fn terminal(
    State(api): State<Api>,
    _: OwnerOnly,
    Extension(host): Extension<Option<TerminalHost>>,
    Body(errand): Body<Value>,
) -> Result<impl IntoResponse, ApiError> {
    let host = host.ok_or_else(|| ApiError::new(ErrorKind::NotFound, "this server hosts no terminals"))?;
    let (service, cancel, (frames, received)) =
        (api.service.clone(), api.cancellation(), unbounded_channel());
    let hang_up = cancel.clone().drop_guard();
    // A command is written for one thread, so it gets one.
    api.spawn(spawn_blocking(move || Handle::current().block_on(host(service, errand, frames, cancel))));
    let events = stream::unfold((received, hang_up), |(mut received, hang_up)| async move {
        let event = Event::default().data(received.recv().await?);
        Some((Ok::<_, Infallible>(event), (received, hang_up)))
    });
    let keep_alive = KeepAlive::new().interval(api.patience.silence);
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(keep_alive)))
}
