//! Recorded turns replayed with and without a change, in pairs.

use std::collections::HashSet;

use ingrain_agent::{Case, Variant};
use ingrain_rules::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::apply::Move;
use crate::edit::{as_after, as_before};
use crate::evolution::Result;
use crate::experience::Lived;
use crate::scoring::{owners_rules, quoted};
use crate::{Evolution, Proposal, Step, Tally, Verdict};

const TARGETS: usize = 24;
const NEAR_MISSES: usize = 3;
const REGRESSIONS: usize = 3;
/// Six straight wins are the fewest that decide.
const THIN_HISTORY: usize = 6;
const PROBES: usize = 12;
pub(crate) const TURNS_SEARCHED: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The change applies to it.
    Target,
    /// The same, but written for the trial, because history was thin.
    Generated,
    /// The change comes near it, and must leave it alone.
    NearMiss,
    /// It succeeded, and must again.
    Regression,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    pub role: Role,
    pub turn: Option<String>,
    pub ask: String,
    pub without: String,
    pub with: String,
    /// Whether each side succeeded, in that order. `None` where it could not be scored.
    pub succeeded: Option<(bool, bool)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    pub model: String,
    pub pairs: Vec<Pair>,
    pub tally: Tally,
    pub verdict: Verdict,
    pub tokens: u64,
}

pub(crate) struct Subject {
    pub role: Role,
    pub turn: Option<String>,
    pub case: Case,
    pub expected: Option<String>,
}

impl Subject {
    pub fn of(role: Role, turn: &Lived) -> Self {
        Self { role, turn: Some(turn.turn.clone()), case: turn.case.clone(), expected: turn.expected.clone() }
    }
}

/// The two agents that a trial compares.
pub(crate) struct Sides {
    pub without: Variant,
    pub with: Variant,
    /// The experience rules that differ; `None` where the change bears on every turn.
    changed: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
struct Probes {
    requests: Vec<String>,
}

impl Evolution {
    pub(crate) async fn sides(&self, proposal: &Proposal) -> Result<Sides> {
        let edits = &proposal.idea.edits;
        Ok(Sides {
            without: self.agent.variant(&as_before(edits)).await?,
            with: self.agent.variant(&as_after(edits)).await?,
            changed: edits.iter().map(|edit| edit.rule_id().map(str::to_owned)).collect(),
        })
    }

    /// `None` where both sides would send the model the very same request.
    pub(crate) async fn bearing(&self, sides: &Sides, turn: &Lived) -> Result<Option<Role>> {
        let Some(changed) = &sides.changed else { return Ok(Some(Role::Target)) };
        let mut role = turn
            .record
            .failed_checks
            .iter()
            .any(|check| changed.contains(&check.rule))
            .then_some(Role::Target);
        for variant in [&sides.without, &sides.with] {
            let selection = self.agent.selection(variant, &turn.case).await?;
            if selection.fitting().any(|rule| changed.contains(&rule.id)) {
                return Ok(Some(Role::Target));
            }
            role = role.or(selection
                .shown
                .iter()
                .any(|rule| changed.contains(&rule.id))
                .then_some(Role::NearMiss));
        }
        Ok(role)
    }

    /// Goes on from where it was interrupted, so that no day's tokens are spent on the same pairs again.
    pub(crate) async fn try_out(&self, proposal: &mut Proposal, lived: &[Lived]) -> Result<Trial> {
        let sides = self.sides(proposal).await?;
        let model = sides.with.persona.model.clone();
        let so_far = proposal.steps.iter().rev().find_map(|(_, step)| match step {
            Step::Interrupted { trial } if trial.model == model => Some(trial.clone()),
            _ => None,
        });
        let mut trial = so_far.unwrap_or(Trial { model, ..Trial::default() });
        let (done, has_judge) = (trial.pairs.len(), self.has_judge(lived).await?);
        let subjects = self.subjects(proposal, &sides, lived, &trial.pairs, has_judge).await?;
        match self.replay_pairs(proposal, &sides, subjects, has_judge, &mut trial).await {
            Err(error) if trial.pairs.len() > done => {
                self.make(proposal, Move::Take(Step::Interrupted { trial })).await.and(Err(error))
            }
            replayed => replayed.map(|()| trial),
        }
    }

