//! The task anchor: the goal of a long task, kept before the model's eyes against drift.

use std::sync::Arc;

use async_trait::async_trait;
use ingrain_model::ToolSpec;
use ingrain_store::{Entry, Event, Store};
use ingrain_text::Origin;
use ingrain_tools::{Output, Scene, Tool, ToolError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) const TOOL: &str = "track_task";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TaskAnchor {
    pub goal: String,
    pub progress: String,
    pub remaining: Vec<String>,
    pub constraints: Vec<String>,
}

impl Event for TaskAnchor {
    const KIND: &'static str = "task_anchor";
}

impl TaskAnchor {
    pub fn is_open(&self) -> bool {
        !self.remaining.is_empty()
    }

    pub fn wording(&self) -> String {
        let parts = [
            ("Goal", self.goal.clone()),
            ("Done so far", self.progress.clone()),
            ("Remaining", self.remaining.join("; ")),
            ("Constraints", self.constraints.join("; ")),
        ];
        let given = parts.into_iter().filter(|(_, text)| !text.is_empty());
        given.map(|(label, text)| format!("{label}: {text}")).collect::<Vec<_>>().join("\n")
    }
}

struct TrackTask {
    spec: ToolSpec,
    store: Store,
}

pub(crate) fn tool(store: Store) -> Arc<dyn Tool> {
    let list = json!({"type": "array", "items": {"type": "string"}});
    let spec = ToolSpec::new(
        TOOL,
        "Note where a task of many steps stands. No remaining steps means it is done.",
        json!({
            "type": "object",
            "properties": {"goal": {"type": "string"}, "progress": {"type": "string"}, "remaining": list, "constraints": list},
            "required": ["goal", "remaining"],
        }),
    );
    Arc::new(TrackTask { spec, store })
}

#[async_trait]
impl Tool for TrackTask {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn run(&self, arguments: Value, scene: &Scene) -> Result<Output, ToolError> {
        let anchor: TaskAnchor = serde_json::from_value(arguments).map_err(ToolError::failed)?;
        let entry = Entry::new(&scene.agent, Origin::Agent, &anchor)
            .conversation(&scene.conversation)
            .subject(&scene.turn);
        self.store.append(vec![entry]).await.map_err(ToolError::failed)?;
        Ok(Output { text: "Noted.".to_owned(), origin: Origin::Agent })
    }
}
