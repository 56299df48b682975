//! The evolution loop: observe, signal, reflect, propose, try, debate, approve, apply, watch, and
//! keep or revert. It reads the journal and replays turns; the agent knows nothing of it. Models
//! propose and advise, and code decides. Start at `Evolution::round`.

mod advance;
mod apply;
mod architect;
mod council;
mod edit;
mod evolution;
mod experience;
mod feedback;
mod item;
mod judge;
mod level;
mod observer;
mod owner;
mod probation;
mod proposal;
mod proposing;
mod revert;
mod revision;
mod round;
mod sampling;
mod schedule;
mod scoring;
mod sequential;
mod shape;
mod signal;
mod skill;
mod tending;
mod trial;
mod tuning;
mod watch;

pub use council::{Debate, Opinion, Ruling};
pub use edit::FileEdit;
pub use evolution::{Evolution, EvolveError};
pub use feedback::{Feedback, Rating, Reception};
pub use level::{Level, level_of};
pub use observer::Observation;
pub use owner::INBOX_KIND;
pub use probation::{Probation, Sample};
pub use proposal::{Idea, Proposal, Source, Stage, Step};
pub use round::RoundReport;
pub use schedule::Paused;
pub use sequential::{Tally, Verdict};
pub use signal::{Signal, SignalClass};
pub use trial::{Pair, Role, Trial};
