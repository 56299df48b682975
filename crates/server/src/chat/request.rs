//! OpenAI's request, and the options of a turn that it stands for.

use ingrain_agent::{Client, Input};
use ingrain_model::{Format, Image, ToolSpec};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::messages::{ChatMessage, Dialogue};
use crate::error::ApiError;

/// OpenAI's request. Other fields are ignored.
#[derive(Deserialize, ToSchema)]
pub struct ChatRequest {
    /// The agent's name; by default the token's own agent, or `main`.
    pub model: Option<String>,
    messages: Vec<ChatMessage>,
    pub stream: Option<bool>,
    stream_options: Option<StreamOptions>,
    /// Offered in place of the agent's tools. Their calls are returned, not run.
    tools: Option<Vec<Tool>>,
    /// `auto`, `none`, `required`, or `{"type": "function", "function": {"name": …}}`.
    tool_choice: Option<Value>,
    response_format: Option<ResponseFormat>,
    max_tokens: Option<u32>,
    max_completion_tokens: Option<u32>,
    #[schema(minimum = 0, maximum = 2)]
    temperature: Option<f32>,
    /// Only 1.
    n: Option<u32>,
    /// Refused: use `tools`.
    functions: Option<Vec<Value>>,
}

#[derive(Deserialize, ToSchema)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
struct Tool {
    function: Function,
}

#[derive(Deserialize, ToSchema)]
struct Function {
    name: String,
    description: Option<String>,
    /// A JSON schema.
    parameters: Option<Value>,
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ResponseFormat {
    Text,
    JsonObject,
    JsonSchema { json_schema: NamedSchema },
}

#[derive(Deserialize, ToSchema)]
struct NamedSchema {
    schema: Option<Value>,
}

impl ChatRequest {
    pub fn wants_usage(&self) -> bool {
        self.stream_options.as_ref().is_some_and(|options| options.include_usage == Some(true))
    }

    pub fn into_turn(self, server_keeps_history: bool) -> Result<(Input, Vec<Image>, Client), ApiError> {
        if let Some(refusal) = self.refusal() {
            return Err(ApiError::invalid(refusal));
        }
        let Dialogue { system, history, input, images, chore, has_sources } =
            Dialogue::read(self.messages, server_keeps_history)?;
        let mut client = Client {
            history,
            system,
            chore,
            has_sources,
            tools: self.tools.into_iter().flatten().map(|tool| tool.function.into()).collect(),
            forbid_calls: false,
            format: self.response_format.map_or(Format::Text, Format::from),
            max_tokens: self.max_completion_tokens.or(self.max_tokens),
            temperature: self.temperature,
        };
        if let Some(choice) = &self.tool_choice {
            choose_tool(&mut client, choice)?;
        }
        Ok((input, images, client))
    }

    /// What would be silently wrong if it were ignored.
    fn refusal(&self) -> Option<&'static str> {
        if self.n.is_some_and(|n| n != 1) {
            Some("an agent gives one reply to a message; leave `n` out")
        } else if self.functions.as_ref().is_some_and(|functions| !functions.is_empty()) {
            Some("`functions` is not supported; send them as `tools`")
        } else if self.max_completion_tokens.or(self.max_tokens) == Some(0) {
            Some("`max_tokens` must be at least 1")
        } else if self.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
            Some("`temperature` must be from 0 to 2")
        } else {
            None
        }
    }
}

fn choose_tool(client: &mut Client, choice: &Value) -> Result<(), ApiError> {
    match (choice.as_str(), choice["function"]["name"].as_str()) {
        (Some("auto"), _) => {}
        (Some("none"), _) => client.forbid_calls = true,
        (Some("required"), name) | (_, name @ Some(_)) => {
            client.tools.retain(|tool| name.is_none_or(|name| tool.name == name));
            if client.tools.is_empty() {
                return Err(ApiError::invalid("`tool_choice` asks for a tool that is not in `tools`"));
            }
            client.system = format!("{}\n\n{}", client.system, include_str!("../../prompts/must_call.md"))
                .trim()
                .to_owned();
        }
        _ => {
            return Err(ApiError::invalid(
                "`tool_choice` must be `auto`, `none` or `required`, or name a function",
            ));
        }
    }
    Ok(())
}

impl From<Function> for ToolSpec {
    fn from(Function { name, description, parameters }: Function) -> Self {
        let parameters = parameters.unwrap_or_else(|| json!({"type": "object", "properties": {}}));
        Self::new(name, description.unwrap_or_default(), parameters)
    }
}

impl From<ResponseFormat> for Format {
    fn from(format: ResponseFormat) -> Self {
        match format {
            ResponseFormat::Text => Self::Text,
            ResponseFormat::JsonObject => Self::Json,
            ResponseFormat::JsonSchema { json_schema } => json_schema.schema.map_or(Self::Json, Self::Schema),
        }
    }
}
