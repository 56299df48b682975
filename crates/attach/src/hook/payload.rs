//! What a host writes to a hook, and what it reads back. Claude Code and Codex share the shapes, and
//! our plugin gives OpenClaw the same.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

/// How prompts open that a host makes for itself.
const MACHINE_MADE: [&str; 8] = [
    "<task-notification",
    "<scheduled-task",
    "<system-reminder",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<subagent_notification",
    "<hook_prompt",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum HookEvent {
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    Stop,
    /// The plugin's own: a reply is about to go to a chat.
    MessageSending,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    pub hook_event_name: HookEvent,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub model: Value,
    /// Set within a sub-agent.
    pub agent_id: Option<String>,
    /// What set a prompt off.
    pub source: Option<String>,
    pub sender: Option<String>,
    pub overheard: bool,
    pub prompt: Option<String>,
    pub tool_name: String,
    pub tool_input: Value,
    pub tool_response: Value,
    pub error: Value,
    pub last_assistant_message: Option<String>,
    pub stop_hook_active: bool,
}

impl Payload {
    /// `None` for the person at the keyboard.
    pub fn sender(&self) -> Option<String> {
        let prompt = self.prompt.as_deref().unwrap_or_default().trim_start();
        let is_typed = self.source.as_deref().is_none_or(|source| matches!(source, "user" | "sdk"))
            && !MACHINE_MADE.iter().any(|opening| prompt.starts_with(opening));
        match &self.agent_id {
            Some(_) => Some("subagent".to_owned()),
            None if is_typed => self.sender.clone(),
            None => Some("schedule".to_owned()),
        }
    }
}

#[derive(Debug, Default)]
pub enum Answer {
    #[default]
    GoOn,
    Context(String),
    Deny(String),
    Repair(String),
    Rewrite(String),
}

impl Answer {
    /// Codex refuses a key that it does not know. `None` where there is nothing to say.
    pub fn to_json(&self, notices: &[String]) -> Option<Value> {
        let mut output = match self {
            Self::GoOn if notices.is_empty() => return None,
            Self::GoOn => json!({}),
            Self::Context(context) => {
                json!({"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": context}})
            }
            Self::Deny(reason) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason,
            }}),
            Self::Repair(reason) => json!({"decision": "block", "reason": reason}),
            Self::Rewrite(content) => json!({"content": content}),
        };
        if !notices.is_empty() {
            output["systemMessage"] = json!(format!("Ingrain: {}", notices.join("\n")));
        }
        Some(output)
    }
}
