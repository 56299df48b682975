//! Anchors, predictions and the shared event log, as each caller may use them.

mod events;
mod predictions;

use std::sync::Arc;

use ingrain_agent::{Agent, Extension};
use ingrain_awareness::{Anchor, Anchors, Awareness, Layer, Scoring, SessionDistilled};
use ingrain_identity::AgentName;
use ingrain_store::Job;
use serde_json::Value;

pub use events::{EventStream, EventsImported};

use crate::{Caller, ErrorKind, Service, ServiceError};

impl Service {
    /// The agent that an `agent_id` names, if the caller may act as it. For the owner, a new name makes one.
    pub async fn agent_for(&self, caller: &Caller, agent_id: &str) -> Result<Arc<Agent>, ServiceError> {
        let name = AgentName::parse(agent_id)?;
        caller.may_use(name.as_str())?;
        match self.agent(name.as_str()).await {
            Err(unknown) if unknown.kind == ErrorKind::NotFound && caller.must_be_owner().is_ok() => {
                match self.new_agent(name.as_str(), None).await {
                    // Another request may have made it meanwhile.
                    Err(refusal) => self.agent(name.as_str()).await.map_err(|_| refusal),
                    made => made,
                }
            }
            found => found,
        }
    }

    pub async fn anchor(&self, caller: &Caller, agent: &str) -> Result<Anchor, ServiceError> {
        let agent = self.agent_for(caller, agent).await?;
        Ok(Anchors::of(&agent).get().await?)
    }

    /// A null `value` removes the key.
    pub async fn set_anchor(
        &self,
        caller: &Caller,
        agent: &str,
        layer: Layer,
        key: &str,
        value: Value,
    ) -> Result<Anchor, ServiceError> {
        let agent = self.agent_for(caller, agent).await?;
        let anchors = Anchors::of(&agent);
        anchors.set(layer, key, value).await?;
        Ok(anchors.get().await?)
    }

    /// With no `session_events`, it distils what is new in the agent's log and conversations.
    pub async fn distill_session(
        &self,
        caller: &Caller,
        agent: &str,
        session_events: &[Value],
    ) -> Result<SessionDistilled, ServiceError> {
        let agent = self.agent_for(caller, agent).await?;
        let agent = self.remembering_agent(agent.name.as_str()).await?;
        Ok(ingrain_awareness::distill(&agent, session_events).await?)
    }

    pub(crate) fn awareness_extension(&self, name: &AgentName) -> Option<Arc<dyn Extension>> {
        let (service, name) = (Arc::downgrade(&self.0), name.clone());
        let find_agent = move || {
            let found =
                service.upgrade().and_then(|shared| shared.agents.lock().get(&name).map(Arc::downgrade));
            found.unwrap_or_default()
        };
        Some(Arc::new(Awareness::new(self.0.lessons.clone(), find_agent)))
    }

    pub(crate) fn awareness_jobs(&self, agent: &Arc<Agent>) -> Vec<Arc<dyn Job>> {
        vec![Arc::new(Scoring(agent.clone()))]
    }
}
