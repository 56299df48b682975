//! Files in and out. Both go through a handle on the workspace, which no `..` or link leads out of.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use comrak::nodes::NodeValue;
use ingrain_model::Image;
use ingrain_text::{say, truncate};

use super::bot::Bot;
use super::inbox::Taken;
use super::{Attachment, Chat, Trouble, Written};
use crate::{ErrorKind, ServiceError};

const FOLDER: &str = "received";
/// Even at four bytes each, a name stays within what file systems allow.
const STEM_CHARS: usize = 48;
const MOST_BYTES_OUT: u64 = 50_000_000;
const MOST_FILES_OUT: usize = 10;
/// What every provider that reads pictures accepts.
const PICTURE_TYPES: [&str; 4] = ["image/jpeg", "image/png", "image/webp", "image/gif"];
const MOST_PICTURE_BYTES: usize = 3_750_000;

#[derive(Default)]
pub(super) struct Attached {
    pub image: Option<Image>,
    /// For the model.
    pub note: Option<String>,
    /// For the sender.
    pub remark: Option<String>,
}

/// A stem and an ending that name no folder, hide nothing and mean nothing to a shell.
fn safe_name(name: &str) -> (String, String) {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '-'), "_");
    let name = name.trim_matches(['.', '-', '_']);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let stem = Some(truncate(stem, STEM_CHARS)).filter(|stem| !stem.is_empty()).unwrap_or("file");
    (stem.to_owned(), if ending.is_empty() { String::new() } else { format!(".{}", truncate(ending, 10)) })
}

/// Returns the path, which is never that of an earlier file.
fn save(workspace: &Path, name: &str, bytes: &[u8]) -> io::Result<String> {
    let workspace = Dir::open_ambient_dir(workspace, ambient_authority())?;
    workspace.create_dir_all(FOLDER)?;
    let (stem, ending) = safe_name(name);
    let (mut path, mut copies) = (format!("{FOLDER}/{stem}{ending}"), 1);
    loop {
        match workspace.open_with(&path, OpenOptions::new().write(true).create_new(true)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => copies += 1,
            opened => {
                let mut file = opened?;
                file.write_all(bytes)?;
                return file.sync_all().map(|()| path);
            }
        }
        path = format!("{FOLDER}/{stem}-{copies}{ending}");
    }
}

/// The workspace, and the path within it of an ordinary file with that file's size.
fn find<'p>(workspace: &Path, path: &'p str) -> io::Result<(Dir, &'p Path, u64)> {
    let inner = Path::new(path).strip_prefix(workspace).unwrap_or(Path::new(path));
    let workspace = Dir::open_ambient_dir(workspace, ambient_authority())?;
    let found = workspace.metadata(inner).ok().filter(|found| found.is_file());
    let size = found.ok_or_else(|| io::Error::other("the workspace holds no such file"))?.len();
    Ok((workspace, inner, size))
}

fn load(workspace: &Path, path: &str) -> io::Result<Vec<u8>> {
    match find(workspace, path)? {
        (workspace, inner, ..=MOST_BYTES_OUT) => workspace.read(inner),
        _ => Err(io::Error::other("it is larger than 50 MB")),
    }
}

fn links_in(markdown: &str) -> Vec<String> {
    let arena = comrak::Arena::new();
    let root = comrak::parse_document(&arena, markdown, &comrak::Options::default());
    let links = root.descendants().filter_map(|node| match &node.data().value {
        NodeValue::Link(link) | NodeValue::Image(link) => Some(link.url.replace("%20", " ")),
        _ => None,
    });
    links.collect()
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}

impl Bot {
    async fn workspace(&self) -> Result<PathBuf, ServiceError> {
        Ok(self.agent().await?.settings.folder.join("workspace"))
    }

    pub(super) async fn open_attachment(
        &self,
        taken: &Taken,
        written: &Written,
        reads_images: bool,
    ) -> Result<Attached, ServiceError> {
        let language = self.language;
        let declined = |english: &str, chinese: &str| {
            Ok(Attached { remark: Some(language.pick(english, chinese).to_owned()), ..Attached::default() })
        };
        let (file, is_kept) = match &written.attachment {
            None => return Ok(Attached::default()),
            Some(Attachment::Picture(file)) if reads_images => (file, false),
            Some(Attachment::Document(file)) if taken.is_owner => (file, true),
            Some(Attachment::Picture(_)) => {
                return declined("My present model cannot see pictures.", "我当前的模型看不了图片。");
            }
            Some(Attachment::Document(_)) => {
                return declined("I take documents from my owner alone.", "我只接收主人发来的文件。");
            }
            Some(Attachment::Unreadable) => {
                return declined(
                    "I can read only text, pictures and documents.",
                    "我只能读文字、图片和文件。",
                );
            }
        };
        let failed = |cause: String| {
            let text = say!(language, "the file was not received: {cause}", "未能接收文件：{cause}");
            ServiceError::new(ErrorKind::Unavailable, text)
        };
        let bytes = self.post.channel.fetch(file).await.map_err(|trouble| failed(trouble.to_string()))?;
        let is_shown = reads_images && PICTURE_TYPES.contains(&file.media_type.as_str());
        let image = (is_shown && (!is_kept || bytes.len() <= MOST_PICTURE_BYTES))
            .then(|| Image { media_type: file.media_type.clone(), base64: STANDARD.encode(&bytes).into() });
        if !is_kept {
            return Ok(Attached { image, ..Attached::default() });
        }
        let (workspace, name) = (self.workspace().await?, file.name.clone());
        let saved = off_thread(move || save(&workspace, &name, &bytes)).await;
        let path = saved.map_err(|error| failed(error.to_string()))?;
        Ok(Attached {
            image,
            note: Some(format!("[The attachment is in the workspace as {path}]")),
            remark: None,
        })
    }

    /// The files of the workspace that a reply links to.
    pub(super) async fn linked_files(&self, markdown: &str) -> Result<Vec<String>, ServiceError> {
        let (workspace, mut files) = (self.workspace().await?, Vec::new());
        for link in links_in(markdown) {
            if files.len() < MOST_FILES_OUT && !files.contains(&link) && find(&workspace, &link).is_ok() {
                files.push(link);
            }
        }
        Ok(files)
    }

    pub(super) async fn send_document(&self, chat: &Chat, path: &str) -> Result<String, Trouble> {
        let workspace = self.workspace().await.map_err(|error| Trouble::Passing(error.message))?;
        let (name, path) = (path.rsplit('/').next().unwrap_or(path), path.to_owned());
        let bytes = off_thread(move || load(&workspace, &path)).await;
        self.post
            .channel
            .send_file(chat, name, bytes.map_err(|error| Trouble::Refused(error.to_string()))?)
            .await
    }
}
