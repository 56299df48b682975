//! The chat: prompt, turn, prompt.

use std::sync::Arc;
use std::time::Duration;

use ingrain_agent::Outcome;
use ingrain_remote::Remote;
use ingrain_service::{Options, Response, Service};
use ingrain_store::Decision;
use ingrain_text::{fold, say};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing::subscriber::NoSubscriber;

use super::conversations;
use super::line::{End, Line};
use super::prompt::{Left, Prompt};
use super::request::{Opening, Request};
use super::screen::{print, tell, text_width};
use super::slash::{self, Typed};
use super::styled::{BOLD, DIM, FAILURE, PLAIN, Styled, WARNING};
use super::watch::{Downloading, watch};
use crate::commands::{Thread, catch_up};
use crate::context::Context;

/// A pause at the prompt that is long enough to start distilling the conversations that have ended.
const PAUSE: Duration = Duration::from_secs(3);

pub struct Session {
    line: Line,
    prompt: Prompt,
    downloading: Arc<Downloading>,
    thread: Thread,
    /// Typed while the last reply was being written.
    typed_ahead: String,
}

impl Session {
    pub async fn run(context: &Context, remote: Option<Remote>, mut thread: Thread) -> anyhow::Result<()> {
        // A library's log line would break the redrawing, and the chat shows errors itself.
        let _quiet = std::env::var_os("INGRAIN_LOG")
            .is_none()
            .then(|| tracing::subscriber::set_default(NoSubscriber::new()));
        let downloading = Arc::new(Downloading::default());
        let end = match remote {
            Some(remote) => End::Remote(remote),
            None => End::Local(
                Service::open(Options { progress: downloading.clone(), ..context.options.clone() }).await?,
            ),
        };
        let line = Line { end, agent: context.agent_name().to_owned() };
        let chat = async {
            thread.find(&line).await?;
            let opening: Opening =
                line.ask(Request::Open { conversation: thread.conversation.clone() }).await?;
            let (line, prompt) = (line.clone(), Prompt::new(opening.language)?);
            Self { line, prompt, downloading, thread, typed_ahead: String::new() }.chat(opening).await
        };
        let outcome = chat.await;
        if let End::Local(service) = &line.end {
            service.close().await;
        }
        outcome
    }

    async fn chat(mut self, opening: Opening) -> anyhow::Result<()> {
        // From here on Ctrl-C never ends the process, whenever it comes.
        drop(signal(SignalKind::interrupt())?);
        self.greet(opening).await?;
        loop {
            print(vec![String::new()]);
            let Some(message) = self.next_message().await? else { break };
            self.prompt.remember(&message);
            match slash::read(&message) {
                Typed::Quit => break,
                typed => {
                    if let Err(error) = self.act(typed, message).await {
                        print(vec![String::new()]);
                        tell(FAILURE, "✗ ", &format!("{error:#}"));
                    }
                }
            }
        }
        self.thread.leave(&self.line).await;
        Ok(())
    }

    async fn greet(&self, opening: Opening) -> anyhow::Result<()> {
        let Opening { language, name, model, history, waiting, is_learning } = opening;
        let mut greeting = Styled::new(BOLD, &name);
        if let End::Remote(remote) = &self.line.end {
            greeting.push(DIM, &format!(" · {}", remote.url()));
        }
        greeting.push(DIM, &say!(language, " · {model} · /help for commands", " · {model} · /help 查看命令"));
        print(greeting.wrap(text_width()));

        history.iter().for_each(|message| self.prompt.remember(message));
        if waiting > 0 {
            tell(
                WARNING,
                "! ",
                &say!(
                    language,
                    "Waiting for your approval: {waiting} · /approvals",
                    "有 {waiting} 项等待你批准 · /approvals"
                ),
            );
        } else if history.is_empty() && is_learning {
            tell(
                DIM,
                "",
                language.pick(
                    "When a reply is not how you want it, say so. Once is enough.",
                    "回复不合心意就直接说，纠正一次就够了。",
                ),
            );
        }
        match &self.thread.conversation {
            Some(conversation) => conversations::recap(&self.line, conversation).await,
            None => Ok(()),
        }
    }

