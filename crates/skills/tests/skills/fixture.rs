use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use ingrain_model::Embedder;
use ingrain_scripted::Database;
use ingrain_search::Embeddings;
use ingrain_skills::Skills;
use ingrain_store::{Files, Location, Snapshot, Store, SystemClock};
use ingrain_tools::{Output, Scene, Tool, ToolError};
use serde_json::Value;
use tempfile::TempDir;

/// A skill as the model is told of it.
pub struct Listed {
    pub name: String,
    pub description: String,
}

pub fn listed_by(tools: &[Arc<dyn Tool>]) -> Vec<Listed> {
    let listed = |line: &str| {
        let (name, description) = line.strip_prefix("- ").unwrap().split_once(": ").unwrap();
        Listed { name: name.to_owned(), description: description.to_owned() }
    };
    tools.iter().flat_map(|tool| tool.spec().description.lines().skip(1)).map(listed).collect()
}

/// An agent's folder, edited as its owner would.
pub struct Agent {
    pub skills: Skills,
    files: Files,
    _kept: (TempDir, Database),
}

impl Agent {
    pub async fn new() -> Self {
        Self::with_embedder(None).await
    }

    pub async fn with_embedder(embedder: Option<Arc<dyn Embedder>>) -> Self {
        let (home, database) = (TempDir::new().unwrap(), Database::sqlite());
        let location = Location::Sqlite(database.sqlite_path().to_owned());
        let store = Store::open(location, Arc::new(SystemClock)).await.unwrap();
        let files = Files::new(store.clone(), "main", home.path().join("main"));
        let skills =
            Skills::new(files.dir().join("skills"), Embeddings::new(store, embedder), Default::default());
        Self { skills, files, _kept: (home, database) }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.files.dir().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn install(&self, name: &str, description: &str) {
        let text = format!("---\nname: {name}\ndescription: {description}\n---\nSteps for {name}.\n");
        self.write(&format!("skills/{name}/SKILL.md"), text);
    }

    pub async fn snapshot(&self) -> Arc<Snapshot> {
        self.files.snapshot().await.unwrap()
    }

    pub async fn list(&self) -> Vec<Listed> {
        listed_by(&self.skills.tools(&*self.snapshot().await).0)
    }

    pub async fn names(&self) -> Vec<String> {
        self.list().await.into_iter().map(|skill| skill.name).collect()
    }

    pub async fn problems(&self) -> Vec<String> {
        self.skills.tools(&*self.snapshot().await).1.iter().map(ToString::to_string).collect()
    }

    pub async fn tool(&self) -> Option<Arc<dyn Tool>> {
        self.skills.tools(&*self.snapshot().await).0.pop()
    }

    pub async fn call(&self, arguments: Value) -> Result<Output, ToolError> {
        self.tool().await.unwrap().run(arguments, &Scene::default()).await
    }
}
