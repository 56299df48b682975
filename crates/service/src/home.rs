//! The folder that holds all that is the owner's.

use std::collections::HashMap;
use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use ingrain_identity::AgentName;
use ingrain_text::{Problem, decode};

use crate::{ErrorKind, ServiceError};

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self(std::path::absolute(&path).unwrap_or(path))
    }

    /// `INGRAIN_HOME`, or `~/.ingrain`.
    pub fn from_env() -> Self {
        let chosen = std::env::var_os("INGRAIN_HOME").filter(|path| !path.is_empty());
        Self::at(with_home_expanded(&chosen.map_or_else(|| "~/.ingrain".into(), PathBuf::from)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn config_file(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub fn secrets_file(&self) -> PathBuf {
        self.0.join("secrets.env")
    }

    pub(crate) fn token_file(&self) -> PathBuf {
        self.0.join("token")
    }

    pub(crate) fn database_file(&self) -> PathBuf {
        self.0.join("ingrain.db")
    }

    pub(crate) fn agents_folder(&self) -> PathBuf {
        self.0.join("agents")
    }

    pub fn agent_folder(&self, agent: &AgentName) -> PathBuf {
        self.agents_folder().join(agent.as_str())
    }

    /// Creates the home, or closes one that was made by hand to other users.
    pub(crate) fn create(&self) -> Result<(), ServiceError> {
        create_folder(&self.agents_folder())?;
        let mode = fs::metadata(&self.0).map_err(failed_at(&self.0))?.permissions().mode();
        // A sticky folder such as /tmp is everyone's, and not ours to close.
        if mode & 0o077 != 0 && mode & 0o1000 == 0 {
            fs::set_permissions(&self.0, Permissions::from_mode(0o700)).map_err(failed_at(&self.0))?;
        }
        Ok(())
    }

    pub fn secrets(&self) -> Result<HashMap<String, String>, ServiceError> {
        let file = self.secrets_file();
        let text = read_text(&file)?.unwrap_or_default();
        dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>().map_err(|error| {
            // The parser's own message would print the key.
            let problem = Problem::new("write each line as NAME='value'").in_file(file.display());
            let dotenvy::Error::LineParse(bad, _) = error else { return problem.into() };
            let line =
                text.lines().position(|line| line.contains(bad.lines().next().unwrap_or_default().trim()));
            Problem { line: line.map(|index| index + 1), ..problem }.into()
        })
    }
}

pub(crate) fn with_home_expanded(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

pub(crate) fn create_folder(path: &Path) -> Result<(), ServiceError> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(failed_at(path))
}

/// `None` if there is no such file.
pub(crate) fn read_text(file: &Path) -> Result<Option<String>, ServiceError> {
    match fs::read(file) {
        Ok(bytes) => Ok(Some(decode(&bytes).map_err(|problem| problem.in_file(file.display()))?)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failed_at(file)(error)),
    }
}

pub(crate) enum IfPresent {
    Replace,
    Keep,
}

/// Writes a file that only its owner can read, whole or not at all.
pub(crate) fn write_private(file: &Path, text: &str, if_present: IfPresent) -> Result<(), ServiceError> {
    let file = &fs::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        let written = match if_present {
            IfPresent::Replace => draft.persist(file),
            IfPresent::Keep => draft.persist_noclobber(file),
        };
        match written {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
            _ => Ok(()),
        }
    };
    write().map_err(failed_at(file))
}

/// Whole or not at all. A file that exists keeps its mode, and a link to it stays a link.
pub fn replace_file(file: &Path, text: &str) -> io::Result<()> {
    let file = &fs::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text.as_bytes())?;
    if let Ok(present) = fs::metadata(file) {
        draft.as_file().set_permissions(present.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(file).map(drop).map_err(|failure| failure.error)
}

pub(crate) fn failed_at(path: &Path) -> impl Fn(io::Error) -> ServiceError {
    move |error| {
        let (kind, cure) = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                (ErrorKind::DiskFull, "free some space")
            }
            _ => (
                ErrorKind::Setup,
                "check its permissions, or set INGRAIN_HOME to a folder that you can write",
            ),
        };
        ServiceError::new(kind, format!("{}: {error}; {cure}", path.display()))
    }
}
