//! Rules: their files, choosing the few that fit a turn, checking and repairing drafts, and turning
//! the owner's corrections into new ones. Knows nothing of the turn loop or of any interface.

mod adoption;
mod book;
mod draft;
mod error;
mod events;
mod file;
mod genre;
mod judge;
mod lesson;
mod lifecycle;
mod parrot;
mod polarity;
mod relation;
mod review;
mod rule;
mod scope;
mod select;
mod set;
mod signal;
mod story;
mod subject;

pub use adoption::Adoption;
pub use book::Rulebook;
pub use error::RuleError;
pub use events::{Fired, Firing, FiringResult, Report, Source};
pub use lesson::{Correction, Lesson, Taught};
pub use lifecycle::{
    Concern, Gene, Grade, Health, HealthPassed, Imported, Question, Reason, Status, Transition, Warning,
};
pub use review::{Breach, Reviewed, Reviewer};
pub use rule::{Category, Context, Example, Rule, Tier};
pub use select::{Selection, Situation};
pub use set::RuleSet;
pub use story::Story;
