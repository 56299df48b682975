//! openclaw.json, which is JSON5 and may be spread over files with `$include`.

use std::path::Path;

use ingrain_text::Problem;
use serde_json::{Map, Value};

use super::node::Node;
use super::source::Source;

const MAX_DEPTH: usize = 64;
const MAX_FILES: usize = 32;

pub fn read_settings(source: &Source, file: &Path) -> Result<Value, Problem> {
    Reader { source, files: 0 }.read(file, 0)
}

/// `depth` levels are open already.
pub fn parse(text: &str, depth: usize) -> Result<Value, Problem> {
    if nests_deeper(text, MAX_DEPTH.saturating_sub(depth)) {
        return Err(Problem::new(format!("JSON may nest {MAX_DEPTH} levels deep at most")));
    }
    ::json5::from_str(text).map_err(|error| Problem {
        line: error.position().map(|position| position.line + 1),
        ..Problem::new(format!("this is not JSON5: {error}"))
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

struct Reader<'a> {
    source: &'a Source,
    files: usize,
}

impl Reader<'_> {
    fn read(&mut self, file: &Path, depth: usize) -> Result<Value, Problem> {
        let refusal = |message: &str| Problem::new(message).in_file(file.display());
        self.files += 1;
        if self.files > MAX_FILES {
            return Err(refusal("`$include` leads round in a circle, or to more than 32 files"));
        }
        let missing = || refusal("there is no such file within OpenClaw's folder");
        let text = self.source.text(file)?.ok_or_else(missing)?;
        let mut value = parse(&text, depth).map_err(|problem| problem.in_file(file.display()))?;
        self.include(&mut value, file, depth)?;
        Ok(value)
    }

    fn include(&mut self, value: &mut Value, file: &Path, depth: usize) -> Result<(), Problem> {
        let object = match value {
            Value::Array(items) => {
                return items.iter_mut().try_for_each(|it| self.include(it, file, depth + 1));
            }
            Value::Object(object) => object,
            _ => return Ok(()),
        };
        let named = object.shift_remove("$include");
        object.values_mut().try_for_each(|inner| self.include(inner, file, depth + 1))?;
        let Some(named) = named else { return Ok(()) };
        let named = if named.is_array() { named } else { Value::Array(vec![named]) };
        let unusable = |_| Problem::new("`$include` must name files").in_file(file.display());
        let mut whole = Value::Object(Map::new());
        for name in Node::root(&named).texts().map_err(unusable)? {
            merge(&mut whole, self.read(&file.with_file_name("").join(name), depth)?);
        }
        if !object.is_empty() {
            merge(&mut whole, value.take());
        }
        *value = whole;
        Ok(())
    }
}

fn merge(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| merge(under.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(under), Value::Array(over)) => under.extend(over),
        (under, over) => *under = over,
    }
}
