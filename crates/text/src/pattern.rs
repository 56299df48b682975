use regex::Regex;

/// For a pattern that is written in the source, where a mistake is the programmer's.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern compiles")
}
