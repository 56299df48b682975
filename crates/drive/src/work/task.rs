//! Work that needs the agent's tools.

use ingrain_agent::{Outcome, RequestError, TurnRecord};
use ingrain_intentions::{Errand, Proof, carry_out, proofs_of};
use ingrain_text::fill;
use tokio_util::sync::CancellationToken;

use super::notes::declines;
use super::{Assignment, Attempt, Product};
use crate::{Drive, Pending, Result, Stage};

const TASK: &str = include_str!("../../prompts/task.md");
const PROOF_FILE: &str = include_str!("../../prompts/proof_file.md");

fn conversation_of(pending: &Pending) -> String {
    format!("drive-{}-{}", pending.id, pending.proposed_at.as_second())
}

impl Drive {
    pub(super) async fn do_task(&self, assignment: Assignment<'_>) -> Result<Attempt> {
        let (pending, (.., material)) = (assignment.pending, self.desk(assignment).await?);
        let proof = fill(
            PROOF_FILE,
            &[("language", self.language().pick("English", "Chinese")), ("path", &self.note_path(pending))],
        );
        let prompt = fill(
            TASK,
            &[
                ("today", &self.date_of(self.now()).to_string()),
                ("title", &pending.title),
                ("brief", assignment.brief()),
                ("material", &material),
                ("proof", if pending.evidence.is_file() { &proof } else { "" }),
            ],
        );
        let errand = Errand {
            prompt: &prompt,
            conversation: Some(&conversation_of(pending)),
            holds_outside_text: true,
        };
        let report = carry_out(&self.agent, errand, &CancellationToken::new()).await?;
        if declines(&report.reply) {
            return Ok(Attempt::Needless);
        }
        self.after_turn(pending, report.record.outcome).await
    }

    /// From the latest turn in the journal.
    pub(super) async fn take_up_task(&self, pending: &Pending) -> Result<Attempt> {
        let turns = self.events().conversation(&conversation_of(pending)).newest_first().limit(1);
        let outcome = turns.fetch::<TurnRecord>().await?.pop().map(|turn| turn.event.outcome);
        match (outcome, pending.stage) {
            (None, Stage::Waiting { approval }) => Ok(Attempt::Waiting { approval }),
            (outcome, _) => self.after_turn(pending, outcome.unwrap_or_default()).await,
        }
    }

    async fn after_turn(&self, pending: &Pending, outcome: Outcome) -> Result<Attempt> {
        match outcome {
            Outcome::Waiting { approval } => return Ok(Attempt::Waiting { approval }),
            Outcome::Incomplete { cause } | Outcome::Failed { cause } => {
                return Err(RequestError::Refused(cause));
            }
            Outcome::Completed | Outcome::HandedBack | Outcome::Cancelled => {}
        }
        let asked = self.note_path(pending);
        let written =
            proofs_of(&self.agent, &conversation_of(pending)).await?.into_iter().rev().find_map(|proof| {
                match proof {
                    Proof::File(path) => Some(path),
                    Proof::Receipt(_) => None,
                }
            });
        let path = written.filter(|_| !self.workspace().join(&asked).exists()).unwrap_or(asked);
        Ok(Attempt::Made(Product { path: Some(path), ..Product::default() }))
    }
}
