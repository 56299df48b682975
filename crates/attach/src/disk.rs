//! Files that are whole or absent, and closed to other users.

use std::fs::{self, DirBuilder};
use std::io::{self};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Result, at};

pub fn create_folder(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(at(folder))
}

/// A file that exists keeps its mode, and a link to it stays a link.
pub fn write(file: &Path, text: &str) -> Result<()> {
    let file = &resolved(file);
    let folder = file.parent().unwrap_or(file);
    create_folder(folder)?;
    ingrain_service::replace_file(file, text).map_err(at(file))
}

pub fn write_json(file: &Path, value: &impl Serialize) -> Result<()> {
    write(file, &serde_json::to_string_pretty(value).map_err(|error| at(file)(error.into()))?)
}

pub fn read(file: &Path) -> Result<Option<Vec<u8>>> {
    if_present(fs::read(file)).map_err(at(file))
}

pub fn read_json<T: DeserializeOwned>(file: &Path) -> Result<Option<T>> {
    let parsed = read(file)?.map(|bytes| serde_json::from_slice(&bytes));
    parsed.transpose().map_err(|error| at(file)(error.into()))
}

pub fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    if_present(removed).map(drop).map_err(at(path))
}

/// In the order of their names.
pub fn list(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> =
        entries.filter(|file| file.extension().is_some_and(|it| it == extension)).collect();
    files.sort();
    files
}

pub fn was_written_within(file: &Path, time: Duration) -> bool {
    let age = fs::metadata(file).and_then(|file| file.modified()).map(|at| at.elapsed().unwrap_or_default());
    age.is_ok_and(|age| age < time)
}

/// With its links followed, if it exists.
pub fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
