//! What every command has: the global flags, the service, and the two streams.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;

use ingrain_agent::Agent;
use ingrain_service::{DEFAULT_AGENT, Options, Service, ServiceError};
use serde::Serialize;
use tokio::sync::OnceCell;
use unicode_width::UnicodeWidthStr;

use crate::progress::Bars;
use crate::remote::{Frame, emit, is_hosted};

#[derive(clap::Args)]
pub struct Globals {
    /// The agent to use [default: main]
    #[arg(long, global = true, value_name = "NAME")]
    pub agent: Option<String>,
    /// Report as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

pub struct Context {
    pub globals: Globals,
    pub options: Options,
    pub bars: Arc<Bars>,
    service: OnceCell<Service>,
}

impl Context {
    pub fn new(globals: Globals) -> Self {
        let bars = Arc::new(Bars::default());
        Self {
            globals,
            options: Options { progress: bars.clone(), ..Options::from_env() },
            bars,
            service: OnceCell::new(),
        }
    }

    /// For a command that `serve` runs on behalf of another machine.
    pub fn hosted(globals: Globals, service: Service) -> Self {
        Self { service: OnceCell::from(service), ..Self::new(globals) }
    }

    pub async fn service(&self) -> Result<&Service, ServiceError> {
        self.service.get_or_try_init(|| Service::open(self.options.clone())).await
    }

    pub fn agent_name(&self) -> &str {
        self.globals.agent.as_deref().unwrap_or(DEFAULT_AGENT)
    }

    pub async fn agent(&self) -> Result<Arc<Agent>, ServiceError> {
        self.service().await?.agent(self.agent_name()).await
    }

    /// The agent that `--agent` names, for a command that otherwise covers them all.
    pub async fn chosen_agent(&self) -> Result<Option<String>, ServiceError> {
        Ok(match self.globals.agent {
            Some(_) => Some(self.agent().await?.name.to_string()),
            None => None,
        })
    }

    pub async fn close(&self) {
        if let Some(service) = self.service.get() {
            service.close().await;
        }
    }

    /// Prints a result: `value` with `--json`, and otherwise `text`.
    pub fn report<T: Display>(&self, value: &impl Serialize, text: impl FnOnce() -> T) -> io::Result<()> {
        if self.globals.json {
            return print(serde_json::to_string_pretty(value)?);
        }
        let text = text().to_string();
        if text.is_empty() { Ok(()) } else { print(printable(&text)) }
    }
}

/// One line of standard output, on whichever machine the command was typed.
pub fn print(text: String) -> io::Result<()> {
    if is_hosted() {
        emit(&Frame::Result(text));
        return Ok(());
    }
    writeln!(io::stdout(), "{text}")
}

/// For what is not a result: receipts, warnings and hints.
pub fn note(text: impl Display) {
    if is_hosted() {
        return emit(&Frame::Note(text.to_string()));
    }
    writeln!(io::stderr(), "{}", printable(&text.to_string())).ok();
}

/// Text from a model, a file or a web page must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "")
}

/// Columns aligned by display width, so that Chinese lines up too.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = std::iter::once(header.map(str::to_owned)).chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.width())));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
