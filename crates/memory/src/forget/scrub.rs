//! Blanking words in an event of any kind, and leaving it readable as that kind.

use jiff::Timestamp;
use serde_json::Value;

/// What stands in the place of erased words.
pub const FORGOTTEN: &str = "[forgotten]";
/// Fields by which events refer to one another.
const NAMES: [&str; 6] = ["id", "call_id", "name", "speaker", "project", "model"];

/// Fields that hold somebody's words, even where those look like an id.
const WORDS: [&str; 3] = ["text", "request", "expected"];

type Test<'a> = &'a dyn Fn(&str) -> bool;

/// Returns whether anything was blanked.
pub fn scrub(event: &mut Value, holds_it: Test) -> bool {
    scrub_field("", event, holds_it)
}

fn scrub_field(field: &str, value: &mut Value, holds_it: Test) -> bool {
    match value {
        Value::String(text) if field == "arguments" => scrub_arguments(text, holds_it),
        Value::String(text) if !WORDS.contains(&field) && (NAMES.contains(&field) || is_tag(text)) => false,
        Value::String(text) => blank(text, holds_it),
        Value::Array(items) => {
            items.iter_mut().map(|item| scrub_field(field, item, holds_it)).filter(|found| *found).count() > 0
        }
        Value::Object(fields) => {
            let found = fields
                .iter_mut()
                .map(|(field, value)| scrub_field(field, value, holds_it))
                .filter(|found| *found)
                .count()
                > 0;
            // Signed reasoning cannot be edited, and may hold the words where they cannot be seen.
            if found {
                fields.shift_remove("reasoning");
            }
            found
        }
        _ => false,
    }
}

/// Providers refuse a history in which a call's arguments are not a JSON object.
pub fn scrub_arguments(arguments: &mut String, holds_it: Test) -> bool {
    fn holds(value: &Value, holds_it: Test) -> bool {
        match value {
            Value::String(text) => holds_it(text),
            Value::Number(number) => holds_it(&number.to_string()),
            Value::Array(items) => items.iter().any(|item| holds(item, holds_it)),
            Value::Object(fields) => fields.values().any(|value| holds(value, holds_it)),
            _ => false,
        }
    }
    let found =
        serde_json::from_str(arguments).map_or_else(|_| holds_it(arguments), |value| holds(&value, holds_it));
    if found {
        *arguments = r#"{"forgotten":true}"#.to_owned();
    }
    found
}

fn blank(text: &mut String, holds_it: Test) -> bool {
    let found = text != FORGOTTEN && holds_it(text);
    if found {
        *text = FORGOTTEN.to_owned();
    }
    found
}

/// An enum's variant, an id or a time.
fn is_tag(text: &str) -> bool {
    let is_identifier = text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| {
            c.is_ascii_lowercase() || c == '_' || c == '-' || (c.is_ascii_digit() && text.contains('_'))
        });
    is_identifier || text.parse::<Timestamp>().is_ok()
}
