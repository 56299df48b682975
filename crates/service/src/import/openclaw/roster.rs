//! OpenClaw's agents, from each shape of its settings.

use std::collections::HashSet;

use ingrain_identity::AgentName;
use ingrain_text::{Problem, fold, say};

use super::node::Node;
use crate::DEFAULT_AGENT;

const MAX_AGENTS: usize = 200;

pub struct Member<'a> {
    pub id: AgentName,
    pub settings: Node<'a>,
    pub is_default: bool,
}

/// A bot of a hand-made set-up: `telegram: {NAME: {bot_token, agent, workspace}}`.
pub struct HandMade<'a> {
    pub name: &'a str,
    pub agent: String,
    pub settings: Node<'a>,
}

pub fn hand_made<'a>(settings: &Node<'a>) -> Result<Vec<HandMade<'a>>, Problem> {
    let tables = [settings.at("telegram")?.entries()?, settings.at("channels.telegram")?.entries()?].concat();
    let bots = tables.into_iter().filter(|(_, bot)| bot.value.get("bot_token").is_some());
    bots.map(|(name, settings)| {
        // The agent is named by a session's key, as in `agent:luna:main`.
        let session = settings.text_at("agent")?.unwrap_or_else(|| name.to_owned());
        let agent = session.strip_prefix("agent:").and_then(|rest| rest.split(':').next());
        Ok(HandMade { name, agent: agent.unwrap_or(&session).to_owned(), settings })
    })
    .collect()
}

pub fn read<'a>(settings: &Node<'a>) -> Result<Vec<Member<'a>>, Problem> {
    let language = settings.language;
    let entries = settings.at("agents.entries")?.entries()?;
    let mut named: Vec<_> = entries.into_iter().map(|(id, entry)| (id.to_owned(), entry)).collect();
    for entry in settings.at("agents.list")?.items()? {
        named.push((
            entry.text_at("id")?.ok_or_else(|| entry.fault(language.pick("needs an `id`", "缺少 `id`")))?,
            entry,
        ));
    }
    named.extend(hand_made(settings)?.into_iter().map(|bot| (bot.agent, bot.settings)));
    if named.is_empty() {
        named.push((DEFAULT_AGENT.to_owned(), settings.at("agent")?));
    }
    let mut seen = HashSet::new();
    named.retain(|(id, _)| seen.insert(fold(id.trim())));
    if named.len() > MAX_AGENTS {
        return Err(Problem::new(say!(
            language,
            "an import takes {MAX_AGENTS} agents at most",
            "一次最多导入 {MAX_AGENTS} 个智能体"
        )));
    }
    let default = named.iter().position(|(_, entry)| entry.value["default"] == true).unwrap_or(0);
    let member = |(index, (id, settings)): (usize, (String, Node<'a>))| {
        let id = AgentName::parse(&id).map_err(|error| {
            settings.fault(say!(language, "has an unusable id: {error}", "的 id 无法使用：{error}"))
        })?;
        Ok(Member { id, settings, is_default: index == default })
    };
    named.into_iter().enumerate().map(member).collect()
}
