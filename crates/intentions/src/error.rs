use ingrain_agent::AgentError;
use ingrain_memory::MemoryError;
use ingrain_store::StoreError;

pub(crate) type Result<T> = std::result::Result<T, IntentionError>;

#[derive(Debug, thiserror::Error)]
pub enum IntentionError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unknown(String),
    /// The intention is not in a state that allows this.
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Agent(#[from] AgentError),
}

impl From<StoreError> for IntentionError {
    fn from(error: StoreError) -> Self {
        Self::Agent(error.into())
    }
}

impl From<MemoryError> for IntentionError {
    fn from(error: MemoryError) -> Self {
        Self::Agent(error.into())
    }
}
