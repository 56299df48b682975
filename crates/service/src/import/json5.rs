//! JSON5, in which other agents keep their settings.

use ingrain_text::{Language, Problem, say};
use serde_json::Value;

const MAX_DEPTH: usize = 64;

/// `depth` levels are open already.
pub fn parse(text: &str, depth: usize, language: Language) -> Result<Value, Problem> {
    if nests_deeper(text, MAX_DEPTH.saturating_sub(depth)) {
        return Err(Problem::new(say!(
            language,
            "JSON may nest {MAX_DEPTH} levels deep at most",
            "JSON 最多只能嵌套 {MAX_DEPTH} 层"
        )));
    }
    ::json5::from_str(text).map_err(|error| {
        let line = error.position().map_or(text.matches('\n').count(), |position| position.line) + 1;
        let message = say!(
            language,
            "this is not valid JSON ({error}); fix it and try again",
            "这不是有效的 JSON（{error}）；请修正后重试"
        );
        Problem::new(message).at_line(line)
    })
}

/// The parser recurses without a limit of its own.
fn nests_deeper(text: &str, limit: usize) -> bool {
    let (mut depth, mut rest) = (0_usize, text.chars().peekable());
    while let Some(character) = rest.next() {
        match character {
            '[' | '{' if depth == limit => return true,
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            '"' | '\'' => {
                while let Some(inner) = rest.next().filter(|inner| *inner != character) {
                    rest.next_if(|_| inner == '\\');
                }
            }
            '/' if rest.next_if_eq(&'/').is_some() => {
                rest.find(|it| matches!(it, '\n' | '\u{2028}' | '\u{2029}'));
            }
            '/' if rest.next_if_eq(&'*').is_some() => {
                while rest.next().is_some_and(|it| it != '*' || rest.next_if_eq(&'/').is_none()) {}
            }
            _ => {}
        }
    }
    false
}