    /// Targets are taken as they come, whatever their outcome: choosing failures would flatter any change.
    async fn subjects(
        &self,
        proposal: &Proposal,
        sides: &Sides,
        lived: &[Lived],
        done: &[Pair],
        has_judge: bool,
    ) -> Result<Vec<Subject>> {
        let prompting = lived.iter().filter(|turn| proposal.idea.evidence.contains(&turn.turn));
        // A rule's example holds the answer to its own request.
        let examples = proposal.idea.edits.iter().filter_map(|edit| edit.rules()[1].clone()?.example);
        let mut seen: HashSet<String> = prompting.map(|turn| quoted(&turn.case.ask)).collect();
        seen.extend(
            examples.map(|example| quoted(&example.ask)).chain(done.iter().map(|pair| pair.ask.clone())),
        );
        let mut subjects: Vec<Subject> = Vec::new();
        let count = |role, subjects: &[Subject]| {
            let roles = done.iter().map(|pair| pair.role).chain(subjects.iter().map(|subject| subject.role));
            roles.filter(|taken| *taken == role).count()
        };
        for turn in lived.iter().rev().filter(|turn| turn.record.is_replayable()).take(TURNS_SEARCHED) {
            if !seen.insert(quoted(&turn.case.ask)) {
                continue;
            }
            let has_room = |role, most| count(role, &subjects) < most;
            let role = match self.bearing(sides, turn).await? {
                Some(Role::Target) if has_room(Role::Target, TARGETS) => Role::Target,
                Some(Role::NearMiss) if has_room(Role::NearMiss, NEAR_MISSES) => Role::NearMiss,
                Some(_) if turn.succeeded() == Some(true) && has_room(Role::Regression, REGRESSIONS) => {
                    Role::Regression
                }
                _ => continue,
            };
            subjects.push(Subject::of(role, turn));
        }
        // The guards come first, since the test stops as soon as it can.
        subjects.sort_by_key(|subject| subject.role == Role::Target);
        let has_owners_checks = owners_rules(proposal).any(|rule| !rule.checks.is_empty());
        let room = PROBES.saturating_sub(count(Role::Generated, &subjects));
        if count(Role::Target, &subjects) < THIN_HISTORY && room > 0 && (has_judge || has_owners_checks) {
            let probes = self.generate_probes(proposal).await?.into_iter();
            subjects.extend(probes.filter(|probe| seen.insert(quoted(&probe.case.ask))).take(room));
        }
        Ok(subjects)
    }

    async fn generate_probes(&self, proposal: &Proposal) -> Result<Vec<Subject>> {
        let rules: Vec<Rule> = proposal
            .idea
            .edits
            .iter()
            .filter_map(|edit| edit.rules().into_iter().flatten().next_back())
            .collect();
        let about = rules.first().map_or_else(|| proposal.idea.summary.clone(), Rule::wording);
        let probes: Option<Probes> = self.ask("trial", include_str!("../prompts/probes.md"), about).await?;
        let mut requests = probes.map(|probes| probes.requests).unwrap_or_default();
        requests.retain(|ask| !ask.trim().is_empty());
        let project = rules.first().and_then(|rule| {
            if let Some(ingrain_rules::Context::Project(name)) = &rule.context {
                Some(name.clone())
            } else {
                None
            }
        });
        let probe = |ask| Subject {
            role: Role::Generated,
            turn: None,
            case: Case { ask, project: project.clone(), ..Case::default() },
            expected: None,
        };
        Ok(requests.into_iter().map(probe).collect())
    }
}
