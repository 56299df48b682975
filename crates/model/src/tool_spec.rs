use std::sync::Arc;

use ingrain_text::estimate_tokens;
use serde_json::Value;

/// The marks that a provider puts round each tool.
const FRAMING: usize = 4;

/// A tool as the model is told of it. Every turn copies and weighs each one, so both are made cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON schema of an object.
    pub parameters: Arc<Value>,
    parameter_tokens: usize,
}

impl ToolSpec {
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        let parameter_tokens = estimate_tokens(&parameters.to_string());
        Self {
            name: name.into(),
            description: description.into(),
            parameters: Arc::new(parameters),
            parameter_tokens,
        }
    }

    pub fn estimated_tokens(&self) -> usize {
        FRAMING + estimate_tokens(&self.name) + estimate_tokens(&self.description) + self.parameter_tokens
    }
}
