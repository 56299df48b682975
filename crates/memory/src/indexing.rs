//! Keeping the search index up with the journal and the files.

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::{AtomicI64, Ordering};

use ingrain_search::{Item, Kind};
use ingrain_store::{Event, Recorded, Snapshot};
use ingrain_text::Origin;
use jiff::Timestamp;
use serde_json::Value;
use tokio::sync::Mutex;

use crate::error::Result;
use crate::facts::{Fact, Page, project_key, statements};
use crate::summary::Summary;
use crate::transcript::{Line, Voice};
use crate::{Episode, Memory, Said};

pub(crate) const INDEXED: [&str; 3] = [Said::KIND, Episode::KIND, Summary::KIND];
pub(crate) const EVENTS_CURSOR: &str = "memory/indexed events";
const FILES_CURSOR: &str = "memory/indexed files";
const EVENTS_AT_ONCE: usize = 512;

#[derive(Default)]
pub(crate) struct Progress {
    /// The newest snapshot that the index is known to hold.
    files_version: AtomicI64,
    indexing_files: Mutex<()>,
    indexing_events: Mutex<()>,
    pub reading_documents: Mutex<()>,
}

/// An item's source starts with its kind, so that no conversation can be named like a file.
pub(crate) fn source(kind: Kind, name: &str) -> String {
    format!("{}:{name}", kind.as_str())
}

/// An item's key is a number and a label: a message's event and turn, a passage's number and place.
pub(crate) fn key_parts(key: &str) -> Option<(i64, &str)> {
    let (number, label) = key.split_once(' ')?.1.split_once(' ')?;
    Some((number.parse().ok()?, label))
}

/// None for what is never recalled, such as a tool's output.
pub(crate) fn item_of(recorded: &Recorded<Value>) -> Option<Item> {
    if let Some(summary) = recorded.parse::<Summary>().ok()? {
        return Some(summary.item(recorded));
    }
    let line =
        Line::read(recorded).filter(|line| line.voice() != Voice::Tool && !line.text.trim().is_empty())?;
    Some(Item {
        key: format!("{} {} {}", recorded.kind, line.event, ingrain_text::truncate(&line.turn, 200)),
        id: line.id,
        kind: Kind::Message,
        source: source(Kind::Message, ingrain_text::truncate(&line.conversation, 250)),
        project: line.project.as_deref().map(project_key),
        speaker: Some(line.speaker),
        origin: line.origin,
        at: line.at,
        text: line.text,
    })
}

impl Memory {
    /// Makes all that is in the journal findable by its words.
    pub(crate) async fn index_events(&self) -> Result<()> {
        let _alone = self.progress.indexing_events.lock().await;
        let mut cursor = self.cursor(EVENTS_CURSOR).await?;
        loop {
            let mark = self.erasure_mark().await?;
            let events =
                self.events().kinds(&INDEXED).after(cursor).limit(EVENTS_AT_ONCE).fetch_raw().await?;
            if let Some(last) = events.last() {
                let items: Vec<Item> = events.iter().filter_map(item_of).collect();
                let keys: Vec<String> = items.iter().map(|item| item.key.clone()).collect();
                self.index.add(items).await?;
                // Another process may have forgotten some of these since they were read.
                if self.erasure_mark().await? != mark {
                    self.index.remove(&keys).await?;
                    continue;
                }
                cursor = last.id;
                self.move_cursor(EVENTS_CURSOR, cursor).await?;
            }
            self.tail.lock().indexed_upto(cursor);
            if events.len() < EVENTS_AT_ONCE {
                return Ok(());
            }
        }
    }

    /// Returns whether any file had changed.
    pub(crate) async fn index_files(&self, snapshot: &Snapshot) -> Result<bool> {
        let is_indexed = || self.progress.files_version.load(Ordering::Acquire) >= snapshot.version;
        if is_indexed() {
            return Ok(false);
        }
        let _alone = self.progress.indexing_files.lock().await;
        let cursor = self.cursor(FILES_CURSOR).await?;
        let mut changed = BTreeSet::new();
        if !is_indexed() && cursor < snapshot.version {
            let since = self.files.log(None, (snapshot.version - cursor) as usize + EVENTS_AT_ONCE).await?;
            changed.extend(
                since
                    .into_iter()
                    .filter(|operation| operation.id > cursor)
                    .flat_map(|operation| operation.paths),
            );
            changed.retain(|path| Page::at(path).is_some());
            for path in &changed {
                self.index_file(snapshot, path).await?;
            }
        }
        if !changed.is_empty() {
            self.move_cursor(FILES_CURSOR, snapshot.version).await?;
        }
        self.progress.files_version.fetch_max(snapshot.version, Ordering::Release);
        Ok(!changed.is_empty())
    }

    pub(crate) async fn index_file(&self, snapshot: &Snapshot, path: &str) -> Result<()> {
        let Some(page) = Page::at(path) else { return Ok(()) };
        let kind = if matches!(page, Page::Facts(_)) { Kind::Fact } else { Kind::Note };
        let (mut items, mut seen) = (Vec::new(), HashSet::new());
        for statement in statements(snapshot.text(path).unwrap_or_default()) {
            let (id, text, citation) =
                (Fact::id_of(path, &statement), statement.whole_text(), statement.citation);
            let (project, origin, date) = match page {
                Page::Facts(project) => (project.map(str::to_owned), Origin::Owner, statement.date),
                Page::Notes(_) if statement.is_struck => continue,
                Page::Notes(day) => {
                    let origin = citation.origin.map_or(Origin::Agent, |origin| origin.min(Origin::Agent));
                    (citation.project.as_deref().map(project_key), origin, statement.date.or(day))
                }
            };
            if seen.insert(id.clone()) {
                let key =
                    format!("{id} 0 {}", ingrain_text::truncate(&citation.turn.unwrap_or_default(), 200));
                let at = date.map_or(Timestamp::UNIX_EPOCH, |date| self.start_of(date));
                items.push(Item {
                    key,
                    id,
                    kind,
                    source: String::new(),
                    project,
                    speaker: None,
                    origin,
                    at,
                    text,
                });
            }
        }
        Ok(self.index.replace_source(&source(kind, path), items).await?)
    }
}
