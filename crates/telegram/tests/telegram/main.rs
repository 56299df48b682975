#![allow(clippy::unwrap_used)]

mod access;
mod buttons;
mod chat;
mod fake;
mod faults;
mod files;
mod formatting;
mod groups;
mod news;
mod scale;
mod world;
