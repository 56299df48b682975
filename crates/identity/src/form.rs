//! A way of wording a constraint, which a sentence must match whole.

use std::sync::OnceLock;

use regex::Regex;

pub struct Form {
    /// The pattern is compiled only for a sentence that holds one of these.
    cues: &'static str,
    patterns: &'static [&'static str],
    compiled: OnceLock<Vec<Regex>>,
}

/// Pieces that the patterns share.
const PHRASES: [(&str, &str); 6] = [
    ("<never>", "(?:(?:you|i) )?(?:do not|don['’]t|never|(?:must|may|will|should) (?:not|never)|cannot):?"),
    (
        "<consent>",
        "(?:(?:my|the|explicit|prior|user|owner|human|user['’]s|owner['’]s) )*(?:confirmation|approval|permission)",
    ),
    (
        "<ask>",
        "(?:(?:you|i|must|always) )*(?:confirm|ask|check|(?:ask for|get|require) <consent>)(?: (?:with )?(?:me|the user|the owner))?(?: first)?",
    ),
    ("<needs>", "(?:always )?(?:needs?|requires?) <consent>"),
    ("<禁止>", "(?:你|我)?(?:不要|不得|不能|不可以?|不准|不许|禁止|严禁|绝不|永不|请勿|别|不)[:：]?"),
    (
        "<须确认>",
        "[,，]?(?:都|均|一律|必须|需要?|须|要|请|先|经过?|征得|得到|[向跟和与])*(?:我|用户|主人|人工)?的?(?:确认|批准|同意|询问)",
    ),
];

impl Form {
    pub const fn new(cues: &'static str, patterns: &'static [&'static str]) -> Self {
        Self { cues, patterns, compiled: OnceLock::new() }
    }

    /// What a matching sentence is about: the pattern's group, or nothing if it has none.
    pub fn subject<'a>(&self, sentence: &'a str) -> Option<&'a str> {
        let lower = sentence.to_ascii_lowercase();
        self.cues.split('|').find(|cue| lower.contains(cue))?;
        let patterns =
            self.compiled.get_or_init(|| self.patterns.iter().map(|pattern| compile(pattern)).collect());
        let found = patterns.iter().find_map(|pattern| pattern.captures(&lower))?;
        found.get(1).map_or(Some(""), |group| sentence.get(group.range()))
    }
}

fn compile(pattern: &str) -> Regex {
    let source =
        PHRASES.iter().rev().fold(pattern.to_owned(), |source, (slot, phrase)| source.replace(slot, phrase));
    Regex::new(&format!("^(?:{source})$")).expect("a fixed pattern compiles")
}
