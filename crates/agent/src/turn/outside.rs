//! The steps of a turn, for an agent that runs elsewhere. Its host asks for them one at a time:
//! a briefing, checks on its calls and its reply, and at last the record.

mod briefing;
mod checking;
mod heeding;
mod reporting;

use std::hash::{DefaultHasher, Hash, Hasher};

pub use briefing::Briefing;
use ingrain_text::Origin;
pub use reporting::{Course, ToolUse};

use super::{Client, Input, Turn, TurnRecord, TurnRequest};
use crate::{Agent, AgentError};

/// Most of what is said to these is about the task in hand, and not about every task.
const CODING_HOSTS: [&str; 2] = ["claude-code", "codex"];
/// Opens the name of a model that cannot be called from here.
const ELSEWHERE: &str = "attached/";

/// A message that an outside agent got.
#[derive(Clone, Debug)]
pub struct Visit {
    pub message: String,
    pub speaker: Origin,
    /// Guests read the reply, as in a group.
    pub overheard: bool,
    /// Serves as the channel.
    pub host: String,
    pub conversation: Option<String>,
    pub project: Option<String>,
    /// The host's own name for the turn.
    pub id: Option<String>,
}

impl Visit {
    fn request(&self, input: Input) -> TurnRequest {
        TurnRequest {
            speaker: self.speaker,
            overheard: self.overheard,
            project: self.project.clone(),
            client: Client { history: self.conversation.is_none().then(Vec::new), ..Client::default() },
            ..TurnRequest::new(&self.host, self.conversation.as_deref(), input)
        }
    }

    fn as_message(&self) -> TurnRequest {
        self.request(Input::Message(self.message.clone()))
    }

    /// For a step that needs no history, and so need not wait for the conversation's other steps.
    fn without_history(&self) -> TurnRequest {
        TurnRequest { client: Client { history: Some(Vec::new()), ..Client::default() }, ..self.as_message() }
    }
}

impl TurnRecord {
    /// A trial says nothing of a turn that another model took.
    pub fn is_replayable(&self) -> bool {
        !self.model.starts_with(ELSEWHERE)
    }
}

impl<'a> Turn<'a> {
    pub(super) fn is_coding(&self) -> bool {
        CODING_HOSTS.contains(&self.request.channel.as_str())
    }

    async fn begin_outside(agent: &'a Agent, request: &'a TurnRequest) -> Result<Self, AgentError> {
        request.check()?;
        Self::begin(agent, request, &|_| {}, None).await
    }

    /// What is chosen goes to the host's model, however small the one here may be.
    fn for_hosts_model(mut self) -> Self {
        self.info.small = false;
        self
    }

    fn rename(&mut self, turn: &str) {
        turn.clone_into(&mut self.round.turn);
        turn.clone_into(&mut self.report.turn);
    }
}

/// The subject of an event that must be found again by `key`.
fn subject_for(prefix: &str, key: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    format!("{prefix}_{:x}", hasher.finish())
}
