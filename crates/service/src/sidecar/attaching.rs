//! What a host keeps between turns: its tokens, and a copy of the rules for when it is offline.

use std::collections::BTreeMap;
use std::sync::Arc;

use ingrain_rules::Rule;
use ingrain_store::new_id;
use ingrain_text::truncate;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::Relay;
use crate::{Caller, Service, ServiceError};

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
    /// By their paths in the agent's folder.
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

    /// The rules in force.
    pub async fn rule_files(&self, agent: &str) -> Result<RuleFiles, ServiceError> {
        let (version, rules) = self.rules_in_force(agent).await?;
        let files = rules.iter().map(|rule| rule.to_file().map(|file| (rule.path(), file)));
        Ok(RuleFiles { version, files: files.collect::<Result<_, _>>()? })
    }

    /// With a version, which follows both their files and their statuses.
    pub(super) async fn rules_in_force(&self, agent: &str) -> Result<(String, Vec<Arc<Rule>>), ServiceError> {
        let agent = self.agent(agent).await?;
        let snapshot = agent.files.snapshot().await?;
        let set = agent.rules.as_of(&snapshot).await?;
        let (mut rules, mut version) = (Vec::new(), Sha256::new());
        for (rule, _) in set.iter().filter(|(_, status)| status.is_in_force()) {
            version.update(&rule.id);
            rules.push(rule.clone());
        }
        snapshot.under("rules/").for_each(|(_, file)| version.update(&file.hash));
        Ok((hex::encode(version.finalize()), rules))
    }
}
