//! A finished turn, as clients see it.

use ingrain_agent::{Notice, Outcome, TurnReport};
use ingrain_service::{ErrorKind, ServiceError};
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Namespace;

/// The `ingrain` field of a reply.
#[derive(Serialize, ToSchema)]
pub struct TurnSummary {
    /// What feedback refers to. Null for the answer to a slash command.
    turn: Option<String>,
    /// What `X-Conversation-Id` takes.
    conversation: String,
    /// `completed`, `incomplete`, `waiting` (for an approval) or `handed_back` (with tool calls).
    outcome: &'static str,
    /// The approval that the turn waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<i64>,
    /// The ids of the rules that were shown to the model or enforced.
    rules: Vec<String>,
    /// The ids of what was recalled.
    memories: Vec<String>,
    /// Receipts, questions and warnings.
    notices: Vec<String>,
    /// Null where it was not estimated.
    confidence: Option<f64>,
    /// What marks an uncertain reply. Absent for any other.
    #[serde(skip_serializing_if = "Option::is_none")]
    flag: Option<String>,
}

impl TurnSummary {
    pub fn of(report: &TurnReport, namespace: Namespace) -> Self {
        let (outcome, approval) = match &report.record.outcome {
            outcome @ Outcome::Waiting { approval } => (outcome.name(), Some(*approval)),
            outcome => (outcome.name(), None),
        };
        let assessment = report.record.confidence.as_ref();
        Self {
            turn: Some(report.turn.clone()).filter(|turn| !turn.is_empty()),
            conversation: namespace.shown(&report.conversation).to_owned(),
            outcome,
            approval,
            rules: report.record.rules.clone(),
            memories: report.record.memories.clone(),
            notices: texts_of(&report.notices),
            confidence: assessment.and_then(|it| it.confidence),
            flag: assessment.map(|it| it.flag.clone()).filter(|flag| !flag.is_empty()),
        }
    }
}

pub fn texts_of(notices: &[Notice]) -> Vec<String> {
    notices.iter().map(|notice| notice.text.clone()).collect()
}

/// If the client of a cancelled turn still listens, it was the server that stopped.
pub fn unless_cancelled(report: TurnReport) -> Result<TurnReport, ServiceError> {
    if report.record.outcome == Outcome::Cancelled {
        let message = "the server stopped before the reply was whole; ask again once it is back";
        return Err(ServiceError::new(ErrorKind::Unavailable, message));
    }
    Ok(report)
}
