#![allow(clippy::unwrap_used)]

mod approvals;
mod awareness;
mod confidence;
mod context;
mod corrections;
mod evolution;
mod evolution_mishaps;
mod examples;
mod faults;
mod intentions;
mod nodes;
mod openclaw;
mod receipts;
mod rules;
mod scene;
mod setup;
mod step_limit;
mod world;
