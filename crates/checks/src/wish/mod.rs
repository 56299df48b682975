//! Reading what a person's message names, and whether they want it.

mod attitude;
mod figures;
mod lengths;
mod mention;
mod stance;

pub(crate) use figures::{examples, figures, unit_mentions};
pub(crate) use lengths::lengths;
pub(crate) use mention::{Mention, topic_mentions};
pub(crate) use stance::{Stance, Wish};

use crate::fault::{Span, just_before, overlap};
use crate::pattern::regex;

/// What stands within quotation marks or backticks.
pub(crate) fn quotations(text: &str) -> Vec<Span> {
    let quoted = regex!(
        r#"(?x) "([^"\n]+)" | [“”]([^“”\n]+)[”“] | 「([^」\n]+)」 | 『([^』\n]+)』 | `([^`\n]+)`
        | (?:^|[^A-Za-z0-9]) ['‘] ( (?:[^'’\n]|['’][a-z])+ ) ['’]"#
    );
    let inside =
        |found: ::regex::Captures| found.iter().skip(1).flatten().next().map(|inside| inside.range());
    quoted.captures_iter(text).filter_map(inside).collect()
}

/// Quotations, and what needs no marks to stand for itself: `[tag]`, `#tag`, `TODO:`, a phone number.
fn literals(text: &str) -> Vec<Span> {
    let mut literals = quotations(text);
    let marked = regex!(
        r"【[^】\n]{1,20}】|\[[^\]\n]{1,20}\]|#[^\s#,，。.0-9]{2,12}|\b[A-Z]{3,}:|[0-9]{3,}(?:-[0-9]{3,}){2}"
    );
    let unquoted = marked.find_iter(text).map(|found| found.range());
    let unquoted: Vec<Span> =
        unquoted.filter(|span| !literals.iter().any(|quoted| overlap(quoted, span))).collect();
    literals.extend(unquoted);
    literals.sort_by_key(|span| span.start);
    literals
}

/// The last English word before `at`, in lower case.
pub(crate) fn word_before(text: &str, at: usize) -> String {
    let lead = just_before(text, at).trim_end();
    lead.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '\'').next().unwrap_or_default().to_lowercase()
}
