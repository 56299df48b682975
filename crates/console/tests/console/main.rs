#![allow(clippy::unwrap_used)]

mod access;
mod browser;
mod chat;
mod editing;
mod fixture;
mod progress;
