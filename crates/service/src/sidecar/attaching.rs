//! What a host keeps between turns: its tokens, and a copy of the rules for when it is offline.

use std::collections::BTreeMap;
use std::sync::Arc;

use ingrain_identity::Soul;
use ingrain_rules::{Rule, RuleSet};
use ingrain_store::{Snapshot, new_id};
use ingrain_text::truncate;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::Relay;
use crate::{Caller, Service, ServiceError};

const SOUL_FILE: &str = "SOUL.md";

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Attaching {
    /// Opens the tokens' names.
    pub host: String,
    /// The senders who are the owner, besides the host's local user.
    #[serde(default)]
    pub owners: Vec<String>,
    /// Issue an agent's token too, which the host's model may see.
    #[serde(default)]
    pub for_model: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Attached {
    pub relay_token: String,
    pub agent_token: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct RuleFiles {
    pub version: String,
    /// By their paths in the agent's folder. Of SOUL.md, only the constraints on replies.
    pub files: BTreeMap<String, String>,
}

impl Service {
    pub async fn attach(
        &self,
        caller: &Caller,
        agent: &str,
        asked: Attaching,
    ) -> Result<Attached, ServiceError> {
        caller.must_be_owner()?;
        let name = new_id(truncate(&asked.host, 40));
        let relay = Relay { agent: agent.to_owned(), local_user: true, owners: asked.owners };
        let relay_token = self.issue_token(&name, Caller::Relay(relay)).await?;
        let agent_token = match asked.for_model {
            true => Some(self.issue_token(&format!("{name}_model"), Caller::Agent(agent.to_owned())).await?),
            false => None,
        };
        Ok(Attached { relay_token, agent_token })
    }

    /// To hold a token is right enough to give it up.
    pub async fn detach(&self, tokens: &Attached) -> Result<(), ServiceError> {
        for token in tokens.agent_token.iter().chain([&tokens.relay_token]) {
            self.give_up_token(token).await?;
        }
        Ok(())
    }

    /// The rules in force, and SOUL.md's constraints on replies.
    pub async fn rule_files(&self, agent: &str) -> Result<RuleFiles, ServiceError> {
        let agent = self.agent(agent).await?;
        let snapshot = agent.files.snapshot().await?;
        let rules = agent.rules.as_of(&snapshot).await?;
        let files = in_force(&rules).map(|rule| rule.to_file().map(|file| (rule.path(), file)));
        let mut files: BTreeMap<_, _> = files.collect::<Result<_, _>>()?;
        files.extend(reply_constraints(&snapshot).map(|text| (SOUL_FILE.to_owned(), text)));
        Ok(RuleFiles { version: version(&snapshot, &rules), files })
    }

    pub(super) async fn rules_version(&self, agent: &str) -> Result<String, ServiceError> {
        let agent = self.agent(agent).await?;
        let snapshot = agent.files.snapshot().await?;
        let rules = agent.rules.as_of(&snapshot).await?;
        Ok(version(&snapshot, &rules))
    }
}

fn in_force(rules: &RuleSet) -> impl Iterator<Item = &Arc<Rule>> {
    rules.iter().filter(|(_, status)| status.is_in_force()).map(|(rule, _)| rule)
}

/// Follows both the files and the rules' statuses.
fn version(snapshot: &Snapshot, rules: &RuleSet) -> String {
    let mut version = Sha256::new();
    in_force(rules).for_each(|rule| version.update(&rule.id));
    let files = snapshot.under("rules/").chain(snapshot.under(SOUL_FILE));
    files.for_each(|(_, file)| version.update(&file.hash));
    hex::encode(version.finalize())
}

/// As a SOUL.md of their own. The rest of the file is private, and may name a model that a host lacks.
fn reply_constraints(snapshot: &Snapshot) -> Option<String> {
    let soul = Soul::parse(&snapshot.files.get(SOUL_FILE)?.text).ok()?;
    let items: Vec<String> = soul.reply_limits.iter().map(|limit| format!("- {}\n", limit.text)).collect();
    (!items.is_empty()).then(|| format!("## Constraints\n\n{}", items.concat()))
}
