//! What an agent knows of itself: its anchors, its predictions and how they turned out, and the event
//! log that all agents share. Knows nothing of tokens, configuration or any interface.

mod anchors;
mod compare;
mod distill;
mod log;
mod predictions;
mod prompt;

pub use anchors::{Anchor, Anchors, Layer};
pub use compare::{Comparison, Deviation, Direction, Method, Question};
pub use distill::{SessionDistilled, distill};
pub use log::{EventType, Follower, Imported, Line, Log, LogId, NewEvent, Page, Selection, SharedEvent};
pub use predictions::{
    NewPrediction, Prediction, Predictions, Scoring, SelfModel, Status, TopicRecord, Verification,
};
pub use prompt::{Awareness, Lessons};

type Result<T, E = ingrain_agent::RequestError> = std::result::Result<T, E>;
