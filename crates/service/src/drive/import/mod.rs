//! Bringing needs, their tuning and follow-ups from the Turing Pyramid skill.

mod state;
mod tuning;

use std::path::{Path, PathBuf};

use ingrain_drive::{NEEDS_FILE, Tuning};
use ingrain_store::{Change, Edit};
use ingrain_text::{Origin, Problem, complain, say};
use serde::Serialize;
use serde_json::Value;

use crate::import::read;
use crate::{ErrorKind, Service, ServiceError};
use tuning::Overrides;

/// In the order in which they are read: the needs come before what refers to them.
const FILES: [&str; 6] = [
    "needs-config.json",
    "cross-need-impact.json",
    "decay-config.json",
    "context-triggers.json",
    "needs-state.json",
    "followups.jsonl",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct NeedsImported {
    pub files: Vec<PathBuf>,
    /// The needs whose state was taken.
    pub needs: Vec<String>,
    /// How many values of needs.toml were set.
    pub settings: usize,
    pub follow_ups: usize,
    /// What has no counterpart here.
    pub skipped: Vec<String>,
    /// What `undo` takes back of the tuning.
    pub operation: Option<i64>,
}

/// The file itself, or a folder's. Where one lacks its usual name, the last that starts like it stands in.
fn sources(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let folder =
        Some(path.join("assets")).filter(|assets| assets.is_dir()).unwrap_or_else(|| path.to_owned());
    let present: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    let find = |name: &str| {
        let usual = folder.join(name);
        let is_like = |file: &&PathBuf| {
            file.file_prefix() == usual.file_prefix() && file.extension() == usual.extension()
        };
        present.iter().filter(is_like).max_by_key(|file| (**file == usual, *file)).cloned()
    };
    FILES.into_iter().filter_map(find).collect()
}

fn invalid(file: &Path) -> impl Fn(Problem) -> ServiceError {
    move |problem| ServiceError::new(ErrorKind::Invalid, problem.in_file(file.display()))
}

fn json(text: &str) -> Result<Value, Problem> {
    serde_json::from_str(text).map_err(|error| {
        Problem::new(complain!("this is not JSON: {error}", "这不是 JSON：{error}")).at_line(error.line())
    })
}

impl Service {
    /// `path` is the skill's folder, its `assets/`, or one file. If any file is faulty, nothing changes.
    pub async fn import_needs(
        &self,
        agent: &str,
        path: &Path,
        dry_run: bool,
    ) -> Result<NeedsImported, ServiceError> {
        let (name, agent, zone, now) = (agent, self.agent(agent).await?, self.timezone(), self.store().now());
        let mut imported = NeedsImported { files: sources(path), ..NeedsImported::default() };
        if imported.files.is_empty() {
            let names = FILES.join(", ");
            return Err(invalid(path)(Problem::new(say!(
                self.language(),
                "this folder has none of {names}",
                "该目录下没有 {names} 中的任何一个"
            ))));
        }
        let (known, files) = (self.drive(name).await?.tuning, agent.files.snapshot().await?);
        let mut overrides = Overrides::of(files.text(NEEDS_FILE).unwrap_or_default(), &known)?;
        let (mut tuning, mut states, mut follow_ups) = (Tuning::clone(&known), Vec::new(), Vec::new());
        for file in &imported.files {
            let mut take = || {
                let text = read(file)?;
                if file.extension().is_some_and(|extension| extension == "jsonl") {
                    follow_ups.extend(state::follow_ups(&text, &zone, now)?);
                } else {
                    let value = json(&text)?;
                    match overrides.take(&value, &text)? {
                        true => {
                            tuning = Tuning::parse(&overrides.text())
                                .map_err(|problem| Problem::new(problem.message))?
                        }
                        false => states.extend(state::needs(&value, &text, &zone, now)?),
                    }
                }
                Ok(())
            };
            take().map_err(invalid(file))?;
        }
        let (states, unknown): (Vec<_>, Vec<_>) =
            states.into_iter().partition(|it| tuning.needs.contains_key(&it.need));
        imported.needs = states.iter().map(|it| it.need.clone()).collect();
        imported.skipped = unknown.into_iter().map(|it| it.need).chain(overrides.skipped.clone()).collect();
        (imported.settings, imported.follow_ups) = (overrides.count, follow_ups.len());
        if dry_run {
            return Ok(imported);
        }
        if overrides.count > 0 {
            let hash = files.files.get(NEEDS_FILE).map(|file| file.hash.as_str());
            let edits = vec![Edit::expect(NEEDS_FILE, hash), Edit::write(NEEDS_FILE, overrides.text())];
            let operation =
                agent.files.apply(Change::new(Origin::Owner, "Imported from Turing Pyramid", edits)).await?;
            imported.operation = (!operation.paths.is_empty()).then_some(operation.id);
        }
        if !states.is_empty() {
            self.drive(name)
                .await?
                .adopt("turing-pyramid", |needs| states.into_iter().for_each(|it| it.apply(needs)))
                .await?;
        }
        let pool = ingrain_intentions::Pool::of(&agent).await;
        for follow_up in follow_ups {
            imported.follow_ups -= usize::from(!pool.add(follow_up).await?.is_new);
        }
        Ok(imported)
    }
}
