//! Bringing state from other tools. Each has a file that reads its format.

pub(crate) mod fields;
mod gene_engine;
pub mod json5;
pub mod openclaw;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ingrain_text::{Problem, decode};
use serde::Serialize;

use crate::{ErrorKind, Service, ServiceError};

const MAX_STATE_BYTES: u64 = 8 * 1024 * 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GenesImported {
    pub imported: Vec<String>,
    /// Those of `imported` that stay out of prompts until the owner has written their text.
    pub without_text: Vec<String>,
    /// Ids that were here already, and are left as they are.
    pub already_present: Vec<String>,
    /// What `undo` takes back. None after a dry run, or when nothing was new.
    pub operation: Option<i64>,
}

impl Service {
    /// `path` is gene-engine's state file, or a folder that holds it.
    pub async fn import_genes(
        &self,
        agent: &str,
        path: &Path,
        dry_run: bool,
    ) -> Result<GenesImported, ServiceError> {
        let file = find(path, &gene_engine::PLACES);
        let genes = read(&file)
            .and_then(|text| gene_engine::parse(&text, &self.timezone(), self.store().now()))
            .map_err(|problem| ServiceError::new(ErrorKind::Invalid, problem.in_file(file.display())))?;
        let done = self.agent(agent).await?.rules.import(genes, "Imported from gene-engine", dry_run).await?;
        let without_text = done.added.iter().filter(|rule| rule.text.is_empty());
        Ok(GenesImported {
            without_text: without_text.map(|rule| rule.id.clone()).collect(),
            imported: done.added.into_iter().map(|rule| rule.id).collect(),
            already_present: done.present,
            operation: done.operation.map(|operation| operation.id),
        })
    }
}

/// The file itself, or the first of `places` that a folder has. Failing that, the usual one.
pub(crate) fn find(path: &Path, places: &[&str]) -> PathBuf {
    let within = places.iter().map(|place| path.join(place)).filter(|_| path.is_dir());
    within.min_by_key(|file| !file.is_file()).unwrap_or_else(|| path.to_owned())
}

pub(crate) fn read(file: &Path) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    File::open(file).and_then(|file| file.take(MAX_STATE_BYTES + 1).read_to_end(&mut bytes)).map_err(
        |error| Problem::new(format!("{error}; give the state file, or the folder that holds it")),
    )?;
    if bytes.len() as u64 > MAX_STATE_BYTES {
        return Err(Problem::new("a state file may hold 8 MiB at most; split it"));
    }
    decode(&bytes)
}
