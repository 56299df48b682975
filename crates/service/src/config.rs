//! config.toml. Every key is optional, and an unknown one is an error.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ingrain_identity::AgentName;
use ingrain_mcp::McpSettings;
use ingrain_model::ProviderSettings;
use ingrain_text::{Language, Problem, nearest};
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
    pub steps: std::num::NonZeroUsize,
    pub tool_seconds: std::num::NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: const { std::num::NonZeroUsize::new(50).expect("not zero") },
            tool_seconds: const { std::num::NonZeroU32::new(120).expect("not zero") },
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
            Problem { line, ..Problem::new(explain(error.message())) }
        })?;
        for (name, agent) in &config.agents {
            AgentName::parse(name).map_err(|error| Problem::new(format!("[agents.{name}]: {error}")))?;
            if let Some(folder) =
                agent.folders.iter().find(|folder| !folder.is_absolute() && !folder.starts_with("~"))
            {
                return Err(Problem::new(format!(
                    "[agents.{name}]: the folder {} must start with / or ~",
                    folder.display()
                )));
            }
        }
        for (name, server) in &config.mcp {
            server.validate().map_err(|error| Problem::new(format!("[mcp.{name}]: {error}")))?;
        }
        if let Some(name) = config.providers.keys().find(|name| *name == "local" || name.contains('/')) {
            return Err(Problem::new(format!(
                "[providers.{name}]: choose a name other than `local`, with no slash"
            )));
        }
        Ok(config)
    }

    /// The language of what the owner reads: as set, or else the locale's.
    pub fn language(&self) -> Language {
        let locale = || {
            ["LC_ALL", "LC_MESSAGES", "LANG"]
                .iter()
                .filter_map(|name| std::env::var(name).ok())
                .find(|value| !value.is_empty())
        };
        self.language.unwrap_or_else(|| Language::from_locale(&locale().unwrap_or_default()))
    }

    pub fn agent(&self, name: &AgentName) -> AgentConfig {
        self.agents.get(name.as_str()).cloned().unwrap_or_default()
    }
}

/// Serde lists every known key; the owner wants the one that they meant.
fn explain(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match (message.starts_with("unknown field"), names.next()) {
        (true, Some(key)) => format!(
            "unknown key `{key}`; the nearest known one is `{}`",
            nearest(key, names).unwrap_or_default()
        ),
        _ => ingrain_text::redact(message.trim()).into_owned(),
    }
}
