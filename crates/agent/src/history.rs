//! A conversation as whole rounds, and the one pass that makes any run of messages well paired.

use ingrain_model::{Message, ToolCall};
use ingrain_text::{Origin, estimate_tokens, redact};

pub(crate) const INTERRUPTED: &str =
    "Interrupted: this call may or may not have taken effect. Check before you run it again.";

/// What a chat template adds around each message.
const MESSAGE_TOKENS: usize = 5;

/// Every call is followed by exactly one result. A stray result goes, a later result for the same
/// call replaces an earlier one, and a call with none is marked as interrupted.
pub fn paired(messages: impl IntoIterator<Item = Message>) -> Vec<Message> {
    let mut paired: Vec<Message> = Vec::new();
    for message in messages {
        if let Message::Tool { call_id: id, text: result, failed: has_failed, .. } = message {
            let answers =
                |slot: &&mut Message| matches!(slot, Message::Tool { call_id, .. } if *call_id == id);
            let latest_step =
                paired.iter_mut().rev().skip_while(|slot| !matches!(slot, Message::Tool { .. }));
            let mut slots: Vec<_> =
                latest_step.take_while(|slot| matches!(slot, Message::Tool { .. })).filter(answers).collect();
            // Some servers give all the calls of a step one id: those are answered in order.
            let open = slots.iter().rposition(|slot| slot.text() == INTERRUPTED).unwrap_or(0);
            // The slot keeps the call's name, which a client's result lacks.
            if let Some(Message::Tool { text, failed, .. }) = slots.get_mut(open) {
                (*text, *failed) = (result, has_failed);
            }
        } else if !(message.text().trim().is_empty() && message.calls().is_empty()) {
            let results: Vec<Message> =
                message.calls().iter().map(|call| Message::result(call, INTERRUPTED, true)).collect();
            paired.push(message);
            paired.extend(results);
        }
    }
    paired
}

/// The toolbox redacts its own results. A client's are left whole, since it may write them back to a file.
fn without_credentials(message: Message) -> Message {
    match message {
        Message::User { text } => Message::user(redact(&text)),
        other => other,
    }
}

pub(crate) fn tokens_of(messages: &[Message]) -> usize {
    let call =
        |call: &ToolCall| estimate_tokens(&call.name) + estimate_tokens(&call.arguments) + MESSAGE_TOKENS;
    messages
        .iter()
        .map(|message| {
            MESSAGE_TOKENS + estimate_tokens(message.text()) + message.calls().iter().map(call).sum::<usize>()
        })
        .sum()
}

/// A message with all that answered it. History is trimmed by whole rounds, so that a call is
/// never parted from its result.
#[derive(Clone, Debug)]
pub(crate) struct Round {
    pub turn: String,
    pub messages: Vec<Message>,
    pub tokens: usize,
    /// Whose message opened it.
    pub speaker: Origin,
    pub holds_outside_text: bool,
    pub last_event: i64,
    place: usize,
}

impl Round {
    pub fn new(turn: &str, speaker: Origin) -> Self {
        Self {
            turn: turn.to_owned(),
            messages: Vec::new(),
            tokens: 0,
            speaker,
            holds_outside_text: false,
            last_event: 0,
            place: 0,
        }
    }

    pub fn push(&mut self, message: Message, origin: Origin) {
        self.holds_outside_text |= origin == Origin::Outside;
        self.messages = paired(self.messages.drain(..).chain([without_credentials(message)]));
        self.tokens = tokens_of(&self.messages);
    }

    /// A stateless client's rounds have no turn, and are told apart by their place.
    pub fn is(&self, other: &Self) -> bool {
        self.turn == other.turn && self.place == other.place
    }

    pub fn ask(&self) -> &str {
        self.messages
            .first()
            .filter(|message| matches!(message, Message::User { .. }))
            .map_or("", Message::text)
    }

    /// The words that ended the round, if any did.
    pub fn reply(&self) -> Option<&str> {
        self.messages.last().filter(|message| matches!(message, Message::Assistant { .. })).map(Message::text)
    }

    /// Whether the round stands at a call that `result` answers.
    pub fn awaits(&self, result: &Message) -> bool {
        let step = self.messages.iter().rfind(|message| !matches!(message, Message::Tool { .. }));
        let calls = step.map(Message::calls).unwrap_or_default();
        matches!(result, Message::Tool { call_id, .. } if calls.iter().any(|call| call.id == *call_id))
    }

    /// The round as it stood before its reply, with its tool results as recorded.
    pub fn unanswered(&self) -> Self {
        let mut round = self.clone();
        round.messages.truncate(self.messages.len() - usize::from(self.reply().is_some()));
        round.tokens = tokens_of(&round.messages);
        round
    }

    /// A message that got no answer at all is left out of requests: its sender will try again.
    pub fn is_answered(&self) -> bool {
        self.messages.iter().any(|message| !matches!(message, Message::User { .. }))
    }
}

/// The rounds of a history that a stateless client sent.
pub(crate) fn rounds_of(messages: &[Message], speaker: Origin) -> Vec<Round> {
    let continues_round = |_: &Message, next: &Message| !matches!(next, Message::User { .. });
    let round = |(place, messages): (usize, &[Message])| {
        let messages = paired(messages.iter().cloned().map(without_credentials));
        let holds_outside_text = messages.iter().any(|message| matches!(message, Message::Tool { .. }));
        Round { tokens: tokens_of(&messages), messages, holds_outside_text, place, ..Round::new("", speaker) }
    };
    messages.chunk_by(continues_round).enumerate().map(round).collect()
}
