use std::sync::Arc;

use ingrain_agent::Extension;
use ingrain_identity::AgentName;
use tokio_util::sync::CancellationToken;

use crate::Service;

impl Service {
    pub(crate) fn drive_extension(&self, _: &AgentName) -> Option<Arc<dyn Extension>> {
        None
    }

    pub(crate) async fn run_drive(&self, _: CancellationToken) {}

    pub(crate) async fn drive_command(
        &self,
        _agent: &str,
        _argument: &str,
    ) -> Result<String, crate::ServiceError> {
        Ok(String::new())
    }
}
