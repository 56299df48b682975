use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::pattern;

pub const REDACTED: &str = "[REDACTED]";

/// Credentials that their own shape gives away.
static SHAPED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        -----BEGIN\ [A-Z\ ]*PRIVATE\ KEY-----(?s:.*?)(?:-----END\ [A-Z\ ]*PRIVATE\ KEY-----|\z)
      | (?-u:\b)(?:
            (?:sk|pk|rk)[-_][A-Za-z0-9_-]*[A-Za-z0-9]{16,}[A-Za-z0-9_-]*
          | (?:gh[pousr]|github_pat|hf|npm|ing|gsk|xai|glpat|pypi|tvly)[-_][A-Za-z0-9_-]*[A-Za-z0-9]{20,}[A-Za-z0-9_-]*
          | xox[abeprs]-[A-Za-z0-9-]{10,}
          | (?:AKIA|ASIA)[A-Z0-9]{16}
          | AIza[A-Za-z0-9_-]{30,}
          | eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}
        )
      | [0-9]{8,10}:AA[A-Za-z0-9_-]{30,}",
    )
});

/// Values that the words before them call a credential.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)
        (?<label>
            (?i-u:bearer)\ +
          | (?: (?i-u:api[\ _-]?key|access[\ _-]?key|secret(?:[\ _-]?key)?|token|passw(?:or)?d) | 密码 | 密钥 | 令牌 | 口令 )
            ["']? \ * (?: [:=：] | is\  | 是 | 为 ) \ * ["']?
        )
        (?<value> [!\#-&*+\--:=?-Z^-_a-z~]{6,} ) (?<call> [(\[]? )
      | (?<user> ://[!-.0-9;-?A-~]*: ) [!-.0-?A-~]+ @"#,
    )
});

/// Cheap signs that a pattern could match. Most text has none, and then none is even compiled.
fn may_hold_credential(text: &str) -> bool {
    const LABELS: [&str; 11] =
        ["key", "secret", "token", "passw", "bearer", "://", "密码", "密钥", "令牌", "口令", "xox"];
    let has_long_run = text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| run.len() >= 16);
    has_long_run || {
        let lower = text.to_ascii_lowercase();
        LABELS.iter().any(|label| lower.contains(label))
    }
}

/// "The token is invalid" and `password = read_password()` name no secret; `hunter42` does.
fn looks_secret(value: &str) -> bool {
    let value = value.trim_end_matches(['.', '?', '!']);
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let has_symbol = value.contains(['!', '#', '%', '&', '*', '+', '@', '^', '~']);
    !value.starts_with('$') && (has_digit || has_symbol)
}

/// `text` with each credential replaced by [`REDACTED`].
pub fn redact(text: &str) -> Cow<'_, str> {
    if !may_hold_credential(text) {
        return Cow::Borrowed(text);
    }
    let shaped = SHAPED.replace_all(text, REDACTED);
    let labelled = LABELLED.replace_all(&shaped, |found: &Captures| match found.name("user") {
        Some(user) => format!("{}{REDACTED}@", user.as_str()),
        None if found["call"].is_empty() && looks_secret(&found["value"]) => {
            format!("{}{REDACTED}", &found["label"])
        }
        None => found[0].to_owned(),
    });
    if labelled == text { Cow::Borrowed(text) } else { Cow::Owned(labelled.into_owned()) }
}

/// Redacts every string within `value`.
pub fn redact_json(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(clean) = redact(text) {
                *text = clean;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(redact_json),
        Value::Object(fields) => fields.values_mut().for_each(redact_json),
        _ => {}
    }
}
