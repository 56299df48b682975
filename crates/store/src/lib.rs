//! Everything that outlives a process: the journal, the history of an agent's files, approvals,
//! leases and jobs, on SQLite or PostgreSQL. Knows nothing of what events and files mean.

mod approvals;
mod backup;
mod clock;
mod column;
mod error;
mod files;
mod grants;
mod id;
mod jobs;
mod journal;
mod lease;
mod location;
mod schema;
mod sqlite;
mod states;
mod store;
mod tokens;
mod tx;
mod waking;
mod whole;
mod writer;

pub use approvals::{
    Approval, ApprovalAsked, ApprovalDecided, ApprovalStatus, Decision, NewApproval, Resumption,
};
pub use backup::{backup, migrate, restore};
pub use clock::{Clock, ManualClock, SystemClock};
pub use column::json as stored_json;
pub use error::StoreError;
pub use files::{Change, Edit, File, Files, FilesChanged, Operation, Reverted, Snapshot, Version};
pub use grants::{Grant, GrantRevoked};
pub use id::new_id;
pub use jobs::{AgentJob, Job, JobError, JobFailed, Scheduler};
pub use journal::{Entry, Event, Events, Recorded};
pub use lease::{KeptLease, Lease, this_process};
pub use location::Location;
pub use states::State;
pub use store::Store;
pub use tokens::Token;
pub use tx::Tx;
pub use whole::{IfPresent, write_whole};
