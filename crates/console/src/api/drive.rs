use axum::routing::{get, post};
use axum::{Json, Router};
use ingrain_drive::{Resolution, Satisfy};
use ingrain_service::intentions::{NewTask, TaskAction};
use ingrain_service::{Caller, Service};
use ingrain_text::Origin;
use jiff::SignedDuration;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, ById, Chosen, answer};

const HISTORY_SHOWN: SignedDuration = SignedDuration::from_hours(7 * 24);

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/drive", get(needs))
        .route("/drive/cycle", post(cycle))
        .route("/drive/satisfy", post(satisfy))
        .route("/drive/run", post(run))
        .route("/drive/resolve", post(resolve))
        .route("/intentions", get(intentions).post(add_task))
        .route("/intentions/steer", post(steer))
        .route("/intentions/answer", post(answer_question))
}

async fn needs(chosen: Chosen) -> Answer {
    let drive = chosen.service.drive(chosen.name()).await?;
    answer(json!({
        "gate": drive.gate().await?,
        "status": drive.status().await?,
        "history": drive.history(chosen.service.store().now() - HISTORY_SHOWN).await?,
    }))
}

async fn cycle(chosen: Chosen) -> Answer {
    answer(chosen.service.drive_cycle(chosen.name(), None).await?)
}

async fn satisfy(chosen: Chosen, Json(satisfy): Json<Satisfy>) -> Answer {
    answer(chosen.service.drive_satisfy(&Caller::Owner, chosen.name(), satisfy).await?)
}

async fn run(chosen: Chosen, Json(ById { id }): Json<ById<u64>>) -> Answer {
    answer(chosen.service.drive_run(&Caller::Owner, chosen.name(), Some(id)).await?)
}

#[derive(Deserialize)]
struct Resolving {
    id: u64,
    resolution: Resolution,
}

async fn resolve(chosen: Chosen, Json(Resolving { id, resolution }): Json<Resolving>) -> Answer {
    answer(chosen.service.drive_resolve(&Caller::Owner, chosen.name(), id, resolution).await?)
}

async fn intentions(chosen: Chosen) -> Answer {
    answer(chosen.service.intentions(chosen.name(), true).await?)
}

async fn add_task(chosen: Chosen, Json(task): Json<NewTask>) -> Answer {
    answer(chosen.service.add_task(chosen.name(), task).await?)
}

#[derive(Deserialize)]
struct Steering {
    id: i64,
    action: TaskAction,
}

async fn steer(chosen: Chosen, Json(Steering { id, action }): Json<Steering>) -> Answer {
    answer(chosen.service.steer_task(chosen.name(), id, action, Origin::Owner).await?)
}

#[derive(Deserialize)]
struct Reply {
    id: i64,
    words: String,
}

async fn answer_question(chosen: Chosen, Json(Reply { id, words }): Json<Reply>) -> Answer {
    answer(chosen.service.answer_question(chosen.name(), id, &words).await?)
}
