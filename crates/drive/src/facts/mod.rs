//! What code can see for itself. A kind of fact is an action's precondition and its material, and
//! may move a need.

mod conversations;
mod documents;
mod household;
mod triggers;
mod workspace;

use std::collections::BTreeMap;
use std::sync::Arc;

use ingrain_text::{redact, truncate};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) use conversations::Exchange;
pub(crate) use triggers::Watch;
pub(crate) use workspace::{Listed, NOTES};

use crate::{Drive, Result};

const MOST_ITEMS: usize = 40;
/// Events and changed files are facts for this long.
const RECENT_HOURS: f64 = 7.0 * 24.0;

/// docs/drive.md says what each holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Matter {
    Always,

    ChangedFiles,
    LargeFiles,
    Copies,
    Sources,
    Drafts,
    Code,
    Tables,
    Inbox,
    Outbox,
    Todos,
    ScatteredTodos,
    StaleTodos,
    Overdue,
    Ticked,
    Deadlines,
    Questions,
    BrokenLinks,
    BrokenJson,
    MergeConflicts,
    ExposedKeys,

    Requests,
    Exchanges,
    Week,
    RepeatedRequests,
    GuestRequests,
    UnfinishedTurns,
    CostlyTurns,
    FailedTools,
    BrokenRules,
    RepairedReplies,
    RulesUsed,
    Corrections,
    Liked,
    Disliked,
    Undistilled,

    SkillGaps,
    FailedJobs,
    WorkDone,
    WorkFailed,
    Interests,
    OpenConclusions,
    Intentions,
    Approvals,
    Grants,

    Rules,
    Facts,
    DailyNotes,
    UnenforcedConstraints,
    FileProblems,
    BackupDue,
    BackupUnread,
    LowDisk,
    OpenSecrets,
}

impl Matter {
    pub(crate) fn name(self) -> String {
        crate::audit::name_of(&self)
    }

    /// A model is given these one at a time.
    pub(crate) fn is_documents(self) -> bool {
        matches!(self, Self::Sources | Self::Drafts | Self::Code | Self::Tables | Self::Inbox | Self::Outbox)
    }
}

/// Stands for a text in what is stored, so that `forget` has no copy to miss.
pub(crate) type Print = u32;

pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Print {
    Sha256::digest(bytes).iter().take(4).fold(0, |print, &byte| (print << 8) | Print::from(byte))
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub print: Print,
    pub line: String,
    /// A document's text, or the reply to a request.
    pub body: String,
}

#[derive(Default)]
pub(crate) struct Facts {
    items: BTreeMap<Matter, Vec<Item>>,
    /// The workspace's files, newest first.
    pub listing: Arc<Vec<Listed>>,
    /// What each trigger measures.
    measures: BTreeMap<String, i64>,
}

impl Facts {
    pub fn of(&self, matter: Matter) -> &[Item] {
        self.items.get(&matter).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, matter: Matter, line: &str) {
        self.add_as(matter, line, line, "");
    }

    /// `identity` decides whether it is new.
    fn add_as(&mut self, matter: Matter, identity: &str, line: &str, body: &str) {
        let items = self.items.entry(matter).or_default();
        if items.len() < MOST_ITEMS {
            let print = print(identity);
            if items.iter().all(|item| item.print != print) {
                items.push(Item { print, line: line.to_owned(), body: body.to_owned() });
            }
        }
    }
}

/// The items as a list, as many as fit.
pub(crate) fn material_text(items: &[&Item], most_chars: usize) -> String {
    let (mut parts, mut left) = (Vec::new(), most_chars);
    for item in items {
        let whole = redact(format!("- {}\n{}", item.line, item.body).trim_end()).into_owned();
        let chars = whole.chars().count();
        if chars > left {
            parts.push(if parts.is_empty() {
                format!("{}…", truncate(&whole, left))
            } else {
                "- …".to_owned()
            });
            break;
        }
        left -= chars;
        parts.push(whole);
    }
    parts.join("\n")
}

impl Drive {
    pub(crate) async fn facts(&self) -> Result<Facts> {
        let (mut facts, exchanges) = tokio::try_join!(self.on_disk(Self::workspace_facts), self.exchanges())?;
        self.add_conversations(&mut facts, &exchanges);
        self.add_household(&mut facts, &exchanges).await?;
        Ok(facts)
    }

    fn is_recent(&self, at: jiff::Timestamp) -> bool {
        crate::needs::hours_between(at, self.now()) < RECENT_HOURS
    }
}
