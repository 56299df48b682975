//! Whether a server is using this home, and where it listens, which locks tell even after `kill -9`.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;

use crate::home::failed_at;
use crate::{Config, Home, Service, ServiceError};

/// Its server keeps it locked, so one that is left behind leads nowhere.
const ADDRESS_FILE: &str = "server-address";

impl Home {
    /// Holds for as long as the file stays open. Of several servers, the first is the one to be found.
    pub fn publish_address(&self, address: SocketAddr) -> Result<Option<File>, ServiceError> {
        if self.live_url().is_some() {
            return Ok(None);
        }
        let path = self.path().join(ADDRESS_FILE);
        let publish = || -> io::Result<File> {
            let mut draft = tempfile::NamedTempFile::new_in(self.path())?;
            write!(draft, "{address}")?;
            draft.as_file().lock()?;
            Ok(draft.persist(&path)?)
        };
        publish().map(Some).map_err(failed_at(&path))
    }

    /// Of the server that now runs on this home, whatever address it was started with.
    pub fn live_url(&self) -> Option<String> {
        let file = File::open(self.path().join(ADDRESS_FILE)).ok()?;
        let is_alive = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        Some(url_of(&io::read_to_string(file).ok().filter(|_| is_alive)?))
    }

    /// Where its server is, or else where one would be.
    pub fn server_url(&self, config: &Config) -> String {
        self.live_url().unwrap_or_else(|| url_of(&config.server.listen))
    }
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

impl Service {
    /// The home counts as served for as long as the file stays open.
    pub fn mark_served(&self) -> Result<File, ServiceError> {
        let file = self.serving_file()?;
        file.lock_shared().map_err(failed_at(self.home().path()))?;
        Ok(file)
    }

    pub fn is_served(&self) -> Result<bool, ServiceError> {
        Ok(matches!(self.serving_file()?.try_lock(), Err(TryLockError::WouldBlock)))
    }

    fn serving_file(&self) -> Result<File, ServiceError> {
        File::open(self.home().path()).map_err(failed_at(self.home().path()))
    }
}
