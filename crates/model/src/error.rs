use std::time::Duration;

/// Why a call failed. Each message names the model, the cause and the cure, and holds no key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    /// The name, key or set-up is wrong; trying again cannot help.
    #[error("{0}")]
    Setup(String),
    /// Down, unreachable, overloaded or cut off in mid-stream; worth another try.
    #[error("{message}")]
    Unavailable { message: String, status: Option<u16>, retry_after: Option<Duration> },
    /// The provider refused this request, and would again.
    #[error("{message}")]
    Refused { message: String, status: u16 },
    /// The prompt does not fit the model's window.
    #[error("{0}")]
    Overflow(String),
    /// The reply is not the structured output that was asked for.
    #[error("{0}")]
    Malformed(String),
    /// The daily cap on background tokens is spent.
    #[error("{0}")]
    OverBudget(String),
}
