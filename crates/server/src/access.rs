//! Who is calling, and what they may reach.

use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use ingrain_service::{Caller, ErrorKind};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::ApiError;
use crate::extract::{Path, check_declared_size};
use crate::state::Api;

/// Stands before every route, known or not, so that a new one is closed from the start.
pub async fn admit(State(api): State<Api>, mut request: Request, next: Next) -> Result<Response, ApiError> {
    if !(request.uri().path() == "/healthz" && matches!(*request.method(), Method::GET | Method::HEAD)) {
        let caller = api.service.authenticate(bearer(request.headers())).await?;
        check_declared_size(request.headers())?;
        request.extensions_mut().insert(caller);
    }
    Ok(next.run(request).await)
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) =
        str::from_utf8(headers.get(header::AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

fn caller_of(parts: &Parts) -> Result<&Caller, ApiError> {
    parts
        .extensions
        .get()
        .ok_or_else(|| ApiError::new(ErrorKind::Unauthenticated, "this route needs a token"))
}

/// Admits the owner's token alone.
pub struct OwnerOnly;

impl FromRequestParts<Api> for OwnerOnly {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Result<Self, ApiError> {
        caller_of(parts)?.must_be_owner()?;
        Ok(Self)
    }
}

/// The agent in a route's path, which the caller may use.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct Permitted {
    /// The agent's name, percent-encoded.
    pub agent: String,
}

impl FromRequestParts<Api> for Permitted {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, ApiError> {
        let Path(named) = Path::<Self>::from_request_parts(parts, api).await?;
        caller_of(parts)?.may_use(&named.agent)?;
        Ok(named)
    }
}

/// Where a caller's conversation ids live, so that no id leads an agent's token to the owner's.
#[derive(Clone, Copy)]
pub struct Namespace(&'static str);

impl Namespace {
    pub fn of(caller: &Caller) -> Self {
        Self(caller.namespace())
    }

    pub fn stored(self, id: &str) -> String {
        format!("{}{id}", self.0)
    }

    pub fn shown(self, stored: &str) -> &str {
        stored.strip_prefix(self.0).unwrap_or(stored)
    }
}
