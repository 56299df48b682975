use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use ingrain_service::{COMMANDS, Caller, Service};
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Chosen, answer};

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/home", get(home))
        .route("/agents", get(list).post(create))
        .route("/pause", post(pause))
        .route("/bots", get(bots))
        .route("/bots/pair", post(pair))
}

/// What surrounds every page.
async fn home(State(service): State<Service>) -> Answer {
    let commands: Vec<_> = COMMANDS
        .iter()
        .map(|command| json!({"name": command.name, "argument": command.argument, "help": command.help}))
        .collect();
    answer(json!({
        "language": service.language(),
        "today": service.timezone().to_datetime(service.store().now()).date(),
        "agents": service.agent_names().await?,
        "waiting": service.store().approvals(None, true).await?.len() + service.waiting_questions().await?.len(),
        "commands": commands,
    }))
}

async fn list(chosen: Chosen) -> Answer {
    let (service, settings) = (&chosen.service, &chosen.agent.settings);
    answer(json!({
        "agents": service.agents().await?,
        "soul": service.open_file(chosen.name(), "SOUL.md").await?,
        "paused": service.evolution(chosen.name()).await?.is_paused().await?,
        // A broken SOUL.md has no anchors, and this is the page on which to mend it.
        "anchor": service.anchor(&Caller::Owner, chosen.name()).await.ok(),
        "learning": settings.learning,
        "memory": settings.memory,
        "confidence": settings.confidence,
    }))
}

#[derive(Deserialize)]
struct NewAgent {
    name: String,
    model: Option<String>,
}

async fn create(State(service): State<Service>, Json(NewAgent { name, model }): Json<NewAgent>) -> Answer {
    answer(service.new_agent(&name, model.as_deref()).await?.name.as_str())
}

#[derive(Deserialize)]
struct Pause {
    paused: bool,
}

async fn pause(chosen: Chosen, Json(Pause { paused }): Json<Pause>) -> Answer {
    chosen.service.pause(chosen.name(), paused).await?;
    answer(paused)
}

async fn bots(State(service): State<Service>) -> Answer {
    answer(service.bots().await?)
}

#[derive(Deserialize)]
struct Pairing {
    code: String,
}

async fn pair(State(service): State<Service>, Json(Pairing { code }): Json<Pairing>) -> Answer {
    answer(service.pair(&code).await?)
}
