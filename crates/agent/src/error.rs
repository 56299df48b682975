use ingrain_memory::MemoryError;
use ingrain_model::ModelError;
use ingrain_rules::RuleError;
use ingrain_store::StoreError;
use ingrain_text::Problem;

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    /// The request cannot be served as it stands.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    /// One of the agent's own files must be fixed first.
    #[error(transparent)]
    Broken(#[from] Problem),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Rule(#[from] RuleError),
    #[error(transparent)]
    Memory(#[from] MemoryError),
}

/// What the layers above an agent fail with. Each message names the cause and the cure.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Unknown(String),
    #[error("{0}")]
    OwnerOnly(String),
    /// The request is sound, but things as they stand do not allow it.
    #[error("{0}")]
    Refused(String),
    #[error("a file cannot be read or written: {0}")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Agent(#[from] AgentError),
}

macro_rules! through_agent {
    ($($error:ty),*) => {$(
        impl From<$error> for RequestError {
            fn from(error: $error) -> Self {
                Self::Agent(error.into())
            }
        }
    )*};
}

through_agent!(Problem, ModelError, StoreError, RuleError, MemoryError);

impl From<RequestError> for AgentError {
    fn from(error: RequestError) -> Self {
        match error {
            RequestError::Agent(error) => error,
            refusal => Self::Invalid(refusal.to_string()),
        }
    }
}
