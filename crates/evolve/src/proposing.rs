//! From an idea to a proposal in the journal, unless it changes nothing or has been made before.

use ingrain_store::{Event, new_id};
use ingrain_text::{Origin, say};
use serde::{Deserialize, Serialize};

use crate::edit::fingerprint;
use crate::evolution::Result;
use crate::item::Item;
use crate::{Evolution, Idea, Proposal, Source, Stage};

/// A proposal's expected effect, for its outcome to be scored against.
#[derive(Serialize, Deserialize)]
struct Prediction {
    context: String,
    predicted: String,
}

impl Event for Prediction {
    const KIND: &'static str = "prediction";
}

impl Evolution {
    /// Returns the proposal's id, unless the item changes nothing or has been proposed before.
    pub(crate) async fn propose_item(
        &self,
        item: &Item,
        source: Source,
        evidence: Vec<String>,
        origin: Origin,
        proposals: &mut Vec<Proposal>,
    ) -> Result<Option<String>> {
        let (snapshot, set) = (self.agent.files.snapshot().await?, self.agent.rules.current().await?);
        let (edits, problem, expected_effect) =
            (item.edits(&snapshot, &set), item.problem.clone(), item.expected_effect.clone());
        let idea =
            Idea { source, summary: item.summary(), problem, evidence, edits, expected_effect, origin };
        let Some(proposal) = self.propose(idea, proposals).await? else { return Ok(None) };
        let new_rules: Vec<_> =
            proposal.idea.edits.iter().filter_map(|edit| edit.rules()[1].clone()).collect();
        let mut owners = set
            .iter()
            .filter(|(rule, status)| !rule.managed && status.is_live() && !item.rules.contains(&rule.id));
        if let Some((rule, _)) = owners.find(|(rule, _)| {
            rule.id == item.contradicts || new_rules.iter().any(|new| new.conflicts_with(rule))
        }) {
            self.end(proposal, Stage::Dropped, &self.why_contradicting(&rule.id), Vec::new()).await?;
        }
        Ok(Some(proposal.id.clone()))
    }

    pub(crate) async fn propose<'p>(
        &self,
        mut idea: Idea,
        proposals: &'p mut Vec<Proposal>,
    ) -> Result<Option<&'p mut Proposal>> {
        let print = fingerprint(&idea.edits);
        if idea.edits.is_empty()
            || proposals.iter().any(|known| known.fingerprint == print && known.stage != Stage::Stale)
        {
            return Ok(None);
        }
        if idea.expected_effect.trim().is_empty() {
            idea.expected_effect = say!(
                self.language(),
                "More of the turns that it applies to will succeed.",
                "它适用的对话将更常成功。"
            );
        }
        let id = new_id("proposal");
        let prediction =
            Prediction { context: idea.summary.clone(), predicted: idea.expected_effect.clone() };
        self.store()
            .append(vec![self.entry(&idea).subject(&id), self.entry(&prediction).subject(&id)])
            .await?;
        proposals.push(Proposal::new(id, self.store().now(), idea));
        Ok(proposals.last_mut())
    }

    pub(crate) fn why_contradicting(&self, rule: &str) -> String {
        say!(self.language(), "it contradicts your rule {rule}", "它与你的规则 {rule} 冲突")
    }
}
