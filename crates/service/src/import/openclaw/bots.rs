//! Telegram bots. They arrive switched off, since two programs cannot poll one bot.

use std::collections::BTreeSet;

use ingrain_text::{Problem, fold, say};
use toml_edit::{Array, Item, Table, value};

use super::keys::{Key, variable_for};
use super::models::is_plain_address;
use super::node::Node;
use super::plan::{Plan, first_suitable};
use super::report::{Fate, Part};
use super::roster::{Member, hand_made};

const DEFAULT_ACCOUNT: &str = "default";

struct Bot<'a> {
    name: String,
    agent: String,
    /// Users, as OpenClaw writes them.
    owners: Vec<String>,
    settings: Node<'a>,
}

/// The agent that gets an account's messages, apart from those of single chats.
fn bound_agent(settings: &Node, account: &str) -> Result<Option<String>, Problem> {
    let mut for_any = None;
    for binding in settings.at("bindings")?.items()? {
        let rule = binding.at("match")?;
        if rule.text_at("channel")?.is_none_or(|it| fold(&it) != "telegram") || rule.at("peer")?.is_set() {
            continue;
        }
        match rule.text_at("accountId")?.as_deref().unwrap_or(DEFAULT_ACCOUNT) {
            "*" => for_any = for_any.or(binding.text_at("agentId")?),
            named if fold(named) == fold(account) => return binding.text_at("agentId"),
            _ => {}
        }
    }
    Ok(for_any)
}

