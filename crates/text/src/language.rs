use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    /// The language that `text` is mostly in. Chinese sentences quote English commands and names
    /// freely, so one Han character weighs as much as a whole Latin word.
    pub fn of(text: &str) -> Self {
        let han = text.chars().filter(|&c| is_han(c)).count();
        let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).count();
        if han > 0 && han >= words { Self::Zh } else { Self::En }
    }

    /// From a POSIX locale such as `zh_CN.UTF-8`.
    pub fn from_locale(locale: &str) -> Self {
        if locale.to_ascii_lowercase().starts_with("zh") { Self::Zh } else { Self::En }
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::En => english,
            Self::Zh => chinese,
        }
    }
}

/// Formats what the owner reads. Both wordings stand side by side, so neither can go missing.
#[macro_export]
macro_rules! say {
    ($language:expr, $english:literal, $chinese:literal $(, $argument:expr)* $(,)?) => {
        match $language {
            $crate::Language::En => format!($english $(, $argument)*),
            $crate::Language::Zh => format!($chinese $(, $argument)*),
        }
    };
}

static ERRORS_IN_CHINESE: AtomicBool = AtomicBool::new(false);

impl Language {
    /// Errors arise far from any setting, and a process has one owner, so like a locale this is the process's.
    pub fn of_errors() -> Self {
        if ERRORS_IN_CHINESE.load(Ordering::Relaxed) { Self::Zh } else { Self::En }
    }

    pub fn use_for_errors(self) {
        ERRORS_IN_CHINESE.store(self == Self::Zh, Ordering::Relaxed);
    }
}

/// [`say!`] for the message of an error.
#[macro_export]
macro_rules! complain {
    ($($wording:tt)+) => { $crate::say!($crate::Language::of_errors(), $($wording)+) };
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
}

/// The form in which texts are compared: letter case and character width do not matter.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().collect::<String>().to_lowercase() }
}
