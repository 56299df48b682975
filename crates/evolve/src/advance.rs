//! What a proposal does next, from its idea to its application.

use ingrain_agent::AgentError;
use ingrain_store::{ApprovalStatus, StoreError};
use ingrain_text::{Language, preview, say};

use crate::apply::Move;
use crate::evolution::{DAY, Result};
use crate::experience::Lived;
use crate::{Evolution, EvolveError, Level, Proposal, Ruling, Source, Stage, Step, Verdict};

const SELF_MADE_A_DAY: usize = 5;
const REQUESTS_A_DAY: usize = 2;
/// A trial and a debate that still fail after this many days are given up.
const DAYS_TO_FINISH: i32 = 7;
/// A trial that scored this many pairs, and found nothing for the change, has answered the question.
const TELLING_PAIRS: usize = 6;

/// What is left of today's caps.
pub(crate) struct Room {
    self_made: usize,
    requests: usize,
}

impl Evolution {
    pub(crate) fn room(&self, proposals: &[Proposal]) -> Room {
        let yesterday = self.store().now() - DAY;
        let self_made = proposals
            .iter()
            .filter(|it| it.asked().is_none() && it.applied_at().is_some_and(|at| at > yesterday))
            .count();
        let requests = proposals.iter().filter(|it| it.asked().is_some_and(|(at, _)| at > yesterday)).count();
        Room {
            self_made: SELF_MADE_A_DAY.saturating_sub(self_made),
            requests: REQUESTS_A_DAY.saturating_sub(requests),
        }
    }

    /// As far as it can go for now.
    pub(crate) async fn advance(
        &self,
        proposal: &mut Proposal,
        lived: &[Lived],
        room: &mut Room,
    ) -> Result<()> {
        let mut stage = None;
        while stage.replace(proposal.stage) != Some(proposal.stage) {
            let is_overdue = matches!(proposal.stage, Stage::Proposed | Stage::Tried)
                && self.store().now().duration_since(proposal.at) >= DAY * DAYS_TO_FINISH;
            let next = match Box::pin(self.next_move(proposal, lived, room)).await {
                Err(EvolveError::Agent(error)) if is_overdue => Some(Move::End(
                    Stage::Dropped,
                    say!(
                        self.language(),
                        "it could not be tried and debated in {DAYS_TO_FINISH} days ({error})",
                        "{DAYS_TO_FINISH} 天内未能完成试验和评议（{error}）"
                    ),
                )),
                next => next?,
            };
            if let Some(next) = next {
                self.make(proposal, next).await?;
            }
        }
        Ok(())
    }

    async fn next_move(
        &self,
        proposal: &mut Proposal,
        lived: &[Lived],
        room: &mut Room,
    ) -> Result<Option<Move>> {
        if !proposal.stage.is_open() || proposal.stage == Stage::OnProbation {
            return Ok(None);
        }
        if let Some(reason) = self.staleness(proposal).await? {
            return Ok(Some(Move::End(Stage::Stale, reason)));
        }
        let take_one = |left: &mut usize| std::mem::replace(left, left.saturating_sub(1)) > 0;
        Ok(match proposal.stage {
            Stage::Proposed => Some(match self.try_out(proposal, lived).await {
                // An agent that is broken without the change says nothing of it.
                Err(EvolveError::Agent(error @ (AgentError::Broken(_) | AgentError::Invalid(_))))
                    if self.agent.check_ready().await.is_ok() =>
                {
                    Move::End(Stage::Dropped, error.to_string())
                }
                trial => Move::Take(Step::Tried { trial: trial? }),
            }),
            Stage::Tried if has_failed_its_trial(proposal, self.light_model().await?.is_small) => {
                let (wins, losses) = (proposal.tally().wins, proposal.tally().losses);
                let reason = say!(
                    self.language(),
                    "in its trial {wins} turns went better and {losses} worse",
                    "试验中 {wins} 轮变好，{losses} 轮变差"
                );
                Some(Move::End(Stage::Dropped, reason))
            }
            Stage::Tried if proposal.level < Level::MEANING => {
                take_one(&mut room.self_made).then_some(Move::Apply)
            }
            Stage::Tried => Some(Move::Take(Step::Debated { debate: self.debate(proposal).await? })),
            // The owner asked for this one, and hears the council's doubts with it.
            Stage::Debated if proposal.idea.source == Source::Discussion => Some(Move::Ask),
            Stage::Debated
                if proposal.awaits_revision()
                    && self.store().now().duration_since(proposal.at) < DAY * DAYS_TO_FINISH =>
            {
                None
            }
            Stage::Debated => match proposal.objection(self.language()) {
                Some(reason) => Some(Move::End(Stage::Dropped, reason)),
                None => take_one(&mut room.requests).then_some(Move::Ask),
            },
            _ => self.answer_to(proposal).await?,
        })
    }

