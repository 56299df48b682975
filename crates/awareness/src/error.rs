use ingrain_agent::AgentError;
use ingrain_memory::MemoryError;
use ingrain_store::StoreError;

pub(crate) type Result<T> = std::result::Result<T, AwarenessError>;

/// Each message names the cause and the cure.
#[derive(Debug, thiserror::Error)]
pub enum AwarenessError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Unknown(String),
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Agent(#[from] AgentError),
}

impl From<StoreError> for AwarenessError {
    fn from(error: StoreError) -> Self {
        Self::Agent(error.into())
    }
}

impl From<MemoryError> for AwarenessError {
    fn from(error: MemoryError) -> Self {
        Self::Agent(error.into())
    }
}

impl From<AwarenessError> for AgentError {
    fn from(error: AwarenessError) -> Self {
        match error {
            AwarenessError::Agent(error) => error,
            refusal => Self::Invalid(refusal.to_string()),
        }
    }
}
