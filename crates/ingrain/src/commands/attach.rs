use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use ingrain_attach::{Attachment, Choices, Host, Plan, Removal, Setting};
use ingrain_service::Config;
use ingrain_text::{Language, say};
use serde_json::{Value, json};

use crate::context::{Context, note, table};
use crate::terminal::{Prompt, unless_left};

#[derive(clap::Args)]
pub struct Attach {
    /// claude-code, codex or openclaw. Without one, list those that are attached
    host: Option<Host>,
    /// Use the agent on this server; INGRAIN_TOKEN holds a token of it
    #[arg(long, env = "INGRAIN_URL")]
    url: Option<String>,
    /// Send nothing that is said in this folder; may be repeated
    #[arg(long, value_name = "FOLDER")]
    exclude: Vec<PathBuf>,
    /// A sender who is you, such as telegram:42; may be repeated [default: OpenClaw's `commands.ownerAllowFrom`]
    #[arg(long, value_name = "CHANNEL:ID")]
    owner: Vec<String>,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Attach {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let language = Config::load(&context.options.home)?.language();
        let Some(host) = self.host else { return list(context, language) };
        let choices = Choices {
            program: std::env::current_exe()?,
            agent: context.globals.agent.clone(),
            url: self.url.filter(|url| !url.trim().is_empty()),
            owners: self.owner,
            excluded: self.exclude,
        };
        let plan = Plan::new(&context.options, host, choices)?;
        let attachment = plan.attachment.clone();
        let (added, removed) = (worded(&plan.added()), worded(&plan.removed()));
        let mut preview = changes(language, &attachment.settings_file, &added, &removed);
        for folder in plan.plugin_folder().iter().map(|folder| folder.display()) {
            preview += &say!(
                language,
                "\nThe plugin and its skill go in {folder}.",
                "\n插件及其技能将写入 {folder}。"
            );
        }
        let mut summary = summary_of(host, &attachment);
        (summary["added"], summary["removed"]) = (json!(added), json!(removed));
        if self.dry_run {
            return Ok(context.report(&summary, || preview)?);
        }
        note(preview);
        if !(self.yes || added.is_empty() || agrees(language).await?) {
            note(say!(language, "Nothing was changed.", "未作任何更改。"));
            return Ok(());
        }
        plan.carry_out(&context.options).await?;
        let (name, agent) = (host.name(), &attachment.agent);
        context.report(&summary, || {
            say!(language, "Attached {name} to `{agent}`.", "已将 {name} 接入 `{agent}`。")
        })?;
        advice(language, host, &attachment).into_iter().for_each(note);
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Detach {
    /// claude-code, codex or openclaw [default: all]
    host: Option<Host>,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

impl Detach {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let language = Config::load(&context.options.home).unwrap_or_default().language();
        let hosts = Host::ALL.into_iter().filter(|host| self.host.is_none_or(|chosen| chosen == *host));
        // All are planned before any is carried out, so that one bad file changes nothing.
        let planned = hosts
            .filter_map(|host| Some(Removal::new(&context.options, host).transpose()?.map(|it| (host, it))));
        let (mut summaries, mut lines) = (Vec::new(), Vec::new());
        for (host, removal) in planned.collect::<Result<Vec<_>, _>>()? {
            let (name, removed) = (host.name(), worded(&removal.removed()));
            lines.push(changes(language, &removal.attachment.settings_file, &[], &removed));
            summaries.push(json!({"host": name, "removed": removed}));
            if self.dry_run {
                continue;
            }
            if let Some(error) = removal.carry_out(&context.options).await? {
                note(say!(
                    language,
                    "The tokens of {name} were not revoked ({error}); use `ingrain token revoke` where the agent lives.",
                    "{name} 的令牌未能吊销（{error}）；请在智能体所在的机器上运行 `ingrain token revoke`。"
                ));
            }
            lines.push(say!(language, "Detached {name}.", "已断开 {name}。"));
        }
        if lines.is_empty() {
            note(say!(language, "There is nothing to detach.", "没有需要断开的内容。"));
        }
        Ok(context.report(&summaries, || lines.join("\n"))?)
    }
}

fn list(context: &Context, language: Language) -> anyhow::Result<()> {
    let mut attached = Vec::new();
    for host in Host::ALL {
        attached.extend(Attachment::of(&context.options.home, host)?.map(|attachment| (host, attachment)));
    }
    if attached.is_empty() {
        note(say!(
            language,
            "Nothing is attached. Run `ingrain attach` with claude-code, codex or openclaw.",
            "尚未接入任何宿主。运行 `ingrain attach` 并指定 claude-code、codex 或 openclaw。"
        ));
    }
    let summaries: Vec<Value> =
        attached.iter().map(|(host, attachment)| summary_of(*host, attachment)).collect();
    let rows = attached.into_iter().map(|(host, it)| {
        let excluded: Vec<_> = it.excluded.iter().map(|folder| folder.to_string_lossy()).collect();
        [host.name().to_owned(), it.agent, it.url.unwrap_or_default(), excluded.join(", ")]
    });
    let header =
        language.pick(["HOST", "AGENT", "SERVER", "EXCLUDED"], ["宿主", "智能体", "服务器", "排除的文件夹"]);
    Ok(context
        .report(&summaries, || if summaries.is_empty() { String::new() } else { table(header, rows) })?)
}

fn summary_of(host: Host, attachment: &Attachment) -> Value {
    let Attachment { agent, url, owners, excluded, settings_file, .. } = attachment;
    let excluded: Vec<_> = excluded.iter().map(|folder| folder.to_string_lossy()).collect();
    let file = settings_file.to_string_lossy();
    json!({"host": host.name(), "agent": agent, "url": url, "owners": owners, "excluded": excluded, "file": file})
}

fn worded(settings: &[&Setting]) -> Vec<String> {
    settings.iter().map(ToString::to_string).collect()
}

fn changes(language: Language, file: &Path, added: &[String], removed: &[String]) -> String {
    let lines =
        removed.iter().map(|it| format!("\n  - {it}")).chain(added.iter().map(|it| format!("\n  + {it}")));
    match (lines.collect::<String>(), file.display()) {
        (lines, file) if lines.is_empty() => say!(language, "{file} needs no change.", "{file} 无需更改。"),
        (lines, file) => say!(language, "In {file}:{lines}", "{file} 中的更改：{lines}"),
    }
}

/// With no terminal there is nobody to ask, and the command itself is the consent.
async fn agrees(language: Language) -> anyhow::Result<bool> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return Ok(true);
    }
    let options = language.pick(["Yes", "No"], ["是", "否"]).map(str::to_owned);
    let question = language.pick("Make these changes?", "要作这些更改吗？");
    let chosen = async { anyhow::Ok(Prompt::new(language)?.choose(question, &options, 0).await?) };
    Ok(unless_left(chosen.await)? == Some(0))
}

