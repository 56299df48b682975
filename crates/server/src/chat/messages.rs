//! A client's messages, sorted into its instructions, the history, and what is to be answered.

use ingrain_agent::Input;
use ingrain_model::{Image, Message, ToolCall};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{chore, notices};
use crate::error::ApiError;

/// Stands for a message that holds nothing but pictures.
const WORDLESS: &str = "[A picture]";

#[derive(Deserialize, ToSchema)]
pub struct ChatMessage {
    role: Role,
    /// Text, or a list of parts: text and, in a user's message, pictures as `data:` URLs.
    #[serde(default)]
    content: Value,
    tool_calls: Option<Vec<Call>>,
    tool_call_id: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Role {
    System,
    Developer,
    User,
    Assistant,
    Tool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Call {
    id: String,
    /// Always `function`.
    #[serde(rename = "type", default)]
    kind: String,
    function: Invocation,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Invocation {
    name: String,
    /// JSON, as the model wrote it.
    arguments: String,
}

impl From<ToolCall> for Call {
    fn from(ToolCall { id, name, arguments }: ToolCall) -> Self {
        Self { id, kind: "function".to_owned(), function: Invocation { name, arguments } }
    }
}

impl From<Call> for ToolCall {
    fn from(Call { id, function: Invocation { name, arguments }, .. }: Call) -> Self {
        Self { id, name, arguments }
    }
}

impl ChatMessage {
    fn instructs(&self) -> bool {
        matches!(self.role, Role::System | Role::Developer)
    }

    /// Takes the pictures out of a user's message.
    fn take_pictures(&mut self) -> Vec<Value> {
        let (Role::User, Value::Array(parts)) = (self.role, &mut self.content) else { return Vec::new() };
        let pictures: Vec<Value> = parts.extract_if(.., |part| part["type"] == "image_url").collect();
        let is_blank = |part: &Value| part["text"].as_str().is_some_and(|text| text.trim().is_empty());
        if !pictures.is_empty() && parts.iter().all(is_blank) {
            self.content = WORDLESS.into();
        }
        pictures
    }

    /// The agent gives a result its name, from the call that it answers.
    fn read(self) -> Result<Message, ApiError> {
        let text = text_of(self.content)?;
        Ok(match self.role {
            Role::Assistant => {
                let calls = self.tool_calls.into_iter().flatten().map(ToolCall::from).collect();
                Message::Assistant { text: notices::without(&text).to_owned(), reasoning: None, calls }
            }
            Role::Tool => {
                let call_id = self
                    .tool_call_id
                    .ok_or_else(|| ApiError::invalid("a tool message needs its `tool_call_id`"))?;
                Message::Tool { call_id, name: String::new(), text, failed: false }
            }
            Role::System | Role::Developer | Role::User => Message::User { text },
        })
    }
}

/// An address is not fetched: the agent may have no grant to reach it.
fn image_of(part: &Value) -> Result<Image, ApiError> {
    let url = part["image_url"]["url"].as_str().unwrap_or_default();
    match url.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
        Some((media_type, base64)) if media_type.starts_with("image/") && !base64.is_empty() => {
            Ok(Image { media_type: media_type.to_owned(), base64: base64.into() })
        }
        _ => {
            Err(ApiError::invalid("an `image_url` must hold the picture itself, as data:image/png;base64,…"))
        }
    }
}

fn text_of(content: Value) -> Result<String, ApiError> {
    fn text_of_part(part: &Value) -> Result<&str, ApiError> {
        part["text"].as_str().or(part["refusal"].as_str()).ok_or_else(|| {
            let kind = part["type"].as_str().unwrap_or("unknown");
            ApiError::invalid(format!(
                "an agent reads only text and a user's pictures; remove the `{kind}` part from the messages"
            ))
        })
    }
    match content {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text),
        Value::Array(parts) => Ok(parts.iter().map(text_of_part).collect::<Result<Vec<_>, _>>()?.join("\n")),
        _ => Err(ApiError::invalid("a message's `content` must be text, or a list of text parts")),
    }
}

pub struct Dialogue {
    pub system: String,
    pub history: Option<Vec<Message>>,
    pub input: Input,
    /// Those of the last user message. Earlier ones were for their own turns.
    pub images: Vec<Image>,
    pub chore: bool,
    pub has_sources: bool,
}

impl Dialogue {
    pub fn read(mut messages: Vec<ChatMessage>, server_keeps_history: bool) -> Result<Self, ApiError> {
        // Some clients put a chore last, in the system's voice.
        if let Some(last) = messages.last_mut().filter(|last| last.instructs())
            && last.content.as_str().is_some_and(chore::is_chore)
        {
            last.role = Role::User;
        }
        let (instructions, mut spoken): (Vec<_>, Vec<_>) =
            messages.into_iter().partition(ChatMessage::instructs);
        let mut system =
            instructions.into_iter().map(|it| text_of(it.content)).collect::<Result<Vec<_>, _>>()?;
        let mut chore = system.iter().any(|text| chore::is_chore(text));
        let mut pictures = Vec::new();
        for message in spoken.iter_mut().filter(|it| it.role == Role::User) {
            pictures = message.take_pictures();
        }
        let images = pictures.iter().map(image_of).collect::<Result<_, _>>()?;

        while spoken.pop_if(|last| last.role == Role::Assistant && server_keeps_history).is_some() {}
        let results =
            spoken.split_off(spoken.iter().rposition(|it| it.role != Role::Tool).map_or(0, |at| at + 1));
        let mut has_sources = false;
        let input = if results.is_empty() {
            let last = spoken.pop().filter(|last| last.role == Role::User);
            let last = last.ok_or_else(|| {
                ApiError::invalid("`messages` must end with a user message or with tool results")
            })?;
            let text = text_of(last.content)?;
            chore |= chore::is_chore(&text);
            let (sources, words) = chore::part_sources(&text).filter(|_| !chore).unzip();
            has_sources = sources.is_some();
            system.extend(sources.map(str::to_owned));
            Input::Message(words.map(str::to_owned).unwrap_or(text))
        } else {
            Input::Results(read_all(results)?)
        };
        let history = (!server_keeps_history).then(|| read_all(spoken)).transpose()?;
        Ok(Self { system: system.join("\n\n"), history, input, images, chore, has_sources })
    }
}

fn read_all(messages: Vec<ChatMessage>) -> Result<Vec<Message>, ApiError> {
    messages.into_iter().map(ChatMessage::read).collect()
}
