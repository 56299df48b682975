use axum::extract::Query;
use axum::routing::{get, post};
use axum::{Json, Router};
use ingrain_service::Service;
use ingrain_service::overview::EditableFile;
use serde::Deserialize;

use super::{Answer, ById, Chosen, Paging, answer};

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/file", get(open).post(save))
        .route("/changes", get(changes))
        .route("/diff", get(diff))
        .route("/undo", post(undo))
}

#[derive(Deserialize)]
struct Place {
    path: String,
}

async fn open(chosen: Chosen, Query(Place { path }): Query<Place>) -> Answer {
    answer(chosen.service.open_file(chosen.name(), &path).await?)
}

async fn save(chosen: Chosen, Json(file): Json<EditableFile>) -> Answer {
    answer(chosen.service.save_file(chosen.name(), file).await?)
}

async fn changes(
    chosen: Chosen,
    Query(Place { path }): Query<Place>,
    Query(Paging { before }): Query<Paging>,
) -> Answer {
    answer(chosen.service.changes(chosen.name(), &path, before).await?)
}

async fn diff(chosen: Chosen, Query(ById { id }): Query<ById<i64>>) -> Answer {
    answer(chosen.agent.files.diff(id).await?)
}

async fn undo(chosen: Chosen, Json(ById { id }): Json<ById<i64>>) -> Answer {
    answer(chosen.agent.files.revert(id).await?)
}
