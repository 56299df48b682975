//! Proposals, without reading the trials of all that there have been.

use ingrain_evolve::{Idea, Proposal};
use ingrain_store::Recorded;
use serde::Serialize;

use super::{Page, older};
use crate::{Service, ServiceError};

const PAGE: usize = 10;

#[derive(Clone, Debug, Serialize)]
pub struct ProposalDetail {
    #[serde(flatten)]
    pub proposal: Proposal,
    pub diff: String,
}

impl Service {
    pub async fn proposal_detail(&self, agent: &str, id: &str) -> Result<ProposalDetail, ServiceError> {
        let proposal = self.evolution(agent).await?.proposal(id).await?;
        Ok(ProposalDetail { diff: proposal.diff(), proposal })
    }

    pub async fn past_proposals(
        &self,
        agent: &str,
        before: Option<i64>,
    ) -> Result<Page<ProposalDetail>, ServiceError> {
        let events = self.store().events().agent(agent).before(before.unwrap_or(i64::MAX));
        let ideas = events.newest_first().limit(PAGE).fetch::<Idea>().await?;
        Ok(Page {
            older: older(ideas.iter().map(|idea| idea.id), PAGE),
            items: self.details(agent, &ideas).await?,
        })
    }

    /// The latest that touched the file at `path`.
    pub(crate) async fn proposals_about(
        &self,
        agent: &str,
        path: &str,
    ) -> Result<Vec<ProposalDetail>, ServiceError> {
        let mut ideas = self.store().events().agent(agent).newest_first().fetch::<Idea>().await?;
        ideas.retain(|idea| idea.event.edits.iter().any(|edit| edit.path == path));
        ideas.truncate(PAGE);
        self.details(agent, &ideas).await
    }

    async fn details(
        &self,
        agent: &str,
        ideas: &[Recorded<Idea>],
    ) -> Result<Vec<ProposalDetail>, ServiceError> {
        let mut details = Vec::new();
        for idea in ideas {
            details.push(self.proposal_detail(agent, idea.subject.as_deref().unwrap_or_default()).await?);
        }
        Ok(details)
    }
}
