//! Rules as the owner reads them.

use std::fmt::Write;

use ingrain_evolve::Proposal;
use ingrain_rules::{Example, Gene, Report, Rule, Status, Story};
use ingrain_store::{Operation, Recorded};
use ingrain_text::{Problem, preview, say};
use jiff::Timestamp;
use serde::Serialize;

use crate::proposals::tell_verdict;
use crate::{Service, ServiceError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct RuleSummary {
    pub id: String,
    pub text: String,
    /// `constitution` or `experience`.
    pub tier: &'static str,
    pub status: &'static str,
    pub when: Option<String>,
    pub context: Option<String>,
    pub unless: Option<String>,
    pub checks: Vec<String>,
}

impl RuleSummary {
    pub fn of(rule: &Rule, status: Status) -> Self {
        Self {
            id: rule.id.clone(),
            text: rule.text.clone(),
            tier: rule.tier.as_str(),
            status: status.as_str(),
            when: rule.when.clone(),
            context: rule.context.as_ref().map(ToString::to_string),
            unless: rule.unless.clone(),
            checks: rule.checks.iter().map(ToString::to_string).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct RuleStory {
    #[serde(flatten)]
    pub rule: RuleSummary,
    pub path: String,
    /// The owner's own words, and the turn that they belong to.
    pub said: Option<String>,
    pub turn: Option<String>,
    #[schema(value_type = Option<Object>)]
    pub example: Option<Example>,
    /// Newest first.
    #[schema(value_type = Vec<Object>)]
    pub changes: Vec<Operation>,
    /// The latest proposals that touched it, oldest first, with their trials and effects.
    #[schema(value_type = Vec<Object>)]
    pub proposals: Vec<Proposal>,
    pub held: usize,
    pub repaired: usize,
    pub broken: usize,
    pub repeated: usize,
    #[schema(value_type = Option<String>)]
    pub last_used: Option<Timestamp>,
    #[schema(value_type = Object)]
    pub gene: Gene,
    /// The latest reports and replays, newest first.
    #[schema(value_type = Vec<Object>)]
    pub reports: Vec<Recorded<Report>>,
}

impl Service {
    /// The constitution first, then by id; and what is wrong with any of the files.
    pub async fn rules(&self, agent: &str) -> Result<(Vec<RuleSummary>, Vec<Problem>), ServiceError> {
        let agent = self.agent(agent).await?;
        let snapshot = agent.files.snapshot().await?;
        let set = agent.rules.as_of(&snapshot).await?;
        let mut rules: Vec<RuleSummary> =
            set.iter().map(|(rule, status)| RuleSummary::of(rule, status)).collect();
        rules.sort_by(|a, b| (a.tier, &a.id).cmp(&(b.tier, &b.id)));
        Ok((rules, snapshot.problems.iter().chain(set.problems()).cloned().collect()))
    }

    pub async fn rule_story(&self, agent: &str, id: &str) -> Result<RuleStory, ServiceError> {
        let Story {
            rule,
            gene,
            path,
            changes,
            firings: [held, repaired, broken, repeated],
            last_fired,
            reports,
        } = self.agent(agent).await?.rules.story(id).await?;
        let proposals = self.proposals_about(agent, &path).await?;
        Ok(RuleStory {
            proposals: proposals.into_iter().rev().map(|detail| detail.proposal).collect(),
            rule: RuleSummary::of(&rule, gene.status),
            said: rule.said.clone(),
            turn: rule.turn.clone(),
            example: rule.example.clone(),
            held,
            repaired,
            broken,
            repeated,
            last_used: last_fired,
            path,
            changes,
            gene,
            reports,
        })
    }

    /// Copies a rule to every other agent that lacks it, and returns their names.
    pub async fn share_rule(&self, agent: &str, id: &str) -> Result<Vec<String>, ServiceError> {
        let rule = self.agent(agent).await?.rules.story(id).await?.rule;
        let mut given = Vec::new();
        for name in self.agent_names().await? {
            let other = self.agent(&name).await?;
            if !other.rules.current().await?.iter().any(|(known, _)| known.text == rule.text) {
                other.rules.add(Rule::clone(&rule)).await?;
                given.push(name);
            }
        }
        Ok(given)
    }

    /// A rule's story as plain text.
    pub fn tell(&self, story: &RuleStory) -> String {
        let language = self.language();
        let RuleStory { rule, held, repaired, broken, repeated, .. } = story;
        let example = story.example.as_ref();
        let quoted = |text: &String| format!("“{}”", preview(text, 240));
        let record = match story.last_used.map(|at| self.local_time(at)) {
            Some(last) => say!(
                language,
                "followed {held}, repaired {repaired}, broken {broken}, repeated by you {repeated}; last on {last}",
                "遵守 {held} 次，修复 {repaired} 次，违反 {broken} 次，被你重申 {repeated} 次；最近一次 {last}"
            ),
            None => say!(language, "not needed yet", "还没有用到过"),
        };
        let mut fields = vec![
            (("You said", "你说过"), story.said.as_ref().map(quoted)),
            (("In turn", "所在轮次"), story.turn.clone()),
            (("Asked", "请求"), example.map(|example| quoted(&example.ask))),
            (("Before", "纠正前"), example.and_then(|example| example.rejected.as_ref()).map(quoted)),
            (("After", "纠正后"), example.map(|example| quoted(&example.reply))),
            (
                ("Applies", "适用"),
                Some(rule.when.clone().unwrap_or_else(|| say!(language, "always", "始终"))),
            ),
            (("Only in", "仅限"), rule.context.clone()),
            (("Unless", "例外"), rule.unless.clone()),
            (("Checks", "检查"), Some(rule.checks.join("; ")).filter(|checks| !checks.is_empty())),
            (("Record", "记录"), (story.last_used.is_some() || story.gene.triggered == 0).then_some(record)),
            (("File", "文件"), Some(story.path.clone())),
        ];
        fields.extend(self.gene_fields(story));
        fields.extend(story.changes.iter().rev().map(|change| {
            (
                ("Change", "变更"),
                Some(format!("#{} {} {}", change.id, self.local_time(change.at), change.reason)),
            )
        }));
        for proposal in &story.proposals {
            fields.push((("Problem", "问题"), Some(proposal.idea.problem.clone())));
            fields.push((
                ("Trial", "试验"),
                proposal.trial().map(|trial| format!("{}: {}", trial.model, tell_verdict(trial, language))),
            ));
            fields.push((("Effect", "效果"), Some(self.standing(proposal))));
        }
        let mut text = format!("{} ({}, {})\n{}\n", rule.id, rule.tier, rule.status, rule.text);
        for ((english, chinese), value) in fields {
            if let Some(value) = value {
                let label = language.pick(format!("{english:<9}"), format!("{chinese:\u{3000}<5}"));
                write!(text, "\n  {label} {value}").ok();
            }
        }
        text
    }
}
