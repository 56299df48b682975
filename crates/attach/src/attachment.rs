//! What is kept in the home of each attached host.

use std::path::PathBuf;

use ingrain_service::Home;
use ingrain_service::sidecar::Attached;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::{Host, Made, disk};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub agent: String,
    /// Absent where the agent lives in this home.
    pub url: Option<String>,
    pub owners: Vec<String>,
    /// Nothing that is said in these leaves the host.
    pub excluded: Vec<PathBuf>,
    pub settings_file: PathBuf,
    pub(crate) tokens: Attached,
    /// The tokens were issued for this host, and not given by the user.
    pub(crate) owns_tokens: bool,
    pub(crate) created_file: bool,
    pub(crate) made: Vec<Made>,
}

impl Attachment {
    pub fn of(home: &Home, host: Host) -> Result<Option<Self>> {
        disk::read_json(&Folder::of(home, host).attachment())
    }

    /// The one part of the home that is open to tools: the drive looks for evidence there.
    pub(crate) fn workspace(&self, home: &Home) -> PathBuf {
        home.path().join("agents").join(&self.agent).join("workspace")
    }

    pub(crate) fn route(&self, name: &str) -> String {
        format!(
            "/v1/agents/{}/{name}",
            self.agent.replace('%', "%25").replace('?', "%3F").replace('#', "%23")
        )
    }
}

#[derive(Clone)]
pub(crate) struct Folder(pub PathBuf);

impl Folder {
    pub fn of(home: &Home, host: Host) -> Self {
        Self(home.path().join("attached").join(host.name()))
    }

    pub fn attachment(&self) -> PathBuf {
        self.0.join("attachment.json")
    }

    pub fn cached_rules(&self) -> PathBuf {
        self.0.join("rules.json")
    }

    /// Turns that are under way.
    pub fn sessions(&self) -> PathBuf {
        self.0.join("sessions")
    }

    /// Turns that the agent has yet to get.
    pub fn queue(&self) -> PathBuf {
        self.0.join("queue")
    }

    /// Written when the agent was too slow.
    pub fn slow_mark(&self) -> PathBuf {
        self.0.join("slow")
    }

    /// Written when the owner was told of a trouble.
    pub fn told_mark(&self) -> PathBuf {
        self.0.join("told")
    }
}
