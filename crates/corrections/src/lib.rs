//! Telling a correction from an ordinary message, before any model is called. Knows nothing of
//! rules, memory or storage.
//!
//! A message is cut into clauses (`clause`), the phrases of `data/` mark each with cues (`phrases`,
//! `cue`), the cues give it a role (`role`), and the roles give a verdict (`verdict`), from which
//! the owner's words are cut (`statement`). What the words leave open is held against the previous
//! reply (`evidence`), and what is still open (`doubt`) is compared with labelled examples (`examples`), if there is an embedder.

mod clause;
mod cue;
mod detector;
mod doubt;
mod evidence;
mod examples;
pub mod listed;
mod message;
mod part;
mod phrases;
mod reading;
mod role;
mod statement;
mod verdict;
mod word;

pub use detector::{Detector, asks_to_remember, statement_of};
pub use reading::{Certainty, Exchange, Reading, Teaching, Utterance};
