use std::fmt;

use serde::Serialize;

/// Something wrong in a file that a person wrote: where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, thiserror::Error)]
pub struct Problem {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub message: String,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { file: None, line: None, message: message.into() }
    }

    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn in_file(self, file: impl fmt::Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => {
                f.write_str(&crate::complain!("{file}, line {line}: ", "{file} 第 {line} 行："))?
            }
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => f.write_str(&crate::complain!("line {line}: ", "第 {line} 行："))?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

/// The known name that `typed` most resembles, for "did you mean".
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = crate::fold(crate::truncate(typed, 200));
    let likeness = |name: &str| strsim::jaro_winkler(&typed, &crate::fold(name));
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
