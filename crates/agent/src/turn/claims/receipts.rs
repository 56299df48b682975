//! Which calls can have done what a reply claims. One whose effect is unknown can have done anything.

use ingrain_model::{Message, ToolCall};
use ingrain_text::fold;
use ingrain_tools::only_looks;

use super::wording::{Claim, Deed};
use crate::history::Round;

pub const SCHEDULE: &str = "schedule";

fn bears_out(call: &ToolCall, result: &str, claim: &Claim) -> bool {
    let is_keeping = matches!(claim.deed, Deed::Saved | Deed::Remembered);
    match call.name.as_str() {
        "recall" | "track_task" | "use_skill" => false,
        "write_file" | "edit_file" => {
            let result = fold(result);
            is_keeping && (claim.files.is_empty() || claim.files.iter().any(|file| result.contains(file)))
        }
        "remember" | "predict" | "set_state" => is_keeping && claim.files.is_empty(),
        SCHEDULE => claim.deed == Deed::Scheduled,
        _ => !only_looks(call),
    }
}

pub(super) fn has_receipt(round: &Round, claim: &Claim) -> bool {
    // Some providers give every step's calls the same ids.
    let mut latest: &[ToolCall] = &[];
    round.messages.iter().any(|message| match message {
        Message::Assistant { calls, .. } => {
            latest = calls;
            false
        }
        Message::Tool { call_id, text, failed: false, .. } => {
            latest.iter().any(|call| call.id == *call_id && bears_out(call, text, claim))
        }
        _ => false,
    })
}
