//! Text as people write it, in English and Chinese: reading it, measuring it, cutting it and
//! keeping credentials out of it. Knows nothing of agents, models or storage.

mod cause;
mod file;
mod language;
mod length;
mod origin;
mod pattern;
mod problem;
mod redact;
mod template;
mod yaml;

pub use cause::root_cause;
pub use file::{MAX_FILE_BYTES, decode};
pub use language::{Language, fold, is_han};
pub use length::{estimate_tokens, non_blank, preview, truncate};
pub use origin::Origin;
pub use pattern::pattern;
pub use problem::{Problem, nearest};
pub use redact::{REDACTED, redact, redact_json};
pub use template::fill;
pub use yaml::{Document, parse_yaml};
