//! Where the database is, and how a connection to it is made.

use std::fs::{DirBuilder, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use parking_lot::Mutex;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Connection, Executor};
use url::Url;

use crate::StoreError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

const SQLITE_WRITER: &str = "PRAGMA busy_timeout = 30000; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -1024;
    PRAGMA journal_size_limit = 8388608";
const SQLITE_READER: &str = "PRAGMA busy_timeout = 30000; PRAGMA query_only = ON; PRAGMA cache_size = -512";
/// A node that freezes while it writes must not stop the others for good.
const POSTGRES_WRITER: &str = "SET idle_in_transaction_session_timeout = '10s'";
/// A plan made without the parameters looks for a rare kind of event by reading the whole journal.
const POSTGRES_READER: &str = "SET plan_cache_mode = force_custom_plan";

#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    Sqlite(PathBuf),
    /// A `postgres://` URL.
    Postgres(String),
}

impl Location {
    pub fn is_sqlite(&self) -> bool {
        matches!(self, Self::Sqlite(_))
    }

    /// Starts a transaction that is the only writer, across processes and nodes. So whatever it
    /// reads stays true until it commits, and ids become visible in order.
    pub(crate) fn begin_write(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "BEGIN IMMEDIATE",
            Self::Postgres(_) => {
                "BEGIN ISOLATION LEVEL READ COMMITTED;
                 SELECT pg_advisory_xact_lock(hashtext('ingrain'), hashtext(current_schema()))"
            }
        }
    }

    pub(crate) fn commit(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "COMMIT",
            // After an error that a write ignored, a bare COMMIT would roll back and report success.
            Self::Postgres(_) => "SELECT 1; COMMIT",
        }
    }

    /// A connection that may write. A missing SQLite file is created.
    pub(crate) async fn connect(&self) -> Result<AnyConnection, StoreError> {
        match self.connect_with("").await {
            // Processes share the log's index through a file. With no room for that, this one keeps
            // the index in memory and the database to itself, so that it can still read.
            Err(StoreError::DiskFull) if self.is_sqlite() => self.connect_with("?vfs=unix-excl").await,
            outcome => outcome,
        }
    }

    async fn connect_with(&self, sqlite_query: &str) -> Result<AnyConnection, StoreError> {
        let settings = match self {
            Self::Sqlite(path) => {
                create_private(path).map_err(|error| self.cannot_open(error))?;
                SQLITE_WRITER
            }
            Self::Postgres(_) => POSTGRES_WRITER,
        };
        let mut connection = tokio::time::timeout(CONNECT_TIMEOUT, self.options(sqlite_query)?.connect())
            .await
            .map_err(|_| self.cannot_open("it does not answer"))?
            .map_err(|error| self.cannot_open(error))?;
        if let Err(error) = connection.execute(settings).await {
            connection.close().await.ok();
            return Err(error.into());
        }
        Ok(connection)
    }

    /// Connections for reading, opened when they are first needed.
    pub(crate) fn readers(&self) -> Result<AnyPool, StoreError> {
        let (pool, settings) =
            (AnyPoolOptions::new(), if self.is_sqlite() { SQLITE_READER } else { POSTGRES_READER });
        let pool = match self {
            Self::Sqlite(_) => pool.max_connections(4).test_before_acquire(false).max_lifetime(None),
            Self::Postgres(_) => pool.max_connections(8),
        };
        let pool = pool.after_connect(move |connection, _| {
            Box::pin(async move { connection.execute(settings).await.map(drop) })
        });
        Ok(pool.connect_lazy_with(self.options("")?))
    }

    fn options(&self, sqlite_query: &str) -> Result<AnyConnectOptions, StoreError> {
        crate::sqlite::install_drivers();
        let url = match self {
            Self::Sqlite(path) => {
                let path = path.canonicalize().map_err(|error| self.cannot_open(error))?;
                let file = Url::from_file_path(path).map_err(|()| self.cannot_open("not a file path"))?;
                Url::parse(&format!("sqlite://{}{sqlite_query}", file.path())).ok()
            }
            Self::Postgres(url) => postgres_url(url),
        };
        let url =
            url.ok_or_else(|| self.cannot_open("it is not like postgres://USER:PASSWORD@HOST/DATABASE"))?;
        let options = AnyConnectOptions::from_url(&url).map_err(|error| self.cannot_open(error))?;
        Ok(options.disable_statement_logging())
    }

    fn cannot_open(&self, cause: impl fmt::Display) -> StoreError {
        let cure = match self {
            Self::Sqlite(_) => "check that its folder can be written",
            Self::Postgres(_) => "check INGRAIN_DATABASE_URL, and that the server is running",
        };
        StoreError::Open { location: self.to_string(), cause: cause.to_string(), cure }
    }
}

fn postgres_url(url: &str) -> Option<Url> {
    // An unescaped `/`, `?` or `#` in a password would make part of it pass for the host or path.
    let is_whole = |url: &Url| !url[url::Position::BeforePath..].contains('@') || url.password().is_some();
    let is_postgres = |url: &Url| matches!(url.scheme(), "postgres" | "postgresql") && url.has_authority();
    Url::parse(url).ok().filter(|url| is_postgres(url) && is_whole(url))
}

/// SQLite gives its other files the mode of this one.
fn create_private(path: &Path) -> io::Result<()> {
    // Closing a descriptor drops every lock that this process has on the file, so no other thread
    // may get as far as connecting while the new file is open.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock();
    if let Some(folder) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    match OpenOptions::new().write(true).create_new(true).mode(0o600).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Never shows a password.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => match postgres_url(url) {
                Some(url) => {
                    write!(f, "postgres://{}", &url[url::Position::BeforeHost..url::Position::AfterPath])
                }
                None => f.write_str("the given URL"),
            },
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
