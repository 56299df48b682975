//! The workspace as it was when an action was proposed, and whether a file is new since.

use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path};
use std::sync::Arc;

use ingrain_agent::RequestError;
use ingrain_store::State;
use ingrain_text::{Language, estimate_tokens, say};
use serde::{Deserialize, Serialize};

use crate::facts::{Listed, Print, print};
use crate::{Drive, EvidenceKind, Pending, Result};

/// A file is known by this much of its start, and by the length of the rest.
const READ_OF_EACH: u64 = 256 * 1024;
const READ_IN_ALL: u64 = 32 * 1024 * 1024;
const LEAST_TOKENS: usize = 8;
const LEAST_DISTINCT: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Baseline {
    paths: BTreeSet<Print>,
    /// Whatever file held them, so that a copy or a new name is nothing new.
    contents: BTreeSet<Print>,
    /// Of the oldest files of a workspace too large to read, which must change their size to count.
    sizes: BTreeSet<Print>,
}

impl State for Baseline {
    const TOPIC: &'static str = "drive_baseline";
}

/// White space is no content.
fn content_print(file: &Listed, mut start: Vec<u8>) -> Print {
    start.retain(|byte| !byte.is_ascii_whitespace());
    start.extend(file.bytes.saturating_sub(READ_OF_EACH).to_le_bytes());
    print(start)
}

fn size_print(file: &Listed) -> Print {
    print(format!("{} {}", file.bytes, file.path))
}

pub(crate) fn is_substantial(text: &str) -> bool {
    let letters: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
    estimate_tokens(&letters) >= LEAST_TOKENS
        && letters.chars().collect::<BTreeSet<_>>().len() >= LEAST_DISTINCT
}

enum Flaw {
    Outside,
    Missing,
    Trivial,
    Unchanged,
}

impl Flaw {
    fn say(&self, path: &str, language: Language) -> String {
        match self {
            Self::Outside => say!(
                language,
                "{path} is outside the workspace, or in a hidden or generated folder",
                "{path} 不在工作区内，或位于隐藏、生成的目录中"
            ),
            Self::Missing => say!(language, "the workspace has no file {path}", "工作区中没有文件 {path}"),
            Self::Trivial => say!(language, "{path} is empty, or nearly so", "{path} 是空的，或几乎没有内容"),
            Self::Unchanged => say!(
                language,
                "{path} holds nothing that is new since the action was proposed",
                "{path} 在该行动提出之后没有新内容"
            ),
        }
    }
}

impl Drive {
    pub(crate) async fn baseline(&self, listing: Arc<Vec<Listed>>) -> Result<Baseline> {
        self.on_disk(move |drive| {
            let (workspace, mut baseline, mut read) = (drive.open_workspace()?, Baseline::default(), 0);
            for file in listing.iter() {
                baseline.paths.insert(print(&file.path));
                read += file.bytes.min(READ_OF_EACH);
                match (read <= READ_IN_ALL).then(|| file.read(&workspace, READ_OF_EACH)) {
                    Some(Ok(start)) => baseline.contents.insert(content_print(file, start)),
                    _ => baseline.sizes.insert(size_print(file)),
                };
            }
            Ok(baseline)
        })
        .await
    }

    /// Returns whether it was created or modified, its path within the workspace, and its content.
    pub(super) async fn check_file(
        &self,
        pending: &Pending,
        path: &str,
    ) -> Result<(EvidenceKind, String, Print)> {
        let baseline: Option<Baseline> = self.store().state(self.name(), &pending.cycle.to_string()).await?;
        let named = path.to_owned();
        let read = self.on_disk(move |drive| Ok(drive.read_evidence(Path::new(&named)))).await?;
        let judged = read.and_then(|(file, start)| {
            let baseline = baseline.ok_or(Flaw::Unchanged)?;
            if !is_substantial(&String::from_utf8_lossy(&start)) {
                return Err(Flaw::Trivial);
            }
            let content = content_print(&file, start);
            if baseline.contents.contains(&content) || baseline.sizes.contains(&size_print(&file)) {
                return Err(Flaw::Unchanged);
            }
            let existed = baseline.paths.contains(&print(&file.path));
            Ok((
                if existed { EvidenceKind::FileModified } else { EvidenceKind::FileCreated },
                file.path,
                content,
            ))
        });
        judged.map_err(|flaw| {
            RequestError::Refused(flaw.say(&ingrain_text::preview(path, 200), self.language()))
        })
    }

    fn read_evidence(&self, named: &Path) -> Result<(Listed, Vec<u8>), Flaw> {
        let flaw = |error: io::Error| {
            if error.kind() == io::ErrorKind::NotFound { Flaw::Missing } else { Flaw::Outside }
        };
        let workspace = self.open_workspace().map_err(flaw)?;
        let inner =
            workspace.canonicalize(named.strip_prefix(self.workspace()).unwrap_or(named)).map_err(flaw)?;
        let is_listed = |part: Component| part.as_os_str().to_str().is_some_and(Listed::is_listable);
        let metadata = workspace.metadata(&inner).map_err(flaw)?;
        if !metadata.is_file() {
            return Err(Flaw::Missing);
        }
        let path = inner.to_str().filter(|_| inner.components().all(is_listed)).ok_or(Flaw::Outside)?;
        let file = Listed { path: path.to_owned(), bytes: metadata.len(), changed_at: self.now() };
        let start = file.read(&workspace, READ_OF_EACH).map_err(flaw)?;
        Ok((file, start))
    }
}
