//! Who an agent is: its name, and its SOUL.md read as people write it. Does no IO, and knows
//! nothing of which models or tools exist.

mod constraint;
mod entry;
mod form;
mod front_matter;
mod label;
mod limits;
mod name;
mod outline;
mod replies;
mod soul;
mod starter;
mod value;

pub use constraint::Constraint;
pub use limits::{Confirm, ToolLimits};
pub use name::{AgentName, NameError};
pub use replies::ReplyLimit;
pub use soul::{Field, Soul};
pub use starter::starter_soul;