impl Plan<'_> {
    pub fn take_bots(&mut self, settings: &Node, roster: &[Member]) -> Result<(), Problem> {
        let channel = settings.at("channels.telegram")?.or(settings.at("telegram")?);
        let mut accounts = channel.at("accounts")?.entries()?;
        let has_token = channel.at("botToken")?.or(channel.at("tokenFile")?).is_set()
            || (channel.is_set() && self.variables.contains_key("TELEGRAM_BOT_TOKEN"));
        if has_token && accounts.iter().all(|(account, _)| *account != DEFAULT_ACCOUNT) {
            accounts.insert(0, (DEFAULT_ACCOUNT, channel.clone()));
        }
        let usual = roster.iter().find(|member| member.is_default).map(|member| member.id.to_string());
        for (account, own) in accounts {
            let agent = bound_agent(settings, account)?.or(usual.clone()).unwrap_or_default();
            let name = if account == DEFAULT_ACCOUNT { agent.clone() } else { account.to_owned() };
            let token = match self.token(&own, &name)? {
                None if account == DEFAULT_ACCOUNT => {
                    self.token(&channel, &name)?.or(Some(self.key_in("TELEGRAM_BOT_TOKEN")))
                }
                token => token,
            };
            let owners = self.owners(settings, account, &own, &channel)?;
            self.take_bot(Bot { name, agent, owners, settings: own }, token, &channel, roster)?;
        }
        for bot in hand_made(settings)? {
            let token = self.token(&bot.settings, bot.name)?;
            let owners = self.owners(settings, bot.name, &bot.settings, &channel)?;
            self.take_bot(
                Bot { name: bot.name.to_owned(), agent: bot.agent, owners, settings: bot.settings },
                token,
                &channel,
                roster,
            )?;
        }
        for (name, _) in settings.at("channels")?.entries()? {
            if !matches!(name, "telegram" | "defaults") {
                let why =
                    say!(self.language, "Ingrain has only Telegram bots", "Ingrain 只支持 Telegram 机器人");
                self.tell(Fate::Left, Part::Bot, None, name, why);
            }
        }
        if settings.at("bindings")?.items()?.iter().any(|it| !it.value["match"]["peer"].is_null()) {
            let why = say!(
                self.language,
                "a bot has one agent, in every chat",
                "每个机器人在所有聊天中只对应一个智能体"
            );
            self.tell(Fate::Left, Part::Setting, None, "bindings.match.peer", why);
        }
        Ok(())
    }

    /// OpenClaw's owners if it names any. Otherwise all who may write to the bot.
    fn owners(
        &self,
        settings: &Node,
        account: &str,
        bot: &Node,
        channel: &Node,
    ) -> Result<Vec<String>, Problem> {
        let mut owners = settings.at("commands.ownerAllowFrom")?.texts()?;
        owners.retain(|user| match user.split_once(':') {
            Some((channel, _)) => matches!(channel, "telegram" | "tg"),
            // A phone number is for another channel, and would read as a stranger's id.
            None => !user.starts_with('+'),
        });
        if owners.is_empty() {
            let paired = self.stored.paired.iter().filter(|(it, _)| fold(it) == fold(account));
            owners = bot.at("allowFrom")?.or(channel.at("allowFrom")?).texts()?;
            owners.extend(paired.map(|(_, user)| user.clone()));
        }
        Ok(owners)
    }

    fn token(&self, bot: &Node, name: &str) -> Result<Option<Key>, Problem> {
        let variable = variable_for(&format!("{name}_BOT_TOKEN"));
        let Some(file) = bot.text_at("tokenFile")? else {
            return self.key_at(&bot.at("botToken")?.or(bot.at("bot_token")?), &variable);
        };
        let value = self.source.text(&self.source.locate(&file))?.map(|token| token.trim().to_owned());
        Ok(Some(Key { variable, value }))
    }

    fn take_bot(
        &mut self,
        bot: Bot,
        token: Option<Key>,
        channel: &Node,
        roster: &[Member],
    ) -> Result<(), Problem> {
        let language = self.language;
        let agent = roster
            .iter()
            .find(|it| fold(it.id.as_str()) == fold(&bot.agent))
            .map(|it| self.name_here(&it.id).to_string());
        let (Some(agent), Some(token)) = (agent, token) else {
            let why = say!(language, "it has no token, or no known agent", "缺少令牌，或对应的智能体不存在");
            self.tell(Fate::Left, Part::Bot, None, &bot.name, why);
            return Ok(());
        };
        // A token's first part is the bot's id, which outlasts a change of token.
        let id = |token: &str| token.split(':').next().map(str::to_owned);
        let is_same = |known: &Item| {
            let variable = known.get("token_env").and_then(Item::as_str).unwrap_or_default();
            match (&token.value, self.secret(variable)) {
                (Some(theirs), Some(ours)) => id(theirs) == id(&ours),
                _ => variable == token.variable,
            }
        };
        let known = self.document.get("telegram").and_then(Item::as_table_like);
        let same = known.and_then(|bots| bots.iter().find(|(_, known)| is_same(known)));
        if let Some(name) = same.map(|(name, _)| name.to_owned()) {
            self.tell(Fate::Present, Part::Bot, None, &name, "");
            return Ok(());
        }
        let user_id = |user: &String| user.rsplit(':').next()?.parse::<i64>().ok().filter(|id| *id > 0);
        let owners: Array =
            bot.owners.iter().filter_map(user_id).collect::<BTreeSet<_>>().into_iter().collect();
        let mut detail = say!(language, "for {agent}, switched off", "对应 {agent}，尚未启用");
        if bot.owners.iter().any(|user| user_id(user).is_none()) {
            detail +=
                language.pick("; of `allowFrom`, only user ids are taken", "；`allowFrom` 中只导入用户 ID");
        }
        let mut table = Table::new();
        table["agent"] = value(agent);
        table["token_env"] = value(self.keep_key(token));
        table["owners"] = value(owners);
        let api = bot.settings.at("apiRoot")?.or(channel.at("apiRoot")?);
        if let Some(url) = self.filled(&api)?.filter(|url| is_plain_address(url)) {
            table["api_url"] = value(url);
        }
        table["enabled"] = value(false);
        let name = first_suitable(&bot.name, '-', |name| self.setting("telegram", name).is_none());
        self.add_setting("telegram", &name, Item::Table(table));
        self.tell(Fate::Taken, Part::Bot, None, &name, detail);
        Ok(())
    }
}
