//! Opens a [`Place`] from its root, following no link. Its path was real when it was judged, so a
//! link on it now was put there since.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use ingrain_text::REDACTED;
use rustix::fs::{Mode, OFlags, openat};

use crate::ToolError;
use crate::reach::Place;

/// The most of one file that is read, searched or edited.
pub const MAX_FILE_BYTES: usize = 16 << 20;

impl Place {
    pub fn failure(&self, error: io::Error) -> ToolError {
        let name = if self.inner.as_os_str().is_empty() { &self.root } else { &self.inner };
        ToolError::Failed(format!("{}: {error}", name.display()))
    }

    fn parent_and_name(&self, create: bool) -> io::Result<(Dir, &OsStr)> {
        let (parent, name) =
            self.inner.parent().zip(self.inner.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        Ok((open_folder(&self.root, parent, create)?, name))
    }
}

fn open_entry(folder: &Dir, name: &OsStr, flags: OFlags) -> io::Result<File> {
    // Without NONBLOCK, opening a FIFO would wait for a writer for ever.
    let always = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    Ok(openat(folder, name, always | flags, Mode::empty())?.into())
}

pub fn open_folder(root: &Path, inner: &Path, create: bool) -> io::Result<Dir> {
    inner.iter().try_fold(Dir::open_ambient_dir(root, ambient_authority())?, |folder, name| {
        if create {
            folder.create_dir_all(name)?;
        }
        open_entry(&folder, name, OFlags::DIRECTORY).map(Dir::from_std_file)
    })
}

pub struct Contents {
    pub bytes: Vec<u8>,
    /// The file goes on past [`MAX_FILE_BYTES`].
    pub is_partial: bool,
}

pub fn read(place: &Place) -> io::Result<Contents> {
    let (folder, name) = place.parent_and_name(false)?;
    let file = open_entry(&folder, name, OFlags::empty())?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() {
            "this is a folder; use list_files"
        } else {
            "this is not a regular file"
        }));
    }
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(Contents { bytes, is_partial: metadata.len() > MAX_FILE_BYTES as u64 })
}

impl Contents {
    /// `None` for a binary file.
    pub fn text(&self) -> Option<String> {
        Some(encoding_rs::UTF_8.decode(&self.bytes).0).filter(|text| !text.contains('\0')).map(Into::into)
    }
}

/// The lines of `text` without the body of any private key, which in an excerpt is no longer recognised.
pub fn shown_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_base64 =
        |line: &str| !line.is_empty() && line.chars().all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c));
    let mut in_key = false;
    text.lines().map(move |line| {
        if in_key && is_base64(line.trim()) {
            return REDACTED;
        }
        in_key = line.contains("PRIVATE KEY-----") && line.contains("-----BEGIN");
        line
    })
}

/// After a crash the file is whole: either the old one or the new.
pub fn write_atomically(place: &Place, text: &str) -> Result<(), ToolError> {
    let replace = || {
        let (folder, name) = place.parent_and_name(true)?;
        let old = folder.symlink_metadata(name).ok();
        if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
            return Err(io::Error::other("this is not a regular file that may be written"));
        }
        let draft = format!(".{:016x}.draft", fastrand::u64(..));
        let mut file = folder.open_with(&draft, OpenOptions::new().write(true).create_new(true))?;
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))
            .and_then(|()| file.write_all(text.as_bytes()))
            .and_then(|()| file.sync_all())
            .and_then(|()| folder.rename(&draft, &folder, name))
            .inspect_err(|_| drop(folder.remove_file(&draft)))?;
        open_entry(&folder, ".".as_ref(), OFlags::DIRECTORY)?.sync_all()
    };
    replace().map_err(|error| place.failure(error))
}
