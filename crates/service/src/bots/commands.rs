//! The terminal's slash commands, and those that only a bot has.

use ingrain_text::{Language, fold, say};

use super::bot::Bot;
use super::inbox::Taken;
use super::{Outgoing, Written};
use crate::{COMMANDS, Command, ErrorKind, ServiceError};

const OWN: &[Command] = &[
    Command { name: "new", argument: "", help: ("Start a new conversation", "开始新的对话") },
    Command { name: "stop", argument: "", help: ("Stop the reply", "停止回复") },
    Command {
        name: "file",
        argument: "PATH",
        help: ("Send a file from the workspace", "发送工作区中的文件"),
    },
    Command { name: "start", argument: "", help: ("Say who answers here", "查看是谁在回复") },
];

fn all() -> impl Iterator<Item = &'static Command> {
    OWN.iter().chain(COMMANDS)
}

fn named(word: &str) -> Option<&'static str> {
    let name = fold(word.strip_prefix(['/', '／'])?);
    all().map(|command| command.name).find(|known| *known == name)
}

/// Whether `word` is a slash and the name of a command.
pub fn is_command(word: &str) -> bool {
    named(word).is_some()
}

/// With its argument. A forwarded command is someone else's words, and commands nothing.
pub(super) fn command_of(written: &Written) -> Option<(&'static str, &str)> {
    let text = written.text.trim();
    let (word, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    Some((named(word).filter(|_| !written.is_forwarded)?, argument.trim()))
}

pub(super) fn menu(language: Language) -> Vec<(&'static str, &'static str)> {
    all().map(|command| (command.name, language.pick(command.help.0, command.help.1))).collect()
}

impl Bot {
    /// `None` for a command that every interface shares.
    pub(super) async fn own_command(
        &self,
        taken: &Taken,
        (name, argument): (&str, &str),
    ) -> Result<Option<Outgoing>, ServiceError> {
        let (chat, language, agent) = (&taken.update.chat, self.language, &self.post.agent);
        let text = match name {
            _ if !taken.is_owner => say!(
                language,
                "Commands are for my owner. To talk to me, mention me or reply to me.",
                "只有我的主人可以使用命令。想和我说话，请提及我或回复我的消息。"
            ),
            "start" => say!(
                language,
                "This is {agent}. Write to me, and correct me when I am wrong: I will keep to it. /help lists the commands.",
                "我是 {agent}。直接给我发消息就好；我错了就纠正我，我会记住。/help 可以列出命令。"
            ),
            "help" => {
                let line = |(command, (_, help)): (&Command, (&str, &str))| {
                    format!("{} — {help}", format!("/{} {}", command.name, command.argument).trim_end())
                };
                all().zip(menu(language)).map(line).collect::<Vec<_>>().join("\n")
            }
            "stop" => say!(language, "Stopped.", "已停止。"),
            "new" => {
                self.begin_conversation(chat).await?;
                say!(language, "This is a new conversation.", "已开始新的对话。")
            }
            "file" if argument.is_empty() => {
                let cure = say!(language, "say which, as /file PATH", "请指明文件：/file 路径");
                return Err(ServiceError::new(ErrorKind::Invalid, cure));
            }
            "file" => return Ok(Some(Outgoing::file(&taken.private_chat(), argument.to_owned()))),
            _ => return Ok(None),
        };
        Ok(Some(Outgoing::plain(chat, text)))
    }
}
