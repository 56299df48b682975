use ingrain_agent::{AgentError, RequestError};
use ingrain_evolve::EvolveError;
use ingrain_identity::NameError;
use ingrain_memory::MemoryError;
use ingrain_model::ModelError;
use ingrain_rules::RuleError;
use ingrain_store::StoreError;
use ingrain_text::Problem;

/// The message names the cause and the cure; the kind is for interfaces to choose a status by.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ServiceError {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Invalid,
    Unauthenticated,
    Forbidden,
    NotFound,
    Conflict,
    TooLarge,
    /// The provider's rate limit or quota, or our own daily cap.
    RateLimited,
    /// The model is down, or refused the request.
    Model,
    DiskFull,
    /// The database is busy or closing: worth another try.
    Unavailable,
    /// One of the owner's files or settings must be fixed.
    Setup,
    Internal,
}

impl ServiceError {
    pub fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
    }
}

impl From<Problem> for ServiceError {
    fn from(problem: Problem) -> Self {
        Self::new(ErrorKind::Setup, problem)
    }
}

impl From<NameError> for ServiceError {
    fn from(error: NameError) -> Self {
        Self::new(ErrorKind::Invalid, error)
    }
}

impl From<StoreError> for ServiceError {
    fn from(error: StoreError) -> Self {
        use StoreError::*;
        let kind = match &error {
            DiskFull => ErrorKind::DiskFull,
            Busy | Closed | Disconnected(_) | LeaseLost(_) => ErrorKind::Unavailable,
            TooLong { .. } | Untracked(_) | BadFile(_) | Refused(_) | BadArchive(_) => ErrorKind::Invalid,
            UnknownOperation(_) | UnknownApproval(_) => ErrorKind::NotFound,
            Stale { .. } | Conflict { .. } | NothingToUndo | AlreadyReverted(_) | WouldDeleteAgent(_) => {
                ErrorKind::Conflict
            }
            AlreadyDecided { .. } | TokenExists(_) | NotEmpty(_) => ErrorKind::Conflict,
            Open { .. } | NewerFormat { .. } => ErrorKind::Setup,
            _ => ErrorKind::Internal,
        };
        Self::new(kind, error)
    }
}

impl From<ModelError> for ServiceError {
    fn from(error: ModelError) -> Self {
        let kind = match &error {
            ModelError::Setup(_) => ErrorKind::Setup,
            ModelError::Overflow(_) => ErrorKind::TooLarge,
            ModelError::Unavailable { status: Some(429), .. }
            | ModelError::Refused { status: 429, .. }
            | ModelError::OverBudget(_) => ErrorKind::RateLimited,
            _ => ErrorKind::Model,
        };
        Self::new(kind, error)
    }
}

impl From<RuleError> for ServiceError {
    fn from(error: RuleError) -> Self {
        match error {
            RuleError::Store(error) => error.into(),
            RuleError::Unknown { .. } => Self::new(ErrorKind::NotFound, error),
            RuleError::Invalid(_) => Self::new(ErrorKind::Invalid, error),
        }
    }
}

impl From<MemoryError> for ServiceError {
    fn from(error: MemoryError) -> Self {
        match error {
            MemoryError::Store(error) => error.into(),
            MemoryError::Model(error) => error.into(),
            MemoryError::Unknown(_) => Self::new(ErrorKind::NotFound, error),
            MemoryError::TooLarge(_) => Self::new(ErrorKind::TooLarge, error),
            _ => Self::new(ErrorKind::Invalid, error),
        }
    }
}

impl From<EvolveError> for ServiceError {
    fn from(error: EvolveError) -> Self {
        match error {
            EvolveError::Unknown { .. } => Self::new(ErrorKind::NotFound, error),
            EvolveError::Refused(message) => Self::new(ErrorKind::Conflict, message),
            EvolveError::Halted => Self::new(ErrorKind::Unavailable, error),
            EvolveError::Agent(error) => error.into(),
        }
    }
}

impl From<AgentError> for ServiceError {
    fn from(error: AgentError) -> Self {
        match error {
            AgentError::Invalid(message) => Self::new(ErrorKind::Invalid, message),
            AgentError::TooLarge(message) => Self::new(ErrorKind::TooLarge, message),
            AgentError::Broken(problem) => problem.into(),
            AgentError::Model(error) => error.into(),
            AgentError::Store(error) => error.into(),
            AgentError::Rule(error) => error.into(),
            AgentError::Memory(error) => error.into(),
        }
    }
}

impl From<RequestError> for ServiceError {
    fn from(error: RequestError) -> Self {
        let kind = match error {
            RequestError::Agent(error) => return error.into(),
            RequestError::Invalid(_) => ErrorKind::Invalid,
            RequestError::TooLarge(_) => ErrorKind::TooLarge,
            RequestError::Unknown(_) => ErrorKind::NotFound,
            RequestError::OwnerOnly(_) => ErrorKind::Forbidden,
            RequestError::Refused(_) => ErrorKind::Conflict,
            RequestError::Io(_) => ErrorKind::Setup,
        };
        Self::new(kind, error)
    }
}
