//! Measures learning, recall and confidence on a data set, through the same service that turns use, in a
//! scratch home. Knows the formats of data sets, and none of their items.

pub mod confidence;
mod data;
pub mod memory;
pub mod preferences;
pub mod recall;
mod scratch;
pub mod stream;

/// Told what is being done, how much of it is done, and how much there is.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);
