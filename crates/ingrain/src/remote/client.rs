//! The laptop's side.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, bail};
use clap::ArgMatches;
use ingrain_agent::TurnEvents;
use ingrain_remote::{Remote, is_loopback};
use ingrain_service::Config;
use ingrain_text::{Language, say};
use serde_json::Value;

use super::place::{Place, place, refusal};
use super::{Errand, Frame, has_keyboard};
use crate::context::{Context, note, printable};

/// A stream is kept alive far more often than this; an MCP tool may ask a slow model.
const PATIENCE: Duration = Duration::from_secs(120);

fn variable<'a>(context: &'a Context, name: &str) -> Option<&'a str> {
    context.options.environment.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
}

fn language(context: &Context) -> Language {
    Config::load(&context.options.home).unwrap_or_default().language()
}

/// The server that `INGRAIN_URL` names, if it is set.
pub fn server(context: &Context) -> anyhow::Result<Option<Remote>> {
    let Some(url) = variable(context, "INGRAIN_URL") else { return Ok(None) };
    // This home's token opens this home, so no other machine may see it.
    let own = || {
        let file = is_loopback(url).then(|| context.options.home.path().join("token"))?;
        std::fs::read_to_string(file).ok()
    };
    let token = variable(context, "INGRAIN_TOKEN").map(str::to_owned).or_else(own);
    let remote = Remote::new(url, token.as_deref().unwrap_or_default(), PATIENCE, language(context))?;
    token.map(|_| Some(remote)).with_context(|| {
        say!(
            language(context),
            "INGRAIN_URL needs INGRAIN_TOKEN; on the server, `ingrain token new laptop --owner` prints one",
            "使用 INGRAIN_URL 需要设置 INGRAIN_TOKEN；在服务器上运行 `ingrain token new laptop --owner` 即可获得"
        )
    })
}

/// Has the server run this process's command. `None` if it is to run here.
pub async fn forward(context: &Context, matches: &ArgMatches) -> anyhow::Result<Option<ExitCode>> {
    let remote = match variable(context, "INGRAIN_URL").map(|_| place(matches)) {
        None | Some(Place::Laptop) => None,
        Some(Place::Home) => bail!(refusal(matches, language(context))),
        Some(Place::Server) => server(context)?,
    };
    let Some(remote) = remote else { return Ok(None) };
    let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let errand = Errand::Command { arguments, has_keyboard: has_keyboard() };
    let succeeded = exchange(&remote, &errand, &|_| {}).await? == true;
    Ok(Some(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }))
}

pub async fn exchange(remote: &Remote, errand: &Errand, events: TurnEvents<'_>) -> anyhow::Result<Value> {
    let mut stream = remote.stream("/v1/terminal", errand).await?;
    loop {
        match stream.event().await? {
            Frame::Result(text) => writeln!(io::stdout(), "{}", printable(&text))?,
            Frame::Note(text) => note(text),
            Frame::Turn(event) => events(event),
            Frame::Done(value) => return Ok(value),
            Frame::Failed(message) => bail!(printable(&message)),
        }
    }
}
