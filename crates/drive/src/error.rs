use ingrain_agent::AgentError;
use ingrain_intentions::IntentionError;
use ingrain_memory::MemoryError;
use ingrain_model::ModelError;
use ingrain_store::StoreError;
use ingrain_text::Problem;

pub(crate) type Result<T> = std::result::Result<T, DriveError>;

#[derive(Debug, thiserror::Error)]
pub enum DriveError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unknown(String),
    #[error("{0}")]
    OwnerOnly(String),
    /// The gate does not accept this.
    #[error("{0}")]
    Refused(String),
    #[error("a file of the drive cannot be read or written: {0}")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Intention(#[from] IntentionError),
    #[error(transparent)]
    Agent(#[from] AgentError),
}

macro_rules! through_agent {
    ($($error:ty),*) => {$(
        impl From<$error> for DriveError {
            fn from(error: $error) -> Self {
                Self::Agent(error.into())
            }
        }
    )*};
}

through_agent!(StoreError, ModelError, MemoryError, Problem, ingrain_rules::RuleError);
