#![allow(clippy::unwrap_used)]

mod attach;
mod awareness;
mod commands;
mod drive;
mod examples;
mod format;
mod fuzz;
mod genes;
mod init;
mod intentions;
mod mcp;
mod moving;
mod openclaw;
mod proposals;
mod pty;
mod remote;
mod routes;
mod sandbox;
mod secrets;
mod telegram;
mod terminal;
