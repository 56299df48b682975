#![allow(clippy::unwrap_used)]

mod schedules;
mod wording;
