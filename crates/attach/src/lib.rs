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

/// The owner's, even where config.toml cannot be read.
fn language(options: &ingrain_service::Options) -> ingrain_text::Language {
    ingrain_service::Config::load(&options.home).unwrap_or_default().language()
}
