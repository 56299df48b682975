//! Backups: one `.tar.gz` of a home's files and of every table, in a form that both databases read.

mod pack;
mod rows;
mod tables;
mod unpack;

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Connection, Executor};
use tokio::task::spawn_blocking;

use crate::{Location, Store, StoreError, schema};
use pack::Archive;
use unpack::Unpacked;

/// The archive's first entry.
const MANIFEST: &str = "ingrain-backup.json";
const DATABASE: &str = "database.jsonl";
const HOME: &str = "home";
const AGENTS: &str = "agents";
const CONTENTS: [&str; 2] = ["config.toml", AGENTS];
const SECRETS: [&str; 2] = ["token", "secrets.env"];

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: i64,
}

/// Writes a backup to `to`, which appears only once it is whole. Safe while serving.
pub async fn backup(store: &Store, home: &Path, to: &Path, secrets: bool) -> Result<(), StoreError> {
    store.flush().await?;
    // Files come first: a folder that is behind its history is simply brought up to date.
    let (home, target) = (home.to_owned(), to.to_owned());
    let archive = spawn_blocking(move || Archive::of_home(&home, &target, secrets)).await??;
    let dump = archive.scratch_file()?;
    let mut connection = store.location().connect().await?;
    let dump = rows::dump(&mut connection, store.location(), dump, to).await?;
    connection.close().await?;
    spawn_blocking(move || archive.finish(dump)).await?
}

/// Fills a new home and an empty database from a backup. If it fails, it has changed nothing.
pub async fn restore(archive: &Path, home: &Path, location: Location) -> Result<(), StoreError> {
    let mut created: Vec<PathBuf> = Vec::new();
    if let Location::Sqlite(file) = &location
        && !file.exists()
    {
        created.push(file.clone());
    }
    let missing = home.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
    created.extend(missing.map(Path::to_owned));
    let outcome = fill(archive, home, &location).await;
    if outcome.is_err() {
        for path in created {
            fs::remove_file(&path).or_else(|_| fs::remove_dir(&path)).ok();
        }
    }
    outcome
}

async fn fill(archive: &Path, home: &Path, location: &Location) -> Result<(), StoreError> {
    DirBuilder::new().recursive(true).mode(0o700).create(home).map_err(StoreError::at(home))?;
    let (archive, home) = (archive.to_owned(), home.to_owned());
    let unpacked = spawn_blocking(move || Unpacked::from(&archive, &home)).await??;
    let mut connection = location.connect().await?;
    let outcome = load(&mut connection, location, unpacked).await;
    // Closing rolls back whatever was not committed.
    connection.close().await.ok();
    outcome
}

async fn load(
    connection: &mut AnyConnection,
    location: &Location,
    mut unpacked: Unpacked,
) -> Result<(), StoreError> {
    connection.execute(location.begin_write()).await?;
    schema::create_if_missing(connection, location).await?;
    rows::load(connection, location, &unpacked.database()).await?;
    unpacked.move_in()?;
    connection.execute(location.commit()).await?;
    unpacked.keep();
    Ok(())
}

/// Copies every table into an empty database, whole or not at all. Other writers wait meanwhile.
pub async fn migrate(store: &Store, scratch_folder: &Path, to: Location) -> Result<(), StoreError> {
    store.flush().await?;
    let mut target = to.connect().await?;
    let from = store.location();
    let (mut lock, mut source) = (from.connect().await?, from.connect().await?);
    lock.execute(from.begin_write()).await?;
    let dump = tempfile::NamedTempFile::new_in(scratch_folder).map_err(StoreError::at(scratch_folder))?;
    let file = dump.reopen().map_err(StoreError::at(dump.path()))?;
    rows::dump(&mut source, from, file, dump.path()).await?;
    target.execute(to.begin_write()).await?;
    schema::create_if_missing(&mut target, &to).await?;
    rows::load(&mut target, &to, dump.path()).await?;
    target.execute(to.commit()).await?;
    for connection in [target, source, lock] {
        connection.close().await?;
    }
    Ok(())
}

fn bad_archive(cause: impl ToString) -> StoreError {
    StoreError::BadArchive(cause.to_string())
}
