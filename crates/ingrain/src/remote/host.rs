//! The server's side: while an errand runs, what it prints goes to the laptop that sent it.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, bail};
use futures::future::LocalBoxFuture;
use ingrain_service::Service;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::place::{Place, place, refusal};
use super::{Errand, Frame};
use crate::Cli;
use crate::context::Context;

/// For an interrupted command to record how far it got.
const LAST_WORDS: Duration = Duration::from_secs(2);

struct Laptop {
    frames: UnboundedSender<String>,
    gone: CancellationToken,
    has_keyboard: bool,
}

tokio::task_local! {
    static LAPTOP: Laptop;
}

pub fn is_hosted() -> bool {
    LAPTOP.try_with(|_| ()).is_ok()
}

/// Whether a person typed the command, on whichever machine.
pub fn has_keyboard() -> bool {
    LAPTOP.try_with(|laptop| laptop.has_keyboard).unwrap_or_else(|_| std::io::stdin().is_terminal())
}

pub fn emit(frame: &Frame) {
    LAPTOP.try_with(|laptop| send(&laptop.frames, frame)).ok();
}

fn send(frames: &UnboundedSender<String>, frame: &Frame) {
    frames.send(json!(frame).to_string()).ok();
}

/// Ctrl-C, on whichever machine.
pub async fn interrupted() {
    match LAPTOP.try_with(|laptop| laptop.gone.clone()) {
        Ok(gone) => gone.cancelled().await,
        Err(_) => drop(tokio::signal::ctrl_c().await),
    }
}

pub fn host(
    service: Service,
    errand: Value,
    frames: UnboundedSender<String>,
    gone: CancellationToken,
) -> LocalBoxFuture<'static, ()> {
    Box::pin(async move {
        let outcome = run(service, errand, &frames, gone).await;
        send(&frames, &outcome.map_or_else(|error| Frame::Failed(format!("{error:#}")), Frame::Done));
    })
}

async fn run(
    service: Service,
    errand: Value,
    frames: &UnboundedSender<String>,
    gone: CancellationToken,
) -> anyhow::Result<Value> {
    let language = service.language();
    let skew = language.pick(
        "the server does not know this request; install the same version on both machines",
        "服务器无法识别这个请求；请在两台机器上安装相同的版本",
    );
    match serde_json::from_value(errand).context(skew)? {
        Errand::Chat { agent, request } => {
            request.answer(&service, &agent, &|event| send(frames, &Frame::Turn(event)), &gone).await
        }
        Errand::Command { arguments, has_keyboard } => {
            let (Cli { globals, command }, matches) =
                Cli::read(std::iter::once("ingrain".to_owned()).chain(arguments)).context(skew)?;
            let Some(command) = command.filter(|_| place(&matches) == Place::Server) else {
                bail!(refusal(&matches, language));
            };
            let context = Context::hosted(globals, service);
            let laptop = Laptop { frames: frames.clone(), gone: gone.clone(), has_keyboard };
            let abandoned = async {
                gone.cancelled().await;
                tokio::time::sleep(LAST_WORDS).await;
            };
            tokio::select! {
                code = LAPTOP.scope(laptop, Box::pin(command.run(&context))) => Ok(json!(code? == ExitCode::SUCCESS)),
                () = abandoned => bail!(language.pick(
                    "the server stopped before the command had finished",
                    "命令还没有完成，服务器就停止了",
                )),
            }
        }
    }
}
