//! A few replays a day that tell whether rules still earn their place.

use std::collections::BTreeMap;

use ingrain_agent::{Case, Variant};
use ingrain_checks::Reply;
use ingrain_rules::{Fired, Gene, Rule, Source, Status, Tier};
use ingrain_store::Event;
use ingrain_text::Origin;
use serde::{Deserialize, Serialize};

use crate::evolution::{DAY, Result};
use crate::experience::Lived;
use crate::{Evolution, Level, Proposal, Tally, Verdict};

const REPLAYS_A_DAY: usize = 6;
/// Replays in which its checks alone must hold a rule before it leaves the prompt.
const HABIT_REPLAYS: usize = 3;
const HABIT_SUCCESSES: u32 = 20;
const DAYS_BETWEEN_PROBES: i32 = 7;

/// A turn under a rule, replayed without it. The event's subject is the rule.
#[derive(Serialize, Deserialize)]
struct Sampled {
    turn: String,
    /// With the rule, the reply that was sent broke its checks.
    #[serde(default)]
    was_broken: bool,
    /// Without the rule, the draft broke its checks.
    was_needed: bool,
    /// Code alone put that right, or had no need to.
    checks_suffice: bool,
}

impl Event for Sampled {
    const KIND: &'static str = "rule_sampled";
}

/// The event's subject is the rule.
#[derive(Serialize, Deserialize)]
struct Probed {}

impl Event for Probed {
    const KIND: &'static str = "rule_probed";
}

fn passes(rule: &Rule, text: &str) -> bool {
    let reply = Reply::new(text);
    rule.checks.iter().all(|check| check.verify(&reply).is_none())
}

impl Evolution {
    /// `due` are the rules to probe with their own example.
    pub(crate) async fn sample_rules(
        &self,
        lived: &[Lived],
        due: &[String],
        proposals: &[Proposal],
    ) -> Result<()> {
        let present = self.agent.variant(&BTreeMap::new()).await?;
        let (snapshot, genes, now) =
            (self.agent.files.snapshot().await?, self.agent.rules.genes().await?, self.store().now());
        let mut rules: Vec<_> = present
            .rules
            .iter()
            .filter(|(rule, status)| {
                rule.tier == Tier::Experience && status.is_in_force() && !rule.text.is_empty()
            })
            .collect();
        // Each day another rule goes first.
        let first = (now.as_second() / DAY.as_secs()) as usize % rules.len().max(1);
        rules.rotate_left(first);
        let mut room = REPLAYS_A_DAY;
        for (rule, status) in rules {
            let Ok((_, path)) = present.rules.locate(&rule.id) else { continue };
            let changed_at = snapshot.files.get(path).map_or(now, |file| file.changed_at);
            let mut samples: Vec<Sampled> = self
                .events()
                .subject(&rule.id)
                .since(changed_at)
                .fetch()
                .await?
                .into_iter()
                .map(|sample| sample.event)
                .collect();
            let can_be_scored = rule.checks.iter().any(|check| check.judge_question().is_none());
            if can_be_scored && room > 0 && due.contains(&rule.id) {
                room -= usize::from(self.probe(rule, status, &present).await?);
            }
            let is_fresh = |turn: &&Lived| {
                // Turns in which it broke are taken too: leaving them out would let no rule lose.
                turn.record.rules.contains(&rule.id)
                    && turn.record.is_replayable()
                    && turn.at > changed_at.max(now - DAY)
                    && samples.iter().all(|sample| sample.turn != turn.turn)
            };
            // Only a run of unused firings retires a rule, so the turn before an unused one is replayed too.
            for turn in lived
                .iter()
                .rev()
                .filter(is_fresh)
                .take(if can_be_scored { room } else { 0 })
                .collect::<Vec<_>>()
            {
                // A reply on another subject passes a rule's checks for nothing.
                if !self.agent.selection(&present, &turn.case).await?.fitting().any(|it| it.id == rule.id) {
                    continue;
                }
                room -= 1;
                let Some(sample) = self.replay_without(rule, path, turn).await? else { continue };
                let is_settled = sample.was_needed || !rule.managed;
                samples.push(sample);
                if is_settled {
                    break;
                }
            }

            let is_watched = proposals
                .iter()
                .any(|proposal| proposal.stage.is_open() && proposal.rule_ids().any(|id| id == rule.id));
            let is_shown_better = samples
                .iter()
                .map(|sample| (!sample.was_needed, !sample.was_broken))
                .collect::<Tally>()
                .verdict()
                == Verdict::Better;
            let is_held = samples.len() >= HABIT_REPLAYS
                && samples.iter().rev().take(HABIT_REPLAYS).all(|sample| sample.checks_suffice);
            let is_ripe = |gene: &Gene| !gene.is_habit && gene.successes_in_a_row >= HABIT_SUCCESSES;
            let moved = |to, english: &str, chinese: &str| {
                Some(self.agent.rules.status_entry(
                    &rule.id,
                    to,
                    Origin::Agent,
                    self.language().pick(english, chinese),
                ))
            };
            let entry = match status {
                Status::PendingVerification | Status::Active if is_shown_better => {
                    moved(Status::Verified, "replays without it broke it", "去掉它重放时，回复违反了它")
                }
                Status::PendingVerification
                    if !is_watched && now.duration_since(changed_at) >= Level::NARROW.probation() =>
                {
                    moved(
                        Status::Active,
                        "its probation ended without enough evidence",
                        "观察期结束，证据不足",
                    )
                }
                Status::Internalized
                    if rule.managed && is_held && genes.get(&rule.id).is_some_and(is_ripe) =>
                {
                    Some(self.agent.rules.habit_entry(&rule.id))
                }
                _ => None,
            };
            if let Some(entry) = entry {
                self.store().append(vec![entry]).await?;
            }
        }
        Ok(())
    }

