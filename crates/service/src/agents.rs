//! An agent is a folder with a SOUL.md, found and wired on first use.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use ingrain_agent::{Agent, AgentSettings, TurnRecord};
use ingrain_identity::{AgentName, starter_soul};
use ingrain_memory::Said;
use ingrain_rules::Tier;
use ingrain_text::{complain, nearest, preview};
use ingrain_tools::{Access, Search};
use jiff::Timestamp;
use serde::Serialize;

use crate::config::AgentConfig;
use crate::home::{IfPresent, create_folder, failed_at, with_home_expanded, write_private};
use crate::{ErrorKind, Service, ServiceError};

pub const DEFAULT_AGENT: &str = "main";
/// How many of the latest turns are looked through for conversations.
const RECENT_TURNS: usize = 500;

#[derive(Clone, Debug, Default, Serialize)]
pub struct AgentSummary {
    pub name: String,
    pub model: Option<String>,
    pub rules: usize,
    pub constraints: Vec<ConstraintSummary>,
    /// Why it cannot answer at present.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ConstraintSummary {
    pub text: String,
    /// By code, rather than by the prompt alone.
    pub enforced: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct ConversationSummary {
    pub id: String,
    pub last_turn_at: Timestamp,
    pub opening: String,
}

impl Service {
    pub async fn agent(&self, name: &str) -> Result<Arc<Agent>, ServiceError> {
        let Ok(name) = AgentName::parse(name) else { return Err(self.unknown_agent(name).await) };
        // Wherever the folder has gone, a missing one must not be filled again by a stale agent.
        let has_folder = self.home().agent_folder(&name).is_dir();
        if let Some(agent) = self.0.agents.lock().get(&name).filter(|_| has_folder) {
            return Ok(agent.clone());
        }
        if !self.has_soul(&name) && !self.store().agents().await?.iter().any(|known| known == name.as_str()) {
            if name.as_str() != DEFAULT_AGENT {
                return Err(self.unknown_agent(name.as_str()).await);
            }
            self.write_soul(&name, None)?;
        }
        let folder = self.home().agent_folder(&name);
        for part in ["workspace", Tier::Constitution.folder(), Tier::Experience.folder()] {
            create_folder(&folder.join(part))?;
        }
        let agent = self
            .0
            .agents
            .lock()
            .entry(name.clone())
            .or_insert_with(|| Arc::new(self.wire(name.clone())))
            .clone();
        for other in self.config().agent(&name).shared_memory {
            agent.memory.share_from(Box::pin(self.agent(&other)).await?.memory.clone());
        }
        Ok(agent)
    }

    fn has_soul(&self, name: &AgentName) -> bool {
        self.home().agent_folder(name).join("SOUL.md").exists()
    }

    fn write_soul(&self, name: &AgentName, model: Option<&str>) -> Result<(), ServiceError> {
        let folder = self.home().agent_folder(name);
        create_folder(&folder)?;
        let called = if name.as_str() == DEFAULT_AGENT { "Ingrain" } else { name.as_str() };
        write_private(&folder.join("SOUL.md"), &starter_soul(called, self.language(), model), IfPresent::Keep)
    }

    async fn unknown_agent(&self, name: &str) -> ServiceError {
        let names = self.agent_names().await.unwrap_or_default();
        let nearest = nearest(name, names.iter().map(String::as_str)).unwrap_or(DEFAULT_AGENT);
        let name = preview(name, 80);
        let message = complain!(
            "there is no agent `{name}`; the nearest is `{nearest}`, and `ingrain agents new NAME` makes one",
            "没有智能体 `{name}`；最接近的是 `{nearest}`，也可用 `ingrain agents new NAME` 新建"
        );
        ServiceError::new(ErrorKind::NotFound, message)
    }

    fn wire(&self, name: AgentName) -> Agent {
        let (config, own) = (self.config(), self.config().agent(&name));
        let settings = AgentSettings {
            folder: self.home().agent_folder(&name),
            model: config.model.clone(),
            light_model: config.light_model.clone(),
            language: self.language(),
            timezone: config.timezone.clone(),
            learning: own.learning,
            memory: own.memory,
            confidence: own.confidence,
            max_steps: config.limits.steps.get(),
            access: self.access(&name, &own),
        };
        let extensions = self.extensions(&name, &own);
        Agent::new(name, settings, self.0.foundation.clone(), extensions)
    }

