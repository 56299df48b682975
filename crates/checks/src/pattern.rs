use std::sync::OnceLock;

use ingrain_text::preview;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use crate::InvalidCheck;

/// A pattern this short, with no counted repetition, cannot outgrow the regex size limit.
const SURELY_SMALL: usize = 100;

/// A valid regular expression, compiled on first use.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, InvalidCheck> {
        let invalid = |error: &dyn std::error::Error| InvalidCheck::Pattern {
            pattern: preview(source, 60),
            cause: error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").into(),
        };
        let compiled = if source.len() > SURELY_SMALL || source.contains('{') {
            OnceLock::from(Some(Regex::new(source).map_err(|error| invalid(&error))?))
        } else {
            regex_syntax::parse(source).map_err(|error| invalid(&error))?;
            OnceLock::new()
        };
        Ok(Self { source: source.to_owned(), compiled })
    }

    pub fn as_str(&self) -> &str {
        &self.source
    }

    pub(crate) fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(&self.source).ok()).as_ref()
    }

    pub(crate) fn find<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.regex()?.find(text).map(|found| found.as_str())
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl TryFrom<String> for Pattern {
    type Error = InvalidCheck;

    fn try_from(source: String) -> Result<Self, InvalidCheck> {
        Self::new(&source)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.source
    }
}

/// One of this crate's own patterns, compiled on first use.
macro_rules! regex {
    ($source:expr) => {{
        static COMPILED: std::sync::LazyLock<::regex::Regex> =
            std::sync::LazyLock::new(|| $crate::pattern::built_in(&$source));
        &*COMPILED
    }};
}
pub(crate) use regex;

/// `\b` and `\d` are ASCII here, so that a word may touch Chinese text and digits always parse.
pub(crate) fn built_in(source: &str) -> Regex {
    ingrain_text::pattern(&source.replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]"))
}

/// What a named group matched; empty if it took no part.
pub(crate) fn group<'t>(captures: &Captures<'t>, name: &str) -> &'t str {
    captures.name(name).map_or("", |found| found.as_str())
}
