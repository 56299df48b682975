//! What a rule is about, as against how it is worded.

use std::collections::HashSet;
use std::sync::LazyLock;

use ingrain_corrections::listed::{after_any, comparable, starts_with_any};
use ingrain_search::{content_terms, terms};
use ingrain_text::is_han;

/// Words of ordering, answering and manner, which a rule on any subject may hold.
static OF_MANNER: LazyLock<HashSet<String>> =
    LazyLock::new(|| terms(include_str!("manner_words.txt")).into_iter().collect());

/// How a `when` usually opens, the longer first.
const OPENINGS: &str = "the reply would say|the reply gives|the reply is on this subject|the reply|the user asks about|\
    the user asks for|the user asks|a request on this subject|a request like|\
    回复涉及这个主题|回复会提到|回复包含|请求涉及这个主题|请求类似|用户询问";

/// The terms of `text` that name a subject. A Chinese one is a pair of characters, neither of them
/// a word of manner.
pub(crate) fn subject_of(text: &str) -> Vec<String> {
    let is_subject = |term: &String| match term.chars().collect::<Vec<_>>()[..] {
        [only] => !is_han(only) && only.is_alphabetic() && !OF_MANNER.contains(term),
        [first, second] if is_han(first) => {
            [first, second].iter().all(|c| !OF_MANNER.contains(&c.to_string()))
        }
        _ => !OF_MANNER.contains(term) && term.contains(char::is_alphabetic),
    };
    content_terms(text).into_iter().filter(is_subject).collect()
}

/// A `when` without its opening formula, which every rule shares and no request has.
pub(crate) fn without_opening(when: &str) -> String {
    after_any(&comparable(when), OPENINGS).map_or(when, str::trim).to_owned()
}

/// Whether code took this `when` from the corrected request, since the owner stated none.
pub(crate) fn is_guessed(when: &str) -> bool {
    starts_with_any(&comparable(when), "a request like|a request on this subject|请求类似|请求涉及这个主题")
}

pub(crate) fn clauses(words: &str) -> impl Iterator<Item = &str> {
    words.split([',', '.', ';', '!', '，', '。', '；', '！']).flat_map(|clause| clause.split(" so "))
}