    fn access(&self, name: &AgentName, own: &AgentConfig) -> Access {
        let folder = self.home().agent_folder(name);
        let search = self.config().search.clone();
        Access {
            folders: own.folders.iter().map(|folder| with_home_expanded(folder)).collect(),
            readable: vec![folder.join("skills")],
            network: own.network,
            secrets: own.secrets.iter().filter_map(|name| Some((name.clone(), self.secret(name)?))).collect(),
            private_hosts: own.private_hosts.clone(),
            search: search.map(|settings| Search {
                key: settings.api_key_env.as_ref().and_then(|name| self.secret(name)),
                settings,
            }),
            tool_timeout: Duration::from_secs(self.config().limits.tool_seconds.get().into()),
            ..Access::new(folder.join("workspace"), self.home().path())
        }
    }

    /// Sorted, with the default agent among them.
    pub async fn agent_names(&self) -> Result<Vec<String>, ServiceError> {
        let folder = self.home().agents_folder();
        let entries = std::fs::read_dir(&folder).map_err(failed_at(&folder))?;
        let here = entries.flatten().filter_map(|entry| AgentName::parse(entry.file_name().to_str()?).ok());
        let mut names: BTreeSet<String> =
            here.filter(|name| self.has_soul(name)).map(|name| name.to_string()).collect();
        names.extend(self.store().agents().await?);
        names.insert(DEFAULT_AGENT.to_owned());
        Ok(names.into_iter().collect())
    }

    pub async fn agents(&self) -> Result<Vec<AgentSummary>, ServiceError> {
        let mut summaries = Vec::new();
        for name in self.agent_names().await? {
            let agent = self.agent(&name).await?;
            let mut summary = AgentSummary {
                name,
                rules: agent.rules.current().await?.iter().count(),
                ..AgentSummary::default()
            };
            match agent.persona().await {
                Ok(persona) => {
                    let constraints = persona.soul.constraints.iter();
                    summary.model = Some(persona.model.clone());
                    summary.constraints = constraints
                        .map(|it| ConstraintSummary { text: it.text.clone(), enforced: it.enforced })
                        .collect();
                }
                Err(error) => summary.problem = Some(error.to_string()),
            }
            summaries.push(summary);
        }
        Ok(summaries)
    }

    pub async fn new_agent(&self, name: &str, model: Option<&str>) -> Result<Arc<Agent>, ServiceError> {
        let name = AgentName::parse(name)?;
        let is_same = |known: &String| known.to_lowercase() == name.as_str().to_lowercase();
        if let Some(known) = self.agent_names().await?.into_iter().find(is_same) {
            return Err(ServiceError::new(
                ErrorKind::Conflict,
                complain!("there is already an agent `{known}`", "智能体 `{known}` 已存在"),
            ));
        }
        model.map(|model| self.0.foundation.gateway.resolve(model)).transpose()?;
        self.write_soul(&name, model)?;
        let agent = self.agent(name.as_str()).await?;
        agent.persona().await?;
        Ok(agent)
    }

    /// The agent's recent conversations in one channel, the latest first.
    pub async fn conversations(
        &self,
        agent: &str,
        channel: &str,
        limit: usize,
    ) -> Result<Vec<ConversationSummary>, ServiceError> {
        let agent = self.agent(agent).await?;
        let events = || self.store().events().agent(agent.name.as_str());
        let mut found: Vec<ConversationSummary> = Vec::new();
        for turn in events().newest_first().limit(RECENT_TURNS).fetch::<TurnRecord>().await? {
            let id = turn.conversation.unwrap_or_default();
            if turn.event.channel == channel
                && found.len() < limit
                && !found.iter().any(|known| known.id == id)
            {
                let first = events().conversation(&id).limit(1).fetch::<Said>().await?.pop();
                let opening = first.map(|said| preview(said.event.message.text(), 60)).unwrap_or_default();
                found.push(ConversationSummary { id, last_turn_at: turn.at, opening });
            }
        }
        Ok(found)
    }
}
