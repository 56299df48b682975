//! The one tool through which the model learns of skills and loads them.

use std::sync::Arc;

use async_trait::async_trait;
use ingrain_model::ToolSpec;
use ingrain_search::{Embeddings, Shelf};
use ingrain_text::{Origin, estimate_tokens, fill, nearest, preview};
use ingrain_tools::{Output, Scene, Tool, ToolError};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::catalog::{Catalog, Skill};
use crate::resources;

/// The room for names and descriptions, which every request to the model carries.
const LISTING_TOKENS: usize = 2000;
const MOST_FOUND: usize = 5;
/// How skills that were written for OpenClaw refer to their own folder.
const OWN_FOLDER: &str = "{baseDir}";

pub struct UseSkill {
    spec: ToolSpec,
    catalog: Arc<Catalog>,
    embeddings: Embeddings,
    /// Built at the first search, so that a turn never waits for the embedder.
    shelf: Mutex<Option<Shelf>>,
}

impl UseSkill {
    pub fn new(catalog: Arc<Catalog>, embeddings: Embeddings) -> Self {
        Self { spec: spec(&catalog.skills), catalog, embeddings, shelf: Mutex::default() }
    }

    async fn load(&self, name: &str) -> Result<String, ToolError> {
        let skill = self.catalog.find(name).ok_or_else(|| self.unknown(name))?;
        let file = skill.path.clone();
        let folder = file.parent().unwrap_or(&file).to_owned();
        let shown = folder.display().to_string();
        let files = tokio::task::spawn_blocking(move || resources::beside(&file, &folder));
        let files = files.await.map_err(ToolError::failed)?.join("\n");
        let body = skill.body.replace(OWN_FOLDER, &shown);
        let values = [("name", skill.name.as_str()), ("folder", &shown), ("body", &body)];
        let loaded = fill(include_str!("../prompts/loaded.md"), &values);
        if files.is_empty() {
            return Ok(loaded);
        }
        Ok(format!("{loaded}\n\n{}", fill(include_str!("../prompts/resources.md"), &[("files", &files)])))
    }

    async fn search(&self, need: &str) -> String {
        let skills = &self.catalog.skills;
        let query = self.embeddings.query(need).await;
        let mut kept = self.shelf.lock().await;
        // A shelf that was built while the embedder was down is built again once it is back.
        let shelf = match kept.take().filter(|shelf| shelf.has_vectors() || query.vector.is_none()) {
            Some(shelf) => shelf,
            None => {
                Shelf::build(&self.embeddings, skills.iter().map(|skill| vec![line(skill)]).collect()).await
            }
        };
        let found = kept.insert(shelf).rank(&query);
        if found.is_empty() {
            return "No skill fits. Go on without one.".into();
        }
        let lines: String = found.iter().take(MOST_FOUND).map(|found| line(&skills[found.item])).collect();
        fill(include_str!("../prompts/found.md"), &[("skills", lines.trim_end())])
    }

    fn unknown(&self, name: &str) -> ToolError {
        let names = self.catalog.skills.iter().map(|skill| skill.name.as_str());
        let likely = nearest(name, names).unwrap_or_default();
        ToolError::Failed(format!(
            "There is no skill `{}`. The nearest name is `{likely}`.",
            preview(name, 80)
        ))
    }
}

#[async_trait]
impl Tool for UseSkill {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn run(&self, arguments: Value, _scene: &Scene) -> Result<Output, ToolError> {
        let given = |field: &str| arguments[field].as_str().map(str::trim).filter(|text| !text.is_empty());
        let text = match (given("name"), given("need")) {
            (Some(name), Some(need)) if self.catalog.find(name).is_none() => self.search(need).await,
            (Some(name), _) => self.load(name).await?,
            (None, Some(need)) => self.search(need).await,
            (None, None) => {
                return Err(ToolError::Arguments("give a skill's `name`, or a `need` to search for".into()));
            }
        };
        Ok(Output { text, origin: Origin::Owner })
    }
}

fn spec(skills: &[Skill]) -> ToolSpec {
    let (mut listing, mut room, mut left_out) = (String::new(), LISTING_TOKENS, 0_usize);
    for line in skills.iter().map(line) {
        match room.checked_sub(estimate_tokens(&line)) {
            Some(rest) => {
                listing.push_str(&line);
                room = rest;
            }
            None => left_out += 1,
        }
    }
    let mut parameters = json!({ "type": "object", "properties": { "name": { "type": "string" } } });
    if left_out == 0 {
        parameters["required"] = json!(["name"]);
    } else {
        parameters["properties"]["need"] = json!({ "type": "string" });
        listing += &fill(include_str!("../prompts/more_skills.md"), &[("count", &left_out.to_string())]);
    }
    let description = fill(include_str!("../prompts/use_skill.md"), &[("skills", listing.trim_end())]);
    ToolSpec::new("use_skill", description, parameters)
}

fn line(skill: &Skill) -> String {
    format!("- {}: {}\n", skill.name, skill.description)
}
