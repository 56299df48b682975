use std::error::Error;

/// The innermost error's words. The outer ones of a failed request only repeat its address.
pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
