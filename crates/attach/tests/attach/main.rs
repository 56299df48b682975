#![allow(clippy::unwrap_used)]

mod settings;