    /// `None` when the person leaves.
    async fn next_message(&mut self) -> Result<Option<String>, Left> {
        let mut begun = std::mem::take(&mut self.typed_ahead);
        if begun.ends_with('\n') && !begun.trim().is_empty() {
            tell(PLAIN, "> ", begun.trim());
            return Ok(Some(begun.trim_end().to_owned()));
        }
        let mut meanwhile = std::pin::pin!(async {
            // A server does its own background work.
            if let End::Local(service) = &self.line.end
                && let Ok(agent) = service.agent(&self.line.agent).await
            {
                catch_up(&agent).await;
                let distil = async {
                    tokio::time::sleep(PAUSE).await;
                    service.tend_memory(&agent).await;
                };
                tokio::join!(distil, service.run_background(CancellationToken::new()));
            }
            std::future::pending().await
        });
        let mut interrupted = false;
        loop {
            let answer = tokio::select! {
                biased;
                answer = self.prompt.message(begun.trim_start()) => answer,
                never = &mut meanwhile => never,
            };
            match answer {
                Ok(message) if message.trim().is_empty() => {}
                Ok(message) => return Ok(Some(message)),
                Err(Left::Interrupted) if interrupted => tell(
                    DIM,
                    "",
                    self.prompt.language.pick("Ctrl-D or /quit leaves.", "按 Ctrl-D 或输入 /quit 退出。"),
                ),
                Err(Left::Interrupted) => interrupted = true,
                Err(Left::Ended) => return Ok(None),
                Err(error) => return Err(error),
            }
            begun.clear();
        }
    }

    async fn act(&mut self, typed: Typed, message: String) -> anyhow::Result<()> {
        let language = self.prompt.language;
        let remark = |text: &str| tell(DIM, "", &format!("\n{text}"));
        match typed {
            Typed::ForAgent => self.send(message).await?,
            Typed::Help => print([vec![String::new()], slash::help(language, text_width())].concat()),
            Typed::New => {
                self.thread.leave(&self.line).await;
                remark(language.pick(
                    "A new conversation. Rules and memory carry over.",
                    "已开始新的对话，规则和记忆仍然有效。",
                ));
            }
            Typed::Resume => {
                if let Some(chosen) =
                    conversations::pick(&self.line, self.thread.conversation.as_deref(), &self.prompt).await?
                {
                    conversations::recap(&self.line, &chosen).await?;
                    self.thread.leave(&self.line).await;
                    self.thread.conversation = Some(chosen);
                }
            }
            Typed::Stop | Typed::Quit => {
                remark(language.pick("No reply is being written.", "当前没有正在生成的回复。"))
            }
            Typed::Mistyped { nearest } => remark(&say!(
                language,
                "There is no such command. Did you mean /{nearest}? To send it as a message, put a space before it.",
                "没有这个命令。是不是想输入 /{nearest}？若要作为消息发送，请在前面加一个空格。"
            )),
        }
        Ok(())
    }

    async fn send(&mut self, message: String) -> anyhow::Result<()> {
        let request = self.thread.request(message, true);
        let mut response = self.show(request).await?;
        while let Response::Turn(report) = &response
            && let Outcome::Waiting { approval } = report.record.outcome
            && let Some(decision) = self.ask_about(approval).await?
        {
            response = self.show(Request::Decide { approval, decision }).await?;
        }
        if let Response::Text(text) = response {
            tell(PLAIN, "", &format!("\n{text}"));
        }
        Ok(())
    }

    async fn show(&mut self, request: Request) -> anyhow::Result<Response> {
        let line = &self.line;
        watch(self.prompt.language, &self.downloading, &mut self.typed_ahead, async |events, cancel| {
            line.turn(request, events, cancel).await
        })
        .await
    }

    /// `None` leaves the question in the inbox. Keys typed before it appeared never answer it.
    async fn ask_about(&self, approval: i64) -> anyhow::Result<Option<Decision>> {
        let language = self.prompt.language;
        print(vec![String::new()]);
        tell(WARNING, "? ", &self.line.ask::<String>(Request::Question { approval }).await?);
        let keys = language.pick(
            "y allow once · a always · n deny · Enter later",
            "y 允许一次 · a 总是允许 · n 拒绝 · 回车 稍后再说",
        );
        tell(DIM, "  ", keys);
        let read = |answer: &str| match fold(answer).as_str() {
            "y" | "yes" | "是" | "允许" => Ok(Some(Decision::AllowOnce)),
            "a" | "always" | "总是" => Ok(Some(Decision::AllowAlways)),
            "n" | "no" | "deny" | "否" | "拒绝" => Ok(Some(Decision::Deny)),
            "" | "l" | "later" | "稍后" => Ok(None),
            _ => Err(keys.to_owned()),
        };
        let decision =
            self.prompt.until(language.pick("  Allow?", "  允许吗？"), "", read).await.ok().flatten();
        if decision.is_none() {
            tell(
                DIM,
                "  ",
                &say!(
                    language,
                    "It waits for /allow {approval} or /deny {approval}.",
                    "之后可用 /allow {approval} 或 /deny {approval} 答复。"
                ),
            );
        }
        Ok(decision)
    }
}
