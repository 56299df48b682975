use std::io::{self, Read};
use std::process::ExitCode;
use std::time::Duration;

use ingrain_agent::{Agent, Outcome, TurnEvent, TurnReport};
use ingrain_service::Response;
use ingrain_store::new_id;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio_util::sync::CancellationToken;

use crate::context::{Context, note};
use crate::remote;
use crate::terminal::{self, End, Line, Recent, Request, Session};

pub const CHANNEL: &str = "terminal";
/// Past the limit of a message, so that reading can stop here and the turn still refuses it.
const MOST_BYTES_READ: u64 = 2 * 1024 * 1024;
/// Indexing that takes longer is left for the next time.
const CATCH_UP_BEFORE_EXIT: Duration = Duration::from_secs(2);

#[derive(clap::Args, Default)]
pub struct Chat {
    /// Print the reply to this one message; `-` reads it from standard input
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    thread: Thread,
}

/// Where messages go.
#[derive(clap::Args, Clone, Default)]
pub struct Thread {
    /// Continue this conversation, or start one with this id
    #[arg(long, value_name = "ID")]
    pub conversation: Option<String>,
    /// Continue the latest conversation
    #[arg(short = 'c', long = "continue", conflicts_with = "conversation")]
    latest: bool,
    /// Use this project's rules and memory
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
}

impl Thread {
    /// Looks up the conversation that `--continue` means.
    pub async fn find(&mut self, line: &Line) -> anyhow::Result<()> {
        if self.latest {
            let mut latest: Vec<Recent> = line.ask(Request::Recent { limit: 1 }).await?;
            self.conversation = latest.pop().map(|latest| latest.id);
        }
        Ok(())
    }

    /// The next request starts another conversation, and this one is due for distillation.
    pub async fn leave(&mut self, line: &Line) {
        if let Some(conversation) = self.conversation.take()
            && let Err(error) = line.ask::<()>(Request::Leave { conversation }).await
        {
            tracing::warn!(%error, "the conversation will be distilled once it is idle");
        }
    }

    /// The first request starts the conversation that the others continue.
    pub fn request(&mut self, message: String, streamed: bool) -> Request {
        let conversation = self.conversation.get_or_insert_with(|| new_id("chat")).clone();
        Request::Send { conversation, project: self.project.clone(), message, streamed }
    }
}

impl Chat {
    pub async fn run(self, context: &Context) -> anyhow::Result<ExitCode> {
        let Self { message, mut thread } = self;
        let remote = remote::server(context)?;
        if message.is_none() && !context.globals.json && terminal::is_attended() {
            if remote.is_none() && terminal::unless_left(terminal::welcome(context).await)?.is_none() {
                return Ok(ExitCode::FAILURE);
            }
            return Session::run(context, remote, thread).await.map(|()| ExitCode::SUCCESS);
        }
        let end = match remote {
            Some(remote) => End::Remote(remote),
            None => End::Local(context.service().await?.clone()),
        };
        let line = Line { end, agent: context.agent_name().to_owned() };
        thread.find(&line).await?;
        let code = match message {
            Some(mut message) => {
                if message == "-" {
                    let mut bytes = Vec::new();
                    io::stdin().take(MOST_BYTES_READ).read_to_end(&mut bytes)?;
                    message = String::from_utf8_lossy(&bytes).trim_end().to_owned();
                }
                answer(context, &line, thread.request(message, false)).await?
            }
            None => answer_lines(context, &line, thread).await?,
        };
        if let End::Local(_) = line.end {
            tokio::time::timeout(CATCH_UP_BEFORE_EXIT, catch_up(&*context.agent().await?)).await.ok();
        }
        Ok(code)
    }
}

async fn answer(context: &Context, line: &Line, request: Request) -> anyhow::Result<ExitCode> {
    match until_interrupted(async |cancel| line.turn(request, &print_notice, cancel).await).await? {
        Response::Turn(report) => print_reply(context, &report),
        Response::Text(text) => {
            context.report(&json!({"reply": text}), || &text)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// Each line of standard input is a message. Later ones build on earlier ones, so a failure ends the run.
async fn answer_lines(context: &Context, line: &Line, mut thread: Thread) -> anyhow::Result<ExitCode> {
    let mut input = BufReader::new(tokio::io::stdin());
    loop {
        let (mut typed, mut limited) = (Vec::new(), (&mut input).take(MOST_BYTES_READ));
        tokio::select! {
            read = limited.read_until(b'\n', &mut typed) => read?,
            _ = tokio::signal::ctrl_c() => return Ok(ExitCode::FAILURE),
        };
        let code = match String::from_utf8_lossy(&typed).trim() {
            _ if typed.is_empty() => return Ok(ExitCode::SUCCESS),
            "" => continue,
            message => answer(context, line, thread.request(message.to_owned(), false)).await?,
        };
        if code != ExitCode::SUCCESS {
            return Ok(code);
        }
    }
}

/// Indexes what was said, so that no later turn has to. What fails is tried again next time.
pub async fn catch_up(agent: &Agent) {
    if agent.settings.memory
        && let Err(error) = agent.memory.catch_up().await
    {
        tracing::warn!(%error, "memory did not catch up");
    }
}

/// Ctrl-C stops the turn, which still records how far it got.
pub async fn until_interrupted<T>(work: impl AsyncFnOnce(&CancellationToken) -> T) -> T {
    let cancel = CancellationToken::new();
    let mut work = std::pin::pin!(work(&cancel));
    tokio::select! {
        outcome = &mut work => return outcome,
        () = remote::interrupted() => cancel.cancel(),
    }
    work.await
}

pub fn print_notice(event: TurnEvent) {
    if let TurnEvent::Notice(notice) = event {
        note(notice.text);
    }
}

pub fn print_reply(context: &Context, report: &TurnReport) -> anyhow::Result<ExitCode> {
    let TurnReport { turn, conversation, reply, notices, record, .. } = report;
    let mut value = json!({"reply": reply, "turn": turn, "conversation": conversation, "notices": notices});
    if let (Some(fields), serde_json::Value::Object(record)) =
        (value.as_object_mut(), serde_json::to_value(record)?)
    {
        fields.extend(record);
    }
    context.report(&value, || reply)?;
    Ok(if matches!(record.outcome, Outcome::Incomplete { .. } | Outcome::Cancelled) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
