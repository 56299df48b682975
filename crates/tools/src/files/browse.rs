//! Listing and searching folders.

use std::io;

use cap_std::fs::Metadata;
use ingrain_text::{preview, redact};
use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::disk::{self, open_folder};
use crate::arguments::text;
use crate::reach::{Place, Reach};
use crate::{Output, ToolError};

const MAX_ENTRIES: usize = 20_000;
const MAX_SEARCHED_BYTES: usize = 256 << 20;
const MAX_MATCHES: usize = 200;
const MAX_LINE_CHARS: usize = 300;
/// Searched only when asked for by name.
const GENERATED: [&str; 9] =
    [".git", "node_modules", "target", "__pycache__", ".venv", "venv", ".results", ".home", ".tmp"];

/// A folder's entries that are within reach, in order.
fn entries(reach: &Reach, folder: &Place) -> io::Result<Vec<(Place, Metadata)>> {
    let listed = open_folder(&folder.root, &folder.inner, false)?.entries()?.flatten().take(MAX_ENTRIES);
    let mut entries: Vec<_> = listed
        .filter_map(|entry| {
            Some((
                Place { root: folder.root.clone(), inner: folder.inner.join(entry.file_name()) },
                entry.metadata().ok()?,
            ))
        })
        .filter(|(place, _)| reach.can_read(&place.path()))
        .collect();
    entries.sort_by(|a, b| a.0.inner.cmp(&b.0.inner));
    Ok(entries)
}

pub fn list_files(reach: &Reach, arguments: &Value) -> Result<Output, ToolError> {
    let folder = reach.readable(text(arguments, "path"))?;
    let entries = entries(reach, &folder).map_err(|error| folder.failure(error))?;
    let describe = |(place, metadata): &(Place, Metadata)| {
        let name = place.inner.file_name().unwrap_or_default().display();
        match (metadata.is_dir(), metadata.is_file()) {
            (true, _) => format!("{name}/"),
            (_, true) => format!("{name} ({} bytes)", metadata.len()),
            _ => name.to_string(),
        }
    };
    let mut lines: Vec<String> = entries.iter().map(describe).collect();
    match lines.len() {
        0 => lines.push("[The folder is empty.]".into()),
        MAX_ENTRIES => lines.push("[There are more entries.]".into()),
        _ => {}
    }
    if folder.path() == reach.workspace {
        lines.extend(reach.other_folders().iter().map(|other| format!("[Also within reach: {other}]")));
    }
    Ok(Output::outside(lines.join("\n")))
}

pub fn search_files(reach: &Reach, arguments: &Value) -> Result<Output, ToolError> {
    let pattern = pattern(text(arguments, "pattern"))?;
    let start = reach.readable(text(arguments, "path"))?;
    let is_folder = start.path().metadata().map_err(|error| start.failure(error))?.is_dir();
    let mut pending = vec![(start, is_folder)];
    let (mut found, mut visited, mut searched_bytes) = (Vec::new(), 0, 0);
    while let Some((place, is_folder)) = pending.pop() {
        visited += 1;
        if is_folder {
            let is_wanted = |place: &Place| !GENERATED.iter().any(|name| place.inner.ends_with(name));
            let inside = entries(reach, &place).unwrap_or_default().into_iter().rev();
            pending.extend(
                inside
                    .filter(|(place, _)| is_wanted(place))
                    .map(|(place, metadata)| (place, metadata.is_dir())),
            );
        } else if let Ok(contents) = disk::read(&place) {
            searched_bytes += contents.bytes.len();
            let (name, text) = (reach.shown(&place.path()), contents.text().unwrap_or_default());
            let matching = (1..)
                .zip(disk::shown_lines(&text))
                .filter(|(_, line)| pattern.is_match(line))
                .take(MAX_MATCHES - found.len());
            // Redacted before it is shortened, since half a credential is no longer recognised.
            found.extend(matching.map(|(number, line)| {
                format!("{name}:{number}: {}", preview(&redact(line), MAX_LINE_CHARS))
            }));
        }
        if found.len() >= MAX_MATCHES || visited >= MAX_ENTRIES || searched_bytes >= MAX_SEARCHED_BYTES {
            found.push("[The search stopped early. Narrow the path or the pattern.]".into());
            break;
        }
    }
    Ok(Output::outside(if found.is_empty() { "[No line matches.]".into() } else { found.join("\n") }))
}

/// In any letter case unless it has a capital. `print(` is no regex, so it is meant literally.
fn pattern(typed: &str) -> Result<Regex, ToolError> {
    let build = |source: &str| {
        RegexBuilder::new(source).case_insensitive(!typed.contains(char::is_uppercase)).build()
    };
    build(typed)
        .or_else(|_| build(&regex::escape(typed)))
        .map_err(|error| ToolError::Arguments(error.to_string()))
}
