//! The way in.

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use ingrain_service::overview::{Credential, SESSION_LIFE};
use ingrain_service::{Service, ServiceError};

use crate::guard::{COOKIE, is_owner, session_of, text_of};
use crate::host::Refusal;

const SIGN_IN_PAGE: Html<&str> = Html(include_str!("../assets/sign-in.html"));
const CONSOLE_PAGE: Html<&str> = Html(include_str!("../assets/console.html"));
const MAX_CREDENTIAL_BYTES: usize = 16 * 1024;

/// The code is in the fragment, which reaches no log, and which no link preview can spend.
pub async fn sign_in_link(service: &Service, base_url: &str) -> Result<String, ServiceError> {
    let base_url =
        base_url.trim_end_matches('/').replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:");
    Ok(format!("{base_url}/console/sign-in#code={}", service.sign_in_code().await?))
}

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/console/", get(console))
        .route("/console/sign-in", get(SIGN_IN_PAGE).post(sign_in).delete(sign_out))
        .layer(DefaultBodyLimit::max(MAX_CREDENTIAL_BYTES))
}

async fn console(State(service): State<Service>, headers: HeaderMap) -> Result<Response, Refusal> {
    Ok(match is_owner(&service, &headers).await? {
        true => CONSOLE_PAGE.into_response(),
        false => {
            (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], SIGN_IN_PAGE).into_response()
        }
    })
}

async fn sign_in(
    State(service): State<Service>,
    headers: HeaderMap,
    Json(credential): Json<Credential>,
) -> Result<Response, Refusal> {
    Ok(with_cookie(&headers, &service.sign_in(credential).await?, SESSION_LIFE.as_secs()))
}

async fn sign_out(State(service): State<Service>, headers: HeaderMap) -> Result<Response, Refusal> {
    service.sign_out(session_of(&headers).unwrap_or_default()).await?;
    Ok(with_cookie(&headers, "", 0))
}

fn with_cookie(request: &HeaderMap, session: &str, seconds: i64) -> Response {
    let is_secure = text_of(request, "origin").is_some_and(|origin| origin.starts_with("https://"));
    let secure = if is_secure { "; Secure" } else { "" };
    let cookie =
        format!("{COOKIE}={session}; Path=/console; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
    ([(header::SET_COOKIE, cookie)], Json(())).into_response()
}
