use std::cmp::Reverse;

use axum::extract::Query;
use axum::routing::{get, post};
use axum::{Json, Router};
use ingrain_memory::NewFact;
use ingrain_service::Service;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, ById, Chosen, answer};

const PAGE: usize = 30;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/facts", get(facts).post(remember))
        .route("/memory", get(one))
        .route("/memory/files", get(files))
        .route("/memory/search", get(search))
        .route("/memory/survey", post(survey))
        .route("/memory/forget", post(forget))
}

#[derive(Deserialize)]
struct Skipping {
    #[serde(default)]
    before: usize,
}

async fn facts(chosen: Chosen, Query(Skipping { before }): Query<Skipping>) -> Answer {
    let mut facts = chosen.agent.memory.facts(None).await?;
    facts.reverse();
    facts.sort_by_key(|fact| (fact.superseded, Reverse(fact.at)));
    let older = Some(before.saturating_add(PAGE)).filter(|next| *next < facts.len());
    answer(json!({"items": facts.iter().skip(before).take(PAGE).collect::<Vec<_>>(), "older": older}))
}

#[derive(Deserialize)]
struct Words {
    text: String,
}

async fn remember(chosen: Chosen, Json(Words { text }): Json<Words>) -> Answer {
    let agent = chosen.service.remembering_agent(chosen.name()).await?;
    answer(agent.memory.remember(NewFact { text: &text, said: &text, turn: None, project: None }).await?)
}

async fn one(chosen: Chosen, Query(ById { id }): Query<ById>) -> Answer {
    answer(chosen.agent.memory.get(&id).await?)
}

async fn files(chosen: Chosen) -> Answer {
    answer(chosen.agent.files.snapshot().await?.under("memory/").map(|(path, _)| path).collect::<Vec<_>>())
}

async fn search(chosen: Chosen, Query(Words { text }): Query<Words>) -> Answer {
    answer(chosen.agent.memory.search(&text, None, PAGE).await?)
}

/// What forgetting would take with it.
async fn survey(chosen: Chosen, Json(ById { id }): Json<ById>) -> Answer {
    let doomed = chosen.agent.memory.find_to_forget(&id).await?;
    answer(json!({"count": doomed.len(), "items": doomed.iter().take(PAGE).collect::<Vec<_>>()}))
}

async fn forget(chosen: Chosen, Json(ById { id }): Json<ById>) -> Answer {
    answer(chosen.agent.memory.forget(&id).await?)
}
