//! The drive's use cases. They work on request whatever the agent's tier.

mod background;
mod import;
mod wording;

use ingrain_drive::{
    CycleReport, Drive, GateReport, Levels, Resolution, Resolved, Satisfied, Satisfy, Status,
};
use jiff::Timestamp;

pub use import::NeedsImported;

use crate::{Caller, Service, ServiceError};

impl Service {
    pub async fn drive(&self, agent: &str) -> Result<Drive, ServiceError> {
        let agent = self.agent(agent).await?;
        let tier = self.config().agent(&agent.name).drive;
        Ok(Drive::open(agent, self.home().path(), tier).await?)
    }

    pub async fn drive_status(&self, agent: &str) -> Result<Status, ServiceError> {
        Ok(self.drive(agent).await?.status().await?)
    }

    /// For a chart: oldest first, ending with the present.
    pub async fn drive_history(&self, agent: &str, since: Timestamp) -> Result<Vec<Levels>, ServiceError> {
        Ok(self.drive(agent).await?.history(since).await?)
    }

    pub async fn drive_gate(&self, agent: &str) -> Result<GateReport, ServiceError> {
        Ok(self.drive(agent).await?.gate().await?)
    }

    /// Only proposes, and calls no model.
    pub async fn drive_cycle(&self, agent: &str, seed: Option<u64>) -> Result<CycleReport, ServiceError> {
        Ok(self.drive(agent).await?.cycle(seed).await?)
    }

    /// The owner's alone.
    pub async fn drive_satisfy(
        &self,
        caller: &Caller,
        agent: &str,
        satisfy: Satisfy,
    ) -> Result<Satisfied, ServiceError> {
        Ok(self.drive(agent).await?.satisfy(caller.origin(), satisfy).await?)
    }

    /// Brings evidence for a pending action, or ends it otherwise.
    pub async fn drive_resolve(
        &self,
        caller: &Caller,
        agent: &str,
        id: u64,
        resolution: Resolution,
    ) -> Result<Resolved, ServiceError> {
        Ok(self.drive(agent).await?.resolve(caller.origin(), id, resolution).await?)
    }

    /// Has the agent carry out one pending action, or all. Only the owner may spend tokens this way.
    pub async fn drive_run(
        &self,
        caller: &Caller,
        agent: &str,
        id: Option<u64>,
    ) -> Result<Vec<Resolved>, ServiceError> {
        Ok(self.drive(agent).await?.run(caller.origin(), id).await?)
    }
}
