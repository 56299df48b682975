//! Reflecting: from signals to at most three ideas.

use ingrain_agent::PastError;
use ingrain_store::Event;
use ingrain_text::{Origin, fill, preview, say};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evolution::{DAY, Result};
use crate::experience::Lived;
use crate::item::Item;
use crate::shape::shape_rule;
use crate::{Evolution, Proposal, Signal, Source, Stage};

const IDEAS_A_ROUND: usize = 3;
const CONSULTATIONS_A_DAY: usize = 3;
const SIGNALS_READ: usize = 3;
const LESSONS_READ: usize = 12;
const RULES_READ: usize = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Cause {
    WrongAssumption,
    #[default]
    MissedConsideration,
    ToolMisuse,
    KnowledgeGap,
    /// A passing fault, which teaches no rule.
    Environment,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Advice {
    cause: Cause,
    explanation: String,
    proposals: Vec<Item>,
}

/// All that a small model can manage.
#[derive(Deserialize, JsonSchema)]
struct SimpleAdvice {
    mistake: String,
    rule: String,
}

/// Marks the signals of its turns as dealt with.
#[derive(Serialize, Deserialize)]
struct Reflection {
    cause: Cause,
    explanation: String,
    turns: Vec<String>,
    /// Empty where it came to no change.
    proposals: Vec<String>,
}

impl Event for Reflection {
    const KIND: &'static str = "reflection";
}

impl Evolution {
    pub(crate) async fn consult_architect(
        &self,
        lived: &[Lived],
        proposals: &mut Vec<Proposal>,
    ) -> Result<()> {
        let week = || self.events().since(self.store().now() - DAY * 7).newest_first();
        let (reflections, signals) = (week().fetch::<Reflection>().await?, week().fetch::<Signal>().await?);
        let seen: Vec<&String> = reflections.iter().flat_map(|reflection| &reflection.event.turns).collect();
        let mut signals: Vec<Signal> = signals.into_iter().map(|signal| signal.event).collect();
        signals.retain(|signal| signal.is_critical && !signal.turns.iter().any(|turn| seen.contains(&turn)));
        let mut kinds = std::collections::HashSet::new();
        signals.retain(|signal| kinds.len() < SIGNALS_READ && kinds.insert(signal.what.clone()));
        let evidence: Vec<&Lived> = lived
            .iter()
            .rev()
            .filter(|turn| signals.iter().any(|signal| signal.turns.contains(&turn.turn)))
            .take(8)
            .collect();
        let today = reflections.iter().filter(|reflection| reflection.at > self.store().now() - DAY).count();
        // One idea is settled before the next, or a trial would not be of the agent as it is.
        let is_busy = proposals.iter().any(|it| {
            matches!(it.idea.source, Source::Architect | Source::Revision)
                && it.stage.is_open()
                && it.stage != Stage::OnProbation
        });
        if evidence.is_empty() || is_busy || today >= CONSULTATIONS_A_DAY {
            return Ok(());
        }

        let advice = self.advice(&signals, &evidence, lived, proposals).await?.unwrap_or_default();
        let origin = evidence.iter().map(|turn| turn.origin).min().unwrap_or(Origin::Agent);
        let turns: Vec<String> = evidence.iter().map(|turn| turn.turn.clone()).collect();
        let mut made = Vec::new();
        let mut entries = Vec::new();
        for item in advice.proposals.iter().filter(|_| advice.cause != Cause::Environment).take(IDEAS_A_ROUND)
        {
            if let Some(failed) = unproven_method(item, &evidence, lived) {
                let tried = failed
                    .case
                    .steps
                    .iter()
                    .flat_map(|step| step.calls())
                    .map(|call| call.name.as_str())
                    .collect::<Vec<_>>();
                let lesson = format!(
                    "A like request was tried with {}, and every attempt failed.",
                    preview(&tried.join(", "), 120)
                );
                entries.push(self.entry(&PastError { ask: preview(&failed.case.ask, 300), lesson }));
                continue;
            }
            made.extend(self.propose_item(item, Source::Architect, turns.clone(), origin, proposals).await?);
        }
        entries.push(self.entry(&Reflection {
            cause: advice.cause,
            explanation: advice.explanation,
            turns,
            proposals: made,
        }));
        self.store().append(entries).await?;
        Ok(())
    }

    async fn advice(
        &self,
        signals: &[Signal],
        evidence: &[&Lived],
        lived: &[Lived],
        proposals: &[Proposal],
    ) -> Result<Option<Advice>> {
        let lessons =
            proposals.iter().rev().filter(|it| !matches!(it.stage, Stage::Verified | Stage::Unproven));
        // Outside text must not reach a new idea by way of an old one.
        let lessons = lessons.filter(|it| it.idea.origin >= Origin::Agent);
        let lessons: Vec<String> =
            lessons.filter_map(Proposal::report).take(LESSONS_READ).map(str::to_owned).collect();
        // A capable model sees the shape for itself, and more besides.
        if self.light_model().await?.is_small {
            let is_new = |item: &Item| proposals.iter().all(|known| known.idea.summary != item.summary());
            if let Some(item) = shape_rule(evidence, lived, self.language()).filter(is_new) {
                return Ok(Some(Advice {
                    explanation: item.problem.clone(),
                    proposals: vec![item],
                    ..Advice::default()
                }));
            }
            let cases: Vec<String> = evidence.iter().take(3).map(|turn| turn.account(350)).collect();
            let advice: Option<SimpleAdvice> = self
                .ask("reflection", include_str!("../prompts/architect_small.md"), cases.join("\n\n"))
                .await?;
            return Ok(advice.map(|SimpleAdvice { mistake, rule }| {
                let like = evidence.first().map(|turn| preview(&turn.case.ask, 200)).unwrap_or_default();
                let item = Item {
                    problem: mistake.clone(),
                    text: rule,
                    when: say!(self.language(), "a request like “{like}”", "请求类似“{like}”"),
                    ..Item::default()
                };
                Advice { explanation: mistake, proposals: vec![item], ..Advice::default() }
            }));
        }
        let set = self.agent.rules.current().await?;
        let mut rules: Vec<_> =
            set.iter().filter(|(_, status)| status.is_live()).map(|(rule, _)| rule).collect();
        rules.sort_by_key(|rule| !evidence.iter().any(|turn| turn.record.rules.contains(&rule.id)));
        let owner = |rule: &ingrain_rules::Rule| if rule.managed { "inferred" } else { "the owner's" };
        let rules: Vec<String> = rules
            .iter()
            .take(RULES_READ)
            .map(|rule| format!("{} ({}, {}): {}", rule.id, rule.tier.as_str(), owner(rule), rule.wording()))
            .collect();
        let mut memories = Vec::new();
        if let Some(turn) = evidence.first().filter(|_| self.agent.settings.memory) {
            let found = self
                .agent
                .memory
                .search(&turn.case.ask, turn.case.project.as_deref(), 12)
                .await
                .map_err(ingrain_agent::AgentError::from)?;
            let owners = found
                .iter()
                .filter(|memory| memory.origin == Origin::Owner && memory.kind == ingrain_memory::Kind::Fact);
            memories.extend(owners.take(4).map(|memory| memory.wording()));
        }
        let case = fill(
            include_str!("../prompts/architect_case.md"),
            &[
                (
                    "signals",
                    &signals.iter().map(|signal| signal.what.as_str()).collect::<Vec<_>>().join("\n"),
                ),
                ("turns", &evidence.iter().map(|turn| turn.account(900)).collect::<Vec<_>>().join("\n\n")),
                ("memories", &memories.join("\n")),
                ("rules", &rules.join("\n")),
                ("lessons", &lessons.join("\n")),
            ],
        );
        let system = Item::described_in(include_str!("../prompts/architect.md"));
        self.ask("reflection", &system, case).await
    }
}

/// The failed turn whose steps `item` offers as a method, if no turn has ever succeeded by them.
fn unproven_method<'a>(item: &Item, evidence: &[&'a Lived], lived: &[Lived]) -> Option<&'a Lived> {
    let words = ingrain_search::content_terms(&item.text);
    let is_offered = |call: &ingrain_model::ToolCall| {
        let arguments: serde_json::Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let values = arguments
            .as_object()
            .into_iter()
            .flatten()
            .filter_map(|(_, value)| value.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        let terms = ingrain_search::content_terms(&values);
        item.text.contains(&call.name)
            || 2 * terms.iter().filter(|term| words.contains(term)).count() > terms.len()
    };
    let offers_steps_of = |turn: &Lived| turn.case.steps.iter().flat_map(|step| step.calls()).any(is_offered);
    let has_worked = lived.iter().any(|turn| {
        turn.succeeded() != Some(false)
            && turn.record.steps.iter().any(|step| !step.failed)
            && offers_steps_of(turn)
    });
    let all_failed =
        |turn: &&&Lived| !turn.record.steps.is_empty() && turn.record.steps.iter().all(|step| step.failed);
    evidence.iter().filter(all_failed).find(|turn| !has_worked && offers_steps_of(turn)).copied()
}
