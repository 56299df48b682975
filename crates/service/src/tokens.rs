//! Who is calling, and what they may do.

use ingrain_store::State;
use ingrain_text::{Origin, complain, fold};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::home::{IfPresent, read_text, write_private};
use crate::{COMMANDS, ErrorKind, Service, ServiceError};

const OWNER: &str = "owner";
const AGENT: &str = "agent";
const RELAY: &str = "relay";
/// Senders that are nobody's name, and so never the owner's.
const NOT_THE_OWNER: [&str; 3] = ["guest", "schedule", "subagent"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    Owner,
    /// May act as this one agent. Its text is the agent's, and teaches nothing.
    Agent(String),
    /// May do what an agent's token may, and pass on people's words.
    Relay(Relay),
}

/// Kept under the hash of its token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relay {
    pub agent: String,
    /// Words that come with no sender are those of the host's one local user, the owner.
    pub local_user: bool,
    /// The senders who are the owner.
    pub owners: Vec<String>,
}

impl State for Relay {
    const TOPIC: &'static str = "relay";
}

impl Caller {
    /// Of the caller's own text.
    pub fn origin(&self) -> Origin {
        if *self == Self::Owner { Origin::Owner } else { Origin::Agent }
    }

    /// Of words that the caller passes on from `sender`.
    pub fn speaker(&self, sender: Option<&str>) -> Origin {
        let sender = sender.map(|sender| fold(sender.trim())).filter(|sender| !sender.is_empty());
        let is_owner = match (self, sender) {
            (_, Some(sender)) if NOT_THE_OWNER.contains(&sender.as_str()) => false,
            (Self::Owner | Self::Agent(_), _) => return self.origin(),
            (Self::Relay(relay), None) => relay.local_user,
            (Self::Relay(relay), Some(sender)) => {
                relay.owners.iter().any(|owner| fold(owner.trim()) == sender)
            }
        };
        if is_owner { Origin::Owner } else { Origin::Guest }
    }

    /// The one agent that the token is for.
    pub fn agent(&self) -> Option<&str> {
        match self {
            Self::Owner => None,
            Self::Agent(agent) | Self::Relay(Relay { agent, .. }) => Some(agent),
        }
    }

    /// Opens the stored ids of its conversations, so that no id leads to a more trusted caller's.
    pub fn namespace(&self) -> &'static str {
        match self {
            Self::Owner => "",
            Self::Agent(_) => "agent-token:",
            Self::Relay(_) => "relay-token:",
        }
    }

    pub fn may_use(&self, agent: &str) -> Result<(), ServiceError> {
        match self.agent() {
            Some(own) if own != agent => Err(ServiceError::new(
                ErrorKind::Forbidden,
                complain!("this token is for the agent `{own}` alone", "此令牌只能用于智能体 `{own}`"),
            )),
            _ => Ok(()),
        }
    }

    /// A relay passes on the owner's words, but not the commands that approve or take back.
    pub fn may_say(&self, message: &str) -> Result<(), ServiceError> {
        let typed = message.trim().strip_prefix(['/', '／']).and_then(|rest| rest.split_whitespace().next());
        let typed = fold(typed.unwrap_or_default());
        let is_command = typed != "correct" && COMMANDS.iter().any(|command| command.name == typed);
        if is_command && matches!(self, Self::Relay(_)) { self.must_be_owner() } else { Ok(()) }
    }

    pub fn must_be_owner(&self) -> Result<(), ServiceError> {
        let refusal = || {
            ServiceError::new(
                ErrorKind::Forbidden,
                complain!(
                    "only the owner's token may do this; `ingrain token` prints it",
                    "只有主人的令牌可以这样做；运行 `ingrain token` 可查看"
                ),
            )
        };
        (*self == Self::Owner).then_some(()).ok_or_else(refusal)
    }
}

pub(crate) fn new_secret() -> Result<String, ServiceError> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|error| ServiceError::new(ErrorKind::Internal, error))?;
    Ok(hex::encode(bytes))
}

