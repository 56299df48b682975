//! Whether a server is using this home, which a lock on its folder tells even after `kill -9`.

use std::fs::{File, TryLockError};

use crate::home::failed_at;
use crate::{Service, ServiceError};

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
