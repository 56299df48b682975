//! The conversation in a form that this provider accepts, whichever models wrote it.

use std::collections::{HashMap, HashSet};

use genai::chat::{ChatMessage, ChatRole, ContentPart, MessageContent, ToolResponse};
use serde_json::{Value, json};

use super::Asking;
use crate::hosted::ProviderKind;
use crate::hosted::kept::{Channel, Kept};
use crate::hosted::quirks::Replay;
use crate::{Image, Message, Reasoning, ToolCall};

/// Providers refuse an empty message.
const EMPTY: &str = "(empty)";
/// Gemini's word for a call that it did not sign.
const UNSIGNED: &str = "skip_thought_signature_validator";

impl Asking<'_> {
    pub(super) fn history(&self) -> Vec<ChatMessage> {
        let messages = &self.request.messages;
        let last_ask = messages.iter().rposition(|message| matches!(message, Message::User { .. }));
        let replay_from = match self.quirks.replay {
            Replay::Everything => 0,
            Replay::ThisTurn => last_ask.unwrap_or(0),
            Replay::Nothing => messages.len(),
        };
        let mut ids = CallIds::default();
        let mut history: Vec<ChatMessage> = Vec::with_capacity(messages.len());
        for (index, message) in messages.iter().enumerate() {
            match message {
                Message::User { text } => {
                    let mut ask = ChatMessage::user(or_empty(text));
                    for Image { media_type, base64 } in
                        self.request.images.iter().filter(|_| last_ask == Some(index))
                    {
                        ask.content.push(ContentPart::from_binary_base64(media_type, base64.clone(), None));
                    }
                    history.push(ask);
                }
                Message::Assistant { text, reasoning, calls } => {
                    let reasoning = reasoning.as_ref().filter(|_| index >= replay_from);
                    let parts = self.assistant(text, reasoning, calls, &mut ids);
                    history.push(ChatMessage::assistant(MessageContent::from_parts(parts)));
                }
                Message::Tool { call_id, name, text, failed } => {
                    let result = self.result(ids.of(call_id), name, text, *failed);
                    // Anthropic wants the results of parallel calls in one message.
                    match history.last_mut().filter(|last| matches!(last.role, ChatRole::Tool)) {
                        Some(results) => results.content.push(result),
                        None => history.push(ChatMessage::tool(MessageContent::from_parts(vec![result]))),
                    }
                }
            }
            if index + 1 == self.request.stable_messages.min(messages.len()) {
                let last = history.pop();
                history.extend(last.map(|last| self.cached(last)));
            }
        }
        history
    }

    fn assistant(
        &self,
        text: &str,
        reasoning: Option<&Reasoning>,
        calls: &[ToolCall],
        ids: &mut CallIds,
    ) -> Vec<ContentPart> {
        let mut kept =
            reasoning.and_then(|reasoning| Kept::for_model(reasoning, self.name)).unwrap_or_default();
        let thought = reasoning.map_or("", |reasoning| &reasoning.text);
        let mut parts: Vec<_> =
            kept.blocks.into_iter().map(|block| ContentPart::from_custom(block, None)).collect();
        parts.extend(kept.signatures.into_iter().map(ContentPart::ThoughtSignature));
        if kept.channel == Some(Channel::ReasoningContent) {
            parts.push(ContentPart::ReasoningContent(thought.to_owned()));
        } else if self.quirks.demands_reasoning && self.is(ProviderKind::OpenAiCompatible) {
            parts.push(ContentPart::ReasoningContent(String::new()));
        }
        if kept.channel == Some(Channel::ThinkTags) && self.quirks.inline_reasoning {
            parts.push(format!("<think>{thought}</think>\n\n{text}").into());
        } else if calls.is_empty() || !text.trim().is_empty() {
            parts.push(or_empty(text).into());
        }
        for (index, call) in calls.iter().enumerate() {
            let must_sign = index == 0 && self.quirks.demands_reasoning && self.is(ProviderKind::Gemini);
            let signature = kept.calls.remove(&call.id).or_else(|| must_sign.then(|| UNSIGNED.to_owned()));
            parts.push(ContentPart::ToolCall(genai::chat::ToolCall {
                // Some compatible servers read a meaning in their own ids.
                call_id: if self.is(ProviderKind::OpenAiCompatible) {
                    call.id.clone()
                } else {
                    ids.assign(&call.id)
                },
                fn_name: identifier(&call.name, 64),
                fn_arguments: arguments(call),
                thought_signatures: signature.map(|signature| vec![signature]),
            }));
        }
        parts
    }

    /// Only Anthropic has a flag for a failure, and genai does not set it.
    fn result(&self, id: &str, name: &str, text: &str, failed: bool) -> ContentPart {
        let text = or_empty(text);
        if self.is(ProviderKind::Anthropic) {
            let block =
                json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed});
            return ContentPart::from_custom(block, None);
        }
        let marked = text.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("error"));
        let text = if failed && !marked { format!("Error: {text}") } else { text.to_owned() };
        ContentPart::ToolResponse(ToolResponse::new(id, text).with_fn_name(identifier(name, 64)))
    }
}

/// Providers parse the calls of the history, and refuse all of it for one that is not an object.
fn arguments(call: &ToolCall) -> Value {
    serde_json::from_str(&call.arguments).ok().filter(Value::is_object).unwrap_or_else(|| json!({}))
}

fn or_empty(text: &str) -> &str {
    if text.trim().is_empty() { EMPTY } else { text }
}

/// `name` in the characters that every provider allows; a model may have invented it.
fn identifier(name: &str, max_chars: usize) -> String {
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    if name.is_empty() { "_".to_owned() } else { name.chars().take(max_chars).map(allowed).collect() }
}

/// Some servers number each reply's calls from zero or put dots in their ids; others refuse both.
#[derive(Default)]
struct CallIds {
    taken: HashSet<String>,
    latest: HashMap<String, String>,
}

impl CallIds {
    fn assign(&mut self, id: &str) -> String {
        let mut sent = identifier(id, 40);
        let mut number = self.taken.len();
        while !self.taken.insert(sent.clone()) {
            sent = format!("{}_{number}", identifier(id, 30));
            number += 1;
        }
        self.latest.insert(id.to_owned(), sent.clone());
        sent
    }

    fn of<'a>(&'a self, id: &'a str) -> &'a str {
        self.latest.get(id).map_or(id, String::as_str)
    }
}
