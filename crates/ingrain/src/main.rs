//! The `ingrain` binary: a thin adapter from arguments to the service.

mod commands;
mod context;
mod help;
mod progress;
mod remote;
mod terminal;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use ingrain_service::{Config, Home};
use ingrain_text::Language;
use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::commands::{Chat, Command};
use crate::context::{Context, Globals};

/// Correct it once: personal AI agents that get better with use.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    globals: Globals,
    /// Without one, chat in the terminal.
    #[command(subcommand)]
    command: Option<Command>,
}

fn main() -> ExitCode {
    ingrain_tools::sandbox_main();
    // Where `CI` is set, the colour library would otherwise overlook this.
    if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        anstream::ColorChoice::Never.write_global();
    }
    Config::language_in(&Home::from_env()).use_for_errors();
    if is_hook() {
        // Any other code would block the host's prompt or tool call. A panic has printed itself.
        std::panic::catch_unwind(parse_and_run).ok();
        return ExitCode::SUCCESS;
    }
    parse_and_run()
}

/// Read without the parser, which may refuse what follows or precedes the word.
fn is_hook() -> bool {
    let mut words = std::env::args_os().skip(1);
    while let Some(word) = words.next() {
        if word == "--agent" {
            words.next();
        } else if !word.as_encoded_bytes().starts_with(b"-") {
            return word == "hook";
        }
    }
    false
}

impl Cli {
    fn read(
        arguments: impl Iterator<Item = impl Into<OsString> + Clone>,
    ) -> Result<(Self, ArgMatches), clap::Error> {
        let parser = match Language::of_errors() {
            Language::En => Self::command(),
            // A wrapped phrase would not be found for translation.
            Language::Zh => Self::command().term_width(0),
        };
        let matches = parser.try_get_matches_from(arguments)?;
        Ok((Self::from_arg_matches(&matches)?, matches))
    }
}

fn parse_and_run() -> ExitCode {
    let (Cli { globals, command }, matches) = match Cli::read(std::env::args_os()) {
        Ok(read) => read,
        Err(message) => return help::print(&message, Language::of_errors()),
    };
    let command = command.unwrap_or(Command::Chat(Chat::default()));
    start_logging(matches!(command, Command::Serve(_)));
    match run(command, globals, &matches) {
        Ok(code) => code,
        // The reader of our output has had enough, as `head` does.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let style = anstyle::AnsiColor::Red.on_default().bold();
            let label = Language::of_errors().pick("error: ", "错误：");
            anstream::eprintln!("{style}{label}{style:#}{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, globals: Globals, matches: &ArgMatches) -> anyhow::Result<ExitCode> {
    // Starting worker threads would be a good part of a short command's time.
    let mut runtime = match command {
        Command::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let context = Context::new(globals);
    let outcome = runtime.block_on(async {
        let outcome = match remote::forward(&context, matches).await.transpose() {
            Some(forwarded) => forwarded,
            None => command.run(&context).await,
        };
        context.close().await;
        outcome
    });
    runtime.shutdown_background();
    outcome
}

/// `INGRAIN_LOG` is a level, such as `debug`.
fn start_logging(serving: bool) {
    let usual = if serving { Level::WARN } else { Level::ERROR };
    let level = std::env::var("INGRAIN_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(usual);
    // The provider library logs whole error bodies unredacted; the gateway reports them properly.
    let targets = Targets::new().with_default(level).with_target("genai", LevelFilter::OFF);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(targets)
        .init();
}
