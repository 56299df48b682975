#![allow(clippy::unwrap_used)]

mod access;
mod approvals;
mod chat;
mod chores;
mod confidence;
mod consciousness;
mod drive;
mod failures;
mod fixture;
mod genes;
mod intentions;
mod learning;
mod limits;
mod memory;
mod official_client;
mod properties;
mod sidecar;
mod stopping;
mod streams;
mod tools;
