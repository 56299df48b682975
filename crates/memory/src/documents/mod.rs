//! The owner's own documents: indexed where they lie, and followed as they change.

mod passages;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ingrain_search::{Item, Kind};
use ingrain_store::{Event, StoreError};
use ingrain_text::{Origin, truncate};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::facts::project_key;
use crate::indexing::source;
use crate::memory::name_of;
use crate::{Memory, MemoryError};
use walk::{Stamp, walk};

/// The owner began or ceased to have a file or folder followed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Followed {
    path: PathBuf,
    project: Option<String>,
    is_followed: bool,
}

impl Event for Followed {
    const KIND: &'static str = "documents_followed";
}

/// A file as it was last read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    pub path: PathBuf,
    pub project: Option<String>,
    pub passages: usize,
    /// Why it could not be read, with the cure.
    pub problem: Option<String>,
    /// None once it is gone.
    stamp: Option<Stamp>,
}

impl Event for Document {
    const KIND: &'static str = "document_read";
}

pub(crate) const DOCUMENT_EVENTS: [&str; 2] = [Followed::KIND, Document::KIND];

impl Memory {
    /// Indexes a file, or the Markdown, text and PDF files under a folder, and follows them from
    /// now on. In a folder, a file that cannot be read is listed with its problem.
    pub async fn add_documents(&self, path: &Path, project: Option<&str>) -> Result<Vec<Document>> {
        let root = path
            .canonicalize()
            .map_err(|error| MemoryError::Unknown(format!("{}: {error}; check the path", path.display())))?;
        let checked = root.clone();
        blocking(move || walk::check(&checked)).await??;
        let followed =
            Followed { path: root.clone(), project: project.map(str::to_owned), is_followed: true };
        self.store.append(vec![self.entry(Origin::Owner, &followed)]).await?;
        let mut documents = self.documents().await?;
        documents.retain(|document| document.path.starts_with(&root));
        if let Some(problem) =
            documents.iter().find(|document| document.path == root).and_then(|file| file.problem.clone())
        {
            self.remove_documents(&root).await?;
            return Err(MemoryError::Invalid(format!("{}: {problem}", root.display())));
        }
        self.index.embed_pending(usize::MAX).await?;
        Ok(documents)
    }

    /// Stops following a path that was added, and takes its passages out of the index. The files stay.
    pub async fn remove_documents(&self, path: &Path) -> Result<()> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if !self.roots().await?.contains_key(&path) {
            return Err(MemoryError::Unknown(format!(
                "{} was not added; give the path as it was added",
                path.display()
            )));
        }
        self.store
            .append(vec![self.entry(Origin::Owner, &Followed { path, project: None, is_followed: false })])
            .await?;
        self.documents().await.map(drop)
    }

    /// The followed files, after indexing those that are new or changed and dropping those that are gone.
    pub async fn documents(&self) -> Result<Vec<Document>> {
        let _alone = self.progress.reading_documents.lock().await;
        let (roots, mut known) = (self.roots().await?, self.last_read().await?);
        if roots.is_empty() && known.is_empty() {
            return Ok(Vec::new());
        }
        // A root within another comes later, so its project wins.
        let under = |(root, project): (PathBuf, Option<String>)| {
            walk(&root).into_iter().map(move |(path, stamp)| (path, (stamp, project.clone())))
        };
        let present: BTreeMap<_, _> = blocking(move || roots.into_iter().flat_map(under).collect()).await?;
        for path in known.keys().chain(present.keys()).cloned().collect::<BTreeSet<_>>() {
            let (stamp, project) =
                present.get(&path).cloned().map_or((None, None), |(stamp, project)| (Some(stamp), project));
            if known.get(&path).is_none_or(|known| known.stamp != stamp || known.project != project) {
                let document = Document { path: path.clone(), project, passages: 0, problem: None, stamp };
                known.insert(path, self.index_document(document).await?);
            }
        }
        Ok(known.into_values().filter(|document| document.stamp.is_some()).collect())
    }

    /// The indexed passages whose text passes `test`.
    pub(crate) async fn passages_where(&self, test: impl Fn(&str) -> bool) -> Result<Vec<Item>> {
        let mut passages = Vec::new();
        for path in self.last_read().await?.into_keys() {
            let all = self.index.items_of(&source(Kind::Document, &path.to_string_lossy())).await?;
            passages.extend(all.into_iter().filter(|passage| test(&passage.text)));
        }
        Ok(passages)
    }

    async fn last_read(&self) -> Result<BTreeMap<PathBuf, Document>> {
        let read = self.events().fetch::<Document>().await?;
        Ok(read.into_iter().map(|read| (read.event.path.clone(), read.event)).collect())
    }

    async fn roots(&self) -> Result<BTreeMap<PathBuf, Option<String>>> {
        let followed = self.events().fetch::<Followed>().await?;
        let latest: BTreeMap<_, _> =
            followed.into_iter().map(|followed| (followed.event.path.clone(), followed.event)).collect();
        Ok(latest
            .into_iter()
            .filter(|(_, root)| root.is_followed)
            .map(|(path, root)| (path, root.project))
            .collect())
    }

    async fn index_document(&self, mut document: Document) -> Result<Document> {
        let (path, name) = (document.path.clone(), document.path.to_string_lossy().into_owned());
        let mut items = Vec::new();
        if let Some(stamp) = document.stamp {
            // A parser that panics on a damaged file costs that file alone.
            let read =
                blocking(move || passages::read(&path)).await.unwrap_or_else(|_| Err(passages::damaged()));
            document.problem = read.as_ref().err().cloned();
            items.extend(read.unwrap_or_default().into_iter().enumerate().map(|(number, passage)| {
                let id = format!("passage_{}", name_of(&[&name, &number.to_string()]));
                Item {
                    key: format!("{id} {number} {}", truncate(&passage.place, 200)),
                    id,
                    kind: Kind::Document,
                    source: String::new(),
                    project: document.project.as_deref().map(project_key),
                    speaker: None,
                    origin: Origin::Outside,
                    at: stamp.modified,
                    text: passage.text,
                }
            }));
        }
        document.passages = items.len();
        self.index.replace_source(&source(Kind::Document, &name), items).await?;
        self.store.append(vec![self.entry(Origin::Agent, &document)]).await?;
        Ok(document)
    }
}

/// Whether a passage's file has changed or gone since it was indexed.
pub(crate) fn is_outdated(item: &Item) -> bool {
    let path = item.source.split_once(':').map_or("", |(_, path)| path);
    item.kind == Kind::Document
        && Stamp::of(Path::new(path))
            .is_none_or(|stamp| stamp.modified.as_millisecond() != item.at.as_millisecond())
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(StoreError::from)?)
}
