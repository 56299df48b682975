//! One file for each command.

mod agents;
mod anchors;
mod approvals;
mod attach;
mod backup;
mod chat;
mod check;
mod completions;
mod console;
mod distill;
mod doctor;
mod drive;
mod eval;
mod events;
mod examples;
mod export;
mod health;
mod history;
mod hook;
mod import;
mod init;
mod intentions;
mod learn;
mod mcp;
mod memory;
mod predictions;
mod proposals;
mod rules;
mod serve;
mod telegram;
mod token;
mod unit;
mod usage;

use std::process::ExitCode;

pub use chat::Chat;
pub use chat::{CHANNEL, Thread, catch_up};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Chat in the terminal, or get one reply
    Chat(Chat),
    /// Choose a model and a language, and say who you are
    Init(init::Init),
    /// Serve the API, and do background work
    Serve(serve::Serve),
    /// List and create agents
    #[command(subcommand)]
    Agents(agents::Agents),
    /// See, write and remove rules
    #[command(subcommand)]
    Rules(rules::Rules),
    /// See and remove the expected answers that feedback has given
    #[command(subcommand)]
    Examples(examples::Examples),
    /// Add to, search and erase what the agent remembers
    Memory(memory::Memory),
    /// Turn new conversations into notes and facts
    Distill(distill::Distill),
    /// Answer the calls that wait for you
    #[command(subcommand)]
    Approvals(approvals::Approvals),
    /// Decide on the changes that the agent proposes
    #[command(subcommand)]
    Proposals(proposals::Proposals),
    /// See and set the agent's anchors
    Anchors(anchors::Anchors),
    /// See and verify predictions, and the self-model that they add up to
    Predictions(predictions::Predictions),
    /// See and run the needs, the gate and the intentions
    Drive(drive::Drive),
    /// Keep `serve` running, through systemd or launchd
    Service(unit::Unit),
    /// See the bots, and pair people with them
    Telegram(telegram::Telegram),
    /// Print a link that signs you in to the web console
    Console(console::Console),
    /// Work beside Claude Code, Codex or OpenClaw
    Attach(attach::Attach),
    /// Take back what `attach` changed
    Detach(attach::Detach),
    /// Answer an attached agent's hook
    Hook(hook::Hook),
    /// Serve MCP on standard input and output
    Mcp(mcp::Mcp),
    /// Read the event log that the agents share
    Events(events::Events),
    /// Estimate whether an answer is right
    Check(check::Check),
    /// Do all pending learning now
    Learn,
    /// Show the history of the agent's files
    Log(history::Log),
    /// Take back the latest change, or the one given
    Undo(history::Undo),
    /// Print, issue and revoke API tokens
    Token(token::Token),
    /// Show tokens spent, by purpose
    Usage(usage::Usage),
    /// Check the set-up, and say how to cure what is wrong
    Doctor,
    /// Bring state from another tool
    #[command(subcommand)]
    Import(import::Import),
    /// Write everything to one archive
    Backup(backup::Backup),
    /// Fill an empty home from an archive
    Restore(backup::Restore),
    /// Move from SQLite to PostgreSQL
    Migrate(backup::Migrate),
    /// Write out the shared events, the rules or the journal
    Export(export::Export),
    /// Measure learning, recall or confidence on a data set, in a scratch home
    #[command(subcommand)]
    Eval(eval::Eval),
    /// Print completions for a shell
    Completions(completions::Completions),
}

impl Command {
    pub async fn run(self, context: &Context) -> anyhow::Result<ExitCode> {
        match self {
            Self::Chat(command) => return command.run(context).await,
            Self::Init(command) => return command.run(context).await,
            Self::Serve(command) => command.run(context).await,
            Self::Doctor => return doctor::run(context).await,
            Self::Agents(command) => command.run(context).await,
            Self::Rules(command) => command.run(context).await,
            Self::Approvals(command) => return command.run(context).await,
            Self::Examples(command) => command.run(context).await,
            Self::Memory(command) => command.run(context).await,
            Self::Distill(command) => command.run(context).await,
            Self::Proposals(command) => command.run(context).await,
            Self::Anchors(command) => command.run(context).await,
            Self::Predictions(command) => command.run(context).await,
            Self::Drive(command) => command.run(context).await,
            Self::Service(command) => command.run(context).await,
            Self::Telegram(command) => command.run(context).await,
            Self::Console(command) => command.run(context).await,
            Self::Attach(command) => command.run(context).await,
            Self::Detach(command) => command.run(context).await,
            Self::Hook(command) => command.run(context).await,
            Self::Mcp(command) => command.run(context).await,
            Self::Events(command) => command.run(context).await,
            Self::Check(command) => command.run(context).await,
            Self::Learn => learn::run(context).await,
            Self::Log(command) => command.run(context).await,
            Self::Undo(command) => command.run(context).await,
            Self::Token(command) => command.run(context).await,
            Self::Usage(command) => command.run(context).await,
            Self::Import(command) => command.run(context).await,
            Self::Backup(command) => command.run(context).await,
            Self::Restore(command) => command.run(context).await,
            Self::Migrate(command) => command.run(context).await,
            Self::Export(command) => command.run(context).await,
            Self::Eval(command) => command.run(context).await,
            Self::Completions(command) => command.run(),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
