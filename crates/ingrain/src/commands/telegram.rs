use ingrain_service::bots::{BotState, BotStatus, Paired, Person};
use ingrain_text::{Language, preview, say};

use crate::context::{Context, note};

#[derive(clap::Args)]
pub struct Telegram {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show each bot, its owners, and who waits to be paired (the default)
    Status,
    /// Make the person whom a bot gave this code an owner of that bot
    Pair { code: String },
    /// Take a paired person's rights away
    Unpair {
        /// Their Telegram id, which `status` shows
        user: String,
        /// From this bot alone
        #[arg(long, value_name = "NAME")]
        bot: Option<String>,
    },
}

fn called(person: &Person) -> String {
    if person.name.is_empty() {
        person.id.clone()
    } else {
        format!("{} ({})", person.id, preview(&person.name, 40))
    }
}

fn describe(bot: &BotStatus, language: Language) -> String {
    let state = match bot.state {
        BotState::Running => language.pick("running", "运行中"),
        BotState::Failing => language.pick("failing, and trying again", "出错，正在重试"),
        BotState::Stopped => language.pick("not running", "未运行"),
        BotState::Disabled => language.pick("disabled", "已停用"),
    };
    let everyone = |people: &[Person]| people.iter().map(called).reduce(|all, next| format!("{all}, {next}"));
    let nobody =
        || say!(language, "none yet; write to the bot for a code", "暂无；给机器人发消息即可获得配对码");
    let details = [
        (language.pick("Problem: ", "问题："), bot.problem.clone()),
        (language.pick("Telegram name: ", "Telegram 名称："), bot.handle.clone()),
        (language.pick("Agent: ", "智能体："), bot.agent.clone()),
        (language.pick("Owners: ", "主人："), Some(everyone(&bot.owners).unwrap_or_else(nobody))),
        (language.pick("Waiting to be paired: ", "等待配对："), everyone(&bot.waiting)),
        (
            language.pick("Unsent messages: ", "未发出的消息："),
            (bot.unsent > 0).then(|| bot.unsent.to_string()),
        ),
    ];
    let lines = details.into_iter().filter_map(|(label, detail)| Some(format!("\n    {label}{}", detail?)));
    format!("{}  {state}{}", bot.name, lines.collect::<String>())
}

impl Telegram {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let language = service.language();
        match self.command.unwrap_or(Command::Status) {
            Command::Status => {
                let mut bots = service.bots().await?;
                bots.retain(|bot| context.globals.agent.is_none() || bot.agent == context.globals.agent);
                context.report(&bots, || {
                    bots.iter().map(|bot| describe(bot, language)).collect::<Vec<_>>().join("\n")
                })?;
                if bots.is_empty() && !context.globals.json {
                    note(say!(
                        language,
                        "There is no bot. Add a [telegram.NAME] table to config.toml, and run `ingrain serve`.",
                        "还没有机器人。请在 config.toml 中添加 [telegram.名称]，然后运行 `ingrain serve`。"
                    ));
                }
            }
            Command::Pair { code } => {
                let paired = service.pair(&code).await?;
                let (person, bot) = (called(&paired.person), &paired.bot);
                context.report(&paired, || {
                    say!(language, "{person} now owns the bot {bot}.", "{person} 已成为机器人 {bot} 的主人。")
                })?;
            }
            Command::Unpair { user, bot } => {
                let unpaired = service.unpair(user.trim(), bot.as_deref()).await?;
                let line = |Paired { bot, person }: &Paired| {
                    say!(
                        language,
                        "{} no longer owns the bot {bot}.",
                        "{} 不再是机器人 {bot} 的主人。",
                        called(person)
                    )
                };
                context.report(&unpaired, || unpaired.iter().map(line).collect::<Vec<_>>().join("\n"))?;
            }
        }
        Ok(())
    }
}
