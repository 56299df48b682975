//! What an import will write, and the home as it will then be.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use ingrain_identity::AgentName;
use ingrain_intentions::Schedule;
use ingrain_store::State;
use ingrain_text::{Language, Problem, fold, say};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item, Table};

use super::database::Stored;
use super::report::{Fate, Finding, OpenClawImported, Part};
use super::source::Source;
use crate::home::read_text;
use crate::{Config, Service, ServiceError};

pub struct Plan<'a> {
    pub service: &'a Service,
    pub language: Language,
    pub source: Source,
    pub stored: Stored,
    /// config.toml, with the owner's text.
    pub document: DocumentMut,
    /// OpenClaw's own, from its `.env` and its settings.
    pub variables: HashMap<String, String>,
    pub old_secrets: HashMap<String, String>,
    pub new_secrets: BTreeMap<String, String>,
    /// Our name for each of OpenClaw's providers that has been met, if it can be used.
    pub providers: HashMap<String, Option<String>>,
    /// The home's agents.
    pub residents: BTreeMap<String, Resident>,
    pub arrivals: Vec<Arrival>,
    pub report: OpenClawImported,
}

pub struct Resident {
    /// Whether any turn or command has used it.
    pub has_history: bool,
    pub brought: Brought,
}

/// What earlier imports gave an agent, so that nothing the owner has since removed comes back.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Brought(BTreeSet<String>);

impl State for Brought {
    const TOPIC: &'static str = "imported";
}

impl Brought {
    pub const KEY: &'static str = "openclaw";

    /// Notes the item, and says whether it is new.
    pub fn add(&mut self, item: &str) -> bool {
        self.0.insert(hex::encode(Sha256::digest(item)))
    }
}

/// What one agent gets.
pub struct Arrival {
    pub name: AgentName,
    pub soul: Option<String>,
    pub files: Vec<NewFile>,
    pub tasks: Vec<Task>,
    pub brought: Brought,
}

pub struct Task {
    /// What a later import knows it by.
    pub key: String,
    pub text: String,
    pub schedule: Schedule,
}

pub struct NewFile {
    pub path: String,
    pub bytes: Vec<u8>,
    pub is_program: bool,
}

impl<'a> Plan<'a> {
    pub async fn begin(service: &'a Service, source: Source) -> Result<Self, ServiceError> {
        let (home, store) = (service.home(), service.store());
        let written = read_text(&home.config_file())?.unwrap_or_default();
        let unreadable = |error| Problem::new(format!("{error}")).in_file(home.config_file().display());
        let (used, mut residents) = (store.agents().await?, BTreeMap::new());
        for name in service.agent_names().await? {
            let has_history = used.contains(&name);
            if has_history {
                // On another node, the folder may not hold the agent's files yet.
                service.agent(&name).await?.files.snapshot().await?;
            }
            let brought = store.state(&name, Brought::KEY).await?.unwrap_or_default();
            residents.insert(name, Resident { has_history, brought });
        }
        Ok(Self {
            service,
            language: service.language(),
            source,
            stored: Stored::default(),
            document: written.parse::<DocumentMut>().map_err(unreadable)?,
            variables: HashMap::new(),
            old_secrets: home.secrets()?,
            new_secrets: BTreeMap::new(),
            providers: HashMap::new(),
            residents,
            arrivals: Vec::new(),
            report: OpenClawImported::default(),
        })
    }

    pub fn config(&self) -> Result<Config, Problem> {
        Config::parse(&self.document.to_string()).map_err(|problem| {
            Problem::new(say!(
                self.language,
                "it would make config.toml invalid: {}",
                "导入会使 config.toml 无效：{}",
                problem.message
            ))
        })
    }

    /// Some file systems cannot tell `Luna` from `luna`.
    pub fn name_here(&self, id: &AgentName) -> AgentName {
        let same = self.residents.keys().find(|name| fold(name) == fold(id.as_str()));
        same.and_then(|name| AgentName::parse(name).ok()).unwrap_or_else(|| id.clone())
    }

    /// An entry of one of config.toml's tables, such as a provider.
    pub fn setting(&self, section: &str, name: &str) -> Option<&Item> {
        self.document.get(section)?.get(name)
    }

    pub fn add_setting(&mut self, section: &str, name: &str, item: Item) {
        let mut unnamed = Table::new();
        unnamed.set_implicit(true);
        if let Some(table) = self.document.entry(section).or_insert(Item::Table(unnamed)).as_table_like_mut()
        {
            table.insert(name, item);
        }
    }

    pub fn tell(
        &mut self,
        fate: Fate,
        part: Part,
        agent: Option<&AgentName>,
        name: &str,
        detail: impl Into<String>,
    ) {
        let (agent, detail) = (agent.map(ToString::to_string), detail.into());
        self.report.findings.push(Finding { fate, part, agent, name: name.to_owned(), detail });
    }
}

/// `name`, and then `name` with 2, 3 and so on, until one suits.
pub fn first_suitable(name: &str, joint: char, suits: impl Fn(&str) -> bool) -> String {
    let numbered = (2..u32::MAX).map(|number| format!("{name}{joint}{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| suits(name)).unwrap_or_default()
}
