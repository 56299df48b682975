//! Reading a request within the stated limits, with refusals in our own shape.

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use ingrain_service::ErrorKind;
use serde::de::DeserializeOwned;

use crate::error::ApiError;

const MAX_BODY_BYTES: usize = 8 * 1024 * 1024;
/// Half of what serde_json reads, so that a value can be read again from within an event.
const MAX_DEPTH: usize = 64;

fn too_large() -> ApiError {
    ApiError::new(ErrorKind::TooLarge, "a request's body may hold 8 MiB at most; send less at a time")
}

pub fn check_declared_size(headers: &HeaderMap) -> Result<(), ApiError> {
    let declared =
        headers.get(header::CONTENT_LENGTH).and_then(|size| size.to_str().ok()?.parse::<u64>().ok());
    if declared.is_some_and(|size| size > MAX_BODY_BYTES as u64) { Err(too_large()) } else { Ok(()) }
}

/// A header's text, which may be UTF-8. A blank one counts as absent.
pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>, ApiError> {
    let text = headers.get(name).map(|value| str::from_utf8(value.as_bytes())).transpose();
    let text = text.map_err(|_| ApiError::invalid(format!("the header {name} must be UTF-8")))?;
    Ok(text.map(str::trim).filter(|text| !text.is_empty()))
}

/// A JSON body, whatever its Content-Type says. None at all reads as `{}`.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(mut request: Request, state: &S) -> Result<Self, ApiError> {
        DefaultBodyLimit::max(MAX_BODY_BYTES).apply(&mut request);
        let bytes = Bytes::from_request(request, state).await.map_err(|refusal| match refusal.status() {
            StatusCode::PAYLOAD_TOO_LARGE => too_large(),
            _ => ApiError::invalid(refusal.body_text()),
        })?;
        if nests_too_deeply(&bytes) {
            return Err(ApiError::invalid(format!("JSON may nest {MAX_DEPTH} levels deep at most")));
        }
        let parsed = axum::Json::from_bytes(if bytes.is_empty() { b"{}" } else { &bytes });
        parsed.map(|json| Self(json.0)).map_err(|refusal| ApiError::invalid(refusal.body_text()))
    }
}

fn nests_too_deeply(json: &[u8]) -> bool {
    let (mut depth, mut in_string, mut bytes) = (0_usize, false, json.iter());
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) if depth == MAX_DEPTH => return true,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let parsed = axum::extract::Path::from_request_parts(parts, state).await;
        parsed.map(|path| Self(path.0)).map_err(|refusal| ApiError::invalid(refusal.body_text()))
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let parsed = axum::extract::Query::try_from_uri(&parts.uri);
        parsed.map(|query| Self(query.0)).map_err(|refusal| ApiError::invalid(refusal.body_text()))
    }
}
