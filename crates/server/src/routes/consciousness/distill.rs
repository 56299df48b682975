use axum::Extension;
use axum::extract::State;
use ingrain_awareness::SessionDistilled;
use ingrain_service::Caller;
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::error::Answer;
use crate::extract::Body;
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(distill_session))
}

#[derive(Deserialize, ToSchema)]
struct SessionToDistill {
    agent_id: String,
    /// Each is `{type, data}`, `{role, content}` or text. Without any, what is new in the agent's log
    /// and conversations is distilled.
    session_events: Option<Vec<Value>>,
}

/// Turn a session into notes in the agent's memory.
#[utoipa::path(
    post,
    path = "/consciousness/distill",
    request_body = SessionToDistill,
    responses((status = OK, description = "`{distilled, memory_file, insights_count}`", body = Object))
)]
async fn distill_session(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    Body(SessionToDistill { agent_id, session_events }): Body<SessionToDistill>,
) -> Answer<SessionDistilled> {
    let events = session_events.unwrap_or_default();
    api.answer(|service| async move { service.distill_session(&caller, &agent_id, &events).await }).await
}
