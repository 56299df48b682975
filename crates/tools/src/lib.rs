//! What an agent can do: files, a confined shell and the web, each judged before it runs. Knows
//! nothing of the turn loop, or of how the owner is asked.

mod access;
mod arguments;
mod files;
mod limits;
mod looking;
mod places;
mod protected;
mod reach;
mod result;
mod sandbox;
mod shell;
mod tool;
mod toolbox;
mod web;

pub use access::{Access, Search, SearchKind, SearchSettings, SetupError};
pub use looking::only_looks;
pub use sandbox::{SandboxStatus, sandbox_main, sandbox_status};
pub use tool::{Outcome, Output, Scene, Tool, ToolError, Verdict};
pub use toolbox::Toolbox;
pub use web::{AddressGuard, urls_in};
