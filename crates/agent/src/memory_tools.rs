//! The agent's own ways into its memory.

use std::sync::Arc;

use async_trait::async_trait;
use ingrain_memory::{Memory, Note, Recalled};
use ingrain_model::ToolSpec;
use ingrain_text::Origin;
use ingrain_tools::{Output, Scene, Tool, ToolError};
use serde_json::{Value, json};

use crate::receipt;

pub(crate) const REMEMBER: &str = "remember";
const RESULTS: usize = 8;

pub(crate) fn all(memory: &Arc<Memory>) -> Vec<Arc<dyn Tool>> {
    let spec = |name: &str, description: &str, argument: &str| {
        ToolSpec::new(
            name,
            description,
            json!({"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}),
        )
    };
    vec![
        Arc::new(Remember {
            spec: spec(REMEMBER, "Store one lasting fact, as a whole sentence.", "fact"),
            memory: memory.clone(),
        }),
        Arc::new(Recall {
            spec: spec("recall", "Search past conversations, facts and the owner's documents.", "query"),
            memory: memory.clone(),
        }),
    ]
}

struct Remember {
    spec: ToolSpec,
    memory: Arc<Memory>,
}

#[async_trait]
impl Tool for Remember {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn run(&self, arguments: Value, scene: &Scene) -> Result<Output, ToolError> {
        let note = Note {
            text: arguments["fact"].as_str().unwrap_or_default(),
            owners_words: (scene.speaker == Origin::Owner).then_some(&scene.request),
            origin: if scene.outside_text { Origin::Outside } else { scene.speaker.min(Origin::Agent) },
            turn: &scene.turn,
            project: scene.project.as_deref(),
        };
        let remembered = self.memory.note(note).await.map_err(ToolError::failed)?;
        Ok(Output::receipt(receipt::of_fact(&remembered, scene.language).text))
    }
}

struct Recall {
    spec: ToolSpec,
    memory: Arc<Memory>,
}

#[async_trait]
impl Tool for Recall {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn run(&self, arguments: Value, scene: &Scene) -> Result<Output, ToolError> {
        let query = arguments["query"].as_str().unwrap_or_default();
        let found =
            self.memory.search(query, scene.project.as_deref(), RESULTS).await.map_err(ToolError::failed)?;
        let text = if found.is_empty() {
            "Nothing found.".to_owned()
        } else {
            found.iter().map(Recalled::wording).collect::<Vec<_>>().join("\n")
        };
        Ok(Output { text, origin: found.iter().map(|memory| memory.origin).fold(Origin::Agent, Origin::min) })
    }
}
