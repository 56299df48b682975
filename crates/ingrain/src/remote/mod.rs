//! `INGRAIN_URL`. The laptop sends a command's arguments, or one request of the chat; the server runs
//! the same code as it would for its own terminal, and streams back what that code prints.

mod client;
mod host;
mod place;

use ingrain_agent::TurnEvent;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use client::{exchange, forward, server};
pub use host::{emit, has_keyboard, host, interrupted, is_hosted};
pub use place::is_path;

use crate::terminal::Request;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    /// Gives whether the command succeeded.
    Command {
        arguments: Vec<String>,
        has_keyboard: bool,
    },
    Chat {
        agent: String,
        request: Request,
    },
}

/// One event of the answer, which ends with `Done` or `Failed`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Frame {
    /// For standard output.
    Result(String),
    /// For standard error.
    Note(String),
    Turn(TurnEvent),
    Done(Value),
    Failed(String),
}
