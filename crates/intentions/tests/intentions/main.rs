#![allow(clippy::unwrap_used)]

mod asking;
mod briefing;
mod claims;
mod curiosity;
mod followups;
mod hearing;
mod running;
mod schedules;
mod waiting;
mod wording;
#[allow(dead_code)]
#[path = "../../../service/tests/service/world.rs"]
mod world;
