//! Where the parts of a JSON5 text stand, so that one can change and the rest stay as typed.

use std::iter::Peekable;
use std::ops::Range;

use ingrain_text::{Language, Problem};

const PUNCTUATION: [char; 6] = ['{', '}', '[', ']', ',', ':'];
pub const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub struct Node {
    pub span: Range<usize>,
    /// Of an object or a list.
    pub items: Vec<Item>,
}

pub struct Item {
    pub start: usize,
    pub key: Option<String>,
    pub value: Node,
    pub comma: Option<usize>,
}

impl Node {
    pub fn parse(text: &str, language: Language) -> Result<Self, Problem> {
        ingrain_service::import::json5::parse(text, 0, language)?;
        let unreadable = || Problem::new(language.pick("this is not valid JSON", "这不是有效的 JSON"));
        Self::read(&mut tokens(text).peekable()).ok_or_else(unreadable)
    }

    fn read<'t>(tokens: &mut Peekable<impl Iterator<Item = (usize, &'t str)>>) -> Option<Self> {
        let (start, opening) = tokens.next()?;
        let mut items = Vec::new();
        if !matches!(opening, "{" | "[") {
            return Some(Self { span: start..start + opening.len(), items });
        }
        loop {
            if let Some((at, _)) = tokens.next_if(|(_, token)| matches!(*token, "}" | "]")) {
                return Some(Self { span: start..at + 1, items });
            }
            let (start, first) = *tokens.peek()?;
            let key = (opening == "{").then(|| {
                tokens.nth(1);
                let is_quoted = first.starts_with(['"', '\'']);
                is_quoted.then(|| json5::from_str(first).ok()).flatten().unwrap_or_else(|| first.to_owned())
            });
            let value = Self::read(tokens)?;
            let comma = tokens.next_if(|(_, token)| *token == ",").map(|(at, _)| at);
            items.push(Item { start, key, value, comma });
        }
    }

    /// Of a key that is given twice, the last counts.
    pub fn position(&self, key: &str) -> Option<usize> {
        self.items.iter().rposition(|item| item.key.as_deref() == Some(key))
    }

    /// The deepest node on `path`, and how many of its keys lead there.
    pub fn descend(&self, path: &[String]) -> (&Self, usize) {
        let child = path.first().and_then(|key| self.items.get(self.position(key)?));
        child.map_or((self, 0), |child| {
            let (node, depth) = child.value.descend(&path[1..]);
            (node, depth + 1)
        })
    }
}

pub fn part(text: &str, span: Range<usize>) -> &str {
    text.get(span).unwrap_or_default()
}

pub fn line_at(text: &str, at: usize) -> usize {
    part(text, 0..at).matches('\n').count() + 1
}

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// Each with its place. Space and comments are passed over.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(is_space);
            rest = match (rest.strip_prefix("//"), rest.strip_prefix("/*")) {
                (Some(comment), _) => comment.split_once(['\n', '\r', '\u{2028}', '\u{2029}'])?.1,
                (_, Some(comment)) => comment.split_once("*/")?.1,
                _ => break,
            };
        }
        let length = match rest.chars().next()? {
            quote @ ('"' | '\'') => quoted_length(rest, quote),
            first if PUNCTUATION.contains(&first) || first == '/' => 1,
            _ => rest.find(|c| is_space(c) || c == '/' || PUNCTUATION.contains(&c)).unwrap_or(rest.len()),
        };
        let (at, (token, after)) = (text.len() - rest.len(), rest.split_at(length));
        rest = after;
        Some((at, token))
    })
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return at + 1;
        } else if c == '\\' {
            chars.next();
        }
    }
    text.len()
}
