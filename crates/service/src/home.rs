//! The folder that holds all that is the owner's.

use std::collections::HashMap;
use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use ingrain_identity::AgentName;
pub(crate) use ingrain_store::IfPresent;
use ingrain_store::write_whole;
use ingrain_text::{Problem, complain, decode};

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
            let problem =
                Problem::new(complain!("write each line as NAME='value'", "每一行都应写成 NAME='value'"))
                    .in_file(file.display());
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

/// Writes a file that only its owner can read, whole or not at all.
pub(crate) fn write_private(file: &Path, text: &str, if_present: IfPresent) -> Result<(), ServiceError> {
    write_whole(file, text, if_present).map_err(failed_at(file))
}

/// Whole or not at all. A file that exists keeps its mode, and a link to it stays a link.
pub fn replace_file(file: &Path, text: &str) -> io::Result<()> {
    write_whole(file, text, IfPresent::ReplaceText)
}

pub(crate) fn failed_at(path: &Path) -> impl Fn(io::Error) -> ServiceError {
    move |error| {
        let (kind, cure) = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                (ErrorKind::DiskFull, complain!("free some space", "请腾出一些空间"))
            }
            _ => (
                ErrorKind::Setup,
                complain!(
                    "check its permissions, or set INGRAIN_HOME to a folder that you can write",
                    "请检查它的权限，或把 INGRAIN_HOME 设为可写的文件夹"
                ),
            ),
        };
        ServiceError::new(kind, format!("{}: {error}; {cure}", path.display()))
    }
}
