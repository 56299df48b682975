//! When a background round is due. With no news and nothing that time will move, it never is.

use ingrain_agent::TurnRecord;
use ingrain_store::{ApprovalDecided, Event, FilesChanged};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::evolution::{DAY, Result};
use crate::experience::Lived;
use crate::{Evolution, Feedback, Proposal, Signal, Stage};

/// A round waits for the owner to pause, and rests after the last one.
const LULL: SignedDuration = SignedDuration::from_mins(5);
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(1);
/// The rules of an agent that nobody has spoken to for this long are left in peace.
const OUT_OF_USE: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Whether the owner has halted this agent's background work.
#[derive(Serialize, Deserialize)]
pub struct Paused {
    pub paused: bool,
}

impl Event for Paused {
    const KIND: &'static str = "paused";
}

#[derive(Serialize, Deserialize)]
struct RoundBegun {}

impl Event for RoundBegun {
    const KIND: &'static str = "evolution_round";
}

/// A round that failed, or was cut short, has none.
#[derive(Serialize, Deserialize)]
struct RoundFinished {
    /// When there will be work even without news.
    next: Option<Timestamp>,
    /// No proposal from before this was still open.
    #[serde(default)]
    settled_until: Option<Timestamp>,
}

impl Event for RoundFinished {
    const KIND: &'static str = "evolution_round_finished";
}

impl Evolution {
    pub async fn is_paused(&self) -> Result<bool> {
        Ok(self.latest::<Paused>().await?.is_some_and(|latest| latest.event.paused))
    }

    /// Costs three reads at most, and writes nothing.
    pub async fn is_due(&self) -> Result<bool> {
        let now = self.store().now();
        let last = self.latest::<RoundBegun>().await?;
        let since = || self.events().after(last.as_ref().map_or(0, |round| round.id)).newest_first().limit(1);
        let news = [TurnRecord::KIND, Feedback::KIND, FilesChanged::KIND, ApprovalDecided::KIND];
        // Before its first turn, an agent has nothing to learn from.
        let news = if last.is_some() { &news[..] } else { &[TurnRecord::KIND] };
        let rested = last.as_ref().map_or(SignedDuration::MAX, |round| now.duration_since(round.at));
        if let Some(newest) = since().kinds(news).fetch_raw().await?.pop() {
            return Ok(rested >= LONGEST_WAIT || (rested >= LULL && now.duration_since(newest.at) >= LULL));
        }
        if last.is_none() || rested < LONGEST_WAIT {
            return Ok(false);
        }
        let finished = since().fetch::<RoundFinished>().await?.pop();
        Ok(finished.is_none_or(|finished| finished.event.next.is_some_and(|next| next <= now)))
    }

    pub(crate) async fn settled_until(&self) -> Result<Option<Timestamp>> {
        Ok(self.latest::<RoundFinished>().await?.and_then(|finished| finished.event.settled_until))
    }

    pub(crate) async fn begin_round(&self) -> Result<()> {
        Ok(self.store().append(vec![self.entry(&RoundBegun {})]).await.map(drop)?)
    }

    pub(crate) async fn finish_round(&self, lived: &[Lived], proposals: &[Proposal]) -> Result<()> {
        let now = self.store().now();
        let moves = proposals.iter().filter_map(|proposal| match proposal.stage {
            Stage::OnProbation => proposal.probation_ends(),
            // It waits for room under the day's caps.
            Stage::Proposed | Stage::Tried | Stage::Debated => Some(now + DAY / 4),
            _ => None,
        });
        // The architect may have had to pass these over for today.
        let signals = self.events().since(now - DAY).fetch::<Signal>().await?;
        let reflection = signals.iter().any(|signal| signal.event.is_critical).then(|| now + DAY);
        let is_in_use = lived.last().is_some_and(|turn| now.duration_since(turn.at) < OUT_OF_USE);
        let tending = self.next_tending().await?.filter(|_| is_in_use);
        let observation = self.next_observation(lived).await?;
        let next = moves.chain([reflection, tending, observation].into_iter().flatten()).min();
        let open = proposals.iter().filter(|proposal| proposal.stage.is_open());
        let settled_until = open.map(|proposal| proposal.at).chain([now]).min();
        Ok(self.store().append(vec![self.entry(&RoundFinished { next, settled_until })]).await.map(drop)?)
    }
}
