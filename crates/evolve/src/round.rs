//! One round of the loop. A part that fails holds up no other.

use std::sync::atomic::Ordering;

use serde::Serialize;

use crate::evolution::Result;
use crate::{Evolution, EvolveError, Proposal, Stage};

#[derive(Debug, Default, Serialize)]
pub struct RoundReport {
    pub signals: usize,
    /// Those that took a step.
    pub proposals: Vec<Proposal>,
}

impl Evolution {
    /// Does all that can be done, and then fails with the first failure, if there was one.
    pub async fn round(&self) -> Result<RoundReport> {
        self.holding("evolution", Box::pin(self.steps_of_a_round())).await
    }

    async fn steps_of_a_round(&self) -> Result<RoundReport> {
        self.spent.store(0, Ordering::Relaxed);
        self.begin_round().await?;
        let lived = self.experience().await?;
        let mut proposals = self.current_proposals().await?;
        let known_steps: Vec<usize> = proposals.iter().map(|proposal| proposal.steps.len()).collect();
        let mut outcomes = Vec::new();

        // What is already applied comes first: it must not wait for the day's tokens.
        for proposal in proposals.iter_mut().filter(|proposal| proposal.stage == Stage::OnProbation) {
            outcomes.push(self.watch(proposal, &lived).await);
        }
        let mut room = self.room(&proposals);
        for proposal in &mut proposals {
            outcomes.push(self.advance(proposal, &lived, &mut room).await);
        }
        let signals = self.raise_signals(&lived).await?;
        outcomes.push(self.observe(&lived).await);
        outcomes.push(self.tend_rules(&lived, &proposals).await);
        outcomes.push(self.tune_rules(&lived, &mut proposals).await);
        outcomes.push(self.consult_architect(&lived, &mut proposals).await);
        outcomes.push(self.propose_skill(&lived, &mut proposals).await);
        for proposal in proposals.iter_mut().skip(known_steps.len()) {
            outcomes.push(self.advance(proposal, &lived, &mut room).await);
        }
        // Its trial waits for the next round, which has fresh turns.
        outcomes.push(self.revise_for_council(&mut proposals).await);

        if outcomes.iter().all(Result::is_ok) {
            self.finish_round(&lived, &proposals).await?;
        }
        outcomes
            .into_iter()
            .filter(|outcome| !matches!(outcome, Err(EvolveError::Halted)))
            .collect::<Result<()>>()?;
        let mut known_steps = known_steps.into_iter();
        proposals.retain(|proposal| known_steps.next() != Some(proposal.steps.len()));
        Ok(RoundReport { signals, proposals })
    }
}
