//! config.toml. Every key is optional, and an unknown one is an error.

mod mistakes;

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use ingrain_identity::AgentName;
use ingrain_mcp::McpSettings;
use ingrain_model::ProviderSettings;
use ingrain_text::{Language, Problem, complain};
use ingrain_tools::SearchSettings;
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::bots::BotSettings;
use crate::home::read_text;
use crate::{Home, ServiceError};

pub(crate) const EMBEDDED_MODEL: &str = "local/default";

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub model: String,
    pub light_model: Option<String>,
    pub embeddings: String,
    language: Option<Language>,
    #[serde(with = "jiff::fmt::serde::tz::optional")]
    pub timezone: Option<TimeZone>,
    pub fallback: Vec<String>,
    pub aliases: BTreeMap<String, String>,
    pub budget: Budget,
    pub limits: Limits,
    pub providers: BTreeMap<String, ProviderSettings>,
    pub server: Server,
    pub search: Option<SearchSettings>,
    pub mcp: BTreeMap<String, McpSettings>,
    pub agents: BTreeMap<String, AgentConfig>,
    pub telegram: BTreeMap<String, BotSettings>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            model: EMBEDDED_MODEL.to_owned(),
            light_model: None,
            embeddings: if cfg!(feature = "embedded") { EMBEDDED_MODEL } else { "none" }.to_owned(),
            language: None,
            timezone: None,
            fallback: Vec::new(),
            aliases: BTreeMap::new(),
            budget: Budget::default(),
            limits: Limits::default(),
            providers: BTreeMap::new(),
            server: Server::default(),
            search: None,
            mcp: BTreeMap::new(),
            agents: BTreeMap::new(),
            telegram: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// For each agent, on hosted models.
    pub background_tokens_per_day: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { background_tokens_per_day: 100_000 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub steps: NonZeroUsize,
    pub tool_seconds: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: const { NonZeroUsize::new(50).expect("not zero") },
            tool_seconds: const { NonZeroU32::new(120).expect("not zero") },
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    pub listen: String,
}

impl Default for Server {
    fn default() -> Self {
        Self { listen: "127.0.0.1:7779".to_owned() }
    }
}

/// One agent's switches, and what the owner grants it.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentConfig {
    pub learning: bool,
    pub memory: bool,
    pub confidence: bool,
    pub drive: ingrain_drive::Tier,
    pub folders: Vec<PathBuf>,
    pub network: bool,
    pub secrets: Vec<String>,
    pub private_hosts: Vec<String>,
    /// Agents to which it may hand a task.
    pub hands_to: Vec<String>,
    /// Agents whose memory it may recall too.
    pub shared_memory: Vec<String>,
    pub retention_days: Option<u32>,
}

impl Default for AgentConfig {
    fn default() -> Self {
        Self {
            learning: true,
            memory: true,
            confidence: true,
            drive: ingrain_drive::Tier::Off,
            folders: Vec::new(),
            network: false,
            secrets: Vec::new(),
            private_hosts: Vec::new(),
            hands_to: Vec::new(),
            shared_memory: Vec::new(),
            retention_days: None,
        }
    }
}

impl Config {
    pub fn load(home: &Home) -> Result<Self, ServiceError> {
        let file = home.config_file();
        Ok(Self::parse(&read_text(&file)?.unwrap_or_default())
            .map_err(|problem| problem.in_file(file.display()))?)
    }

    pub(crate) fn parse(text: &str) -> Result<Self, Problem> {
        let config: Self = toml::from_str(text).map_err(|error| {
            let line = error
                .span()
                .and_then(|span| text.get(..span.start))
                .map(|before| before.matches('\n').count() + 1);
            Problem { line, ..Problem::new(mistakes::explain(error.message())) }
        })?;
        config.validate()?;
        Ok(config)
    }

    fn validate(&self) -> Result<(), Problem> {
        for (name, agent) in &self.agents {
            AgentName::parse(name).map_err(|error| Problem::new(format!("[agents.{name}]: {error}")))?;
            if let Some(folder) =
                agent.folders.iter().find(|folder| !folder.is_absolute() && !folder.starts_with("~"))
            {
                return Err(Problem::new(complain!(
                    "[agents.{name}]: the folder {} must start with / or ~",
                    "[agents.{name}]：文件夹 {} 必须以 / 或 ~ 开头",
                    folder.display()
                )));
            }
        }
        for (name, server) in &self.mcp {
            server.validate().map_err(|error| Problem::new(format!("[mcp.{name}]: {error}")))?;
        }
        for (name, provider) in &self.providers {
            let in_table = |mistake| Err(Problem::new(format!("[providers.{name}]: {mistake}")));
            if name == "local" || name.contains('/') {
                return in_table(complain!(
                    "choose a name other than `local`, with no slash",
                    "名称不能是 `local`，也不能含有斜杠"
                ));
            }
            if provider.key_env().is_some_and(|variable| !is_variable_name(variable)) {
                return in_table(mistakes::secret_in_config("api_key_env"));
            }
        }
        Ok(())
    }

    /// The language of what the owner reads: as set, or else the locale's.
    pub fn language(&self) -> Language {
        self.language.unwrap_or_else(locale_language)
    }

    /// The same, read line by line, so that a mistake elsewhere in the file is reported in it.
    pub fn language_in(home: &Home) -> Language {
        let text = read_text(&home.config_file()).ok().flatten().unwrap_or_default();
        let top_level = text.lines().map(str::trim).take_while(|line| !line.starts_with('['));
        let mut settings = top_level.filter(|line| line.starts_with("language"));
        settings.find_map(|line| Self::parse(line).ok()?.language).unwrap_or_else(locale_language)
    }

    pub fn agent(&self, name: &AgentName) -> AgentConfig {
        self.agents.get(name.as_str()).cloned().unwrap_or_default()
    }
}

fn locale_language() -> Language {
    let set = |name| std::env::var(name).ok().filter(|locale| !locale.is_empty());
    Language::from_locale(&["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(set).unwrap_or_default())
}

pub(crate) fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
