use std::path::PathBuf;
use std::sync::Arc;

use ingrain_search::Embeddings;
use ingrain_store::Snapshot;
use ingrain_text::{Language, Problem};
use ingrain_tools::Tool;
use parking_lot::{Mutex, MutexGuard};

use crate::catalog::{Catalog, SKILLS};
use crate::use_skill::UseSkill;

/// One agent's skills. Keep one for each agent: it holds what it has read.
pub struct Skills {
    folder: PathBuf,
    embeddings: Embeddings,
    language: Language,
    read: Mutex<Read>,
}

#[derive(Default)]
struct Read {
    version: Option<i64>,
    /// The path and hash of each file. Most new versions change only memory or rules.
    files: Vec<(String, String)>,
    catalog: Arc<Catalog>,
    tool: Option<Arc<dyn Tool>>,
}

impl Skills {
    /// `folder` is the agent's `skills/`. Nothing is read yet.
    pub fn new(folder: PathBuf, embeddings: Embeddings, language: Language) -> Self {
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        Self { folder, embeddings, language, read: Mutex::default() }
    }

    /// `use_skill`, or no tool where there is no skill; and what the owner should mend.
    pub fn tools(&self, snapshot: &Snapshot) -> (Vec<Arc<dyn Tool>>, Vec<Problem>) {
        let read = self.at(snapshot);
        (read.tool.iter().cloned().collect(), read.catalog.problems.clone())
    }

    fn at(&self, snapshot: &Snapshot) -> MutexGuard<'_, Read> {
        let mut read = self.read.lock();
        if read.version.replace(snapshot.version) == Some(snapshot.version) {
            return read;
        }
        let files: Vec<_> =
            snapshot.under(SKILLS).map(|(path, file)| (path.to_owned(), file.hash.clone())).collect();
        if files != read.files {
            let catalog = Arc::new(Catalog::read(snapshot, &self.folder, self.language));
            let tool = || Arc::new(UseSkill::new(catalog.clone(), self.embeddings.clone())) as Arc<dyn Tool>;
            read.tool = (!catalog.skills.is_empty()).then(tool);
            (read.files, read.catalog) = (files, catalog);
        }
        read
    }
}
