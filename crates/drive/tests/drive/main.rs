#![allow(clippy::unwrap_used)]

mod continuity;
mod cycle;
mod gate;
mod heartbeat;
mod import;
mod needs;
mod tuning;
mod world;
