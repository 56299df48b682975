//! A council that rules "revise" gets one revision, which is tried on turns that the first was not.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::apply::Move;
use crate::evolution::Result;
use crate::item::Item;
use crate::{Evolution, Proposal, Ruling, Source, Stage};

#[derive(Deserialize, JsonSchema)]
struct Revision {
    /// One item, or none where the objection cannot be met.
    revised: Vec<Item>,
}

impl Proposal {
    pub(crate) fn awaits_revision(&self) -> bool {
        self.stage == Stage::Debated
            && self.idea.source == Source::Architect
            && self.debate().is_some_and(|debate| debate.ruling == Some(Ruling::Revise))
    }
}

impl Evolution {
    pub(crate) async fn revise_for_council(&self, proposals: &mut Vec<Proposal>) -> Result<()> {
        let Some(place) = proposals.iter().position(Proposal::awaits_revision) else { return Ok(()) };
        let old = proposals[place].clone();
        let tried =
            old.trial().into_iter().flat_map(|trial| &trial.pairs).filter_map(|pair| pair.turn.clone());
        let used: Vec<String> = old.idea.evidence.iter().cloned().chain(tried).collect();
        // A crash may have come between the revision and the end of the old one.
        let made = proposals.iter().find(|it| it.idea.source == Source::Revision && it.idea.evidence == used);
        let mut revised = made.map(|it| it.id.clone());
        if revised.is_none()
            && let Some(item) = self.revision_of(&old).await?
        {
            revised = self.propose_item(&item, Source::Revision, used, old.idea.origin, proposals).await?;
        }
        let end = match revised {
            Some(id) => Move::End(Stage::Revised, id),
            None => Move::End(Stage::Dropped, old.objection(self.language()).unwrap_or_default()),
        };
        self.make(&mut proposals[place], end).await
    }

    async fn revision_of(&self, proposal: &Proposal) -> Result<Option<Item>> {
        let Some(debate) = proposal.debate() else { return Ok(None) };
        let case = format!(
            "{}\n\nThe chair: {}\nThe dissent: {}",
            self.dossier(proposal).await?,
            debate.reason,
            debate.dissent
        );
        let system = Item::described_in(include_str!("../prompts/revise.md"));
        let revision: Option<Revision> = self.ask("reflection", &system, case).await?;
        Ok(revision.and_then(|revision| revision.revised.into_iter().next()))
    }
}
