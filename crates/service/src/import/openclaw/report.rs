//! What was and was not taken. It names variables, and never holds a key.

use ingrain_text::{Language, say};
use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct OpenClawImported {
    pub findings: Vec<Finding>,
    /// For the skills that need anything.
    pub grants: Vec<SkillNeeds>,
    /// What the owner does to cut over.
    pub steps: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub fate: Fate,
    pub part: Part,
    pub agent: Option<String>,
    pub name: String,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Taken,
    /// The home has its own, or got it from an earlier import.
    Present,
    Left,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Agent,
    Provider,
    Model,
    Key,
    Bot,
    Memory,
    Skill,
    Schedule,
    File,
    Setting,
}

#[derive(Debug, Default, Serialize)]
pub struct SkillNeeds {
    pub agent: String,
    pub skill: String,
    pub network: bool,
    pub secrets: Vec<String>,
    pub programs: Vec<String>,
}

impl Part {
    fn name(self, language: Language) -> &'static str {
        let (english, chinese) = match self {
            Self::Agent => ("agent", "智能体"),
            Self::Provider => ("provider", "提供商"),
            Self::Model => ("model", "模型"),
            Self::Key => ("key", "密钥"),
            Self::Bot => ("bot", "机器人"),
            Self::Memory => ("memory", "记忆"),
            Self::Skill => ("skill", "技能"),
            Self::Schedule => ("schedule", "定时任务"),
            Self::File => ("file", "文件"),
            Self::Setting => ("setting", "设置"),
        };
        language.pick(english, chinese)
    }
}

impl Finding {
    fn line(&self, language: Language) -> String {
        let whose = self.agent.as_ref().map(|agent| format!("{agent}/")).unwrap_or_default();
        let colon = if self.detail.is_empty() { "" } else { language.pick(": ", "：") };
        format!("{} {whose}{}{colon}{}", self.part.name(language), self.name, self.detail)
    }
}

impl SkillNeeds {
    fn line(&self, language: Language) -> String {
        let Self { agent, skill, network, secrets, programs } = self;
        let needs = [
            network.then(|| "network = true".to_owned()),
            (!secrets.is_empty()).then(|| format!("secrets = {secrets:?}")),
            (!programs.is_empty())
                .then(|| say!(language, "and these programs: {}", "以及这些程序：{}", programs.join(", "))),
        ];
        format!("{skill}, [agents.{agent}]: {}", needs.into_iter().flatten().collect::<Vec<_>>().join("; "))
    }
}

impl OpenClawImported {
    pub fn describe(&self, dry_run: bool, language: Language) -> String {
        let with = |fate| -> Vec<String> {
            self.findings.iter().filter(|it| it.fate == fate).map(|it| it.line(language)).collect()
        };
        let taken = match dry_run {
            true => language.pick("Would be imported (nothing was changed)", "将会导入（尚未做任何改动）"),
            false => language.pick("Imported", "已导入"),
        };
        let sections = [
            (taken, with(Fate::Taken)),
            (language.pick("Already here, and left as it is", "已存在，保持不变"), with(Fate::Present)),
            (language.pick("Not taken", "未导入"), with(Fate::Left)),
            (
                language.pick(
                    "Skills need these grants in config.toml; the import gives none",
                    "技能需要在 config.toml 中获得以下授权；导入不会自动授权",
                ),
                self.grants.iter().map(|needs| needs.line(language)).collect(),
            ),
            (
                language.pick("To cut over", "切换步骤"),
                self.steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}")).collect(),
            ),
        ];
        let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        filled
            .map(|(title, lines)| format!("{title}\n  {}", lines.join("\n  ")))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}
