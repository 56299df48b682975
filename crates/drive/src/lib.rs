//! Needs, and work that counts only with evidence. Start at [`Drive::cycle`]. Knows nothing of
//! config.toml or of any interface.

mod audit;
mod continuity;
mod cycle;
mod drive;
mod facts;
mod gate;
mod heartbeat;
mod ledger;
mod needs;
mod status;
mod tuning;
mod watchdog;
mod work;

pub use audit::{AuditLine, redact_personal};
pub use continuity::{Continuity, Mindstate};
pub use cycle::{CycleReport, Suggestion};
pub use drive::{Drive, Tier};
pub use facts::Matter;
pub use gate::{EvidenceKind, GateReport, INBOX_KIND, Outcome, Pending, Resolution, Resolved, Stage, Tally};
pub use needs::{CEILING, Chosen, Course, FLOOR, NeedState, Needs, Prospects, Simulation, simulate, tension};
pub use status::{GateState, Levels, NeedStatus, Satisfied, Satisfy, Status};
pub use tuning::{Action, Band, Mode, NEEDS_FILE, Preset, Tuning, Work};
pub use work::{Conclusion, Route};

type Result<T, E = ingrain_agent::RequestError> = std::result::Result<T, E>;
