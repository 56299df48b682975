use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::{Message, Reasoning, ToolCall, ToolSpec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub system: String,
    pub messages: Vec<Message>,
    /// How many leading messages the next request will repeat byte for byte, for caches.
    pub stable_messages: usize,
    /// Go with the last user message, to a model that reads them.
    pub images: Vec<Image>,
    pub tools: Vec<ToolSpec>,
    /// Keeps `tools` in the cached prefix, but asks for an answer in words.
    pub forbid_calls: bool,
    pub format: Format,
    pub max_tokens: Option<u32>,
    /// Left to the provider when absent; the embedded model then decodes greedily.
    pub temperature: Option<f32>,
    /// Asks for each token's log-probability, and for this many alternatives to it.
    pub logprobs: Option<u8>,
    /// Terms that must not be generated, as whole words in any letter case. Only the embedded
    /// model can honour this.
    pub banned: Vec<String>,
    pub priority: Priority,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Such as `image/jpeg`.
    pub media_type: String,
    pub base64: std::sync::Arc<str>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Format {
    #[default]
    Text,
    /// Any JSON object.
    Json,
    /// JSON that fits this schema.
    Schema(serde_json::Value),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Priority {
    /// A person is waiting.
    #[default]
    Interactive,
    /// Counts against the daily cap, and yields the embedded model to a waiting person.
    Background,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub reasoning: Option<Reasoning>,
    pub calls: Vec<ToolCall>,
    pub finish: Finish,
    pub usage: Usage,
    /// Empty unless asked for and given.
    pub logprobs: Vec<TokenLogprob>,
    /// The `provider/model` that answered, which is a fallback when the first choice was down.
    pub model: String,
    /// What the owner should be told once, with its cure: a fallback, a silently cut prompt.
    pub warnings: Vec<String>,
}

impl Reply {
    pub fn to_message(&self) -> Message {
        Message::Assistant {
            text: self.text.clone(),
            reasoning: self.reasoning.clone(),
            calls: self.calls.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    /// The model ended its reply, with or without tool calls.
    #[default]
    Stop,
    /// Cut off by a token limit. Its tool calls must not run.
    Length,
    Refusal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// The whole prompt, cached or not.
    pub input: u64,
    /// The part of `input` that was read from a cache.
    pub cached: u64,
    /// The reply, reasoning included.
    pub output: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input + self.output
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cached += other.cached;
        self.output += other.output;
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TokenLogprob {
    pub token: String,
    pub logprob: f32,
    pub alternatives: Vec<(String, f32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delta<'a> {
    Text(&'a str),
    Reasoning(&'a str),
    /// The attempt failed and another begins: what was streamed so far is void.
    Restart,
}

pub type DeltaSink<'a> = &'a (dyn Fn(Delta<'_>) + Send + Sync);
