//! Reading the history.

use ingrain_text::Origin;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use similar::TextDiff;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::Files;
use super::history::text;
use super::merge::DIFF_TIME;
use crate::{StoreError, column};

/// One step in the history of an agent's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    pub id: i64,
    pub at: Timestamp,
    pub author: Origin,
    pub reason: String,
    pub turn: Option<String>,
    pub paths: Vec<String>,
    /// The operation that this one takes back.
    pub reverts: Option<i64>,
}

impl Operation {
    /// Its reason and, where no receipt of a turn has shown what it changed, its files.
    pub fn summary(&self) -> String {
        match self.turn {
            None if !self.paths.is_empty() => {
                format!("{} ({})", self.reason, ingrain_text::preview(&self.paths.join(", "), 200))
            }
            _ => self.reason.clone(),
        }
    }
}

/// A text that a file has had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub operation: i64,
    pub at: Timestamp,
    pub author: Origin,
    pub text: String,
}

/// What an operation did to one file; `None` is no file.
pub(super) struct Difference {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Files {
    /// The operations that changed `path`, or any file, newest first. The owner's latest edits count.
    pub async fn log(&self, path: Option<&str>, limit: usize) -> Result<Vec<Operation>, StoreError> {
        self.snapshot().await?;
        let chosen = match path {
            Some(_) => {
                "SELECT operation FROM file_changes WHERE agent = $1 AND path = $2 ORDER BY operation DESC"
            }
            None => {
                "SELECT id FROM file_operations f WHERE agent = $1
                 AND EXISTS (SELECT 1 FROM file_changes WHERE operation = f.id) ORDER BY id DESC"
            }
        };
        let sql = format!(
            "SELECT o.*, c.path FROM file_operations o JOIN file_changes c ON c.operation = o.id
             WHERE o.id IN ({chosen}{}) ORDER BY o.id DESC",
            column::limit(limit)
        );
        let query = sqlx::query(AssertSqlSafe(sql)).bind(self.agent());
        let query = path.into_iter().fold(query, |query, path| query.bind(column::text(path)));
        operations(&query.fetch_all(self.0.history.store.reader()).await?)
    }

    pub async fn operation(&self, id: i64) -> Result<Operation, StoreError> {
        let query = sqlx::query(
            "SELECT o.*, c.path FROM file_operations o LEFT JOIN file_changes c ON c.operation = o.id
             WHERE o.id = $1 AND o.agent = $2",
        );
        let rows = query.bind(id).bind(self.agent()).fetch_all(self.0.history.store.reader()).await?;
        operations(&rows)?.pop().ok_or(StoreError::UnknownOperation(id))
    }

    /// What an operation changed, as a unified diff.
    pub async fn diff(&self, id: i64) -> Result<String, StoreError> {
        self.operation(id).await?;
        Ok(self.differences(id).await?.iter().map(Difference::unified).collect())
    }

    /// The texts that `path` has had, newest first, starting with its present one if it exists.
    pub async fn versions(&self, path: &str, limit: usize) -> Result<Vec<Version>, StoreError> {
        self.snapshot().await?;
        let sql = format!(
            "SELECT o.id, o.at, o.author, t.content FROM file_changes c
             JOIN file_operations o ON o.id = c.operation
             JOIN file_texts t ON t.agent = c.agent AND t.hash = c.new_hash
             WHERE c.agent = $1 AND c.path = $2 ORDER BY c.operation DESC{}",
            column::limit(limit)
        );
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(self.agent()).bind(column::text(path));
        let rows: Vec<(i64, i64, String, Vec<u8>)> = query.fetch_all(self.0.history.store.reader()).await?;
        let version = |(operation, at, author, content): (i64, i64, String, Vec<u8>)| {
            Ok(Version {
                operation,
                at: column::time(at)?,
                author: column::origin(&author)?,
                text: text(&content),
            })
        };
        rows.into_iter().map(version).collect()
    }

    pub(super) async fn differences(&self, id: i64) -> Result<Vec<Difference>, StoreError> {
        let query = sqlx::query(
            "SELECT c.path, earlier.content, later.content FROM file_changes c
             LEFT JOIN file_texts earlier ON earlier.agent = c.agent AND earlier.hash = c.old_hash
             LEFT JOIN file_texts later ON later.agent = c.agent AND later.hash = c.new_hash
             WHERE c.operation = $1",
        );
        let mut differences = Vec::new();
        for row in query.bind(id).fetch_all(self.0.history.store.reader()).await? {
            let side = |index| {
                row.try_get::<Option<Vec<u8>>, usize>(index).map(|content| content.as_deref().map(text))
            };
            differences.push(Difference { path: row.try_get(0)?, old: side(1)?, new: side(2)? });
        }
        differences.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(differences)
    }
}

impl Difference {
    fn unified(&self) -> String {
        let name = |side, text: &Option<String>| match text {
            Some(_) => format!("{side}/{}", self.path),
            None => "/dev/null".to_owned(),
        };
        let (old, new) = (self.old.as_deref().unwrap_or_default(), self.new.as_deref().unwrap_or_default());
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
        format!("--- {}\n+++ {}\n{}", name("a", &self.old), name("b", &self.new), diff.unified_diff())
    }
}

/// From rows that hold an operation and one of its paths each, with each operation's rows together.
fn operations(rows: &[AnyRow]) -> Result<Vec<Operation>, StoreError> {
    let mut operations: Vec<Operation> = Vec::new();
    for row in rows {
        let (id, path): (i64, Option<String>) = (row.try_get("id")?, row.try_get("path")?);
        match operations.last_mut() {
            Some(operation) if operation.id == id => operation.paths.extend(path),
            _ => operations.push(Operation {
                id,
                at: column::time(row.try_get("at")?)?,
                author: column::origin(row.try_get("author")?)?,
                reason: row.try_get("reason")?,
                turn: row.try_get("turn")?,
                paths: path.into_iter().collect(),
                reverts: row.try_get("reverts")?,
            }),
        }
    }
    operations.iter_mut().for_each(|operation| operation.paths.sort());
    Ok(operations)
}
