//! The one ranker, by words and vectors, in English and Chinese: a [`Shelf`] for small sets in
//! memory, and an [`Index`] for all that an agent remembers. Knows nothing of what the texts are for.

mod chunks;
mod dates;
mod embeddings;
mod index;
mod postings;
mod query;
mod score;
mod shelf;
mod sql;
mod terms;
mod vector;

pub use embeddings::Embeddings;
pub use index::{Filter, Hit, Index, Item, Kind, Mode, Relevance};
pub use query::{Query, QueryTerms};
pub use shelf::{Match, Shelf};
pub use terms::{content_terms, terms};
pub use vector::Vector;