    /// Returns whether it took a replay. An idle rule stays due, so it is not probed daily.
    async fn probe(&self, rule: &Rule, status: Status, present: &Variant) -> Result<bool> {
        let lately = self.events().subject(&rule.id).since(self.store().now() - DAY * DAYS_BETWEEN_PROBES);
        let was_probed = lately.kinds(&[Probed::KIND]).count().await? > 0;
        let Some(example) = rule.example.as_ref().filter(|_| !was_probed) else { return Ok(false) };
        let mut case = Case { ask: example.ask.clone(), ..Case::default() };
        match &rule.context {
            Some(ingrain_rules::Context::Project(name)) => case.project = Some(name.clone()),
            Some(ingrain_rules::Context::Channel(name)) => case.channel.clone_from(name),
            _ => {}
        }
        let replayed = self.replay(present, &case).await?;
        self.store().append(vec![self.entry(&Probed {}).subject(&rule.id)]).await?;
        let Some(replayed) = replayed else { return Ok(true) };
        if !passes(rule, &replayed.reply) {
            self.agent
                .rules
                .record(
                    &rule.id,
                    Fired::Fail,
                    Source::Replay { turn: None },
                    self.language().pick("it failed on its own example", "在它自己的示例上未能通过"),
                )
                .await?;
        } else {
            // Passing its own example is no use of the rule, so only the time of its last verification moves.
            let entry = self.agent.rules.status_entry(
                &rule.id,
                status,
                Origin::Agent,
                self.language().pick("it held on its own example", "在它自己的示例上通过"),
            );
            self.store().append(vec![entry]).await?;
        }
        Ok(true)
    }

    async fn replay_without(&self, rule: &Rule, path: &str, turn: &Lived) -> Result<Option<Sampled>> {
        let without = self.agent.variant(&BTreeMap::from([(path.to_owned(), None)])).await?;
        let Some(replayed) = self.replay(&without, &turn.case).await? else {
            return Ok(None);
        };
        let mended =
            rule.checks.iter().fold(replayed.reply.clone(), |text, check| check.mend(&text).unwrap_or(text));
        let failed = || turn.record.failed_checks.iter().filter(|check| check.rule == rule.id);
        let sample = Sampled {
            was_broken: failed().any(|check| !check.repaired),
            turn: turn.turn.clone(),
            was_needed: !passes(rule, &replayed.reply),
            checks_suffice: passes(rule, &mended),
        };
        // The sample comes first, so that a crash cannot make the turn count twice.
        self.store().append(vec![self.entry(&sample).subject(&rule.id)]).await?;
        // A turn in which a check failed has had its firing.
        if failed().next().is_none() {
            let fired = if sample.was_needed { Fired::Success } else { Fired::Unused };
            let source = Source::Replay { turn: Some(turn.turn.clone()) };
            self.agent
                .rules
                .record(&rule.id, fired, source, self.language().pick("replayed without it", "去掉它后重放"))
                .await?;
        }
        Ok(Some(sample))
    }
}
