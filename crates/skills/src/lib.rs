//! An agent's skills, in the Agent Skills format: names and descriptions in every turn, a body
//! when it is used. Knows nothing of the turn loop, or of how skills come to be written.

mod catalog;
mod file;
mod front_matter;
mod resources;
mod skills;
mod use_skill;

pub use skills::Skills;
