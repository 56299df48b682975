//! Text with its formatting beside it, so that no text can be mistaken for markup, and any cut is valid.

use std::ops::Range;

use ingrain_text::truncate;
use serde::Serialize;

/// Telegram counts code points. Counting UTF-16 units, as its entities do, is never more lenient.
const MOST_UNITS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Style {
    Bold,
    Italic,
    Strikethrough,
    Code,
    Pre {
        #[serde(skip_serializing_if = "Option::is_none")]
        language: Option<String>,
    },
    TextLink {
        url: String,
    },
    Blockquote,
}

#[derive(Debug, Default)]
pub struct Styled {
    pub text: String,
    /// In bytes of `text`.
    pub(crate) spans: Vec<(Range<usize>, Style)>,
}

/// In UTF-16 units.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Entity {
    #[serde(flatten)]
    pub style: Style,
    pub offset: usize,
    pub length: usize,
}

/// What fits in one message.
#[derive(Debug)]
pub struct Part {
    pub text: String,
    pub entities: Vec<Entity>,
}

/// The start of `text` that goes in one message: up to a paragraph, a line or a word where it can.
fn first_part(text: &str) -> &str {
    let mut units = 0;
    let excess = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > MOST_UNITS
    });
    let Some((end, _)) = excess else { return text };
    let fitting = text.split_at(end).0;
    let pause = ["\n\n", "\n", "。", " "].iter().find_map(|pause| {
        fitting.rfind(pause).map(|at| at + pause.len()).filter(|after| *after > fitting.len() / 2)
    });
    match (pause, truncate(text, fitting.chars().count())) {
        (Some(after), _) => fitting.split_at(after).0,
        (None, "") => fitting,
        (None, whole_characters) => whole_characters,
    }
}

impl Styled {
    pub fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), spans: Vec::new() }
    }

    /// In order, without the blank parts that Telegram would refuse.
    pub fn split(&self) -> Vec<Part> {
        let (mut parts, mut start, mut rest) = (Vec::new(), 0, self.text.as_str());
        while !rest.is_empty() {
            let text = first_part(rest);
            if !text.trim().is_empty() {
                parts
                    .push(Part { text: text.to_owned(), entities: self.entities(start..start + text.len()) });
            }
            start += text.len();
            rest = rest.split_at(text.len()).1;
        }
        parts
    }

    fn entities(&self, part: Range<usize>) -> Vec<Entity> {
        let units = |bytes: Range<usize>| self.text.get(bytes).map_or(0, |text| text.encode_utf16().count());
        let within = self.spans.iter().filter_map(|(span, style)| {
            let (start, end) = (span.start.max(part.start), span.end.min(part.end));
            (start < end).then(|| Entity {
                style: style.clone(),
                offset: units(part.start..start),
                length: units(start..end),
            })
        });
        let mut entities: Vec<Entity> = within.collect();
        entities.sort_by_key(|entity| (entity.offset, std::cmp::Reverse(entity.length)));
        entities
    }
}
