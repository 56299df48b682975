#![allow(clippy::unwrap_used)]

mod comparing;
