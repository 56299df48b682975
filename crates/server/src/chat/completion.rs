//! A turn's report in OpenAI's shapes.

use ingrain_agent::TurnReport;
use ingrain_model::Finish;
use serde::Serialize;
use utoipa::ToSchema;

use super::messages::Call;
use super::notices::Placement;
use crate::access::Namespace;
use crate::turn::TurnSummary;

/// How one request wants its reply.
pub struct Presentation {
    pub id: String,
    pub created: i64,
    pub model: String,
    pub notices: Placement,
    pub namespace: Namespace,
    pub streams_usage: bool,
}

/// A whole reply, or one chunk of a stream.
#[derive(Serialize, ToSchema)]
pub struct Completion<'a> {
    id: &'a str,
    /// `chat.completion` or `chat.completion.chunk`.
    object: &'static str,
    created: i64,
    /// The agent's name.
    model: &'a str,
    choices: Vec<Choice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ingrain: Option<TurnSummary>,
}

#[derive(Default, Serialize, ToSchema)]
struct Choice {
    index: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Reply>,
    /// In a stream, in place of `message`.
    #[serde(skip_serializing_if = "Option::is_none")]
    delta: Option<Delta>,
    /// `stop`, `length`, `tool_calls` or `content_filter`.
    finish_reason: Option<&'static str>,
}

#[derive(Serialize, ToSchema)]
struct Reply {
    role: &'static str,
    /// Null if there are only tool calls.
    content: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Delta {
    /// In the first chunk alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<&'static str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub content: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<NumberedCall>,
}

#[derive(Serialize, ToSchema)]
pub struct NumberedCall {
    index: usize,
    #[serde(flatten)]
    call: Call,
}

impl NumberedCall {
    pub fn all_of(report: &TurnReport) -> Vec<Self> {
        report
            .calls
            .iter()
            .cloned()
            .enumerate()
            .map(|(index, call)| Self { index, call: call.into() })
            .collect()
    }
}

/// Summed over the turn's drafts and repairs.
#[derive(Serialize, ToSchema)]
struct Usage {
    prompt_tokens: u64,
    completion_tokens: u64,
    total_tokens: u64,
    prompt_tokens_details: PromptDetails,
}

#[derive(Serialize, ToSchema)]
struct PromptDetails {
    cached_tokens: u64,
}

impl From<ingrain_model::Usage> for Usage {
    fn from(usage: ingrain_model::Usage) -> Self {
        Self {
            prompt_tokens: usage.input,
            completion_tokens: usage.output,
            total_tokens: usage.total(),
            prompt_tokens_details: PromptDetails { cached_tokens: usage.cached },
        }
    }
}

fn finish_reason(report: &TurnReport) -> Option<&'static str> {
    Some(match report.record.finish {
        Finish::Stop if report.calls.is_empty() => "stop",
        Finish::Stop => "tool_calls",
        Finish::Length => "length",
        Finish::Refusal => "content_filter",
    })
}

impl Presentation {
    pub fn whole(&self, report: &TurnReport) -> Completion<'_> {
        let content = self.notices.whole(report);
        let reply = Reply {
            role: "assistant",
            content: Some(content).filter(|content| !content.is_empty() || report.calls.is_empty()),
            tool_calls: report.calls.iter().cloned().map(Call::from).collect(),
        };
        let choice =
            Choice { message: Some(reply), finish_reason: finish_reason(report), ..Choice::default() };
        Completion { object: "chat.completion", choices: vec![choice], ..self.totals(report) }
    }

    pub fn chunk(&self, delta: Delta) -> Completion<'_> {
        self.chunk_of(vec![Choice { delta: Some(delta), ..Choice::default() }])
    }

    /// Each has the `ingrain` field, since clients differ in which they take for the last.
    pub fn last_chunks(&self, report: &TurnReport) -> impl Iterator<Item = Completion<'_>> {
        let choice = Choice {
            delta: Some(Delta::default()),
            finish_reason: finish_reason(report),
            ..Choice::default()
        };
        let finish = Completion { choices: vec![choice], usage: None, ..self.totals(report) };
        std::iter::once(finish).chain(self.streams_usage.then(|| self.totals(report)))
    }

    fn totals(&self, report: &TurnReport) -> Completion<'_> {
        let (usage, ingrain) = (report.record.usage.into(), TurnSummary::of(report, self.namespace));
        Completion { usage: Some(usage), ingrain: Some(ingrain), ..self.chunk_of(Vec::new()) }
    }

    fn chunk_of(&self, choices: Vec<Choice>) -> Completion<'_> {
        let Self { id, created, model, .. } = self;
        Completion {
            id,
            object: "chat.completion.chunk",
            created: *created,
            model,
            choices,
            usage: None,
            ingrain: None,
        }
    }
}
