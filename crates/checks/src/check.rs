use std::collections::BTreeMap;

use ingrain_text::Language;
use serde::{Deserialize, Serialize};

use crate::syntax::{one_or_many, only_true, substitutions, text, write_true};
use crate::{
    Case, Clock, DateFormat, Layout, Pattern, Rewrite, Schema, Separator, Term, ToolCondition, Units,
};

/// One demand of a rule, written in its front matter as a one-key map: `forbid: [npm]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "snake_case")]
pub enum Check {
    Forbid(#[serde(deserialize_with = "one_or_many")] Vec<Term>),
    Require(#[serde(deserialize_with = "one_or_many")] Vec<Term>),
    RequireAny(#[serde(deserialize_with = "one_or_many")] Vec<Term>),
    /// In prose, each key is to be written as its value.
    Replace(#[serde(deserialize_with = "substitutions")] BTreeMap<Term, Term>),
    /// In prose, these words have exactly this letter case.
    ExactCase(#[serde(deserialize_with = "one_or_many")] Vec<Term>),
    /// The reply calls its reader by this name.
    AddressAs(Term),
    /// Marks that prose does without, though code and figures may have them.
    ForbidPunctuation(#[serde(deserialize_with = "one_or_many")] Vec<Term>),
    ForbidPattern(#[serde(deserialize_with = "one_or_many")] Vec<Pattern>),
    RequirePattern(#[serde(deserialize_with = "one_or_many")] Vec<Pattern>),
    Rewrite(#[serde(deserialize_with = "one_or_many")] Vec<Rewrite>),
    StartsWith(#[serde(deserialize_with = "one_or_many")] Vec<Term>),
    EndsWith(#[serde(deserialize_with = "one_or_many")] Vec<Term>),
    NotStartsWith(#[serde(deserialize_with = "one_or_many")] Vec<Term>),
    NotEndsWith(#[serde(deserialize_with = "one_or_many")] Vec<Term>),
    MaxWords(usize),
    MinWords(usize),
    MaxChars(usize),
    MaxSentences(usize),
    MaxLines(usize),
    MaxParagraphs(usize),
    /// The most list items in all.
    MaxItems(usize),
    ForbidLayout(#[serde(deserialize_with = "one_or_many")] Vec<Layout>),
    RequireLayout(#[serde(deserialize_with = "one_or_many")] Vec<Layout>),
    Language(Language),
    Case(Case),
    DateFormat(DateFormat),
    Clock(Clock),
    Units(Units),
    ThousandsSeparator(Separator),
    DecimalPlaces(u8),
    #[serde(serialize_with = "write_true", deserialize_with = "only_true")]
    Json,
    JsonSchema(Schema),
    Tool(Box<ToolCondition>),
    /// A question for a model. Code never fails it.
    Judge(#[serde(deserialize_with = "text")] String),
}

/// How a check can come to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Only through something in the reply that itself shows the rule to be concerned.
    Presence,
    /// It demands something of every reply in scope, so the scope must be established first.
    Absence,
}

impl Check {
    /// Every key that a check can be written with.
    #[rustfmt::skip]
    pub const NAMES: &[&str] = &[
        "forbid", "require", "require_any", "replace", "exact_case", "address_as", "forbid_punctuation",
        "forbid_pattern", "require_pattern", "rewrite", "starts_with", "ends_with", "not_starts_with",
        "not_ends_with", "max_words", "min_words", "max_chars", "max_sentences", "max_lines", "max_paragraphs",
        "max_items", "forbid_layout", "require_layout", "language", "case", "date_format", "clock", "units",
        "thousands_separator", "decimal_places", "json", "json_schema", "tool", "judge",
    ];

    pub fn trigger(&self) -> Trigger {
        match self {
            Self::Forbid(_)
            | Self::Replace(_)
            | Self::ExactCase(_)
            | Self::ForbidPunctuation(_)
            | Self::ForbidPattern(_)
            | Self::Rewrite(_)
            | Self::NotStartsWith(_)
            | Self::NotEndsWith(_)
            | Self::ForbidLayout(_)
            | Self::Case(Case::NoAllCaps | Case::TitleHeadings | Case::SentenceHeadings)
            | Self::Tool(_) => Trigger::Presence,
            _ if self.is_format() => Trigger::Presence,
            _ => Trigger::Absence,
        }
    }

    /// Whether `mend` can nearly always meet it, and lose nothing of the reply.
    pub fn is_mended_by_code(&self) -> bool {
        use Check::*;
        match self {
            Require(terms) => terms.iter().all(crate::edges::is_notice),
            Replace(_) | Rewrite(_) | ExactCase(_) | Case(_) | ForbidPunctuation(_) | ForbidLayout(_) => true,
            AddressAs(_) | StartsWith(_) | EndsWith(_) => true,
            _ => self.is_format(),
        }
    }

    /// It says how dates, times, measures or numbers are written.
    pub fn is_format(&self) -> bool {
        use Check::*;
        matches!(self, DateFormat(_) | Clock(_) | Units(_) | ThousandsSeparator(_) | DecimalPlaces(_))
    }

    /// What may appear nowhere in a reply, code included, and so can be excluded while decoding.
    pub fn banned_terms(&self) -> Vec<String> {
        match self {
            Self::Forbid(terms) => terms.iter().map(Term::to_string).collect(),
            _ => Vec::new(),
        }
    }

    pub fn judge_question(&self) -> Option<&str> {
        match self {
            Self::Judge(question) => Some(question),
            _ => None,
        }
    }
}
