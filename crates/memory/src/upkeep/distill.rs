//! Distillation: from what was said to what is worth keeping.

use ingrain_model::{Call, Priority};
use jiff::Timestamp;
use serde::Serialize;

use super::LEASE;
use super::backlog::{Allowance, Stage};
use crate::Memory;
use crate::error::Result;
use crate::facts::day_file;
use crate::reading::is_small_talk;
use crate::summary::Reader;
use crate::transcript::{ASSISTANT, Line};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Distilled {
    /// Today's notes, as a path in the agent's folder. It exists only once there is a note.
    pub memory_file: String,
    /// The new notes and facts.
    pub insights: Vec<String>,
}

impl Memory {
    /// Distils what is new in one conversation, or in all, on the owner's request: with no cap on tokens.
    pub async fn distill(&self, call: Call<'_>, conversation: Option<&str>) -> Result<Distilled> {
        let mut all = self.backlog(Stage::Distillation, Timestamp::MAX).await?;
        all.retain(|backlog| conversation.is_none_or(|wanted| wanted == backlog.conversation));
        let mut distilled =
            Distilled { memory_file: day_file(self.date_of(self.store.now())), insights: Vec::new() };
        if all.is_empty() {
            return Ok(distilled);
        }
        let reader = self.reader(call, Priority::Interactive)?;
        let lease = self.store.wait_for_lease(&self.upkeep_lease(), LEASE).await?;
        distilled.insights = lease
            .hold(self.work_off(Stage::Distillation, reader, &all, &mut Allowance(usize::MAX)))
            .await??;
        self.catch_up().await?;
        Ok(distilled)
    }

    /// The model is asked first, so that its failure changes nothing.
    pub(super) async fn distil_piece(
        &self,
        reader: Reader<'_>,
        piece: &[Line],
        mark: i64,
    ) -> Result<Vec<String>> {
        if piece.iter().all(|line| line.speaker == ASSISTANT || is_small_talk(&line.text)) {
            return Ok(Vec::new());
        }
        let proposal = if reader.info.small { None } else { Some(self.propose(reader, piece).await?) };
        self.check_unerased(mark).await?;
        let mut stored = self.keep_facts(piece).await?;
        stored.extend(match proposal {
            Some(proposal) => self.accept(proposal, piece).await?,
            None => self.keep_decisions(piece).await?,
        });
        Ok(stored)
    }
}
