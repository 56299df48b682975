//! Probation: a change is kept or reverted on the turns that it applied to.

use ingrain_rules::{Status, Tier};
use ingrain_text::{Origin, say};
use jiff::Timestamp;

use crate::apply::Move;
use crate::evolution::Result;
use crate::experience::Lived;
use crate::probation::mean;
use crate::trial::{Sides, Subject, TURNS_SEARCHED};
use crate::{Evolution, Level, Probation, Proposal, Role, Stage, Step, Tally, Trial, Verdict};

const REPLAYS_A_LOOK: usize = 12;
/// Earlier turns to compare with, unless more than this have come since.
const BASELINE: usize = 20;

impl Evolution {
    pub(crate) async fn watch(&self, proposal: &mut Proposal, lived: &[Lived]) -> Result<()> {
        let Some(applied_at) = proposal.applied_at() else { return Ok(()) };
        if let Some(next) = self.early_end(proposal).await? {
            return self.make(proposal, next).await;
        }
        let sides = self.sides(proposal).await?;
        let (mut probation, since) = self.probation(proposal, &sides, lived, applied_at).await?;
        let is_constitution = |id: &str| {
            sides.with.rules.iter().any(|(rule, _)| rule.id == id && rule.tier == Tier::Constitution)
        };
        let broken = since
            .iter()
            .flat_map(|turn| &turn.record.failed_checks)
            .find(|check| !check.repaired && is_constitution(&check.rule));
        if let Some(check) = broken {
            let reason = say!(
                self.language(),
                "a reply under it broke the constitution's rule {}",
                "它生效后有回复违反了宪章规则 {}",
                check.rule
            );
            return self.make(proposal, Move::Revert(Tally::default(), reason)).await;
        }

        let replayed = if probation.has_raw_fall() {
            self.replay_since(proposal, &sides, &since, lived).await
        } else {
            Ok(())
        };
        probation.replayed = replayed_so_far(proposal, &sides.with.persona.model).0;
        // Without tokens or a model for replays, what is known can still convict, but not acquit.
        let is_over =
            replayed.is_ok() && proposal.probation_ends().is_some_and(|end| end <= self.store().now());
        let outcome = self.outcome(&probation, is_over).filter(|_| proposal.stage == Stage::OnProbation);
        if let Some(next) = outcome {
            self.make(proposal, next).await?;
        }
        replayed
    }

    /// For a cause that needs no weighing of turns.
    async fn early_end(&self, proposal: &Proposal) -> Result<Option<Move>> {
        let language = self.language();
        let snapshot = self.agent.files.snapshot().await?;
        let edits = || proposal.idea.edits.iter();
        let unproven = |effect| Move::Keep { is_better: false, tally: Tally::default(), effect };
        if proposal.is_forgotten() {
            return Ok(Some(unproven(self.why_forgotten())));
        }
        if edits().all(|edit| snapshot.text(&edit.path) == edit.before.as_deref())
            || self.operation_of(proposal).await?.is_none()
        {
            return Ok(Some(Move::End(Stage::Reverted, say!(language, "you took it back", "你撤回了它"))));
        }
        // Turns under another wording say nothing of this one.
        let revised = edits()
            .find(|edit| edit.rule_id().is_some() && snapshot.text(&edit.path) != edit.after.as_deref());
        if let Some(edit) = revised {
            let effect =
                say!(language, "{} was changed during its probation", "{} 在观察期内被修改", edit.path);
            return Ok(Some(unproven(effect)));
        }
        Ok(self.breakage(proposal).await?.map(|reason| Move::Revert(Tally::default(), reason)))
    }

