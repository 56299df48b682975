//! Which of a server's tools the model is offered, and how far each is trusted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ingrain_model::ToolSpec;
use ingrain_text::{preview, truncate};
use serde_json::{Value, json};

use crate::wire::Declared;
use crate::{McpSettings, tool_name};

const MAX_DESCRIPTION_CHARS: usize = 2048;

pub struct Offer {
    pub spec: ToolSpec,
    /// The server's name for it.
    pub original: String,
    pub may_write: bool,
    pub deletes: bool,
    pub is_external: bool,
}

pub struct Offers {
    /// In the order of their names, whatever the server's order.
    pub tools: Vec<Arc<Offer>>,
    /// Tools that the settings name and the server lacks.
    pub unknown: Vec<String>,
}

impl Offers {
    pub fn of(server: &str, settings: &McpSettings, declared: Vec<Declared>) -> Self {
        let mut unknown: BTreeSet<&String> =
            settings.tools.iter().flatten().chain(&settings.read_only).collect();
        let mut tools = BTreeMap::new();
        for tool in declared.into_iter().filter(|tool| settings.offers(&tool.name)) {
            unknown.remove(&tool.name);
            let offer = Offer::of(server, settings, tool);
            tools.entry(offer.spec.name.clone()).or_insert_with(|| Arc::new(offer));
        }
        Self { tools: tools.into_values().collect(), unknown: unknown.into_iter().cloned().collect() }
    }
}

impl Offer {
    fn of(server: &str, settings: &McpSettings, tool: Declared) -> Self {
        let Declared { name: original, description, mut schema, hints } = tool;
        let name = tool_name(server, &original);
        let mut description = truncate(description.trim(), MAX_DESCRIPTION_CHARS).to_owned();
        // Little of a Chinese name survives in the model's.
        if !server.is_ascii() || !original.is_ascii() {
            description = format!("[{server}: {}] {description}", preview(&original, 128));
        }
        // Providers refuse a schema without these.
        schema.insert("type".into(), json!("object"));
        schema.entry("properties").or_insert_with(|| json!({}));
        let may_write = !(settings.read_only.contains(&original) || (settings.trusted && hints.is_read_only));
        Self {
            spec: ToolSpec::new(name, description, Value::Object(schema)),
            original,
            may_write,
            // A claim that only adds a question needs no trust.
            deletes: may_write && hints.is_destructive,
            is_external: settings.url.is_some() || !(settings.trusted && hints.is_local),
        }
    }
}
