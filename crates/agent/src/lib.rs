//! The turn: prepare, loop, review, record. Knows nothing of configuration files or of any
//! interface; what other layers add to a turn comes through [`Extension`].

mod agent;
mod context;
mod conversation;
mod error;
mod extension;
mod history;
mod memory_tools;
mod news;
mod notice;
mod persona;
mod receipt;
mod task;
mod turn;

pub use agent::{Agent, AgentSettings, Foundation, Monitor};
pub use context::{ContextReport, Section, SectionReport};
pub use conversation::Choices;
pub use error::{AgentError, RequestError};
pub use extension::{Extension, Moment, Supplement};
pub use history::paired;
pub use news::{Announcement, DueNews, PastError};
pub use notice::{Notice, NoticeKind};
pub use persona::Persona;
pub use receipt::remembered;
pub use turn::outside;
pub use turn::{
    Case, Client, Corrected, FailedCheck, Held, Input, MAX_MESSAGE_BYTES, Outcome, Replayed, Step, Timing,
    TurnEvent, TurnEvents, TurnRecord, TurnReport, TurnRequest, Variant,
};
