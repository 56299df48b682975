//! The tools. A variant's name, comments and fields are what the model is shown.

use std::sync::LazyLock;

use ingrain_drive::Resolution;
use ingrain_rules::Fired;
use rmcp::model::{Tool, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{PartialSchema, ToSchema};

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    /// Search facts, past conversations, notes and the owner's documents.
    #[schemars(extend("readOnly" = true))]
    MemorySearch {
        query: String,
        /// Look in this project's memory too.
        project: Option<String>,
        /// By default 8.
        #[schemars(range(min = 1, max = 100))]
        limit: Option<u8>,
    },
    /// Keep one lasting note, as a whole sentence. It is stored as yours, not as the owner's.
    MemoryNote { text: String, project: Option<String> },
    /// List the owner's rules, with their status.
    #[schemars(extend("readOnly" = true))]
    RulesList {},
    /// Get the rules and memories that bear on a request, as text to follow.
    #[schemars(extend("readOnly" = true))]
    RulesFor { request: String, project: Option<String> },
    /// Run the rules' checks on a draft reply, and get what to change.
    #[schemars(extend("readOnly" = true))]
    RulesReview { request: String, reply: String, project: Option<String> },
    /// Report that a rule applied, and how that went.
    RulesTrigger {
        id: String,
        #[schemars(with = "String", extend("enum" = ["success", "fail", "unused"]))]
        result: Fired,
        note: Option<String>,
    },
    /// Estimate the chance, from 0 to 1, that an answer is right, and what to verify. Calls a model.
    #[schemars(extend("readOnly" = true))]
    ConfidenceCheck { question: String, answer: String },
    /// Record a prediction, to be verified later by its id. The owner's other agents can read it.
    PredictionsRecord {
        /// What is being predicted.
        context: String,
        #[schemars(extend("type" = ["string", "number", "boolean"]))]
        predicted: Value,
        topic: Option<String>,
        /// The chance that it comes true, from 0 to 1.
        confidence: Option<f64>,
        /// How far off a number may be, or a date in days.
        tolerance: Option<f64>,
    },
    /// Say what really happened. The first verification stands.
    PredictionsVerify {
        id: String,
        #[schemars(extend("type" = ["string", "number", "boolean"]))]
        actual: Value,
    },
    /// List the latest predictions, and how well you have predicted each topic.
    #[schemars(extend("readOnly" = true))]
    PredictionsList {},
    /// Show each need's satisfaction and tension.
    #[schemars(extend("readOnly" = true))]
    DriveStatus {},
    /// Run one cycle of the needs, which may propose actions for you to carry out.
    DriveCycle {},
    /// List the proposed actions that still wait for evidence.
    #[schemars(extend("readOnly" = true))]
    DriveGate {},
    /// Bring evidence for a proposed action, or say that it failed or must wait.
    DriveResolve {
        id: u64,
        #[serde(default)]
        #[schemars(schema_with = "resolution_schema")]
        resolution: Resolution,
    },
    /// List the open tasks, reminders and follow-ups.
    #[schemars(extend("readOnly" = true))]
    DriveIntentions {},
    /// Set something to come back to. Once due, it weighs on a need.
    DriveFollowup {
        text: String,
        /// As `drive_status` names it.
        need: String,
        in_minutes: u32,
    },
}

/// The drive describes it for the HTTP API. Many clients follow no references, so none is left.
fn resolution_schema(_: &mut SchemaGenerator) -> Schema {
    fn inline(schema: &mut Value, named: &Value) {
        if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
            *schema = named[name].clone();
        }
        match schema {
            Value::Object(fields) => fields.values_mut().for_each(|inner| inline(inner, named)),
            Value::Array(items) => items.iter_mut().for_each(|inner| inline(inner, named)),
            _ => {}
        }
    }
    let (mut schema, mut parts) = (json!(Resolution::schema()), Vec::new());
    Resolution::schemas(&mut parts);
    inline(&mut schema, &parts.into_iter().map(|(name, part)| (name, json!(part))).collect());
    schema.try_into().unwrap_or_default()
}

/// In the order above.
pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<Call>().to_value();
    let tool = |variant: &Value| {
        let (name, description) =
            (variant["properties"]["name"]["const"].as_str()?, variant["description"].as_str()?);
        let mut arguments = variant["properties"]["arguments"].as_object()?.clone();
        // Some providers refuse an object without it.
        arguments.entry("properties").or_insert(json!({}));
        let hints = ToolAnnotations::new()
            .read_only(variant["readOnly"] == true)
            .destructive(false)
            .open_world(false);
        Some(Tool::new(name.to_owned(), description.to_owned(), arguments).with_annotations(hints))
    };
    schema["oneOf"].as_array().into_iter().flatten().filter_map(tool).collect()
});
