//! A turn that is under way. Each hook is a process of its own, and some run side by side, so each
//! adds a line to the turn's file.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::Duration;

use ingrain_service::sidecar::{OutsideTurn, ToolUse};
use ingrain_text::{redact, redact_json, truncate};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::attachment::Folder;
use crate::disk;
use crate::error::{Result, at};

const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);
const TOOLS_KEPT: usize = 100;
/// A message of this many characters is within the agent's 1 MiB.
const MESSAGE_CHARS: usize = 200_000;
const ARGUMENT_CHARS: usize = 2000;
const ITEMS_KEPT: usize = 20;

#[derive(Serialize, Deserialize)]
pub enum Note {
    Began(Box<OutsideTurn>),
    Used(ToolUse),
    /// An answer that was sent back for repair.
    Drafted(String),
}

pub struct Session(PathBuf);

impl Session {
    pub fn of(folder: &Folder, id: &str) -> Self {
        Self(folder.sessions().join(format!("{}.jsonl", hex::encode(Sha256::digest(id)))))
    }

    /// Those whose host went away in the middle of a turn.
    pub fn abandoned(folder: &Folder) -> impl Iterator<Item = Self> {
        let files = disk::list(&folder.sessions(), "jsonl").into_iter();
        files.filter(|file| !disk::was_written_within(file, ABANDONED_AFTER)).map(Self)
    }

    /// What comes outside any turn is dropped.
    pub fn note(&self, note: &Note) -> Result<()> {
        let begins = matches!(note, Note::Began(_));
        match self.0.parent() {
            Some(folder) if begins => disk::create_folder(folder)?,
            _ if !self.0.exists() => return Ok(()),
            _ => {}
        }
        let append = || {
            let mut file = OpenOptions::new().append(true).create(begins).mode(0o600).open(&self.0)?;
            file.write_all(format!("{}\n", serde_json::to_string(note)?).as_bytes())
        };
        append().map_err(at(&self.0))
    }

    /// So far as it has come. A line that a crash cut short costs only itself.
    pub fn turn(&self) -> Result<Option<OutsideTurn>> {
        let (bytes, mut turn, mut tools) = (disk::read(&self.0)?.unwrap_or_default(), None, Vec::new());
        for note in bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
            match (note, &mut turn) {
                (Note::Began(begun), _) => turn = Some(*begun),
                (Note::Used(tool), _) => tools.push(tool),
                (Note::Drafted(draft), Some(turn)) => turn.draft = Some(draft),
                (Note::Drafted(_), None) => {}
            }
        }
        tools.drain(..tools.len().saturating_sub(TOOLS_KEPT));
        Ok(turn.map(|turn| OutsideTurn { tools: Some(tools), ..turn }))
    }

    pub fn close(&self) -> Result<()> {
        disk::remove(&self.0)
    }
}

/// As it may be stored.
pub fn kept_text(text: &str) -> String {
    redact(truncate(text, MESSAGE_CHARS)).into_owned()
}

/// The same for arguments and results, which may hold whole files.
pub fn kept_value(mut value: Value) -> Value {
    fn shorten(value: &mut Value, chars: usize) {
        match value {
            Value::String(text) => text.truncate(truncate(text, chars).len()),
            Value::Array(items) => {
                items.truncate(ITEMS_KEPT);
                items.iter_mut().for_each(|item| shorten(item, chars));
            }
            Value::Object(fields) => fields.values_mut().for_each(|field| shorten(field, chars)),
            _ => {}
        }
    }
    // A credential that the last cut would split must still be whole when it is looked for.
    shorten(&mut value, 2 * ARGUMENT_CHARS);
    redact_json(&mut value);
    shorten(&mut value, ARGUMENT_CHARS);
    let whole = value.to_string();
    if whole.len() > 10 * ARGUMENT_CHARS { truncate(&whole, ARGUMENT_CHARS).into() } else { value }
}
