//! Whether servers are using this home, and where they listen, which locks tell even after `kill -9`.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use crate::home::{create_folder, failed_at};
use crate::{Config, Home, ServiceError};

/// Each server has a file here with its address, and keeps it locked.
const SERVERS: &str = "servers";

impl Home {
    /// Holds for as long as the file stays open.
    pub fn publish_address(&self, address: SocketAddr) -> Result<File, ServiceError> {
        let folder = self.path().join(SERVERS);
        create_folder(&folder)?;
        for left in self.server_files().iter().filter(|file| live_address(file).is_none()) {
            fs::remove_file(left).ok();
        }
        let name = format!("{}-{}", jiff::Timestamp::now().as_microsecond(), std::process::id());
        let publish = || -> io::Result<File> {
            // It is locked before it appears, or another server might clear it away.
            let mut draft = tempfile::NamedTempFile::new_in(self.path())?;
            write!(draft, "{address}")?;
            draft.as_file().lock()?;
            Ok(draft.persist(folder.join(name))?)
        };
        publish().map_err(failed_at(&folder))
    }

    /// Of the server that has run longest on this home, whatever address it was started with.
    pub fn live_url(&self) -> Option<String> {
        self.server_files().iter().find_map(|file| live_address(file)).map(|address| url_of(&address))
    }

    /// Oldest first.
    fn server_files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path().join(SERVERS)).into_iter().flatten().flatten();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        files.sort();
        files
    }

    /// Where its server is, or else where one would be.
    pub fn server_url(&self, config: &Config) -> String {
        self.live_url().unwrap_or_else(|| url_of(&config.server.listen))
    }
}

fn live_address(file: &Path) -> Option<String> {
    let file = File::open(file).ok()?;
    let is_alive = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    io::read_to_string(file).ok().filter(|_| is_alive)
}

/// A server that listens everywhere is reached through loopback.
fn url_of(address: &str) -> String {
    let local = match address.rsplit_once(':') {
        Some(("0.0.0.0", port)) => format!("127.0.0.1:{port}"),
        Some(("[::]", port)) => format!("[::1]:{port}"),
        _ => address.to_owned(),
    };
    format!("http://{local}")
}