    /// An answer in the inbox that a crash kept from being acted on.
    async fn answer_to(&self, proposal: &Proposal) -> Result<Option<Move>> {
        let Some((_, approval)) = proposal.asked() else { return Ok(None) };
        Ok(match self.store().approval(approval).await?.status {
            ApprovalStatus::Pending => None,
            ApprovalStatus::Allowed => Some(Move::Apply),
            ApprovalStatus::Denied => {
                Some(Move::End(Stage::Rejected, say!(self.language(), "you rejected it", "你拒绝了它")))
            }
        })
    }

    /// Why it can no longer be applied as it was proposed.
    pub(crate) async fn staleness(&self, proposal: &Proposal) -> Result<Option<String>> {
        let question = match proposal.asked() {
            Some((_, approval)) => self.store().approval(approval).await.map(drop),
            None => Ok(()),
        };
        if proposal.is_forgotten() || matches!(question, Err(StoreError::UnknownApproval(_))) {
            return Ok(Some(self.why_forgotten()));
        }
        let snapshot = self.agent.files.snapshot().await?;
        let changed =
            proposal.idea.edits.iter().find(|edit| snapshot.text(&edit.path) != edit.before.as_deref());
        Ok(changed.map(|edit| {
            say!(self.language(), "{} has changed since it was proposed", "{} 在提议之后已被修改", edit.path)
        }))
    }

    pub(crate) fn why_forgotten(&self) -> String {
        say!(self.language(), "you had some of its words forgotten", "你已要求遗忘其中的部分内容")
    }
}

/// A small architect's ideas are mostly wrong, so they get no benefit of the doubt.
fn has_failed_its_trial(proposal: &Proposal, small_architect: bool) -> bool {
    let Some(trial) = proposal.trial() else { return true };
    let (source, wins, losses) = (proposal.idea.source, trial.tally.wins, trial.tally.losses);
    let is_proven = trial.verdict == Verdict::Better || (source == Source::Tidying && losses == 0);
    // Tuning is not worth the owner's time unless it is shown to help.
    let needs_proof = proposal.level < Level::MEANING || source == Source::Tuning;
    let scored = trial.pairs.iter().filter(|pair| pair.succeeded.is_some()).count();
    let is_idle = matches!(source, Source::Architect | Source::Revision)
        && (scored >= TELLING_PAIRS || small_architect)
        && wins <= losses;
    losses > wins || is_idle || (needs_proof && !is_proven)
}

impl Proposal {
    pub(crate) fn objection(&self, language: Language) -> Option<String> {
        let debate = self.debate()?;
        let reason = preview(&debate.reason, 300);
        Some(match debate.ruling {
            Some(Ruling::Pass) => return None,
            Some(Ruling::Revise) => {
                say!(language, "the council wants it revised: {reason}", "评议会要求修改：{reason}")
            }
            Some(Ruling::Reject) => {
                say!(language, "the council rejected it: {reason}", "评议会否决了它：{reason}")
            }
            None => say!(language, "the council's ruling could not be read", "评议会的裁定无法解读"),
        })
    }
}
