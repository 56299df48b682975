use axum::Json;
use axum::extract::State;
use ingrain_rules::Fired;
use ingrain_service::{HealthReport, RuleStory, RuleSummary, Triggered};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::Permitted;
use crate::error::Answer;
use crate::extract::{Body, Path};
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(list_rules))
        .routes(routes!(get_rule))
        .routes(routes!(rules_health))
        .routes(routes!(trigger_rule))
}

#[derive(Serialize, ToSchema)]
struct Rules {
    rules: Vec<RuleSummary>,
    /// What is wrong with any of the agent's files.
    problems: Vec<String>,
}

/// The agent's rules.
#[utoipa::path(
    get,
    path = "/v1/agents/{agent}/rules",
    params(Permitted),
    responses((status = OK, description = "The constitution first, then by id", body = Rules))
)]
async fn list_rules(State(api): State<Api>, Permitted { agent }: Permitted) -> Answer<Rules> {
    let (rules, problems) = api.service.rules(&agent).await?;
    Ok(Json(Rules { rules, problems: problems.iter().map(ToString::to_string).collect() }))
}

/// Where a rule came from, and how it has fared.
#[utoipa::path(
    get,
    path = "/v1/agents/{agent}/rules/{id}",
    params(Permitted, ("id" = String, Path, description = "The rule's id")),
    responses((status = OK, description = "The rule's story", body = RuleStory))
)]
async fn get_rule(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Path((_, id)): Path<(String, String)>,
) -> Answer<RuleStory> {
    Ok(Json(api.service.rule_story(&agent, &id).await?))
}

/// Run a health pass over the rules. It makes no model call.
#[utoipa::path(
    get,
    path = "/v1/agents/{agent}/rules/health",
    params(Permitted),
    responses((status = OK, description = "The score, and each rule's record", body = HealthReport))
)]
async fn rules_health(State(api): State<Api>, Permitted { agent }: Permitted) -> Answer<HealthReport> {
    api.answer(|service| async move { service.rules_health(&agent).await }).await
}

#[derive(Deserialize, ToSchema)]
struct Trigger {
    /// `success`, `fail` or `unused`.
    #[schema(value_type = String)]
    result: Fired,
    note: Option<String>,
}

/// Report that a rule fired, and how that went.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/rules/{id}/trigger",
    params(Permitted, ("id" = String, Path, description = "The rule's id")),
    request_body = Trigger,
    responses((status = OK, description = "The rule's status and record after it", body = Triggered))
)]
async fn trigger_rule(
    State(api): State<Api>,
    Permitted { agent }: Permitted,
    Path((_, id)): Path<(String, String)>,
    Body(Trigger { result, note }): Body<Trigger>,
) -> Answer<Triggered> {
    api.answer(
        |service| async move { service.trigger_rule(&agent, &id, result, &note.unwrap_or_default()).await },
    )
    .await
}
