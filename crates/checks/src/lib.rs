//! Typed checks on replies and tool calls: what a rule demands, whether a reply meets it, and the
//! repairs that code can make exactly. Pure: no IO and no model.

mod case;
mod check;
mod content;
mod edges;
mod fault;
mod format;
mod json;
mod layout;
mod length;
mod line;
mod list;
mod mend;
mod pattern;
mod prose;
mod punctuation;
mod reply;
mod rewrite;
mod sentence;
mod suggest;
mod syntax;
mod term;
mod tool;
mod verify;
mod violation;
mod waiver;
mod wish;
mod wording;
mod words;

pub use case::Case;
pub use check::{Check, Trigger};
pub use content::lost_content;
pub use format::{Clock, Date, DateFormat, Separator, Unit, Units, WrittenDate, dates};
pub use json::Schema;
pub use layout::Layout;
pub use pattern::Pattern;
pub use reply::Reply;
pub use rewrite::Rewrite;
pub use suggest::{Grounds, grounds, suggest};
pub use syntax::InvalidCheck;
pub use term::Term;
pub use tool::ToolCondition;
pub use violation::Violation;
