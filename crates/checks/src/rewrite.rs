//! A repair that a pattern describes in full.

use serde::{Deserialize, Serialize};

use crate::fault::Fault;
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
        regex.captures_iter(reply.prose()).filter_map(fault).collect()
    }
}
