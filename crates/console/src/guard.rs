//! Who may use the console, and from where.

use axum::Extension;
use axum::body::{HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use ingrain_service::{ErrorKind, Service, ServiceError};
use ingrain_text::{preview, say};
use tokio::sync::oneshot;

use crate::host::{Refusal, SharedHost};

pub const MAX_BODY_BYTES: usize = 8 * 1024 * 1024;
pub const COOKIE: &str = "ingrain_session";

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub fn text_of<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

pub fn session_of(headers: &HeaderMap) -> Option<&str> {
    text_of(headers, "cookie")?
        .split(';')
        .find_map(|pair| pair.trim().strip_prefix(COOKIE)?.strip_prefix('='))
}

/// `SameSite` lets another port of this host pass, so the origin is what counts. Browsers send
/// `Sec-Fetch-Site` to secure origins and loopback, and `Origin` with every post.
fn is_from_elsewhere(headers: &HeaderMap) -> bool {
    match (text_of(headers, "sec-fetch-site"), text_of(headers, "origin")) {
        (Some(site), _) => site != "same-origin",
        (None, Some(origin)) => {
            origin.split_once("://").is_none_or(|(_, host)| Some(host) != text_of(headers, "host"))
        }
        (None, None) => false,
    }
}

/// Stands before every route, the sign-in too.
pub async fn protect(Extension(host): Extension<SharedHost>, request: Request, next: Next) -> Response {
    let response = if !request.method().is_safe() && is_from_elsewhere(request.headers()) {
        Refusal::new(ErrorKind::Forbidden, "the console takes no request from another site").into_response()
    } else {
        next.run(request).await
    };
    let mut response = match refusal_in(response).await {
        Ok(response) => response,
        Err(error) => host.refuse(error),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Ours, or that of an extractor which could not read the request.
async fn refusal_in(mut response: Response) -> Result<Response, ServiceError> {
    if let Some(Refusal(error)) = response.extensions_mut().remove() {
        return Err(error);
    }
    match response.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Err(too_large()),
        StatusCode::BAD_REQUEST | StatusCode::UNSUPPORTED_MEDIA_TYPE | StatusCode::UNPROCESSABLE_ENTITY => {
            let words = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
            Err(ServiceError::new(ErrorKind::Invalid, preview(&String::from_utf8_lossy(&words), 400)))
        }
        _ => Ok(response),
    }
}

fn too_large() -> ServiceError {
    ServiceError::new(ErrorKind::TooLarge, "a request's body may hold 8 MiB at most; send less at a time")
}

pub async fn is_owner(service: &Service, headers: &HeaderMap) -> Result<bool, ServiceError> {
    if let Some(session) = session_of(headers)
        && service.is_signed_in(session).await?
    {
        return Ok(true);
    }
    let credentials = text_of(headers, header::AUTHORIZATION.as_str()).and_then(|text| text.split_once(' '));
    let token =
        credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token);
    match service.authenticate(token).await {
        Ok(caller) => Ok(caller.must_be_owner().is_ok()),
        Err(error) if error.kind == ErrorKind::Unauthenticated => Ok(false),
        Err(error) => Err(error),
    }
}

/// Lets the owner alone through, and sees each of their changes to its end.
pub async fn admit(
    State(service): State<Service>,
    Extension(host): Extension<SharedHost>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if !is_owner(&service, request.headers()).await? {
        let message = say!(
            service.language(),
            "sign in with the link that `ingrain console` prints, or send the token that `ingrain token` prints",
            "请用 `ingrain console` 给出的链接登录，或发送 `ingrain token` 给出的令牌"
        );
        return Err(Refusal::new(ErrorKind::Unauthenticated, message));
    }
    if request.body().size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large().into());
    }
    if request.method().is_safe() {
        return Ok(next.run(request).await);
    }
    let (answer, answered) = oneshot::channel();
    host.see_through(Box::pin(async move { drop(answer.send(next.run(request).await)) }));
    answered.await.map_err(|error| Refusal::new(ErrorKind::Internal, error))
}
