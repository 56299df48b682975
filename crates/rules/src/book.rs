use std::sync::Arc;

use ingrain_search::Embeddings;
use ingrain_store::{Change, Edit, Entry, Files, Operation, Snapshot, Store, StoreError};
use ingrain_text::{Language, MAX_FILE_BYTES, Origin, Problem, preview, redact, say};
use tokio::sync::Mutex;

use crate::lifecycle::{Courses, Ledger};
use crate::{Rule, RuleError, RuleSet, Tier};

/// One agent's rules: the files are their text, and the journal their status.
pub struct Rulebook {
    pub(crate) agent: String,
    pub(crate) store: Store,
    pub(crate) files: Files,
    pub(crate) embeddings: Embeddings,
    pub(crate) writing: Mutex<()>,
    ledger: Mutex<Ledger>,
    /// The latest set, and the version of the files that it was read from.
    known: Mutex<Option<(i64, Arc<RuleSet>)>>,
}

impl Rulebook {
    pub fn new(agent: &str, store: Store, files: Files, embeddings: Embeddings) -> Self {
        Self {
            agent: agent.to_owned(),
            store,
            files,
            embeddings,
            writing: Mutex::default(),
            ledger: Mutex::default(),
            known: Mutex::default(),
        }
    }

    pub async fn current(&self) -> Result<Arc<RuleSet>, StoreError> {
        self.as_of(&*self.files.snapshot().await?).await
    }

    pub async fn as_of(&self, snapshot: &Snapshot) -> Result<Arc<RuleSet>, StoreError> {
        Ok(self.with_courses(snapshot).await?.0)
    }

    pub(crate) async fn with_courses(
        &self,
        snapshot: &Snapshot,
    ) -> Result<(Arc<RuleSet>, Arc<Courses>), StoreError> {
        let courses = match snapshot.under("rules/").next() {
            Some(_) => self.courses().await?,
            None => Arc::default(),
        };
        let mut known = self.known.lock().await;
        let set = match known.as_ref().filter(|(version, _)| *version == snapshot.version) {
            Some((_, set)) => set.clone(),
            None => Arc::new(RuleSet::read(&self.files, snapshot).await?),
        };
        let set = set.standing(&courses, self.store.now());
        *known = Some((snapshot.version, set.clone()));
        Ok((set, courses))
    }

    pub(crate) async fn courses(&self) -> Result<Arc<Courses>, StoreError> {
        self.ledger.lock().await.catch_up(&self.store, &self.agent).await
    }

    /// Adds a rule that the owner wrote, under its own id where that is free.
    pub async fn add(&self, mut rule: Rule) -> Result<(Rule, Operation), RuleError> {
        let _one_at_a_time = self.writing.lock().await;
        rule.id = self.current().await?.free_id(if rule.id.is_empty() { &rule.text } else { &rule.id });
        let file = redact(&rule.to_file()?).into_owned();
        let rule = Rule::parse(&rule.id, rule.tier, sized(&file)?)?;
        let birth = self.birth_entry(&rule.id, rule.first_status(), Origin::Owner);
        let reason = say!(Language::of(&rule.text), "Added: {}", "添加：{}", preview(&rule.text, 100));
        let operation = self.change(reason, Edit::write(rule.path(), file), Some(birth)).await?;
        Ok((rule, operation))
    }

    /// The rule's id, and its file as written.
    pub async fn source(&self, id: &str) -> Result<(String, String), RuleError> {
        let snapshot = self.files.snapshot().await?;
        let set = self.as_of(&snapshot).await?;
        let (id, path) = set.locate(id)?;
        Ok((id.to_owned(), snapshot.text(path).unwrap_or_default().to_owned()))
    }

    /// Replaces the rule's file, unless the new text is broken.
    pub async fn edit(&self, id: &str, file: &str) -> Result<Operation, RuleError> {
        let set = self.current().await?;
        let (id, path) = set.locate(id)?;
        sized(file)
            .and_then(|file| Rule::parse_filed(id, Tier::default(), file))
            .map_err(|problem| problem.in_file(path))?;
        self.change(format!("Edited rule {id}"), Edit::write(path, file), None).await
    }

    pub async fn remove(&self, id: &str) -> Result<Operation, RuleError> {
        let set = self.current().await?;
        let (id, path) = set.locate(id)?;
        self.change(format!("Removed rule {id}"), Edit::remove(path), None).await
    }

    /// The latest change to the rule's file, or to the file of a removed rule.
    pub async fn last_change(&self, id: &str) -> Result<Operation, RuleError> {
        let set = self.current().await?;
        let located = set.locate(id).map(|(_, path)| path.to_owned());
        let removed = [Tier::Experience, Tier::Constitution].map(|tier| format!("{}{id}.md", tier.folder()));
        for path in located.iter().chain(&removed) {
            if let Some(operation) = self.files.log(Some(path), 1).await?.pop() {
                return Ok(operation);
            }
        }
        Err(located.err().unwrap_or(RuleError::Unknown { id: id.to_owned(), nearest: None }))
    }

    async fn change(&self, reason: String, edit: Edit, event: Option<Entry>) -> Result<Operation, RuleError> {
        let change = Change {
            author: Origin::Owner,
            reason,
            turn: None,
            edits: vec![edit],
            events: Vec::from_iter(event),
        };
        Ok(self.files.apply(change).await?)
    }
}

impl Rule {
    pub fn path(&self) -> String {
        format!("{}{}.md", self.tier.folder(), self.id)
    }
}

fn sized(file: &str) -> Result<&str, Problem> {
    if file.len() > MAX_FILE_BYTES {
        return Err(Problem::new("a rule may hold 256 KiB at most; split it into several"));
    }
    Ok(file)
}
