//! What ranking needs to know of a run of consecutive slots. Holds no text.

use ingrain_text::Origin;

use super::item::{Item, Kind};
use crate::postings::{Postings, postings_of};
use crate::terms::{fingerprint, fingerprints};

/// Slot `n` of an agent belongs to segment `n / SEGMENT_SLOTS`.
pub(super) const SEGMENT_SLOTS: usize = 256;

const QUESTION_MARKS: [char; 3] = ['?', '？', '吗'];

/// One slot of the index, as the database has it.
pub(super) struct Row {
    pub slot: usize,
    /// The index's version at the slot's last change.
    pub version: i64,
    /// None once erased.
    pub item: Option<Item>,
    pub embedding: Embedding,
}

/// An item's vectors, one for each chunk, and the model that made them. Empty until it is embedded.
#[derive(Clone, Default)]
pub(super) struct Embedding {
    pub model: String,
    pub codes: Vec<u8>,
}

/// Names that are only compared are kept as fingerprints.
pub(super) struct Entry {
    pub source: u64,
    pub project: u64,
    pub model: u64,
    pub at_second: i64,
    /// In terms.
    pub length: u32,
    /// A place in the segment's `speakers`.
    pub speaker: u16,
    pub kind: Kind,
    pub origin: Origin,
    pub holds_question: bool,
    pub ends_in_question: bool,
    pub codes: Box<[u8]>,
}

#[derive(Default)]
pub(super) struct Segment {
    pub entries: Vec<Option<Entry>>,
    /// With an empty name for items that have no speaker.
    pub speakers: Vec<String>,
    pub postings: Postings,
}

pub(super) fn project_fingerprint(project: Option<&str>) -> u64 {
    project.map_or(0, fingerprint)
}

impl Segment {
    /// Makes each row's slot hold that row. The rows are of this segment, and sorted by slot.
    pub fn apply(&mut self, rows: &[Row]) {
        let places: Vec<usize> = rows.iter().map(|row| row.slot % SEGMENT_SLOTS).collect();
        let emptied = places.iter().filter_map(|&place| self.entries.get_mut(place)?.take()).count();
        if emptied > 0 {
            self.postings.retain(|place| self.entries[place].is_some());
            self.drop_silent_speakers();
        }
        let mut postings = Vec::new();
        for (row, place) in rows.iter().zip(places) {
            let Some(item) = &row.item else { continue };
            let terms = fingerprints(&item.text);
            let entry = self.entry(item, terms.len(), &row.embedding);
            postings.extend(postings_of(place, terms));
            self.entries.resize_with(self.entries.len().max(place + 1), || None);
            self.entries[place] = Some(entry);
        }
        self.postings.extend(postings);
    }

    fn entry(&mut self, item: &Item, length: usize, embedding: &Embedding) -> Entry {
        Entry {
            source: fingerprint(&item.source),
            project: project_fingerprint(item.project.as_deref()),
            model: fingerprint(&embedding.model),
            at_second: item.at.as_second(),
            length: length.max(1) as u32,
            speaker: place_of(&mut self.speakers, item.speaker.as_deref().unwrap_or_default()),
            kind: item.kind,
            origin: item.origin,
            holds_question: item.text.contains(QUESTION_MARKS),
            ends_in_question: item.text.trim_end().ends_with(QUESTION_MARKS),
            codes: embedding.codes.as_slice().into(),
        }
    }

    fn drop_silent_speakers(&mut self) {
        let old = std::mem::take(&mut self.speakers);
        for entry in self.entries.iter_mut().flatten() {
            entry.speaker = place_of(&mut self.speakers, &old[usize::from(entry.speaker)]);
        }
    }
}

fn place_of(speakers: &mut Vec<String>, name: &str) -> u16 {
    let place = speakers.iter().position(|speaker| speaker == name).unwrap_or_else(|| {
        speakers.push(name.to_owned());
        speakers.len() - 1
    });
    place as u16
}