fn new_token() -> Result<String, ServiceError> {
    Ok(format!("ing_{}", new_secret()?))
}

pub(crate) fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

impl Service {
    /// `INGRAIN_TOKEN`, or else the home's token file, which is read each time so that a new token
    /// shuts out the old one at once.
    pub fn owner_token(&self) -> Result<String, ServiceError> {
        if let Some(token) = self.secret("INGRAIN_TOKEN").filter(|token| !token.trim().is_empty()) {
            return Ok(token.trim().to_owned());
        }
        let file = self.home().token_file();
        match read_text(&file)? {
            Some(token) if !token.trim().is_empty() => Ok(token.trim().to_owned()),
            found => {
                write_private(
                    &file,
                    &(new_token()? + "\n"),
                    if found.is_some() { IfPresent::Replace } else { IfPresent::Keep },
                )?;
                Ok(read_text(&file)?.unwrap_or_default().trim().to_owned())
            }
        }
    }

    pub fn rotate_owner_token(&self) -> Result<String, ServiceError> {
        if self.secret("INGRAIN_TOKEN").is_some() {
            return Err(ServiceError::new(
                ErrorKind::Conflict,
                complain!(
                    "INGRAIN_TOKEN sets the token; change that variable instead",
                    "令牌由 INGRAIN_TOKEN 指定；请直接修改该变量"
                ),
            ));
        }
        write_private(&self.home().token_file(), &(new_token()? + "\n"), IfPresent::Replace)?;
        self.owner_token()
    }

    /// A token that is shown this once: only its hash is kept.
    pub async fn issue_token(&self, name: &str, caller: Caller) -> Result<String, ServiceError> {
        let token = new_token()?;
        match caller {
            Caller::Owner => self.store().add_token(&hash(&token), name, OWNER, None).await?,
            Caller::Agent(agent) => {
                let agent = self.agent(&agent).await?;
                self.store().add_token(&hash(&token), name, AGENT, Some(agent.name.as_str())).await?;
            }
            Caller::Relay(relay) => {
                let (agent, key) = (self.agent(&relay.agent).await?.name.to_string(), hash(&token));
                self.store().add_token(&key, name, RELAY, Some(&agent)).await?;
                let relay = Relay { agent, ..relay };
                self.store()
                    .write(|tx| Box::pin(async move { tx.put_state("", &key, &relay).await }))
                    .await?;
            }
        }
        Ok(token)
    }

    pub async fn authenticate(&self, token: Option<&str>) -> Result<Caller, ServiceError> {
        let refusal = || {
            let message = complain!(
                "send `Authorization: Bearer TOKEN` with a valid token; `ingrain token` prints the owner's",
                "请在 `Authorization: Bearer TOKEN` 中提供有效的令牌；运行 `ingrain token` 可查看主人的令牌"
            );
            ServiceError::new(ErrorKind::Unauthenticated, message)
        };
        // Comparing hashes leaks nothing of the token through timing.
        let given = hash(token.map(str::trim).filter(|token| !token.is_empty()).ok_or_else(refusal)?);
        if given == hash(&self.owner_token()?) {
            return Ok(Caller::Owner);
        }
        let known = self.store().find_token(&given).await?.ok_or_else(refusal)?;
        match (known.kind.as_str(), known.agent) {
            (OWNER, _) => Ok(Caller::Owner),
            (AGENT, Some(agent)) => Ok(Caller::Agent(agent)),
            (RELAY, _) => self.store().state("", &given).await?.map(Caller::Relay).ok_or_else(refusal),
            _ => Err(refusal()),
        }
    }

    /// Shuts out the issued token itself, where `revoke_token` takes its name.
    pub async fn give_up_token(&self, token: &str) -> Result<(), ServiceError> {
        let key = hash(token.trim());
        if let Some(known) = self.store().find_token(&key).await? {
            self.store().revoke_token(&known.name).await?;
            self.store()
                .write(|tx| Box::pin(async move { tx.remove_state::<Relay>("", &key).await }))
                .await?;
        }
        Ok(())
    }
}
