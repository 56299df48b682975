use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use ingrain_service::{ErrorKind, ServiceError};
use serde::Serialize;
use utoipa::ToSchema;

pub type Answer<T> = Result<Json<T>, ApiError>;

/// The body of every refusal and failure.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Error)]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    #[schema(inline)]
    error: Detail,
}

#[derive(Debug, Serialize, ToSchema)]
struct Detail {
    /// The cause and the cure.
    message: String,
    #[serde(rename = "type")]
    kind: &'static str,
}

impl ApiError {
    pub fn new(kind: ErrorKind, message: impl ToString) -> Self {
        let (status, kind) = match kind {
            ErrorKind::Invalid => (StatusCode::BAD_REQUEST, "invalid_request_error"),
            ErrorKind::Unauthenticated => (StatusCode::UNAUTHORIZED, "authentication_error"),
            ErrorKind::Forbidden => (StatusCode::FORBIDDEN, "permission_error"),
            ErrorKind::NotFound => (StatusCode::NOT_FOUND, "not_found_error"),
            ErrorKind::Conflict => (StatusCode::CONFLICT, "conflict_error"),
            ErrorKind::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "too_large_error"),
            ErrorKind::RateLimited => (StatusCode::TOO_MANY_REQUESTS, "rate_limit_error"),
            ErrorKind::Model => (StatusCode::BAD_GATEWAY, "model_error"),
            ErrorKind::DiskFull => (StatusCode::INSUFFICIENT_STORAGE, "disk_full_error"),
            ErrorKind::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, "unavailable_error"),
            ErrorKind::Setup => (StatusCode::INTERNAL_SERVER_ERROR, "setup_error"),
            ErrorKind::Internal => (StatusCode::INTERNAL_SERVER_ERROR, "server_error"),
        };
        Self { status, error: Detail { message: message.to_string(), kind } }
    }

    /// The message may quote the request, and so is kept short.
    pub fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Invalid, ingrain_text::preview(message.as_ref(), 400))
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}

impl<E: Into<ServiceError>> From<E> for ApiError {
    fn from(error: E) -> Self {
        let ServiceError { kind, message } = error.into();
        Self::new(kind, message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        if self.status.is_server_error() {
            tracing::warn!("{}: {}", self.status, self.error.message);
        }
        let mut response = (self.status, Json(&self)).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
