//! The shared log as server-sent events.

use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use ingrain_awareness::SharedEvent;
use ingrain_service::awareness::EventStream;
use ingrain_service::{Service, ServiceError};
use tokio_util::sync::CancellationToken;

use crate::access::bearer;
use crate::error::ApiError;
use crate::state::Api;

struct Listener {
    service: Service,
    events: EventStream,
    token: Option<String>,
}

impl Listener {
    /// A stream may outlive its token.
    async fn next(&mut self) -> Result<Vec<SharedEvent>, ServiceError> {
        let events = self.events.next().await?;
        self.service.authenticate(self.token.as_deref()).await.map(|_| events)
    }
}

/// It ends when the server is told to stop, or after an `error` event.
pub fn respond(api: Api, events: EventStream, headers: &HeaderMap, stop: CancellationToken) -> Response {
    let listener = Listener { service: api.service, events, token: bearer(headers).map(str::to_owned) };
    let batches = stream::unfold(Some(listener), |listener| async {
        let mut listener = listener?;
        Some(match listener.next().await {
            Ok(events) => {
                let sent =
                    |event: &SharedEvent| Event::default().id(event.log_id.to_string()).json_data(event);
                (events.iter().map(sent).collect(), Some(listener))
            }
            Err(error) => (vec![Event::default().event("error").json_data(ApiError::from(error))], None),
        })
    });
    // The comment makes proxies and clients pass the status on before the first event.
    let opening = stream::iter([Ok(Event::default().comment("listening"))]);
    let all = opening.chain(batches.flat_map(stream::iter)).take_until(stop.cancelled_owned());
    let live = Sse::new(all).keep_alive(KeepAlive::new().interval(api.patience.silence));
    ([("x-accel-buffering", "no")], live).into_response()
}
