//! The agent seen from above: what it has done, learned and changed, a page at a time, so that a
//! long history costs no more to look at than a short one.

mod changes;
mod editing;
mod journal;
mod progress;
mod proposals;
mod questions;
mod rules;
mod sessions;
mod tally;
mod transcript;

use serde::Serialize;

pub use changes::PastChange;
pub use editing::EditableFile;
pub use journal::JournalPage;
pub use progress::{Day, Firings};
pub use proposals::ProposalDetail;
pub use questions::WaitingQuestion;
pub use rules::{RuleDetail, RuleStanding};
pub use sessions::{Credential, SESSION_LIFE};
pub use transcript::{Exchange, ToolUse};

/// The channel of the console's turns, which also opens the ids of its conversations.
pub const CONSOLE: &str = "console";

/// Newest first.
#[derive(Clone, Debug, Serialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// What to give as `before` for the next page, if there may be one.
    pub older: Option<i64>,
}

/// The cursor after a page that was read with this `limit`.
fn older(ids: impl Iterator<Item = i64>, limit: usize) -> Option<i64> {
    ids.enumerate().last().filter(|(index, _)| index + 1 == limit).map(|(_, id)| id)
}
