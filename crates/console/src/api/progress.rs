use axum::Router;
use axum::extract::Query;
use axum::routing::get;
use ingrain_service::Service;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Chosen, Paging, answer};

const PREDICTIONS_SHOWN: usize = 8;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/progress", get(progress))
        .route("/counting", get(is_counting))
        .route("/calibration", get(calibration))
        .route("/predictions", get(predictions))
        .route("/journal", get(journal))
}

async fn progress(chosen: Chosen) -> Answer {
    let mut days = chosen.service.progress(chosen.name()).await?;
    // These are for each rule's own page.
    days.iter_mut().for_each(|(_, day)| day.firings.clear());
    answer(days)
}

async fn is_counting(chosen: Chosen) -> Answer {
    answer(chosen.service.is_counting(chosen.name()).await?)
}

async fn calibration(chosen: Chosen) -> Answer {
    answer(chosen.service.calibration(chosen.name()).await?)
}

async fn predictions(chosen: Chosen) -> Answer {
    answer(json!({
        "record": chosen.service.self_model(chosen.name()).await?,
        "latest": chosen.service.predictions(chosen.name(), PREDICTIONS_SHOWN).await?,
    }))
}

#[derive(Deserialize)]
struct Filter {
    kind: Option<String>,
}

async fn journal(
    chosen: Chosen,
    Query(Filter { kind }): Query<Filter>,
    Query(Paging { before }): Query<Paging>,
) -> Answer {
    answer(chosen.service.journal(chosen.name(), kind.as_deref(), before).await?)
}
