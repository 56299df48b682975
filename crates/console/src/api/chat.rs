use axum::extract::Query;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use ingrain_agent::{Input, TurnRequest};
use ingrain_service::overview::{CONSOLE, Exchange};
use ingrain_service::{Caller, ErrorKind, Feedback, Service};
use ingrain_store::new_id;
use serde::Deserialize;
use serde_json::json;

use super::stream::Running;
use super::{Answer, ById, Chosen, Paging, answer};
use crate::host::{Refusal, SharedHost};
use crate::markdown;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/conversations", get(conversations))
        .route("/transcript", get(transcript))
        .route("/send", post(send))
        .route("/stop", post(stop))
        .route("/feedback", post(feedback))
}

async fn conversations(chosen: Chosen) -> Answer {
    answer(chosen.service.console_conversations(chosen.name()).await?)
}

async fn transcript(
    chosen: Chosen,
    Extension(running): Extension<Running>,
    Query(ById { id }): Query<ById>,
    Query(Paging { before }): Query<Paging>,
) -> Answer {
    let busy = running.is_busy(&id);
    let page = chosen.service.transcript(chosen.name(), &id, before).await?;
    let rendered =
        |exchange: Exchange| json!({"html": markdown::to_html(&exchange.reply), "exchange": exchange});
    let items: Vec<_> = page.items.into_iter().map(rendered).collect();
    let mut waiting = chosen.service.store().approvals(Some(chosen.name()), true).await?;
    waiting.retain(|approval| approval.conversation.as_ref() == Some(&id));
    answer(json!({"items": items, "older": page.older, "waiting": waiting, "busy": busy}))
}

#[derive(Deserialize)]
struct Message {
    conversation: Option<String>,
    text: String,
}

async fn send(
    chosen: Chosen,
    Extension(host): Extension<SharedHost>,
    Extension(running): Extension<Running>,
    Json(Message { conversation, text }): Json<Message>,
) -> Result<Response, Refusal> {
    let conversation = conversation.unwrap_or_else(|| new_id(CONSOLE));
    // A guest may read another channel's history, which the owner's private turn would join.
    if !conversation.starts_with(CONSOLE) {
        return Err(Refusal::new(
            ErrorKind::Invalid,
            "this conversation belongs to another channel; start a new one",
        ));
    }
    let request = TurnRequest {
        streamed: true,
        ..TurnRequest::new(CONSOLE, Some(&conversation), Input::Message(text))
    };
    Ok(running.start(&host, conversation, |watcher, cancel| async move {
        chosen.service.send(chosen.name(), request, &|event| watcher.show(event), &cancel).await
    }))
}

async fn stop(Extension(running): Extension<Running>, Json(ById { id }): Json<ById>) -> Answer {
    running.stop(&id);
    answer(())
}

async fn feedback(chosen: Chosen, Json(feedback): Json<Feedback>) -> Answer {
    answer(chosen.service.feedback(&Caller::Owner, chosen.name(), feedback).await?)
}
