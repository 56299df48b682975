use ingrain_agent::{Outcome, TurnRecord};
use ingrain_examples::gives_answer;
use ingrain_store::Event;
use serde::{Deserialize, Serialize};

/// What the owner says of an earlier turn, which is the event's subject.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Feedback {
    /// From the `ingrain.turn` field of a reply.
    pub turn: String,
    pub rating: Option<Rating>,
    /// A correction, in the owner's words.
    pub text: Option<String>,
    /// The answer that was wanted.
    pub expected: Option<String>,
}

impl Event for Feedback {
    const KIND: &'static str = "feedback";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Rating {
    Up,
    Down,
}

impl Feedback {
    pub fn is_correction(&self) -> bool {
        self.text.as_ref().is_some_and(|text| !text.trim().is_empty()) && self.rating != Some(Rating::Up)
    }
}

/// How the owner took a reply.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reception<'a> {
    pub reply: &'a str,
    pub rating: Option<Rating>,
    pub expected: Option<&'a str>,
    pub corrected: bool,
    pub carried_on: bool,
}

impl Reception<'_> {
    /// `None` where the owner was silent, or an outage left the turn unanswered.
    pub fn succeeded(self, record: &TurnRecord) -> Option<bool> {
        let is_answered = matches!(record.outcome, Outcome::Completed | Outcome::Incomplete { .. });
        let gave_expected = self.expected.map(|expected| gives_answer(self.reply, expected));
        let failed = self.corrected
            || self.rating == Some(Rating::Down)
            || gave_expected == Some(false)
            || record.failed_checks.iter().any(|check| !check.repaired)
            || matches!(record.outcome, Outcome::Incomplete { .. });
        let is_known = failed || self.rating.is_some() || gave_expected.is_some() || self.carried_on;
        (is_answered && is_known).then_some(!failed)
    }
}
