//! Calls that plainly change nothing. It is a guess for judging claims, and no ground for allowing a call.

use ingrain_model::ToolCall;
use serde_json::Value;

use crate::arguments::text;
use crate::shell::{Script, among};

const LOOKING_PROGRAMS: &str = "ls cat head tail grep rg wc pwd cd echo printf date stat file du df which \
                                whoami uname ps diff cut tr test [ true sleep";
const LOOKING_VERBS: &str = "get list search read fetch find lookup view show describe";
const ACTING_VERBS: &str = "add create send post save write put set update append edit move upload";

pub fn only_looks(call: &ToolCall) -> bool {
    if call.name != "shell" {
        return is_named_for_looking(&call.name);
    }
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let script = Script::read(text(&arguments, "command"));
    !script.is_opaque
        && script.redirected.iter().all(|target| target == "/dev/null")
        && script.calls.iter().all(|call| among(LOOKING_PROGRAMS, &call.program))
}

/// By the first verb, as in `read_file`, `mail__search_messages` and `board__addToList`.
fn is_named_for_looking(name: &str) -> bool {
    let tool = name.split_once("__").map_or(name, |(_, tool)| tool);
    let mut words = tool.split(['_', '-']).filter_map(|word| word.split(char::is_uppercase).next());
    let verb = words.find(|word| among(LOOKING_VERBS, word) || among(ACTING_VERBS, word));
    verb.is_some_and(|verb| among(LOOKING_VERBS, verb))
}
