use std::io;
use std::path::{Path, PathBuf};

use ingrain_text::Problem;

use crate::ApprovalStatus;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("cannot open the database at {location}: {cause}; {cure}")]
    Open { location: String, cause: String, cure: &'static str },
    #[error("this data has format {found}, but this Ingrain reads up to format {known}; upgrade Ingrain")]
    NewerFormat { found: i64, known: i64 },
    #[error("the disk is full or refuses writes, so this was not saved; free some space and try again")]
    DiskFull,
    #[error("another process keeps the database busy; try again when it has finished")]
    Busy,
    #[error("the database is damaged ({0}); restore a backup with `ingrain restore`")]
    Damaged(String),
    #[error("the database failed: {0}")]
    Database(String),
    #[error("the connection to the database is lost ({0}); try again when it is back")]
    Disconnected(String),
    #[error("the database has been closed, because Ingrain is stopping")]
    Closed,
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: String },
    #[error("a record does not fit its JSON form: {0}")]
    Json(String),
    #[error("the {what} is longer than {limit} bytes; use a shorter one")]
    TooLong { what: &'static str, limit: usize },
    /// For a write that wants to be rolled back for a reason of its own.
    #[error("{0}")]
    Refused(String),
    #[error("a fault in Ingrain stopped this work; please report it")]
    Panicked,

    #[error(
        "`{0}` is not a versioned file; use SOUL.md, needs.toml or a path under rules/, skills/ or memory/"
    )]
    Untracked(String),
    #[error("{0}")]
    BadFile(Problem),
    #[error("{path} has changed since it was read, so nothing was written; read it again")]
    Stale { path: String },
    #[error("there is no operation {0}; `ingrain log` lists them")]
    UnknownOperation(i64),
    #[error("there is nothing to undo")]
    NothingToUndo,
    #[error("operation {0} has already been taken back")]
    AlreadyReverted(i64),
    #[error(
        "operation {0} holds the files that the agent began with, and taking it back would delete them; \
         edit or delete a file by hand instead"
    )]
    WouldDeleteAgent(i64),
    #[error(
        "later edits of {path} overlap operation {operation}, so nothing was changed; edit the file by hand"
    )]
    Conflict { operation: i64, path: String },

    #[error("another process has taken over `{0}`, so this one stopped")]
    LeaseLost(String),
    #[error("the {job} job failed, and will be tried again: {cause}")]
    JobFailed { job: String, cause: String },

    #[error("there is no approval {0}; `ingrain approvals list` shows them")]
    UnknownApproval(i64),
    #[error("approval {id} is already {status}")]
    AlreadyDecided { id: i64, status: ApprovalStatus },
    #[error("a token named `{0}`, or with the same value, exists; revoke it or choose another")]
    TokenExists(String),

    #[error("{0} already holds data, and is left as it is; give an empty one")]
    NotEmpty(String),
    #[error("this is not a whole Ingrain backup ({0}); use another copy")]
    BadArchive(String),
}

impl StoreError {
    /// For `map_err`: an IO error with the path that it is about.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Io { path: path.to_owned(), cause: error.to_string() },
        }
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        let Some(reported) = error.as_database_error() else {
            return match error {
                sqlx::Error::PoolClosed => Self::Closed,
                sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut => Self::Disconnected(error.to_string()),
                other => Self::Database(other.to_string()),
            };
        };
        match reported.code().as_deref() {
            // SQLite's FULL, IOERR_WRITE and IOERR_SHMSIZE; PostgreSQL's disk_full.
            Some("13" | "778" | "4874" | "53100") => Self::DiskFull,
            // BUSY and BUSY_RECOVERY.
            Some("5" | "261") => Self::Busy,
            // PostgreSQL stops, has crashed, is starting, or has cut off a node that froze in a write.
            Some("57P01" | "57P02" | "57P03" | "25P03") => Self::Disconnected(reported.message().to_owned()),
            // CORRUPT and NOTADB.
            Some("11" | "26") => Self::Damaged(reported.message().to_owned()),
            _ => Self::Database(reported.message().to_owned()),
        }
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error.to_string())
    }
}

impl From<tokio::task::JoinError> for StoreError {
    fn from(error: tokio::task::JoinError) -> Self {
        if error.is_panic() { Self::Panicked } else { Self::Closed }
    }
}
