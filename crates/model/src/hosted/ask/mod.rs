//! Turns our request into genai's. Pure: nothing here is sent.

mod history;
mod options;
mod shape;

use genai::ServiceTarget;
use genai::adapter::AdapterKind;
use genai::chat::{CacheControl, ChatMessage, ChatOptions, ChatRequest, Tool};
use serde_json::Value;
use shape::Shape;

use super::account::Connection;
use super::quirks::Quirks;
use super::{ProviderKind, ProviderSettings};
use crate::{Request, ToolSpec};

/// genai reads meanings into names: it cuts `-max` from `qwen3-max`, splits at `::`, and turns off
/// caching for new GPT models. So it is given this one, and the true name goes in the extra body.
const PLACEHOLDER: &str = "model";

pub struct Asking<'a> {
    pub settings: &'a ProviderSettings,
    /// As the provider knows it.
    pub model: &'a str,
    /// `provider/model`.
    pub name: &'a str,
    pub quirks: Quirks,
    pub request: &'a Request,
}

pub struct Question {
    pub target: ServiceTarget,
    pub request: ChatRequest,
    pub options: ChatOptions,
}

impl Asking<'_> {
    pub fn put(&self, connection: &Connection) -> Question {
        let (adapter, model) = match self.settings.kind {
            ProviderKind::OpenAiCompatible => (AdapterKind::OpenAI, PLACEHOLDER),
            ProviderKind::OpenAi => (AdapterKind::OpenAIResp, PLACEHOLDER),
            ProviderKind::Anthropic => (AdapterKind::Anthropic, PLACEHOLDER),
            ProviderKind::Gemini => (AdapterKind::Gemini, self.model),
        };
        let shape = Shape::choose(&self.request.format, self.settings.kind, self.quirks.json);
        let mut request = ChatRequest::new(self.system(&shape).into_iter().chain(self.history()).collect());
        if !self.request.tools.is_empty() && !self.declares_tools_itself() {
            request.tools = Some(self.request.tools.iter().map(tool).collect());
        }
        let target = connection.target(adapter, model, "chat/completions");
        Question { target, request, options: self.options(shape.enforced) }
    }

    /// Its cache breakpoint covers the tools too, which come before it.
    fn system(&self, shape: &Shape) -> Option<ChatMessage> {
        let parts = [self.request.system.as_str(), shape.instruction.trim_end()];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.trim().is_empty()).collect();
        (!parts.is_empty()).then(|| self.cached(ChatMessage::system(parts.join("\n\n"))))
    }

    /// Only Anthropic must be told where a cached prefix ends.
    fn cached(&self, message: ChatMessage) -> ChatMessage {
        if self.is(ProviderKind::Anthropic) { message.with_options(CacheControl::Ephemeral) } else { message }
    }

    /// On these protocols genai takes a tool named `web_search` for the provider's own.
    fn declares_tools_itself(&self) -> bool {
        self.is(ProviderKind::Anthropic) || self.is(ProviderKind::OpenAi)
    }

    fn is(&self, kind: ProviderKind) -> bool {
        self.settings.kind == kind
    }
}

fn tool(spec: &ToolSpec) -> Tool {
    Tool::new(spec.name.clone())
        .with_description(&spec.description)
        .with_schema(Value::clone(&spec.parameters))
}
