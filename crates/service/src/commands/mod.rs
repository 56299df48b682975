//! A message to an agent, which is a slash command or a turn. Every chat interface comes through here.

mod reports;
mod silence;

use ingrain_agent::{Agent, Choices, Input, TurnEvents, TurnReport, TurnRequest};
use ingrain_store::Decision;
use ingrain_text::{Origin, complain, fold, say};
use tokio_util::sync::CancellationToken;

use crate::{ErrorKind, Service, ServiceError};

pub struct Command {
    pub name: &'static str,
    pub argument: &'static str,
    /// In English and Chinese.
    pub help: (&'static str, &'static str),
}

const fn command(
    name: &'static str,
    argument: &'static str,
    english: &'static str,
    chinese: &'static str,
) -> Command {
    Command { name, argument, help: (english, chinese) }
}

pub const COMMANDS: &[Command] = &[
    command("correct", "[TEXT]", "Teach a rule or a fact for certain", "明确地教一条规则或事实"),
    command("undo", "", "Take back the last thing learned", "撤销刚学到的内容"),
    command("why", "[RULE]", "Explain the last reply, or a rule", "解释上一条回复或某条规则"),
    command("rules", "", "List the rules", "列出规则"),
    command("memory", "QUERY", "Search the agent's memory", "搜索记忆"),
    command("context", "", "Show what the model was given", "查看模型收到的内容"),
    command("model", "[NAME]", "Show or change this conversation's model", "查看或更换本次对话的模型"),
    command(
        "project",
        "[NAME|none]",
        "Show or change this conversation's project",
        "查看或更换本次对话的项目",
    ),
    command("approvals", "", "List the calls that wait for you", "列出等待批准的调用"),
    command("allow", "[ID] [always]", "Let a waiting call run", "允许等待中的调用"),
    command("deny", "[ID]", "Refuse a waiting call", "拒绝等待中的调用"),
    command(
        "proposals",
        "[ID]",
        "List the changes that the agent proposes, or show one",
        "列出智能体的改动提议，或查看其中一项",
    ),
    command(
        "discuss",
        "ID TEXT",
        "Ask about a proposal, or ask for it to be changed",
        "询问某项提议，或要求修改",
    ),
    command(
        "tasks",
        "[cancel ID]",
        "List tasks and reminders, or cancel one",
        "列出任务和提醒，或取消其中一项",
    ),
    command("drive", "", "Show the needs, and the work in hand", "查看各项需求和进行中的工作"),
    command("pause", "", "Halt background work", "暂停后台工作"),
    command("unpause", "", "Let background work go on", "继续后台工作"),
    command("help", "", "List the commands", "列出命令"),
];

#[derive(serde::Serialize, serde::Deserialize)]
pub enum Response {
    Turn(Box<TurnReport>),
    /// A command's result, as plain text.
    Text(String),
}

