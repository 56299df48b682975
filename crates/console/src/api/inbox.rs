use axum::extract::{Query, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use ingrain_evolve::INBOX_KIND;
use ingrain_service::Service;
use ingrain_store::Decision;
use serde::Deserialize;
use serde_json::json;

use super::stream::Running;
use super::{Answer, ById, Chosen, Paging, answer};
use crate::host::{Refusal, SharedHost};

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/inbox", get(inbox))
        .route("/questions", get(questions))
        .route("/decide", post(decide))
        .route("/proposals", get(proposals))
        .route("/proposal", get(proposal).post(answer_proposal))
        .route("/learn", post(learn))
}

/// What waits, of every agent.
async fn inbox(State(service): State<Service>) -> Answer {
    let mut waiting = Vec::new();
    for approval in service.store().approvals(None, true).await? {
        let proposal = match approval.detail["proposal"].as_str().filter(|_| approval.kind == INBOX_KIND) {
            // One that `forget` has erased can still be answered as a plain question.
            Some(id) => service.proposal_detail(&approval.agent, id).await.ok(),
            None => None,
        };
        waiting.push(json!({"approval": approval, "proposal": proposal}));
    }
    answer(waiting)
}

async fn questions(State(service): State<Service>) -> Answer {
    answer(service.waiting_questions().await?)
}

#[derive(Deserialize)]
struct Decided {
    id: i64,
    decision: Decision,
}

async fn decide(
    State(service): State<Service>,
    Extension(host): Extension<SharedHost>,
    Extension(running): Extension<Running>,
    Json(Decided { id, decision }): Json<Decided>,
) -> Result<Response, Refusal> {
    let conversation = service.store().approval(id).await?.conversation.unwrap_or_default();
    Ok(running.start(&host, conversation, |watcher, cancel| async move {
        let report = service.decide(id, decision, &|event| watcher.show(event), &cancel).await;
        report.map(|report| ingrain_service::Response::Turn(Box::new(report)))
    }))
}

async fn proposals(chosen: Chosen, Query(Paging { before }): Query<Paging>) -> Answer {
    answer(chosen.service.past_proposals(chosen.name(), before).await?)
}

async fn proposal(chosen: Chosen, Query(ById { id }): Query<ById>) -> Answer {
    answer(chosen.service.proposal_detail(chosen.name(), &id).await?)
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Approve,
    Reject,
    Discuss,
}

#[derive(Deserialize)]
struct Answered {
    id: String,
    verb: Verb,
    /// The diff's fingerprint, the reason, or the question.
    words: Option<String>,
}

async fn answer_proposal(chosen: Chosen, Json(Answered { id, verb, words }): Json<Answered>) -> Answer {
    let (evolution, words) = (chosen.service.evolution(chosen.name()).await?, words.as_deref());
    match verb {
        Verb::Approve => drop(evolution.approve(&id, words).await?),
        Verb::Reject => drop(evolution.reject(&id, words).await?),
        Verb::Discuss => drop(evolution.discuss(&id, words.unwrap_or_default()).await?),
    }
    answer(chosen.service.proposal_detail(chosen.name(), &id).await?)
}

async fn learn(chosen: Chosen) -> Answer {
    answer(chosen.service.learn(chosen.name()).await?)
}
