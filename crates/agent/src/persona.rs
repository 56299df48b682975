use std::path::PathBuf;
use std::sync::Arc;

use ingrain_identity::{ReplyLimit, Soul, ToolLimits};
use ingrain_rules::{Rule, Tier};
use ingrain_store::Snapshot;
use ingrain_text::Problem;
use ingrain_tools::{Access, Toolbox};

use crate::{Agent, AgentError, memory_tools, task};

const SOUL_FILE: &str = "SOUL.md";

/// Who the agent is, as its files now say.
pub struct Persona {
    pub soul: Soul,
    /// As `provider/model`.
    pub model: String,
    pub(crate) soul_hash: String,
    pub(crate) toolbox: Toolbox,
    /// Its constraints on replies, each under the file's name.
    pub(crate) rules: Vec<Arc<Rule>>,
}

/// A ban always holds. A length or a language yields to what a message asks for, such as a translation.
fn rules_of(soul: &Soul) -> Vec<Arc<Rule>> {
    let rule = |limit: &ReplyLimit| Rule {
        id: SOUL_FILE.to_owned(),
        tier: if limit.is_ban() { Tier::Constitution } else { Tier::Experience },
        text: limit.text.clone(),
        checks: limit.checks.clone(),
        ..Rule::default()
    };
    let mut rules: Vec<_> = soul.reply_limits.iter().map(rule).map(Arc::new).collect();
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.tier));
    rules
}

impl Agent {
    pub async fn persona(&self) -> Result<Arc<Persona>, AgentError> {
        self.persona_as_of(&*self.files.snapshot().await?)
    }

    /// For reflection and summaries.
    pub async fn light_model(&self) -> Result<String, AgentError> {
        match &self.settings.light_model {
            Some(model) => Ok(model.clone()),
            None => Ok(self.persona().await?.model.clone()),
        }
    }

    /// The time where the agent is.
    pub fn local_now(&self, persona: &Persona) -> jiff::ZonedDateTime {
        let zone = persona.soul.timezone.clone().or_else(|| self.settings.timezone.clone());
        self.foundation.store.now().to_zoned_datetime(zone.unwrap_or_else(jiff::tz::TimeZone::system))
    }

    pub(crate) fn persona_as_of(&self, snapshot: &Snapshot) -> Result<Arc<Persona>, AgentError> {
        let mut known = self.persona.lock();
        if let Some((_, persona)) = known.as_ref().filter(|(version, _)| *version == snapshot.version) {
            return Ok(persona.clone());
        }
        let persona = Arc::new(self.read_persona(snapshot)?);
        *known = Some((snapshot.version, persona.clone()));
        Ok(persona)
    }

    pub(crate) fn read_persona(&self, snapshot: &Snapshot) -> Result<Persona, AgentError> {
        let located = |problem: Problem| problem.in_file(self.settings.folder.join(SOUL_FILE).display());
        let Some(file) = snapshot.files.get(SOUL_FILE) else {
            let unread = snapshot
                .problems
                .iter()
                .find(|problem| problem.file.as_deref().is_some_and(|file| file.ends_with(SOUL_FILE)));
            let missing =
                || Problem::new("the file is missing; write one, or bring it back with `ingrain undo`");
            return Err(located(unread.cloned().unwrap_or_else(missing)).into());
        };
        let soul = Soul::parse(&file.text).map_err(located)?;
        let gateway = &self.foundation.gateway;
        let model = match &soul.model {
            Some(field) => gateway
                .resolve(&field.value)
                .map_err(|error| located(Problem::new(error.to_string()).at_line(field.line)))?,
            None => gateway.resolve(&self.settings.model)?,
        };
        let toolbox = self.toolbox(self.settings.access.clone(), &soul.limits, &model)?;
        Ok(Persona { rules: rules_of(&soul), soul, model, soul_hash: file.hash.clone(), toolbox })
    }

    fn toolbox(&self, access: Access, limits: &ToolLimits, model: &str) -> Result<Toolbox, AgentError> {
        let mut toolbox = Toolbox::new(access, limits).map_err(|error| Problem::new(error.to_string()))?;
        // A small model calls tools by mistake, and these are the ones that code can stand in for.
        if !self.foundation.gateway.info(model)?.small {
            toolbox.extend([task::tool(self.foundation.store.clone())]);
            if self.settings.memory {
                toolbox.extend(memory_tools::all(&self.memory));
            }
        }
        Ok(toolbox)
    }

    /// This agent's tools, reaching only what `delegator` has been granted too.
    pub(crate) fn toolbox_within(
        &self,
        own: &Persona,
        delegator: &Self,
        theirs: &Persona,
    ) -> Result<Toolbox, AgentError> {
        let (mut access, other) = (self.settings.access.clone(), &delegator.settings.access);
        let inner = |folder: &PathBuf, outer: &[PathBuf]| outer.iter().any(|outer| folder.starts_with(outer));
        let ours = access.folders.iter().filter(|folder| inner(folder, &other.folders));
        access.folders = ours
            .chain(other.folders.iter().filter(|folder| inner(folder, &access.folders)))
            .cloned()
            .collect();
        access.network &= other.network;
        access.secrets.retain(|secret| other.secrets.contains(secret));
        access.private_hosts.retain(|host| other.private_hosts.contains(host));
        let mut limits = own.soul.limits.clone();
        limits.protected.extend(theirs.soul.limits.protected.iter().cloned());
        self.toolbox(access, &limits, &own.model)
    }
}