    /// With the turns that it has applied to.
    async fn probation<'a>(
        &self,
        proposal: &Proposal,
        sides: &Sides,
        lived: &'a [Lived],
        applied_at: Timestamp,
    ) -> Result<(Probation, Vec<&'a Lived>)> {
        let mut probation = Probation {
            is_proven: proposal.trial().is_some_and(|trial| trial.verdict == Verdict::Better),
            promised: proposal.trial().and_then(|trial| {
                mean(trial.pairs.iter().filter_map(|pair| Some(f64::from(pair.succeeded?.1))))
            }),
            ..Probation::default()
        };
        // Another model's turns say nothing of this one, so a change of model starts the evidence again.
        let (later, earlier): (Vec<&Lived>, Vec<&Lived>) = lived
            .iter()
            .filter(|turn| turn.record.model == sides.with.persona.model || !turn.record.is_replayable())
            .filter(|turn| !proposal.idea.evidence.contains(&turn.turn))
            .partition(|turn| turn.at >= applied_at);
        let mut since = Vec::new();
        for turn in later {
            if self.bearing(sides, turn).await? == Some(Role::Target) {
                probation.after.push(turn.sample());
                since.push(turn);
            }
        }
        let mut wanted = if since.is_empty() { 0 } else { since.len().max(BASELINE) };
        for turn in earlier.into_iter().rev().take(TURNS_SEARCHED) {
            if wanted > 0 && self.bearing(sides, turn).await? == Some(Role::Target) {
                wanted -= usize::from(turn.succeeded().is_some());
                probation.before.push(turn.sample());
            }
        }
        Ok((probation, since))
    }

    async fn replay_since(
        &self,
        proposal: &mut Proposal,
        sides: &Sides,
        since: &[&Lived],
        lived: &[Lived],
    ) -> Result<()> {
        let model = sides.with.persona.model.clone();
        let (earlier, seen) = replayed_so_far(proposal, &model);
        let fresh = since
            .iter()
            .filter(|turn| turn.record.is_replayable() && !seen.contains(&turn.turn))
            .take(REPLAYS_A_LOOK);
        let fresh: Vec<Subject> = fresh.map(|turn| Subject::of(Role::Target, turn)).collect();
        if fresh.is_empty() {
            return Ok(());
        }
        let mut trial = Trial { model, tally: earlier.unwrap_or_default(), ..Trial::default() };
        let has_judge = self.has_judge(lived).await?;
        let replayed = self.replay_pairs(proposal, sides, fresh, has_judge, &mut trial).await;
        if !trial.pairs.is_empty() {
            self.make(proposal, Move::Take(Step::Replayed { trial })).await?;
        }
        replayed
    }

    fn outcome(&self, probation: &Probation, is_over: bool) -> Option<Move> {
        let (tally, turns) = (probation.tally(), probation.after.len());
        let (wins, losses) = (tally.wins, tally.losses);
        let effect = say!(
            self.language(),
            "it applied to {turns} turns; compared in pairs, {wins} went better with it and {losses} worse",
            "它用于 {turns} 轮对话；成对比较，{wins} 轮变好，{losses} 轮变差"
        );
        match probation.verdict() {
            Verdict::Worse if tally.verdict() != Verdict::Worse => Some(Move::Revert(
                tally,
                say!(
                    self.language(),
                    "it costs over a fifth more tokens, for no shown gain",
                    "它多耗费超过五分之一的 token，却没有显示出收益"
                ),
            )),
            Verdict::Worse => Some(Move::Revert(tally, effect)),
            verdict => {
                let has_held = losses <= wins && (wins > 0 || !probation.has_raw_fall());
                let is_better = verdict == Verdict::Better || (probation.is_proven && has_held);
                is_over.then_some(Move::Keep { is_better, tally, effect })
            }
        }
    }

    pub(crate) async fn keep(
        &self,
        proposal: &mut Proposal,
        is_better: bool,
        tally: Tally,
        effect: &str,
    ) -> Result<()> {
        let (stage, status) =
            if is_better { (Stage::Verified, Status::Verified) } else { (Stage::Unproven, Status::Active) };
        let step = self.ending(proposal, stage, tally, effect);
        let set = self.agent.rules.current().await?;
        let moves =
            |from: Status| from == Status::PendingVerification || (is_better && from == Status::Active);
        let watched =
            set.iter().filter(|(rule, status)| moves(*status) && proposal.rule_ids().any(|id| id == rule.id));
        let mut entries: Vec<_> = watched
            .map(|(rule, _)| self.agent.rules.status_entry(&rule.id, status, Origin::Agent, effect))
            .collect();
        entries.extend(self.report_of(&step).filter(|_| proposal.level > Level::WORDING));
        self.step(proposal, step, entries).await
    }
}

/// The running tally of this model's replays, if any could be scored, and the turns that they covered.
fn replayed_so_far(proposal: &Proposal, model: &str) -> (Option<Tally>, Vec<String>) {
    let trials = || {
        proposal
            .steps
            .iter()
            .filter_map(|(_, step)| if let Step::Replayed { trial } = step { Some(trial) } else { None })
            .filter(|trial| trial.model == model)
    };
    let pairs = || trials().flat_map(|trial| &trial.pairs);
    let tally = trials()
        .next_back()
        .map(|trial| trial.tally)
        .filter(|_| pairs().any(|pair| pair.succeeded.is_some()));
    (tally, pairs().filter_map(|pair| pair.turn.clone()).collect())
}
