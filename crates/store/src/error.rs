use std::io;
use std::path::{Path, PathBuf};

use ingrain_text::{Problem, complain};

use crate::ApprovalStatus;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("cannot open the database at {location}: {cause}; {cure}")]
    Open { location: String, cause: String, cure: &'static str },
    #[error("{}", complain!("this data has format {found}, but this Ingrain reads up to format {known}; upgrade Ingrain", "这些数据的格式为 {found}，而此版本最多支持格式 {known}；请升级 Ingrain"))]
    NewerFormat { found: i64, known: i64 },
    #[error("{}", complain!("the disk is full or refuses writes, so this was not saved; free some space and try again", "磁盘已满或拒绝写入，内容未能保存；请腾出空间后重试"))]
    DiskFull,
    #[error("{}", complain!("another process keeps the database busy; try again when it has finished", "数据库正被另一个进程占用；请等它结束后重试"))]
    Busy,
    #[error("{}", complain!("the database is damaged ({0}); restore a backup with `ingrain restore`", "数据库已损坏（{0}）；请用 `ingrain restore` 从备份恢复", .0))]
    Damaged(String),
    #[error("the database failed: {0}")]
    Database(String),
    #[error("{}", complain!("the connection to the database is lost ({0}); try again when it is back", "数据库连接已断开（{0}）；请在恢复后重试", .0))]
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
    #[error("{}", complain!("{path} has changed since it was read, so nothing was written; read it again", "{path} 在读取之后又被改动，因此没有写入；请重新读取"))]
    Stale { path: String },
    #[error("{}", complain!("there is no operation {0}; `ingrain log` lists them", "没有第 {0} 号操作；可用 `ingrain log` 查看", .0))]
    UnknownOperation(i64),
    #[error("{}", complain!("there is nothing to undo", "没有可撤销的内容"))]
    NothingToUndo,
    #[error("{}", complain!("operation {0} has already been taken back", "第 {0} 号操作已经撤销过了", .0))]
    AlreadyReverted(i64),
    #[error(
        "operation {0} holds the files that the agent began with, and taking it back would delete them; \
         edit or delete a file by hand instead"
    )]
    WouldDeleteAgent(i64),
    #[error("{}", complain!("later edits of {path} overlap operation {operation}, so nothing was changed; edit the file by hand", "{path} 后来的修改与第 {operation} 号操作重叠，因此未做改动；请手动编辑该文件"))]
    Conflict { operation: i64, path: String },

    #[error("another process has taken over `{0}`, so this one stopped")]
    LeaseLost(String),
    #[error("the {job} job failed, and will be tried again: {cause}")]
    JobFailed { job: String, cause: String },

    #[error("{}", complain!("there is no approval {0}; `ingrain approvals list` shows them", "没有第 {0} 项审批；可用 `ingrain approvals list` 查看", .0))]
    UnknownApproval(i64),
    #[error("{}", complain!("approval {id} is already {status}", "第 {id} 项审批已有结果：{status}"))]
    AlreadyDecided { id: i64, status: ApprovalStatus },
    #[error("{}", complain!("a token named `{0}`, or with the same value, exists; revoke it or choose another", "名为 `{0}` 或值相同的令牌已存在；请吊销它，或换一个名称", .0))]
    TokenExists(String),

    #[error("{}", complain!("{0} already holds data, and is left as it is; give an empty one", "{0} 中已有数据，未做改动；请指定一个空的", .0))]
    NotEmpty(String),
    #[error("{}", complain!("this is not a whole Ingrain backup ({0}); use another copy", "这不是完整的 Ingrain 备份（{0}）；请换一份", .0))]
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
