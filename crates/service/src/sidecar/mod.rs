//! What an agent that runs elsewhere asks of this one.

mod attaching;
mod prepare;
mod review;
mod turns;

pub use attaching::{Attached, Attaching, RuleFiles};
use ingrain_agent::MAX_MESSAGE_BYTES;
pub use ingrain_agent::outside::ToolUse;
use ingrain_agent::outside::Visit;
use ingrain_text::non_blank;
pub use prepare::{Preparation, Prepare};
pub use review::{Inspect, Inspection, Review, Verdict, Violation};
use serde::{Deserialize, Serialize};
pub use turns::{OutsideTurn, TurnRecorded};
use utoipa::ToSchema;

pub use crate::tokens::Relay;
use crate::{Caller, ErrorKind, ServiceError};

const MAX_NAME_BYTES: usize = 1024;

/// Where a message was said, and by whom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Scene {
    pub conversation: Option<String>,
    pub project: Option<String>,
    /// With the token, this decides whose words they are. `guest`, `schedule` and `subagent` are never the owner.
    pub sender: Option<String>,
    /// Guests read the reply, as in a group. The owner still teaches, but no memory is given.
    pub overheard: bool,
    /// The channel, as rules know it. `claude-code` and `codex` are coding hosts.
    pub host: Option<String>,
    /// The host's name for the turn. With it, a turn that is sent twice counts once.
    pub id: Option<String>,
}

impl Scene {
    fn visit(self, caller: &Caller, message: String) -> Result<Visit, ServiceError> {
        let Self { conversation, project, sender, overheard, host, id } = self;
        if [&project, &sender, &host, &id].into_iter().flatten().any(|name| name.len() > MAX_NAME_BYTES) {
            let limit = "`project`, `sender`, `host` and `id` may hold 1 KiB each at most";
            return Err(ServiceError::new(ErrorKind::Invalid, limit));
        }
        let given = |name: Option<String>| name.as_deref().and_then(non_blank);
        Ok(Visit {
            message,
            overheard,
            speaker: caller.speaker(sender.as_deref()),
            host: given(host).unwrap_or_else(|| "attached".to_owned()),
            conversation: given(conversation).map(|id| format!("{}{id}", caller.namespace())),
            project: given(project),
            id: given(id),
        })
    }
}

fn check_size(reply: &str) -> Result<(), ServiceError> {
    if reply.len() > MAX_MESSAGE_BYTES {
        return Err(ServiceError::new(ErrorKind::TooLarge, "a reply may hold 1 MiB at most"));
    }
    Ok(())
}
