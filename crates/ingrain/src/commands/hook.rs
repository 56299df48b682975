use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::process::CommandExt;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::ensure;
use futures::FutureExt;
use ingrain_attach::{Attachment, Host};
use ingrain_service::{Home, Options};

use crate::context::{Context, note};

const MAX_INPUT_BYTES: u64 = 16 * 1024 * 1024;

#[derive(clap::Args)]
pub struct Hook {
    /// claude-code, codex or openclaw
    #[arg(default_value = "claude-code")]
    host: Host,
    /// Use this home, and do nothing unless the host is attached to it
    #[arg(long, value_name = "HOME")]
    attached: Option<PathBuf>,
    /// Send the queued turns, instead of reading a hook's input
    #[arg(long)]
    deliver: bool,
}

impl Hook {
    /// Any other status than 0 could block the host.
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        if let Ok(Err(error)) = AssertUnwindSafe(Box::pin(self.answer(context))).catch_unwind().await {
            note(format!("ingrain hook: {error:#}"));
        }
        Ok(())
    }

    async fn answer(&self, context: &Context) -> anyhow::Result<()> {
        let input = if self.deliver { Vec::new() } else { read_input()? };
        let home = self.attached.as_ref().map_or_else(|| context.options.home.clone(), Home::at);
        let options = Options { home, ..context.options.clone() };
        let by_hand = || self.attached.is_none().then(|| Attachment::by_hand(&options, context.agent_name()));
        let Some(attachment) = Attachment::of(&options.home, self.host)?.or_else(by_hand) else {
            return Ok(());
        };
        let attachment = attachment.redirected(&options);
        let mut hook = ingrain_attach::Hook::new(&options, self.host, &attachment);
        let answer = if self.deliver {
            hook.deliver_backlog().await.map(|()| None)
        } else {
            hook.answer(&input).await
        };
        let has_backlog = hook.has_backlog();
        hook.close().await;
        if let Some(answer) = answer? {
            writeln!(io::stdout(), "{answer}")?;
        }
        if has_backlog {
            // The host waits for whatever holds the hook's streams.
            let mut delivering = Command::new(std::env::current_exe()?);
            delivering.args(std::env::args_os().skip(1)).arg("--deliver").process_group(0);
            delivering.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        }
        Ok(())
    }
}

fn read_input() -> anyhow::Result<Vec<u8>> {
    ensure!(
        !io::stdin().is_terminal(),
        "a host runs this, with JSON on standard input; see `ingrain attach`"
    );
    let mut input = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut input)?;
    ensure!(input.len() as u64 <= MAX_INPUT_BYTES, "the input may hold 16 MiB at most");
    Ok(input)
}
