//! What code can tell of a sentence, in English and Chinese. Everything here is pure.

mod claim;
mod gist;
mod grounding;
mod meaning;
mod places;
mod sentence;

pub(crate) use claim::announces_change;
pub(crate) use gist::{adds_nothing, is_about_owner, keywords};
pub(crate) use grounding::{Support, own_sentences, support};
pub(crate) use meaning::{Meaning, remainder};
pub use sentence::sentences;
pub(crate) use sentence::{bare, comparable, find, has_any, is_bare_request, is_small_talk};
