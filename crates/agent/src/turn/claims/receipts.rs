//! Which calls can have done what a reply claims. One whose effect is unknown can have done anything.

use ingrain_model::{Message, ToolCall};
use ingrain_text::fold;
use ingrain_tools::only_looks;
use serde_json::Value;

use super::wording::{Claim, Deed};
use crate::history::Round;

pub const SCHEDULE: &str = "schedule";
const LOOKING_VERBS: &str = "get list search read fetch find lookup view show describe";
const ACTING_VERBS: &str = "add create send post save write put set update append edit move upload";

/// By the first verb in its name, as in `mail__search_messages` and `trello__addToList`.
fn mcp_tool_only_looks(name: &str) -> bool {
    let tool = name.split_once("__").map_or("", |(_, tool)| tool);
    let is_among = |verbs: &str, word: &str| verbs.split(' ').any(|verb| verb.eq_ignore_ascii_case(word));
    let words = tool.split(['_', '-']).filter_map(|word| word.split(char::is_uppercase).next());
    let mut verbs = words.filter(|word| is_among(LOOKING_VERBS, word) || is_among(ACTING_VERBS, word));
    verbs.next().is_some_and(|verb| is_among(LOOKING_VERBS, verb))
}

fn bears_out(call: &ToolCall, result: &str, claim: &Claim) -> bool {
    let is_keeping = matches!(claim.deed, Deed::Saved | Deed::Remembered);
    match call.name.as_str() {
        "read_file" | "list_files" | "search_files" | "web_fetch" | "web_search" | "recall"
        | "track_task" | "use_skill" => false,
        "write_file" | "edit_file" => {
            let result = fold(result);
            is_keeping && (claim.files.is_empty() || claim.files.iter().any(|file| result.contains(file)))
        }
        "remember" | "predict" | "set_state" => is_keeping && claim.files.is_empty(),
        SCHEDULE => claim.deed == Deed::Scheduled,
        "shell" => {
            let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
            !arguments["command"].as_str().is_some_and(only_looks)
        }
        other => !mcp_tool_only_looks(other),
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