fn advice(language: Language, host: Host, attachment: &Attachment) -> Vec<&'static str> {
    let mut advice = vec![match host {
        Host::ClaudeCode => language.pick("It holds from the next session.", "从下一次会话起生效。"),
        Host::Codex => language.pick(
            "Codex skips new hooks until you approve them: open it and type /hooks.",
            "Codex 会跳过未经批准的新钩子：请打开 Codex 并输入 /hooks 予以批准。",
        ),
        Host::OpenClaw => language.pick("Restart OpenClaw's gateway.", "请重启 OpenClaw 的网关。"),
    }];
    if host == Host::OpenClaw && attachment.owners.is_empty() {
        advice.push(language.pick(
            "No sender is listed as you, so what you say in chats teaches nothing. Add `--owner telegram:YOUR_ID`.",
            "还没有指定哪位发送者是你，因此你在聊天中说的话不会被学习。请加上 `--owner telegram:你的ID`。",
        ));
    }
    if attachment
        .url
        .as_deref()
        .is_some_and(|url| url.starts_with("http://") && !ingrain_remote::is_loopback(url))
    {
        advice.push(language.pick(
            "Warning: the token and your prompts travel in the clear. Use a tunnel or https.",
            "警告：令牌和你的提示词将以明文传输。请使用隧道或 https。",
        ));
    }
    advice
}
