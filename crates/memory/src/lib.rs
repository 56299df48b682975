//! What an agent remembers. The journal and the Markdown files under `memory/` are the truth; the
//! search index follows them. Knows nothing of turns, rules or prompts.

mod carried;
mod compaction;
mod cursor;
mod documents;
mod episodes;
mod error;
mod facts;
mod forget;
mod indexing;
mod lasting;
mod memory;
mod preceded;
mod reading;
mod recall;
mod summary;
mod transcript;
mod upkeep;

pub use carried::carried;
pub use compaction::{Compaction, Digest};
pub use documents::Document;
pub use error::MemoryError;
pub use facts::{NewFact, Note, Remembered};
pub use forget::{FORGOTTEN, Forgotten};
pub use ingrain_search::Kind;
pub use memory::Memory;
pub use preceded::Preceded;
pub use reading::sentences;
pub use recall::{Recalled, Scope};
pub use transcript::{Episode, Erased, RuleTaught, Said};
pub use upkeep::{Distilled, Upkeep};
