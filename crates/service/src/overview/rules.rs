//! Rules with their records. A rule's firings come from the days' sums, as it may have a great many.

use ingrain_rules::{Example, Gene, RuleError};
use serde::Serialize;

use super::{Firings, ProposalDetail};
use crate::{RuleSummary, Service, ServiceError};

#[derive(Clone, Debug, Serialize)]
pub struct RuleStanding {
    #[serde(flatten)]
    pub rule: RuleSummary,
    pub gene: Gene,
}

#[derive(Clone, Debug, Serialize)]
pub struct RuleDetail {
    #[serde(flatten)]
    pub standing: RuleStanding,
    pub path: String,
    /// The owner's own words, and the conversation that they were said in.
    pub said: Option<String>,
    pub conversation: Option<String>,
    pub example: Option<Example>,
    pub proposals: Vec<ProposalDetail>,
    /// By date, oldest first.
    pub firings: Vec<(String, Firings)>,
}

impl Service {
    /// The constitution first, then the newest.
    pub async fn rule_standings(&self, agent: &str) -> Result<Vec<RuleStanding>, ServiceError> {
        let agent = self.agent(agent).await?;
        let (set, mut genes) = (agent.rules.current().await?, agent.rules.genes().await?);
        let mut standings: Vec<RuleStanding> = set
            .iter()
            .filter_map(|(rule, status)| {
                Some(RuleStanding { rule: RuleSummary::of(rule, status), gene: genes.remove(&rule.id)? })
            })
            .collect();
        standings.sort_by_key(|standing| (standing.rule.tier, std::cmp::Reverse(standing.gene.created)));
        Ok(standings)
    }

    pub async fn rule_detail(&self, agent: &str, id: &str) -> Result<RuleDetail, ServiceError> {
        let rules = &self.agent(agent).await?.rules;
        let (set, mut genes) = (rules.current().await?, rules.genes().await?);
        let (id, path) = set.locate(id)?;
        let found = set.iter().find(|(rule, _)| rule.id == id).zip(genes.remove(id));
        let ((rule, status), gene) =
            found.ok_or_else(|| RuleError::Unknown { id: id.to_owned(), nearest: None })?;
        let taught_in = self.store().events().agent(agent).subject(rule.turn.as_deref().unwrap_or_default());
        let days = self.progress(agent).await?.into_iter();
        let firings = days.filter_map(|(date, day)| Some((date, *day.firings.get(id)?))).collect();
        Ok(RuleDetail {
            standing: RuleStanding { rule: RuleSummary::of(rule, status), gene },
            path: path.to_owned(),
            said: rule.said.clone(),
            conversation: taught_in.limit(1).fetch_raw().await?.pop().and_then(|event| event.conversation),
            example: rule.example.clone(),
            proposals: self.proposals_about(agent, path).await?,
            firings,
        })
    }
}
