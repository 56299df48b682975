//! What the console needs of the server that it is part of.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures::future::BoxFuture;
use ingrain_service::{ErrorKind, ServiceError};
use tokio_util::sync::CancellationToken;

pub trait Host: Send + Sync {
    /// Runs `work` to its end even if the browser goes away. A stopping server waits for it.
    fn see_through(&self, work: BoxFuture<'static, ()>);

    /// For one turn. It is cancelled too if the server can wait for it no longer.
    fn turn_cancellation(&self) -> CancellationToken;

    /// The error with the status and the shape that the server's own routes give it.
    fn refuse(&self, error: ServiceError) -> Response;
}

pub type SharedHost = Arc<dyn Host>;

/// Travels in a response's extensions as far as `guard::protect`, which has the host word it.
#[derive(Clone)]
pub struct Refusal(pub ServiceError);

impl Refusal {
    pub fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self(ServiceError::new(kind, message))
    }
}

impl<E: Into<ServiceError>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::INTERNAL_SERVER_ERROR, axum::Extension(self)).into_response()
    }
}
