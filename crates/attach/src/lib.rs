//! Working beside Claude Code, Codex and OpenClaw: changing their settings, and answering their
//! hooks. Knows nothing of how a rule is chosen, checked or learned.

mod attachment;
mod disk;
mod error;
mod hook;
mod host;
mod issuer;
mod plugin;
mod settings;
mod setup;

pub use attachment::Attachment;
pub use error::AttachError;
pub use hook::Hook;
pub use host::Host;
pub use settings::{Made, Setting, Settings};
pub use setup::{Choices, Plan, Removal};
