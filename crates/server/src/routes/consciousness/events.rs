use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use ingrain_awareness::{LogId, NewEvent, Selection};
use ingrain_service::Caller;
use ingrain_text::non_blank;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::stream;
use crate::error::{Answer, ApiError};
use crate::extract::{Body, Query, header_text};
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(record_event)).routes(routes!(list_events))
}

#[derive(Deserialize, ToSchema)]
struct PostedEvent {
    agent_id: String,
    /// `prediction`, `prediction_error`, `uncertainty`, `new_insight`, `reaction` or `identity_shift`.
    #[serde(rename = "type")]
    kind: String,
    /// Any object. A prediction's is `{context, predicted, actual?, topic?, confidence?, tolerance?}`.
    #[serde(default)]
    #[schema(value_type = Object)]
    data: Value,
}

#[derive(Serialize, ToSchema)]
struct EventRecorded {
    #[schema(value_type = String, example = "evt_42")]
    log_id: LogId,
    recorded: bool,
}

/// Add an event to the log that all agents share.
#[utoipa::path(
    post,
    path = "/consciousness/event",
    request_body = PostedEvent,
    responses((status = OK, description = "The event is durable", body = EventRecorded))
)]
async fn record_event(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Body(PostedEvent { agent_id, kind, data }): Body<PostedEvent>,
) -> Answer<EventRecorded> {
    let (service, event) = (api.service.clone(), NewEvent::new(kind.parse()?, data)?);
    let log_id = api.finish(async move { service.record_event(&caller, &agent_id, &event).await }).await?;
    Ok(Json(EventRecorded { log_id, recorded: true }))
}

/// All are text, so that an empty one counts as absent.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct EventQuery {
    agent_id: Option<String>,
    /// One type, or several with commas between.
    #[serde(rename = "type")]
    kinds: Option<String>,
    /// A `log_id`, Unix seconds or an RFC 3339 time.
    after: Option<String>,
    /// A time as for `after`, to keep while `after` pages on.
    since: Option<String>,
    /// A `log_id`.
    before: Option<String>,
    /// `asc`, the default, or `desc`.
    order: Option<String>,
    /// From 1 to 1,000; by default 100.
    #[param(value_type = Option<usize>)]
    limit: Option<String>,
    /// `true` for server-sent events, as with `Accept: text/event-stream`.
    #[param(value_type = Option<bool>)]
    stream: Option<String>,
}

fn given(parameter: &Option<String>) -> Option<String> {
    parameter.as_deref().and_then(non_blank)
}

impl EventQuery {
    fn selection(&self) -> Result<Selection, ApiError> {
        let mut selection = Selection { agent: given(&self.agent_id), ..Selection::default() };
        for kind in self.kinds.iter().flat_map(|kinds| kinds.split(',')).filter_map(non_blank) {
            selection.types.push(kind.parse()?);
        }
        for start in [&self.since, &self.after].into_iter().filter_map(given) {
            selection.start_after(&start)?;
        }
        selection.before = given(&self.before).map(|id| id.parse()).transpose()?;
        selection.newest_first = match given(&self.order).as_deref() {
            None | Some("asc") => false,
            Some("desc") => true,
            Some(other) => {
                return Err(ApiError::invalid(format!("`order` must be asc or desc, not `{other}`")));
            }
        };
        if let Some(limit) = given(&self.limit) {
            selection.limit =
                limit.parse().map_err(|_| ApiError::invalid("`limit` must be a whole number"))?;
        }
        Ok(selection)
    }
}

/// Read the shared log, a page at a time or as a live stream.
#[utoipa::path(
    get,
    path = "/consciousness/events",
    params(EventQuery),
    responses((status = OK, description = "`{events: [{log_id, ts, agent_id, type, data}], next}`", body = Object))
)]
async fn list_events(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Extension(stop): Extension<CancellationToken>,
    headers: HeaderMap,
    Query(query): Query<EventQuery>,
) -> Result<Response, ApiError> {
    let mut selection = query.selection()?;
    let is_live = given(&query.stream).is_some_and(|flag| flag == "1" || flag.eq_ignore_ascii_case("true"))
        || header_text(&headers, header::ACCEPT.as_str())?
            .is_some_and(|it| it.starts_with("text/event-stream"));
    if !is_live {
        return Ok(Json(api.service.events(&caller, &selection).await?).into_response());
    }
    if let Some(last_seen) = header_text(&headers, "Last-Event-ID")? {
        selection.after = Some(last_seen.parse()?);
    }
    let events = api.service.follow_events(&caller, &selection).await?;
    Ok(stream::respond(api, events, &headers, stop))
}
