use std::sync::{Mutex, PoisonError};

use ingrain_text::REDACTED;
use serde_json::Value;

use super::disk::{self, Contents, write_atomically};
use crate::arguments::text;
use crate::reach::Reach;
use crate::{Output, ToolError};

/// Two edits of one file at once would lose the first.
static EDITING: Mutex<()> = Mutex::new(());

pub fn write_file(reach: &Reach, arguments: &Value) -> Result<Output, ToolError> {
    let (path, content) = (text(arguments, "path"), text(arguments, "content"));
    let place = reach.writable(path)?;
    if (content.contains(REDACTED) || content.contains(char::REPLACEMENT_CHARACTER))
        && let Ok(old) = disk::read(&place)
    {
        refuse_stand_ins(content, &old)?;
    }
    write_atomically(&place, content)?;
    Ok(Output::receipt(format!("Wrote {} bytes to {path}.", content.len())))
}

/// The model saw a mark in place of a credential or a garbled character, and would write it over the real one.
fn refuse_stand_ins(content: &str, old: &Contents) -> Result<(), ToolError> {
    let marks = |text: &str| text.matches(REDACTED).count();
    if old.text().is_some_and(|old| marks(content) > marks(&old)) {
        Err(ToolError::Failed(format!(
            "{REDACTED} stands for a hidden value that this would destroy; use edit_file."
        )))
    } else if content.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&old.bytes).is_err() {
        Err(ToolError::failed(
            "The file is not UTF-8, and this would destroy what was garbled; use the shell's iconv.",
        ))
    } else {
        Ok(())
    }
}

pub fn edit_file(reach: &Reach, arguments: &Value) -> Result<Output, ToolError> {
    let path = text(arguments, "path");
    let place = reach.writable(path)?;
    let _alone = EDITING.lock().unwrap_or_else(PoisonError::into_inner);
    let contents = disk::read(&place).map_err(|error| place.failure(error))?;
    let before =
        str::from_utf8(&contents.bytes).ok().filter(|text| !contents.is_partial && !text.contains('\0'));
    let before = before.ok_or_else(|| {
        ToolError::Failed(format!("{path} is not UTF-8 text of at most 16 MiB; use the shell on it."))
    })?;
    write_atomically(&place, &replaced(before, text(arguments, "old"), text(arguments, "new"))?)?;
    Ok(Output::receipt(format!("Edited {path}.")))
}

/// The model sees every line end as `\n`; the file keeps its own, even where they are mixed.
fn replaced(before: &str, old: &str, new: &str) -> Result<String, ToolError> {
    let (seen, old, new) =
        (before.replace("\r\n", "\n"), old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    if old.is_empty() {
        return Err(ToolError::Arguments("`old` is empty; to replace the whole file, use write_file".into()));
    }
    let start = seen.find(&old).ok_or_else(|| {
        ToolError::failed("`old` is not in the file. Read it again and copy the text exactly.")
    })?;
    if seen.rfind(&old) != Some(start) {
        return Err(ToolError::failed(
            "`old` is in the file more than once. Include more of the text around it.",
        ));
    }
    let in_file = |seen_at: usize| {
        let dropped =
            before.match_indices("\r\n").enumerate().take_while(|(earlier, (at, _))| at - earlier < seen_at);
        seen_at + dropped.count()
    };
    let (head, rest) = before.split_at(in_file(start));
    let tail = before.split_at(in_file(start + old.len())).1;
    let nearest_line = rest.split_once('\n').or(head.rsplit_once('\n'));
    let new = if nearest_line.is_some_and(|(line, _)| line.ends_with('\r')) {
        new.replace('\n', "\r\n")
    } else {
        new
    };
    Ok([head, &new, tail].concat())
}
