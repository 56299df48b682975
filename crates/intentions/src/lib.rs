//! One pool of all that an agent means to do: the owner's tasks and reminders, schedules, follow-ups,
//! questions and research. Start at [`Pool`]. Knows nothing of needs, configuration or interfaces.

mod briefing;
mod curiosity;
mod errand;
mod followups;
mod intention;
mod pool;
mod question;
mod report;
mod running;
mod schedule;
mod steering;
mod table;
mod telling;
mod wording;

pub use briefing::Briefing;
pub use errand::{BACKGROUND, Errand, carry_out, proofs_of};
pub use intention::{Intention, IntentionChanged, NewIntention, Priority, Source, Status, Work};
pub use pool::{Added, Pool};
pub use question::{Choice, Question, Sequel};
pub use report::{Briefed, Proof, WorkItem, WorkResult};
pub use running::Runner;
pub use schedule::Schedule;
pub use table::awake;
pub use wording::{may_be_request, read_request, read_time};

type Result<T, E = ingrain_agent::RequestError> = std::result::Result<T, E>;
