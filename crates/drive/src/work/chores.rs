//! Work that code does, with no call of its own to a model.

use ingrain_intentions::{NewIntention, Question, Sequel, Source};
use ingrain_memory::Upkeep;
use ingrain_store::Entry;
use ingrain_text::{Origin, preview, redact, say};

use super::{Assignment, Attempt, Product};
use crate::audit::Happened;
use crate::facts::material_text;
use crate::ledger::subject;
use crate::{Drive, Pending, Result};

const REPORT_CHARS: usize = 20_000;
const QUESTION_CHARS: usize = 1200;

impl Drive {
    pub(super) async fn give_receipt(
        &self,
        pending: &Pending,
        receipt: String,
        learned: Option<String>,
    ) -> Result<Attempt> {
        let done = Happened::ChoreDone { id: pending.id, receipt };
        self.store()
            .append(vec![Entry::new(self.name(), Origin::Agent, &done).subject(&subject(pending.id))])
            .await?;
        Ok(Attempt::Made(Product { learned, ..Product::default() }))
    }

    pub(super) async fn check_rules(&self, pending: &Pending) -> Result<Attempt> {
        let (language, health) = (self.language(), self.agent.rules.health_pass().await?);
        let (score, rules) = (health.health_score, health.genes.len());
        let warnings: Vec<String> =
            health.warnings.iter().map(|it| format!("{}: {}", it.rule, it.concern.say(language))).collect();
        if warnings.is_empty() && health.changes.is_empty() && health.questions.is_empty() {
            return Ok(Attempt::Needless);
        }
        let receipt = say!(
            language,
            "health {score} of 100, rules: {rules}; see `ingrain rules health`",
            "健康分 {score}/100，规则 {rules} 条；详见 `ingrain rules health`"
        );
        self.give_receipt(pending, receipt, ingrain_text::non_blank(&preview(&warnings.join("; "), 300)))
            .await
    }

    /// Brings the memory's own upkeep forward. It keeps to the daily cap.
    pub(super) async fn distil(&self, pending: &Pending) -> Result<Attempt> {
        let model = self.agent.light_model().await?;
        self.agent.memory.tend(Upkeep { model: &model, retention_days: None }).await?;
        let after = self.agent.files.snapshot().await?;
        let changed = after.under("memory/").filter(|(_, file)| file.operation > self.files.version);
        let paths: Vec<&str> = changed.map(|(path, _)| path).collect();
        if paths.is_empty() {
            return Ok(Attempt::Needless);
        }
        self.give_receipt(pending, paths.join(", "), None).await
    }

    pub(super) async fn report(&self, assignment: Assignment<'_>) -> Result<Attempt> {
        let Assignment { pending, action, items } = assignment;
        let lines: Vec<&str> = items.iter().map(|item| item.line.as_str()).collect();
        let list = match action.when.is_documents() {
            true => format!("- {}", lines.join("\n- ")),
            false => material_text(items, REPORT_CHARS),
        };
        let learned = Some(preview(&redact(&format!("{} → {}", pending.title, lines.join("; "))), 400));
        Ok(Attempt::Made(Product {
            path: Some(self.save_note(pending, &list).await?),
            learned,
            conclusion: None,
        }))
    }

    pub(super) async fn ask(&self, Assignment { pending, items, .. }: Assignment<'_>) -> Result<Attempt> {
        let number =
            self.ask_owner(&format!("{}\n{}", pending.title, material_text(items, QUESTION_CHARS))).await?;
        self.give_receipt(
            pending,
            say!(self.language(), "asked as question {number}", "已作为问题 {number} 提出"),
            None,
        )
        .await
    }

    pub(super) async fn ask_owner(&self, text: &str) -> Result<i64> {
        let sequel = Sequel::GoOn { task: text.to_owned() };
        let question = NewIntention::question(Source::Need, Question::new(text), sequel);
        // It quotes material that anybody may have written.
        Ok(self.pool.add(NewIntention { origin: Origin::Outside, ..question }).await?.intention.id)
    }
}
