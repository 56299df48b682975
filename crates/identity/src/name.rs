use std::fmt;
use std::str::FromStr;

use ingrain_text::{complain, preview};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Sixty characters of four bytes each still fit a file name.
const MAX_CHARS: usize = 60;

/// An agent's name, in any script. It is always safe as one folder's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentName(String);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("{}", complain!("an agent's name cannot be empty", "智能体的名称不能为空"))]
    Empty,
    #[error("{}", complain!("the agent name {0:?} is too long; use at most {MAX_CHARS} characters", "智能体的名称 {0:?} 太长；最多 {MAX_CHARS} 个字符", .0))]
    TooLong(String),
    #[error("{}", complain!("an agent's name cannot hold {0:?}; use letters, digits, spaces, `-`, `_` and `.`", "智能体的名称不能含有 {0:?}；请使用文字、数字、空格、`-`、`_` 和 `.`", .0))]
    Character(char),
    #[error("{}", complain!("the agent name {0:?} must not start with `.` or `-`, nor end with `.`", "智能体的名称 {0:?} 不能以 `.` 或 `-` 开头，也不能以 `.` 结尾", .0))]
    Edge(String),
    #[error("{}", complain!("{0:?} is reserved by some file systems; choose another name", "{0:?} 是某些文件系统的保留名称；请换一个", .0))]
    Reserved(String),
}

impl AgentName {
    pub fn parse(typed: &str) -> Result<Self, NameError> {
        let name: String = typed.trim().nfc().take(MAX_CHARS + 1).collect();
        if name.is_empty() {
            return Err(NameError::Empty);
        }
        if name.chars().count() > MAX_CHARS {
            return Err(NameError::TooLong(preview(&name, 20)));
        }
        if let Some(odd) = name.chars().find(|&c| !is_allowed(c)) {
            return Err(NameError::Character(odd));
        }
        if name.starts_with(['.', '-']) || name.starts_with(is_combining_mark) || name.ends_with('.') {
            return Err(NameError::Edge(name));
        }
        if is_device(&name) {
            return Err(NameError::Reserved(name));
        }
        Ok(Self(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn is_allowed(c: char) -> bool {
    let is_emoji = matches!(c, '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}');
    c.is_alphanumeric() || is_combining_mark(c) || is_emoji || " -_.·・".contains(c)
}

/// A home may be backed up to, or mounted from, a Windows disk.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    )
}

impl FromStr for AgentName {
    type Err = NameError;

    fn from_str(typed: &str) -> Result<Self, NameError> {
        Self::parse(typed)
    }
}

impl fmt::Display for AgentName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
