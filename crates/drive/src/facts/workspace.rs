//! Listing and reading the workspace. No link is followed out of it. Everything here blocks.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use cap_std::fs::Dir;
use ingrain_text::decode;
use jiff::Timestamp;

use super::{Facts, Matter, print};
use crate::Drive;

/// The drive's own folder in the workspace, which is never its material.
pub(crate) const NOTES: &str = "drive/";
const GENERATED: [&str; 4] = ["node_modules", "target", "__pycache__", "venv"];
const MOST_ENTRIES: usize = 100_000;
const FILES_READ: usize = 40;
const SCATTERED_OVER_FILES: usize = 3;
const LARGEST_READ: u64 = 64 * 1024;
const LARGE: u64 = 50 * 1024 * 1024;

#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub path: String,
    pub bytes: u64,
    pub changed_at: Timestamp,
}

impl Listed {
    /// Hidden and generated folders are not listed.
    pub fn is_listable(name: &str) -> bool {
        !name.starts_with('.') && !GENERATED.contains(&name)
    }

    pub fn read(&self, workspace: &Dir, most_bytes: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.bytes.min(most_bytes) as usize);
        workspace.open(&self.path)?.take(most_bytes).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn text(&self, workspace: &Dir) -> Option<String> {
        let bytes =
            (self.bytes <= LARGEST_READ).then(|| self.read(workspace, LARGEST_READ).ok()).flatten()?;
        decode(&bytes).ok()
    }

    pub(super) fn extension(&self) -> String {
        Path::new(&self.path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }
}

impl Drive {
    pub(crate) fn open_workspace(&self) -> io::Result<Dir> {
        Dir::open_ambient_dir(self.workspace(), cap_std::ambient_authority())
    }

    /// Newest first.
    pub(crate) fn list_workspace(&self) -> Vec<Listed> {
        let (mut folders, mut files, mut left) = (vec![String::new()], Vec::new(), MOST_ENTRIES);
        while let Some(folder) = folders.pop() {
            for entry in
                std::fs::read_dir(self.workspace().join(&folder)).into_iter().flatten().flatten().take(left)
            {
                left -= 1;
                let name = entry.file_name().into_string().ok().filter(|name| Listed::is_listable(name));
                let Some((name, metadata)) = name.zip(entry.metadata().ok()) else { continue };
                if metadata.is_dir() {
                    folders.push(format!("{folder}{name}/"));
                } else if metadata.is_file() {
                    let changed_at =
                        metadata.modified().ok().and_then(|at| at.try_into().ok()).unwrap_or_default();
                    files.push(Listed { path: format!("{folder}{name}"), bytes: metadata.len(), changed_at });
                }
            }
        }
        files.sort_by(|a, b| b.changed_at.cmp(&a.changed_at).then_with(|| a.path.cmp(&b.path)));
        files
    }

    pub(super) fn workspace_facts(&self) -> io::Result<Facts> {
        let (workspace, listing) = (self.open_workspace()?, Arc::new(self.list_workspace()));
        let mut facts = Facts { listing: listing.clone(), ..Facts::default() };
        let owners = || listing.iter().filter(|file| !file.path.starts_with(NOTES));
        for file in owners().take_while(|file| self.is_recent(file.changed_at)) {
            facts.add(Matter::ChangedFiles, &file.path);
            if file.bytes >= LARGE {
                facts.add_as(
                    Matter::LargeFiles,
                    &file.path,
                    &format!("{}: {} MiB", file.path, file.bytes >> 20),
                    "",
                );
            }
        }
        let (mut seen, mut task_lists) = (HashMap::new(), 0);
        for file in
            owners().filter(|file| file.bytes <= LARGEST_READ && file.kind().is_some()).take(FILES_READ)
        {
            let Some(text) = file.text(&workspace).filter(|text| !text.trim().is_empty()) else { continue };
            let tasks_before = facts.of(Matter::Todos).len();
            match seen.insert(print(&text), &file.path) {
                Some(copy) => facts.add(Matter::Copies, &format!("{copy} = {}", file.path)),
                None => self.add_document(&mut facts, &workspace, file, &text),
            }
            task_lists += usize::from(facts.of(Matter::Todos).len() > tasks_before);
        }
        if task_lists >= SCATTERED_OVER_FILES {
            facts.items.insert(Matter::ScatteredTodos, facts.of(Matter::Todos).to_vec());
        }
        facts.measures = self.measure_triggers(&workspace, &listing);
        Ok(facts)
    }
}
