mod asking;
mod briefing;
mod claims;
mod curiosity;
mod followups;
mod hearing;
mod running;
mod waiting;