/// The command that `text` starts with, and its argument. `/etc/hosts is empty` is no command.
fn parse(text: &str) -> Option<(&'static str, &str)> {
    let text = text.trim().strip_prefix(['/', '／'])?;
    let (name, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let name = fold(ingrain_text::truncate(name, 20));
    COMMANDS.iter().find(|command| command.name == name).map(|command| (command.name, argument.trim()))
}

impl Service {
    pub async fn send(
        &self,
        agent: &str,
        mut request: TurnRequest,
        events: TurnEvents<'_>,
        cancel: &CancellationToken,
    ) -> Result<Response, ServiceError> {
        let agent = self.agent(agent).await?;
        let typed = match &request.input {
            Input::Message(text) if request.speaker == Origin::Owner && !request.client.chore => parse(text),
            _ => None,
        };
        match typed {
            None => {}
            Some(("correct", words)) => request.input = Input::Correction(words.to_owned()),
            Some((verb @ ("allow" | "deny"), argument)) => {
                let (approval, decision) = self.answer_meant(agent.name.as_str(), verb, argument).await?;
                return Ok(Response::Turn(Box::new(self.decide(approval, decision, events, cancel).await?)));
            }
            Some(command) => return Ok(Response::Text(self.run_command(&agent, &request, command).await?)),
        }
        Ok(Response::Turn(Box::new(self.turn_reporting_silence(&agent, &request, events, cancel).await?)))
    }

    /// A command that starts no turn.
    async fn run_command(
        &self,
        agent: &Agent,
        request: &TurnRequest,
        command: (&str, &str),
    ) -> Result<String, ServiceError> {
        let (name, conversation) = (agent.name.as_str(), request.conversation.as_str());
        let language = self.language();
        // A stateless client has no conversation of ours to look back on or to make choices for.
        let kept = request.client.history.is_none().then_some(conversation);
        Ok(match command {
            ("undo", _) => {
                say!(language, "Undone: {}", "已撤销：{}", self.undo(name, kept).await?.taken_back.summary())
            }
            ("why", "") => self.explain_last_turn(name, kept).await?,
            ("why", rule) => self.tell(&self.rule_story(name, rule).await?),
            ("rules", _) => self.list_rules(name).await?,
            ("memory", query) => self.list_memories(agent, conversation, query).await?,
            ("context", _) => self.explain_context(name, kept).await?,
            ("proposals", id) | ("discuss", id @ "") => self.list_proposals(name, id).await?,
            ("discuss", argument) => {
                let (id, words) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
                match self.evolution(name).await?.discuss(id, words).await? {
                    (answer, Some(revised)) => format!("{answer}\n\n{}", self.present(name, &revised)),
                    (answer, None) => answer,
                }
            }
            ("pause", _) => {
                self.pause(name, true).await?;
                say!(
                    language,
                    "Background work is paused until /unpause.",
                    "后台工作已暂停，输入 /unpause 继续。"
                )
            }
            ("unpause", _) => {
                self.pause(name, false).await?;
                say!(language, "Background work goes on.", "后台工作已继续。")
            }
            ("tasks", argument) => self.tasks_command(name, argument).await?,
            ("drive", argument) => self.drive_command(name, argument).await?,
            ("approvals", _) => self.list_approvals(name).await?,
            (key @ ("model" | "project"), choice) => {
                let refusal = || {
                    ServiceError::new(
                        ErrorKind::Invalid,
                        complain!(
                            "/{key} needs a conversation; send X-Conversation-Id",
                            "/{key} 需要在对话中使用；请发送 X-Conversation-Id"
                        ),
                    )
                };
                self.choose(agent, kept.ok_or_else(refusal)?, key, choice).await?
            }
            _ => self.help(),
        })
    }

    /// Without an id, the answer is to the one question that waits.
    async fn answer_meant(
        &self,
        agent: &str,
        verb: &str,
        argument: &str,
    ) -> Result<(i64, Decision), ServiceError> {
        let argument = fold(argument);
        let (always, ids): (Vec<&str>, Vec<&str>) =
            argument.split_whitespace().partition(|word| matches!(*word, "always" | "总是"));
        let decision = match (verb, always.is_empty()) {
            ("deny", _) => Decision::Deny,
            (_, true) => Decision::AllowOnce,
            (_, false) => Decision::AllowAlways,
        };
        let pending = self.store().approvals(Some(agent), true).await?;
        let id = match (ids.as_slice(), pending.as_slice()) {
            ([id], _) => id.trim_start_matches('#').parse().ok(),
            ([], [only]) => Some(only.id),
            _ => None,
        };
        let refusal = || {
            ServiceError::new(
                ErrorKind::Invalid,
                complain!(
                    "say which, as `/{verb} ID`; /approvals lists those that wait",
                    "请用 `/{verb} ID` 指明是哪一项；/approvals 会列出等待批准的事项"
                ),
            )
        };
        Ok((id.ok_or_else(refusal)?, decision))
    }

    async fn choose(
        &self,
        agent: &Agent,
        conversation: &str,
        key: &str,
        choice: &str,
    ) -> Result<String, ServiceError> {
        let mut choices = agent.choices(conversation).await?;
        if !choice.is_empty() {
            let chosen = Some(choice.to_owned())
                .filter(|_| !matches!(fold(choice).as_str(), "none" | "default" | "无"));
            choices = if key == "model" {
                Choices { model: chosen, ..choices }
            } else {
                Choices { project: chosen, ..choices }
            };
            choices = agent.choose(conversation, choices).await?;
        }
        let language = self.language();
        Ok(match (key, choices.project) {
            ("model", _) => {
                let model = choices.model.unwrap_or(agent.persona().await?.model.clone());
                say!(language, "This conversation uses {model}.", "本次对话使用 {model}。")
            }
            (_, Some(project)) => say!(
                language,
                "This conversation is in the project {project}.",
                "本次对话属于项目 {project}。"
            ),
            (_, None) => say!(language, "This conversation is in no project.", "本次对话不属于任何项目。"),
        })
    }

    fn help(&self) -> String {
        let line = |command: &Command| {
            let usage = format!("/{} {}", command.name, command.argument);
            format!("{usage:<22}{}", self.language().pick(command.help.0, command.help.1))
        };
        COMMANDS.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}
