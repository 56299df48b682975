//! Skills, copied as they are, and the grants that each one needs.

use std::collections::{BTreeSet, HashSet};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use ingrain_text::{Document, Language, Problem, parse_yaml, say};
use serde_json::Value;

use super::keys::{Key, is_variable};
use super::node::Node;
use super::plan::{Arrival, NewFile, Plan};
use super::report::{Fate, Part, SkillNeeds};
use super::roster::Member;
use super::workspace::Workspace;
use crate::import::json5;

const FETCHERS: [&str; 7] = ["curl ", "wget ", "requests.", "urllib", "httpx", "fetch(", "axios"];

/// What a skill declares to OpenClaw, under any of the names that it has had. Read apart from the
/// other fields, which are often not YAML.
fn declared(text: &str) -> Value {
    let front = Document::split(text).ok().and_then(|document| document.front_matter).unwrap_or_default();
    let mut lines = front.lines().skip_while(|line| !line.starts_with("metadata:"));
    let first = lines.next().and_then(|line| line.strip_prefix("metadata:"));
    let nested = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    let block = first.into_iter().chain(nested).collect::<Vec<_>>().join("\n");
    let metadata: Value =
        json5::parse(&block, 0, Language::En).or_else(|_| parse_yaml(&block, 0)).unwrap_or_default();
    ["openclaw", "clawdbot", "moltbot"]
        .iter()
        .find_map(|name| metadata.get(name))
        .cloned()
        .unwrap_or_default()
}

/// From what it declares, and from what its instructions and scripts do.
fn needs(declared: &Value, files: &[NewFile]) -> SkillNeeds {
    let listed = |key: &str| Node::root(&declared["requires"][key], Language::En).texts().unwrap_or_default();
    let mut secrets: BTreeSet<String> = listed("env").into_iter().collect();
    secrets.extend(declared["primaryEnv"].as_str().map(str::to_owned));
    let programs = [listed("bins"), listed("anyBins")].concat();
    let mut network = programs.iter().any(|program| matches!(program.as_str(), "curl" | "wget" | "gh"));
    for text in files.iter().filter_map(|file| str::from_utf8(&file.bytes).ok()) {
        network |= FETCHERS.iter().any(|sign| text.contains(sign));
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let is_secret = |word: &&str| {
            ["_KEY", "_TOKEN", "_SECRET"].iter().any(|end| word.ends_with(end))
                && is_variable(word)
                && !word.starts_with("YOUR_")
        };
        secrets.extend(words.filter(is_secret).map(str::to_owned));
    }
    network |= !secrets.is_empty();
    SkillNeeds { network, secrets: secrets.into_iter().collect(), programs, ..SkillNeeds::default() }
}

impl Plan<'_> {
    /// The workspace's own skills come before those that all agents share, and those that the agent wrote.
    pub fn take_skills(
        &mut self,
        member: &Member,
        workspace: &Workspace,
        settings: &Node,
        arrival: &mut Arrival,
    ) -> Result<(), Problem> {
        let chosen = member.settings.at("skills")?.or(settings.at("agents.defaults.skills")?);
        let chosen = chosen.value.is_array().then(|| chosen.texts()).transpose()?;
        let mut seen = HashSet::new();
        let learned = format!("agents/{}/agent/workshop-skills", member.id);
        let others = [self.source.root.join("skills"), self.source.root.join(learned)];
        for shelf in workspace.skill_shelves().chain(others) {
            let listing = self.source.list(&shelf)?;
            listing.refused.iter().for_each(|path| self.refuse(&arrival.name, &format!("skills/{path}")));
            let split = listing.files.iter().filter_map(|path| path.rsplit_once('/'));
            for (folder, main) in split.filter(|(_, file)| file.eq_ignore_ascii_case("SKILL.md")) {
                if !seen.insert(folder.to_owned()) {
                    continue;
                }
                let name = folder.rsplit('/').next().unwrap_or(folder);
                let entry = settings.at("skills.entries")?.get(name)?;
                if entry.value["enabled"] == false
                    || chosen.iter().any(|chosen| chosen.iter().all(|it| it != name))
                {
                    let why = self.language.pick("switched off in OpenClaw", "在 OpenClaw 中已停用");
                    self.tell(Fate::Left, Part::Skill, Some(&arrival.name), folder, why);
                    continue;
                }
                let declared =
                    declared(&self.source.text(&shelf.join(folder).join(main))?.unwrap_or_default());
                let own = listing.files.iter().filter(|path| Path::new(path).starts_with(folder));
                let files = own.map(|path| self.skill_file(&shelf, path)).collect::<Result<Vec<_>, _>>()?;
                self.take_skill(folder, files, &declared, &entry, arrival)?;
            }
        }
        Ok(())
    }

    fn skill_file(&self, shelf: &Path, path: &str) -> Result<NewFile, Problem> {
        let file = shelf.join(path);
        Ok(NewFile {
            path: format!("skills/{path}"),
            bytes: self.source.bytes(&file)?.unwrap_or_default(),
            is_program: file.metadata().is_ok_and(|found| found.permissions().mode() & 0o100 != 0),
        })
    }

    fn take_skill(
        &mut self,
        folder: &str,
        mut files: Vec<NewFile>,
        declared: &Value,
        entry: &Node,
        arrival: &mut Arrival,
    ) -> Result<(), Problem> {
        let mut needs = SkillNeeds {
            agent: arrival.name.to_string(),
            skill: folder.to_owned(),
            ..needs(declared, &files)
        };
        let path = format!("skills/{folder}");
        if arrival.brought.add(&path) && !self.service.home().agent_folder(&arrival.name).join(&path).exists()
        {
            self.take_skill_keys(declared, entry, &mut needs)?;
            let mut detail = String::new();
            for file in &mut files {
                let Ok(text) = str::from_utf8(&file.bytes) else { continue };
                let cleaned = self.without_known_keys(text);
                if cleaned != text {
                    file.bytes = cleaned.into_bytes();
                    detail = say!(
                        self.language,
                        "a key was taken out of {}; have it read the variable",
                        "已从 {} 中移除密钥；请改为读取环境变量",
                        file.path
                    );
                }
            }
            self.tell(Fate::Taken, Part::Skill, Some(&arrival.name), folder, detail);
            arrival.files.extend(files);
        } else {
            self.tell(Fate::Present, Part::Skill, Some(&arrival.name), folder, "");
        }
        if needs.network || !needs.secrets.is_empty() || !needs.programs.is_empty() {
            self.report.grants.push(needs);
        }
        Ok(())
    }

    fn take_skill_keys(
        &mut self,
        declared: &Value,
        entry: &Node,
        needs: &mut SkillNeeds,
    ) -> Result<(), Problem> {
        let mut given = entry.at("env")?.entries()?;
        if let Some(variable) = declared["primaryEnv"].as_str() {
            given.push((variable, entry.at("apiKey")?));
        }
        let named: BTreeSet<&str> =
            given.iter().map(|(name, _)| *name).chain(needs.secrets.iter().map(String::as_str)).collect();
        let mut secrets = Vec::new();
        for name in named {
            let set = given.iter().find(|(it, node)| *it == name && node.is_set());
            let value =
                set.map(|(_, node)| self.key_at(node, name)).transpose()?.flatten().and_then(|it| it.value);
            let key = self.key_in(name);
            secrets.push(self.keep_key(Key { value: value.or(key.value), variable: key.variable }));
        }
        needs.secrets = secrets;
        Ok(())
    }
}
