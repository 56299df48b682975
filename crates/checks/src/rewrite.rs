//! A repair that a pattern describes in full.

use serde::{Deserialize, Serialize};

use crate::fault::{Fault, Span, overlaps_any};
use crate::pattern::regex;
use crate::prose::{BLOCK, INLINE};
use crate::{Pattern, Reply};

/// In prose, what matches `pattern` is to be written as `to`, where `$1` stands for its first group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rewrite {
    pub pattern: Pattern,
    pub to: String,
}

impl Rewrite {
    pub(crate) fn faults(&self, reply: &Reply) -> Vec<Fault> {
        let Some(regex) = self.pattern.regex() else { return Vec::new() };
        let fault = |found: regex::Captures| {
            let whole = found.get_match();
            if whole.is_empty() || whole.as_str().contains([INLINE, BLOCK]) {
                return None;
            }
            let mut fix = String::new();
            found.expand(&self.to, &mut fix);
            // A fix that matches in its turn would grow with each pass.
            Some(Fault { span: whole.range(), fix: Some(fix).filter(|fix| !regex.is_match(fix)) })
        };
        let mut faults: Vec<Fault> = regex.captures_iter(reply.prose()).filter_map(fault).collect();
        if !faults.is_empty() {
            let verbatim = verbatim(reply.text());
            faults.retain(|fault| !overlaps_any(&fault.span, &verbatim));
        }
        faults
    }
}

/// What counts as prose, and yet works only as written: an image's mark, a link's target, a URL with its
/// Chinese part, a Windows path, a document's name, a colour and a C directive.
fn verbatim(text: &str) -> Vec<Span> {
    let pattern = regex!(
        r"(?x) !\[ | \]\([^)\s]* | (?:://|[A-Z]:\\)[^\s，。；：！？、）)]*
        | [\p{Han}A-Za-z0-9_-]+ \. (?:docx?|xlsx?|pptx?|pdf|txt|md|csv|png|jpe?g|zip)\b
        | \#(?:(?:[0-9A-Fa-f]{3}){1,2}|include|define)\b"
    );
    pattern.find_iter(text).map(|found| found.range()).collect()
}
