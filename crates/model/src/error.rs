use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ingrain_text::Language;

static IN_CHINESE: AtomicBool = AtomicBool::new(false);

/// `say!` for the message of an error.
#[macro_export]
macro_rules! complain {
    ($($wording:tt)+) => { ingrain_text::say!($crate::ModelError::language(), $($wording)+) };
}

/// Why a call failed. Each message names the model, the cause and the cure, and holds no key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    /// The name, key or set-up is wrong; trying again cannot help.
    #[error("{0}")]
    Setup(String),
    /// Down, unreachable, overloaded or cut off in mid-stream; worth another try.
    #[error("{message}")]
    Unavailable { message: String, status: Option<u16>, retry_after: Option<Duration> },
    /// The provider refused this request, and would again.
    #[error("{message}")]
    Refused { message: String, status: u16 },
    /// The prompt does not fit the model's window.
    #[error("{0}")]
    Overflow(String),
    /// The reply is not the structured output that was asked for.
    #[error("{0}")]
    Malformed(String),
    /// The daily cap on background tokens is spent.
    #[error("{0}")]
    OverBudget(String),
}

impl ModelError {
    /// Errors arise far from any setting, and a process has one owner, so like a locale this is the process's.
    pub fn language() -> Language {
        if IN_CHINESE.load(Ordering::Relaxed) { Language::Zh } else { Language::En }
    }

    pub fn set_language(language: Language) {
        IN_CHINESE.store(language == Language::Zh, Ordering::Relaxed);
    }
}
