//! The backups that the drive takes, in the home's `backups/`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use ingrain_agent::RequestError;
use ingrain_text::say;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::Attempt;
use crate::{Drive, Pending, Result};

const NAME: &str = "drive-%Y%m%d-%H%M%S.tar.gz";
const KEPT: usize = 3;

/// Reading to the end checks the archive's checksum. Returns its size unpacked.
fn read_through(archive: &Path) -> io::Result<u64> {
    io::copy(&mut GzDecoder::new(File::open(archive)?), &mut io::sink())
}

impl Drive {
    pub(crate) fn backups_folder(&self) -> PathBuf {
        self.home.join("backups")
    }

    /// Oldest first. Files that the owner has put there are not among them.
    pub(crate) fn backups(&self) -> Vec<(Timestamp, PathBuf)> {
        let entries = fs::read_dir(self.backups_folder()).into_iter().flatten().flatten();
        let dated = entries.filter_map(|entry| {
            let taken = DateTime::strptime(NAME, entry.file_name().to_str()?).ok()?;
            Some((TimeZone::UTC.to_timestamp(taken).ok()?, entry.path()))
        });
        let mut backups: Vec<_> = dated.collect();
        backups.sort();
        backups
    }

    pub(super) async fn back_up(&self, pending: &Pending) -> Result<Attempt> {
        let file = self.backups_folder().join(self.now().strftime(NAME).to_string());
        fs::create_dir_all(self.backups_folder())?;
        ingrain_store::backup(self.store(), &self.home, &file, false).await?;
        let attempt = self.vouch_for(pending, file).await?;
        for (_, old) in self.backups().iter().rev().skip(KEPT) {
            fs::remove_file(old)?;
        }
        Ok(attempt)
    }

    pub(super) async fn verify_backup(&self, pending: &Pending) -> Result<Attempt> {
        match self.backups().pop() {
            Some((_, file)) => self.vouch_for(pending, file).await,
            None => Ok(Attempt::Needless),
        }
    }

    async fn vouch_for(&self, pending: &Pending, file: PathBuf) -> Result<Attempt> {
        let (language, name) = (self.language(), file.display().to_string());
        match self.on_disk(move |_| Ok(read_through(&file))).await? {
            Ok(bytes) => {
                let size = bytes.div_ceil(1024);
                self.give_receipt(
                    pending,
                    say!(language, "{name} reads back whole, {size} KiB", "{name} 可完整读出，共 {size} KiB"),
                    None,
                )
                .await
            }
            Err(error) => Err(RequestError::Refused(say!(
                language,
                "{name} is damaged ({error}); take another with `ingrain backup`",
                "{name} 已损坏（{error}）；请用 `ingrain backup` 重新备份"
            ))),
        }
    }
}
