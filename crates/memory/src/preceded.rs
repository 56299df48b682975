use ingrain_model::Message;
use ingrain_store::Event;
use ingrain_text::{Origin, truncate};
use serde::{Deserialize, Serialize};

const MESSAGES: usize = 6;
const CHARS: usize = 2_000;

/// The end of the history that a stateless client sent with the turn that is this event's subject.
/// It is kept for replays alone, and never recalled.
#[derive(Serialize, Deserialize)]
pub struct Preceded {
    pub messages: Vec<Message>,
}

impl Event for Preceded {
    const KIND: &'static str = "preceded";
}

impl Preceded {
    /// With the least trusted origin in `history`. `None` if it holds no words.
    pub fn of(history: &[Message]) -> Option<(Self, Origin)> {
        let words = history.iter().rev().filter_map(|message| match message {
            Message::User { .. } => Some(Message::user(truncate(message.text(), CHARS))),
            Message::Assistant { text, calls, .. } if calls.is_empty() => {
                Some(Message::assistant(truncate(text, CHARS)))
            }
            _ => None,
        });
        let mut messages: Vec<Message> = words.take(MESSAGES).collect();
        messages.reverse();
        let has_results = history.iter().any(|message| matches!(message, Message::Tool { .. }));
        (!messages.is_empty())
            .then_some((Self { messages }, if has_results { Origin::Outside } else { Origin::Agent }))
    }
}
