use serde_json::Value;

use super::disk;
use crate::arguments::text;
use crate::reach::Reach;
use crate::{Output, ToolError};

const DEFAULT_LINES: usize = 2000;

pub fn read_file(reach: &Reach, arguments: &Value) -> Result<Output, ToolError> {
    let path = text(arguments, "path");
    let place = reach.readable(path)?;
    let contents = disk::read(&place).map_err(|error| place.failure(error))?;
    let whole = contents
        .text()
        .ok_or_else(|| ToolError::Failed(format!("{path} is a binary file; use the shell on it.")))?;
    let positive = |name: &str| {
        arguments[name].as_u64().filter(|&count| count > 0).and_then(|count| count.try_into().ok())
    };
    let (first, limit): (usize, usize) =
        (positive("offset").unwrap_or(1), positive("limit").unwrap_or(DEFAULT_LINES));

    let total = whole.lines().count();
    let mut shown = disk::shown_lines(&whole).skip(first - 1).take(limit).collect::<Vec<_>>().join("\n");
    let last = (first - 1).saturating_add(limit);
    if first > total {
        shown = format!("[The file has {total} lines.]");
    } else if last < total {
        shown += &format!("\n[Lines {first}-{last} of {total}. Go on with offset {}.]", last + 1);
    }
    if shown.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&contents.bytes).is_err() {
        shown += "\n[This file is not all UTF-8, so some of it is garbled; read it with the shell's iconv.]";
    }
    if contents.is_partial {
        shown += "\n[Only the file's first 16 MiB were read; use the shell for the rest.]";
    }
    Ok(Output::outside(shown))
}
