use axum::extract::Query;
use axum::routing::{get, post};
use axum::{Json, Router};
use ingrain_rules::{Rule, Status, Tier};
use ingrain_service::Service;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, ById, Chosen, answer};

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/rules", get(list).post(add))
        .route("/rule", get(detail))
        .route("/rule/status", post(set_status))
        .route("/rule/share", post(share))
        .route("/rule/remove", post(remove))
}

async fn list(chosen: Chosen) -> Answer {
    let service = &chosen.service;
    let (_, problems) = service.rules(chosen.name()).await?;
    let problems: Vec<_> =
        problems.iter().map(|problem| json!({"file": problem.file, "text": problem.to_string()})).collect();
    answer(json!({
        "rules": service.rule_standings(chosen.name()).await?,
        "health": service.current_health(chosen.name()).await?,
        "problems": problems,
    }))
}

#[derive(Deserialize)]
struct NewRule {
    text: String,
    when: Option<String>,
    tier: Tier,
}

async fn add(chosen: Chosen, Json(NewRule { text, when, tier }): Json<NewRule>) -> Answer {
    answer(chosen.agent.rules.add(Rule { text, when, tier, ..Rule::default() }).await?.0.id)
}

async fn detail(chosen: Chosen, Query(ById { id }): Query<ById>) -> Answer {
    answer(chosen.service.rule_detail(chosen.name(), &id).await?)
}

#[derive(Deserialize)]
struct NewStatus {
    id: String,
    status: Status,
}

async fn set_status(chosen: Chosen, Json(NewStatus { id, status }): Json<NewStatus>) -> Answer {
    answer(chosen.agent.rules.set_status(&id, status).await?)
}

async fn share(chosen: Chosen, Json(ById { id }): Json<ById>) -> Answer {
    answer(chosen.service.share_rule(chosen.name(), &id).await?)
}

async fn remove(chosen: Chosen, Json(ById { id }): Json<ById>) -> Answer {
    answer(chosen.agent.rules.remove(&id).await?)
}
