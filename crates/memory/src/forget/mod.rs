//! The owner's `forget`: an item, and all that was derived from it, leaves every place that holds it.

mod scrub;
mod survey;
mod target;

use ingrain_search::Kind;
use ingrain_text::{Origin, complain, preview};
use serde::Serialize;
use sqlx::AssertSqlSafe;

use crate::error::Result;
use crate::facts::{FOLDER, statements};
use crate::{Erased, Memory, MemoryError, Recalled};
pub use scrub::FORGOTTEN;
use survey::Survey;
use target::Target;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Forgotten {
    pub messages: usize,
    pub facts: usize,
    pub notes: usize,
    pub summaries: usize,
    /// Of documents.
    pub passages: usize,
    /// Lines of the memory files and of their earlier versions.
    pub file_lines: usize,
    /// Events of any kind that were deleted or rewritten, questions in the inbox, and pending work.
    pub journal_events: usize,
    /// The rules, other files of the agent and documents that still hold it, which are the owner's to edit.
    pub still_quoted_in: Vec<String>,
}

impl Memory {
    /// All that [`Self::forget`] would take out of recall. Changes nothing.
    pub async fn find_to_forget(&self, id_or_phrase: &str) -> Result<Vec<Recalled>> {
        let survey = self.survey(id_or_phrase).await?;
        Ok(survey.items.into_iter().map(|item| self.recalled(item, 0.0)).collect())
    }

    /// Cannot be undone. Backups made earlier still hold what is erased.
    pub async fn forget(&self, id_or_phrase: &str) -> Result<Forgotten> {
        let survey = self.survey(id_or_phrase).await?;
        let count = |kind| survey.items.iter().filter(|item| item.kind == kind).count();
        let is_doomed = |line: &str| {
            survey.lines.contains(line)
                || statements(line).iter().any(|statement| survey.target.dooms(statement))
        };
        // The index goes last: after a crash, the id can still be found and forgotten again.
        let forgotten = Forgotten {
            journal_events: self.erase_events(&survey).await?
                + self.erase_approvals(&survey.target).await?
                + self.erase_pending(&survey.target).await?,
            file_lines: self.files.erase(is_doomed).await?,
            messages: count(Kind::Message),
            facts: count(Kind::Fact),
            notes: count(Kind::Note),
            summaries: count(Kind::Summary),
            passages: count(Kind::Document),
            still_quoted_in: survey.still_quoted_in.clone(),
        };
        if forgotten == Forgotten::default() {
            let phrase = preview(id_or_phrase, 80);
            return Err(MemoryError::Unknown(complain!(
                "nothing in memory has the id or the words `{phrase}`; look with `ingrain memory search`",
                "记忆中没有 ID 或词语为 `{phrase}` 的内容；可用 `ingrain memory search` 查找"
            )));
        }
        self.tail.lock().clear();
        self.index.remove(&survey.items.iter().map(|item| item.key.clone()).collect::<Vec<_>>()).await?;
        let snapshot = self.files.snapshot().await?;
        for (path, _) in snapshot.under(FOLDER) {
            self.index_file(&snapshot, path).await?;
        }
        self.ledger(&snapshot).await?;
        let texts = survey.items.into_iter().map(|item| item.text);
        self.embeddings.forget(texts.chain([id_or_phrase.to_owned()]).collect()).await?;
        self.store.scrub().await?;
        Ok(forgotten)
    }

    async fn erase_events(&self, survey: &Survey) -> Result<usize> {
        let (deleted, rewritten) = (survey.deleted.clone(), survey.rewritten.clone());
        let count = deleted.len() + rewritten.len();
        if count + survey.items.len() == 0 {
            return Ok(0);
        }
        let erased = || self.entry(Origin::Owner, &Erased {});
        let mut marks: Vec<_> =
            survey.conversations.iter().map(|conversation| erased().conversation(conversation)).collect();
        marks.extend(marks.is_empty().then(erased));
        let written = self.store.write(|tx| {
            Box::pin(async move {
                tx.erase_events(&deleted).await?;
                for (id, event) in rewritten {
                    tx.rewrite_event(id, event).await?;
                }
                tx.append(marks).await
            })
        });
        written.await?;
        Ok(count)
    }

    /// Reminders, unsent messages and the like, whose rows the layers above keep as JSON.
    async fn erase_pending(&self, target: &Target) -> Result<usize> {
        let mut erased = 0;
        for (table, rows) in [("intentions", "agent = $1"), ("states", "agent = $1"), ("outbox", "$1 <> ''")]
        {
            let select = AssertSqlSafe(format!("SELECT data FROM {table} WHERE {rows}"));
            let all: Vec<String> =
                sqlx::query_scalar(select).bind(&self.agent).fetch_all(self.store.reader()).await?;
            for stored in all {
                let mut data = serde_json::from_str(&stored).unwrap_or_default();
                if scrub::scrub(&mut data, &|text| target.echoes(text)) {
                    let update =
                        AssertSqlSafe(format!("UPDATE {table} SET data = $2 WHERE {rows} AND data = $3"));
                    let update =
                        sqlx::query(update).bind(self.agent.clone()).bind(data.to_string()).bind(stored);
                    self.store
                        .write(|tx| Box::pin(async move { Ok(update.execute(tx.connection()).await?) }))
                        .await?;
                    erased += 1;
                }
            }
        }
        Ok(erased)
    }

    /// A question in the inbox repeats the arguments of its call.
    async fn erase_approvals(&self, target: &Target) -> Result<usize> {
        let all =
            sqlx::query_as("SELECT id, question, detail FROM approvals WHERE agent = $1").bind(&self.agent);
        let mut all: Vec<(i64, String, String)> = all.fetch_all(self.store.reader()).await?;
        all.retain(|(_, question, detail)| {
            target.echoes(question)
                || scrub::scrub_arguments(&mut detail.clone(), &|text| target.echoes(text))
        });
        for &(id, ..) in &all {
            let delete = sqlx::query("DELETE FROM approvals WHERE id = $1").bind(id);
            self.store
                .write(|tx| Box::pin(async move { Ok(delete.execute(tx.connection()).await?) }))
                .await?;
        }
        Ok(all.len())
    }
}
