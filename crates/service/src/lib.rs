//! Every use case, once. Reads the home and its configuration, wires the layers below, and knows
//! nothing of terminals or HTTP.

mod agents;
mod approvals;
pub mod awareness;
mod background;
pub mod bots;
mod commands;
mod confidence;
mod config;
mod doctor;
pub mod drive;
mod error;
mod extensions;
mod feedback;
mod handover;
mod health;
mod history;
mod home;
pub mod import;
pub mod intentions;
mod models;
pub mod overview;
mod proposals;
mod rules;
mod service;
mod setup;
pub mod sidecar;
mod tokens;
mod usage;

pub use agents::{AgentSummary, ConstraintSummary, ConversationSummary, DEFAULT_AGENT};
pub use commands::{COMMANDS, Command, Response};
pub use config::Config;
pub use doctor::{Finding, Health};
pub use error::{ErrorKind, ServiceError};
pub use health::{GeneSummary, HealthReport, Triggered};
pub use home::Home;
pub use import::GenesImported;
pub use ingrain_evolve::{Feedback, Rating};
pub use models::Download;
pub use rules::{RuleStory, RuleSummary};
pub use service::{Options, Service};
pub use setup::Setup;
pub use tokens::Caller;
pub use usage::UsageLine;
