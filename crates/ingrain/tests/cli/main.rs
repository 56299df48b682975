#![allow(clippy::unwrap_used)]

mod attach;
mod awareness;
mod commands;
mod drive;
mod examples;
mod genes;
mod init;
mod intentions;
mod mcp;
mod moving;
mod openclaw;
mod proposals;
mod pty;
mod remote;
mod sandbox;
mod telegram;
mod terminal;
