//! Changes that an agent proposes to itself. All of it is the owner's alone.

use axum::Json;
use axum::extract::State;
use ingrain_evolve::Proposal;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::{OwnerOnly, Permitted};
use crate::error::Answer;
use crate::extract::{Body, Path};
use crate::state::Api;

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(list_proposals)).routes(routes!(show_proposal, answer_proposal))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Named {
    agent: String,
    /// The proposal's id.
    id: String,
}

#[derive(Serialize, ToSchema)]
struct Proposals {
    /// Each has `id`, `stage`, `level`, `summary`, `problem`, `edits`, `fingerprint` and `steps`.
    #[schema(value_type = Vec<Object>)]
    proposals: Vec<Proposal>,
}

#[derive(Serialize, ToSchema)]
struct Shown {
    /// After a discussion that led to a revision, the revised one.
    #[schema(value_type = Object)]
    proposal: Proposal,
    diff: String,
    /// To a discussion.
    answer: Option<String>,
}

fn shown(proposal: Proposal, answer: Option<String>) -> Json<Shown> {
    Json(Shown { diff: proposal.diff(), proposal, answer })
}

/// All of an agent's proposals, oldest first. Owner only.
#[utoipa::path(get, path = "/v1/agents/{agent}/proposals", params(Permitted), responses((status = OK, description = "The proposals", body = Proposals)))]
async fn list_proposals(
    State(api): State<Api>,
    _: OwnerOnly,
    Permitted { agent }: Permitted,
) -> Answer<Proposals> {
    let proposals = api.service.evolution(&agent).await?.proposals().await?;
    Ok(Json(Proposals { proposals }))
}

/// One proposal, with its diff, trial and debate. Owner only.
#[utoipa::path(get, path = "/v1/agents/{agent}/proposals/{id}", params(Named), responses((status = OK, description = "The proposal", body = Shown)))]
async fn show_proposal(
    State(api): State<Api>,
    _: OwnerOnly,
    Path(Named { agent, id }): Path<Named>,
) -> Answer<Shown> {
    Ok(shown(api.service.evolution(&agent).await?.proposal(&id).await?, None))
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "decision", rename_all = "lowercase")]
enum ProposalAnswer {
    /// Level 3 needs the proposal's `fingerprint` as `confirm`.
    Approve {
        confirm: Option<String>,
    },
    /// Also takes back one that was applied.
    Reject {
        text: Option<String>,
    },
    Discuss {
        text: String,
    },
}

/// Approve, reject or discuss a proposal. Owner only.
#[utoipa::path(
    post,
    path = "/v1/agents/{agent}/proposals/{id}",
    params(Named),
    request_body = ProposalAnswer,
    responses((status = OK, description = "The proposal as it now stands", body = Shown))
)]
async fn answer_proposal(
    State(api): State<Api>,
    _: OwnerOnly,
    Path(Named { agent, id }): Path<Named>,
    Body(answer): Body<ProposalAnswer>,
) -> Answer<Shown> {
    let evolution = api.service.evolution(&agent).await?;
    api.finish(async move {
        Ok(match answer {
            ProposalAnswer::Approve { confirm } => {
                shown(evolution.approve(&id, confirm.as_deref()).await?, None)
            }
            ProposalAnswer::Reject { text } => shown(evolution.reject(&id, text.as_deref()).await?, None),
            ProposalAnswer::Discuss { text } => match evolution.discuss(&id, &text).await? {
                (answer, Some(revised)) => shown(revised, Some(answer)),
                (answer, None) => shown(evolution.proposal(&id).await?, Some(answer)),
            },
        })
    })
    .await
}
