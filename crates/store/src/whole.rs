//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// What becomes of a file that exists. A new one can be read by its owner alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfPresent {
    /// Its mode goes too, as it must for a secret.
    Replace,
    ReplaceText,
    Keep,
}

/// A link to the file stays a link. This blocks.
pub fn write_whole(file: &Path, text: &str, if_present: IfPresent) -> io::Result<()> {
    let file = &fs::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text.as_bytes())?;
    if if_present == IfPresent::ReplaceText
        && let Ok(present) = fs::metadata(file)
    {
        draft.as_file().set_permissions(present.permissions())?;
    }
    draft.as_file().sync_all()?;
    let written = match if_present {
        IfPresent::Replace | IfPresent::ReplaceText => draft.persist(file),
        IfPresent::Keep => draft.persist_noclobber(file),
    };
    match written {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
