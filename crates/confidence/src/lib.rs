//! The chance that an answer is right: which answers are worth an estimate, the signals that a
//! model gives, and the calibration that turns them into a probability. Knows nothing of turns.

mod assessment;
mod calibration;
mod claim;
mod cues;
mod estimator;
mod evidence;
mod fit;
mod inquiry;
mod outcome;
mod reliability;
mod signals;

pub use assessment::{Assessment, without_flag};
pub use calibration::{Calibration, Estimate};
pub use claim::Claim;
pub use estimator::{Case, Effort, Estimator};
pub use outcome::{Outcome, PredictionOutcome};
pub use reliability::{Bin, Reliability, auroc};
pub use signals::{Author, Signal, Signals};
