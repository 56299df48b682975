use std::sync::Arc;

use ingrain_confidence::Effort;
use ingrain_model::{Format, Image, Message, Priority, ToolCall, ToolSpec};
use ingrain_store::{Approval, Entry, new_id};
use ingrain_text::{Origin, complain};
use serde::{Deserialize, Serialize};

use crate::{Agent, AgentError, Notice};

pub const MAX_MESSAGE_BYTES: usize = 1024 * 1024;
const MAX_CONVERSATION_ID_BYTES: usize = 200;

pub struct TurnRequest {
    pub conversation: String,
    pub input: Input,
    pub speaker: Origin,
    /// Where the message came from, for rules with `context: channel NAME`.
    pub channel: String,
    /// Overrides the conversation's own choice.
    pub project: Option<String>,
    /// The agent that handed this task over, whose limits bind it too.
    pub delegator: Option<Arc<Agent>>,
    /// Whether anyone watches the draft grow.
    pub streamed: bool,
    /// Guests read the reply, as in a group. The owner still teaches, but the model is given only what a guest's turn would be.
    pub overheard: bool,
    /// Others' words that the message quotes or attaches. They are outside text, and never teach.
    pub quoted: Option<String>,
    pub priority: Priority,
    /// Above `Chat`, any reply is estimated.
    pub confidence: Effort,
    /// Shown to the model in this turn, and not stored.
    pub images: Vec<Image>,
    pub client: Client,
}

pub enum Input {
    Message(String),
    /// Certain to teach: `/correct`. With no text, the owner's last message is meant.
    Correction(String),
    /// A correction of an earlier exchange, given as the client's history. It teaches, and adds
    /// nothing to the conversation. `receipt` is journalled together with what it teaches.
    Feedback {
        turn: String,
        text: String,
        certain: bool,
        receipt: Box<Entry>,
    },
    /// What the client's own tools returned.
    Results(Vec<Message>),
    /// The owner has answered a question in the inbox.
    Decision(Box<Approval>),
}

impl Input {
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Message(text) | Self::Correction(text) | Self::Feedback { text, .. } => text,
            Self::Decision(approval) => &approval.question,
            Self::Results(_) => "",
        }
    }
}

/// What an API client brings to a turn.
#[derive(Default)]
pub struct Client {
    /// The messages before the input, from a client that keeps the history itself.
    pub history: Option<Vec<Message>>,
    pub system: String,
    /// `system` holds documents or pages that the client retrieved, which are outside text.
    pub has_sources: bool,
    /// Offered in place of the agent's tools. Their calls are returned, not run.
    pub tools: Vec<ToolSpec>,
    pub forbid_calls: bool,
    pub format: Format,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f32>,
    /// The client's own errand, such as a title: no rules, tools or memory, and it teaches nothing.
    pub chore: bool,
}

impl TurnRequest {
    /// A request of the owner's; without a conversation, in a new one.
    pub fn new(channel: &str, conversation: Option<&str>, input: Input) -> Self {
        Self {
            conversation: conversation.map_or_else(|| new_id("chat"), str::to_owned),
            input,
            speaker: Origin::Owner,
            channel: channel.to_owned(),
            project: None,
            delegator: None,
            streamed: false,
            priority: Priority::Interactive,
            confidence: Effort::Chat,
            overheard: false,
            quoted: None,
            images: Vec::new(),
            client: Client::default(),
        }
    }

    /// The least trusted reader of the reply.
    pub(super) fn audience(&self) -> Origin {
        if self.overheard { self.speaker.min(Origin::Guest) } else { self.speaker }
    }

    pub(super) fn check(&self) -> Result<(), AgentError> {
        let results = if let Input::Results(results) = &self.input { results.as_slice() } else { &[] };
        let given = self.client.history.iter().flatten().chain(results).map(Message::text);
        if given.chain([self.input.text(), &self.client.system]).any(|text| text.len() > MAX_MESSAGE_BYTES) {
            return Err(AgentError::TooLarge(complain!(
                "a message may hold 1 MiB at most; put the text in a file instead",
                "一条消息最多 1 MiB；请把内容放进文件"
            )));
        }
        if results.is_empty()
            && !matches!(self.input, Input::Correction(_))
            && self.input.text().trim().is_empty()
        {
            return Err(AgentError::Invalid(complain!("the message is empty", "消息是空的")));
        }
        if self.conversation.trim().is_empty() || self.conversation.len() > MAX_CONVERSATION_ID_BYTES {
            return Err(AgentError::Invalid(complain!(
                "a conversation's id must hold from 1 to 200 bytes",
                "对话 ID 的长度必须在 1 到 200 字节之间"
            )));
        }
        Ok(())
    }
}

/// What an interface may show while a turn runs. The report alone is final.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TurnEvent {
    /// Work that shows nothing else, worded for the owner.
    Activity(String),
    /// A draft begins. If it is `checked`, review may still replace it.
    Drafting {
        checked: bool,
    },
    Text(String),
    Reasoning(String),
    /// The draft streamed so far is void.
    Discard,
    ToolStarted(ToolCall),
    /// A call that is refused ends without having started.
    ToolEnded {
        call: ToolCall,
        failed: bool,
    },
    Notice(Notice),
}

pub type TurnEvents<'a> = &'a (dyn Fn(TurnEvent) + Send + Sync);
