//! One agent, and the workspace that holds its files.

use std::path::PathBuf;

use ingrain_identity::{AgentName, starter_soul};
use ingrain_text::{Language, Problem, preview, say};
use sha2::{Digest, Sha256};

use super::models::primary;
use super::node::Node;
use super::plan::{Arrival, Plan};
use super::report::{Fate, Part};
use super::roster::Member;
use crate::DEFAULT_AGENT;

/// In OpenClaw's prompt beside SOUL.md.
pub const IDENTITY: [&str; 2] = ["IDENTITY.md", "AGENTS.md"];
pub const MEMORY: [&str; 3] = ["USER.md", "MEMORY.md", "TOOLS.md"];
/// BOOTSTRAP.md is the script of OpenClaw's first conversation, and nothing to miss.
const READ_APART: [&str; 5] = ["SOUL.md", "HEARTBEAT.md", "BOOTSTRAP.md", "memory", "skills"];

pub fn about_tool_limits(language: Language) -> String {
    say!(
        language,
        "limits on tools do not carry over; write them in SOUL.md as `Allowed tools` or `Denied tools`",
        "工具限制不会沿用；请在 SOUL.md 中用“允许的工具”或“禁用工具”写明"
    )
}

pub struct Workspace {
    folder: PathBuf,
    names: Vec<String>,
}

impl Workspace {
    /// In whichever letter case it has.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.names.iter().find(|it| it.eq_ignore_ascii_case(name)).map(|name| self.folder.join(name))
    }

    pub fn skill_shelves(&self) -> impl Iterator<Item = PathBuf> {
        let hidden = self.folder.is_absolute().then(|| self.folder.join(".agents/skills"));
        self.path("skills").into_iter().chain(hidden)
    }
}

impl Plan<'_> {
    pub fn take_agent(&mut self, member: &Member, settings: &Node) -> Result<(), Problem> {
        let name = self.name_here(&member.id);
        let brought = self.residents.get(name.as_str()).map(|it| it.brought.clone()).unwrap_or_default();
        let mut arrival = Arrival { name, soul: None, files: Vec::new(), tasks: Vec::new(), brought };
        let defaults = settings.at("agents.defaults")?.or(settings.at("agent")?);
        let workspace = self.find_workspace(member, &defaults)?;

        // The starter that any first command writes is not the owner's work.
        let own = crate::home::read_text(&self.service.home().agent_folder(&arrival.name).join("SOUL.md"));
        let is_starter = |text: &String| {
            arrival.name.as_str() == DEFAULT_AGENT
                && [Language::En, Language::Zh].iter().any(|it| starter_soul("Ingrain", *it, None) == *text)
        };
        if own.is_ok_and(|own| own.as_ref().is_none_or(is_starter)) && arrival.brought.add("SOUL.md") {
            let model = primary(&member.settings.at("model")?)?.or(primary(&defaults.at("model")?)?);
            let soul = self.identity(member, &workspace, &mut arrival)?;
            arrival.soul = Some(self.with_model(soul, model, &arrival.name)?);
        } else {
            self.tell(Fate::Present, Part::Agent, None, arrival.name.as_str(), "SOUL.md");
        }
        // Skills first, so that their keys are known when the notes are cleaned.
        self.take_skills(member, &workspace, settings, &mut arrival)?;
        self.take_memory(&workspace, &mut arrival)?;
        self.take_heartbeat(member, &workspace, &defaults, &mut arrival)?;
        self.take_jobs(member, &mut arrival);
        if member.settings.at("tools")?.is_set() {
            self.tell(
                Fate::Left,
                Part::Setting,
                Some(&arrival.name),
                "tools",
                about_tool_limits(self.language),
            );
        }
        let is_read = |name: &str| {
            IDENTITY.iter().chain(&MEMORY).chain(&READ_APART).any(|it| it.eq_ignore_ascii_case(name))
        };
        let others: Vec<&str> =
            workspace.names.iter().map(String::as_str).filter(|it| !is_read(it)).collect();
        if !others.is_empty() {
            let why = say!(
                self.language,
                "copy what it works on to its workspace/, or grant it the folder",
                "请把它要处理的文件复制到它的 workspace/，或授权该文件夹"
            );
            self.tell(Fate::Left, Part::File, Some(&arrival.name), &preview(&others.join(", "), 200), why);
        }
        self.arrivals.push(arrival);
        Ok(())
    }

    fn find_workspace(&mut self, member: &Member, defaults: &Node) -> Result<Workspace, Problem> {
        let (id, root) = (member.id.as_str(), &self.source.root);
        let shared = self.filled(&defaults.at("workspace")?)?.map(|path| self.source.locate(&path));
        let places = match self.filled(&member.settings.at("workspace")?)? {
            Some(path) => vec![self.source.locate(&path)],
            None => {
                let own = [shared.as_ref().map(|it| it.join(id)), Some(root.join(format!("workspace-{id}")))];
                let first = member.is_default.then(|| shared.unwrap_or_else(|| root.join("workspace")));
                own.into_iter().chain([first]).flatten().collect()
            }
        };
        let Some(folder) = places.iter().find_map(|place| self.source.admit(place)) else {
            let why = say!(
                self.language,
                "the workspace is missing, or is a link that leads out of the source",
                "工作区不存在，或是指向来源之外的链接"
            );
            let sought = places.last().map(|place| place.display().to_string()).unwrap_or_default();
            self.tell(Fate::Left, Part::File, None, &sought, format!("{id}: {why}"));
            return Ok(Workspace { folder: PathBuf::new(), names: Vec::new() });
        };
        Ok(Workspace { names: self.source.names(&folder)?, folder })
    }

    pub fn refuse(&mut self, agent: &AgentName, path: &str) {
        let why = say!(
            self.language,
            "a link that leads out of the source, or not an ordinary file of up to 8 MiB",
            "是指向来源之外的链接，或不是 8 MiB 以内的普通文件"
        );
        self.tell(Fate::Left, Part::File, Some(agent), path, why);
    }

    /// A blank form would be read as facts about the owner. SOUL.md's is the character that the agent has had.
    fn is_template(&self, name: &str, text: &str) -> bool {
        let file = (name.to_owned(), hex::encode(Sha256::digest(text)));
        name != "SOUL.md" && self.stored.templates.contains(&file)
    }

    /// One of the files at a workspace's top, without the keys in it.
    pub fn page(
        &mut self,
        workspace: &Workspace,
        name: &str,
        agent: &AgentName,
    ) -> Result<Option<String>, Problem> {
        let Some(file) = workspace.path(name) else { return Ok(None) };
        let text = self.source.text(&file)?;
        if text.is_none() {
            self.refuse(agent, name);
        }
        if text.as_ref().is_some_and(|text| self.is_template(name, text)) {
            let why =
                self.language.pick("OpenClaw's template, never edited", "是 OpenClaw 的模板，从未编辑过");
            self.tell(Fate::Left, Part::File, Some(agent), name, why);
            return Ok(None);
        }
        Ok(text.filter(|text| !text.trim().is_empty()).map(|text| self.without_keys(&text)))
    }
}
