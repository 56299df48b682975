//! The rules' health and lifecycle as the owner reads them.

use std::collections::BTreeMap;

use ingrain_rules::{Fired, Gene, Health, HealthPassed, Question, Source};
use ingrain_store::Recorded;
use ingrain_text::{Language, preview, say};
use serde::Serialize;

use crate::{RuleStory, Service, ServiceError};

#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct GeneSummary {
    pub status: &'static str,
    pub triggered: u32,
    /// Successes for each firing, to two places; null until the first.
    pub wake_up_rate: Option<f64>,
    pub failures: u32,
}

impl GeneSummary {
    fn of(gene: &Gene) -> Self {
        Self {
            status: gene.status.as_str(),
            triggered: gene.triggered,
            wake_up_rate: gene.wake_up_rate().map(|rate| (rate * 100.0).round() / 100.0),
            failures: gene.failures,
        }
    }
}

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct HealthReport {
    pub health_score: u8,
    pub health_grade: &'static str,
    /// How many rules have moved since the pass before.
    pub changes: usize,
    pub warnings: usize,
    pub genes: BTreeMap<String, GeneSummary>,
    /// The changes, warnings and questions in words.
    pub details: Details,
}

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
#[schema(as = HealthDetails)]
pub struct Details {
    pub changes: Vec<String>,
    pub warnings: Vec<String>,
    pub questions: Vec<String>,
}

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Triggered {
    pub id: String,
    #[serde(flatten)]
    pub gene: GeneSummary,
}

impl Service {
    /// Runs a health pass.
    pub async fn rules_health(&self, agent: &str) -> Result<HealthReport, ServiceError> {
        Ok(self.health_report(self.agent(agent).await?.rules.health_pass().await?))
    }

    /// What a pass would report, with nothing journalled.
    pub async fn current_health(&self, agent: &str) -> Result<HealthReport, ServiceError> {
        Ok(self.health_report(self.agent(agent).await?.rules.health().await?))
    }

    fn health_report(&self, health: Health) -> HealthReport {
        let Health { health_score, health_grade, changes, warnings, genes, questions, .. } = health;
        let language = self.language();
        let about = |rule: &str, text: String| say!(language, "{rule}: {text}", "{rule}：{text}");
        HealthReport {
            health_score,
            health_grade: health_grade.as_str(),
            changes: changes.len(),
            warnings: warnings.len(),
            genes: genes.iter().map(|(id, gene)| (id.clone(), GeneSummary::of(gene))).collect(),
            details: Details {
                changes: changes.iter().map(|change| about(&change.rule, change.say(language))).collect(),
                warnings: warnings
                    .iter()
                    .map(|warning| about(&warning.rule, warning.concern.say(language)))
                    .collect(),
                questions: questions
                    .iter()
                    .map(|question| about(&question.rule, ask(question, language)))
                    .collect(),
            },
        }
    }

    pub async fn trigger_rule(
        &self,
        agent: &str,
        id: &str,
        result: Fired,
        note: &str,
    ) -> Result<Triggered, ServiceError> {
        let (id, gene) = self.agent(agent).await?.rules.record(id, result, Source::Reported, note).await?;
        Ok(Triggered { id, gene: GeneSummary::of(&gene) })
    }

    /// A past health pass as a line that scripts read, and so the same in every language.
    pub fn health_line(&self, pass: &Recorded<HealthPassed>) -> String {
        let HealthPassed { score, grade, genes, active, triggers, failures, changes, warnings } = &pass.event;
        let time = pass.at.to_zoned_datetime(self.timezone()).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string();
        let grade = grade.as_str();
        format!(
            "{time} | score={score} grade={grade} genes={genes} active={active} triggers={triggers} \
             failures={failures} changes={changes} warnings={warnings}"
        )
    }

    /// The lifecycle's part of a rule's story: labels in both languages, and values.
    pub(crate) fn gene_fields(
        &self,
        story: &RuleStory,
    ) -> Vec<((&'static str, &'static str), Option<String>)> {
        let language = self.language();
        let Gene { triggered, successes, failures, unused, .. } = story.gene;
        let fired = story.gene.last_triggered.map(|at| self.local_time(at));
        let fired = (triggered > 0).then(|| {
            let counts = say!(
                language,
                "{triggered} in all: success {successes}, fail {failures}, unused {unused}",
                "共 {triggered} 次：成功 {successes}，失败 {failures}，未起作用 {unused}"
            );
            fired.map_or(counts.clone(), |last| {
                say!(language, "{counts}; last on {last}", "{counts}；最近一次 {last}")
            })
        });
        let since = self.local_time(story.gene.since);
        let standing = [
            Some(say!(language, "{} since {since}", "{}，始于 {since}", story.rule.status)),
            story
                .gene
                .is_habit
                .then(|| say!(language, "a habit that its checks hold", "已成习惯，仅靠检查维持")),
            story
                .gene
                .is_retirement_candidate
                .then(|| say!(language, "a candidate for retirement", "退役候选")),
        ];
        let standing: Vec<String> = standing.into_iter().flatten().collect();
        let mut fields = vec![
            (("Status", "状态"), Some(standing.join(language.pick("; ", "；")))),
            (("Firings", "触发"), fired),
            (("Verified", "最近验证"), story.gene.last_verified.map(|at| self.local_time(at))),
        ];
        let noted = story.reports.iter().rev().filter(|report| !report.event.note.is_empty());
        fields.extend(noted.map(|report| {
            (
                ("Note", "备注"),
                Some(format!("{} {}", self.local_time(report.at), preview(&report.event.note, 240))),
            )
        }));
        fields
    }
}

fn ask(question: &Question, language: Language) -> String {
    let (reason, wanted) = (question.reason.say(language), question.wanted.as_str());
    say!(
        language,
        "{reason}. Were it not yours, it would go to `{wanted}`. `rules enable` keeps it; `rules disable` or `rules remove` stops it",
        "{reason}。若不是你定的规则，它会转为 `{wanted}`。保留请用 `rules enable`，停用请用 `rules disable` 或 `rules remove`"
    )
}
