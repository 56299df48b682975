use std::sync::Arc;

use ingrain_agent::Extension;
use ingrain_identity::AgentName;
use ingrain_store::Job;

use crate::Service;

impl Service {
    pub(crate) fn awareness_extension(&self, _: &AgentName) -> Option<Arc<dyn Extension>> {
        None
    }

    pub(crate) fn awareness_jobs(&self, _: &Arc<ingrain_agent::Agent>) -> Vec<Arc<dyn Job>> {
        Vec::new()
    }
}
