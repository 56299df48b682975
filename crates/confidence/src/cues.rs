//! The wordings in cues.txt that tell one kind of question from another.

use std::sync::OnceLock;

use ingrain_text::{is_han, pattern};
use regex::Regex;

pub static ASKS: Cue = Cue::named("asks");
pub static NO_FACT: Cue = Cue::named("no fact");
pub static DECLINES: Cue = Cue::named("declines");
pub static SPECIALIST: Cue = Cue::named("specialist");
pub static RECENT: Cue = Cue::named("recent");
pub static PRIVATE: Cue = Cue::named("private");
pub static LOOKUP: Cue = Cue::named("lookup");

/// The `name: a|b|c` lines of one name. Each language's are compiled when a text in it first comes.
pub struct Cue {
    name: &'static str,
    english: OnceLock<Regex>,
    chinese: OnceLock<Regex>,
}

impl Cue {
    const fn named(name: &'static str) -> Self {
        Self { name, english: OnceLock::new(), chinese: OnceLock::new() }
    }

    pub fn is_in(&self, folded: &str) -> bool {
        let english = || pattern(&format!(r"(?-u)\b(?:{})\b", self.alternatives(true)));
        let chinese = || pattern(&self.alternatives(false));
        (folded.contains(|c: char| c.is_ascii_alphabetic())
            && self.english.get_or_init(english).is_match(folded))
            || (folded.contains(is_han) && self.chinese.get_or_init(chinese).is_match(folded))
    }

    fn alternatives(&self, in_english: bool) -> String {
        let lines = include_str!("../data/cues.txt").lines();
        let own = lines.filter_map(|line| line.strip_prefix(self.name)?.strip_prefix(": "));
        own.filter(|line| line.is_ascii() == in_english).collect::<Vec<_>>().join("|")
    }
}
