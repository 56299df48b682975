use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::Backend;

#[derive(Debug, thiserror::Error)]
#[error("the MCP client was not understood: {0}")]
pub struct StdioError(String);

/// Serves until standard input closes.
pub async fn serve_stdio(backend: Backend) -> Result<(), StdioError> {
    match backend.serve((tokio::io::stdin(), tokio::io::stdout())).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| StdioError(error.to_string())),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(StdioError(error.to_string())),
    }
}
