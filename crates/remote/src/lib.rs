//! A client of another Ingrain.

mod stream;

use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::ACCEPT;
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder, Response, Url};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use stream::Stream;

#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("cannot reach Ingrain at {url}: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("{message}")]
    Refused { status: u16, message: String },
}

#[derive(Clone)]
pub struct Remote {
    client: Client,
    url: String,
    token: String,
    timeout: Duration,
}

impl Remote {
    /// `timeout` bounds a whole request, and each silence of a stream.
    pub fn new(url: &str, token: &str, timeout: Duration) -> Result<Self, RemoteError> {
        let url = url.trim().trim_end_matches('/').to_owned();
        let is_usable = |url: Url| matches!(url.scheme(), "http" | "https") && url.query().is_none();
        if !Url::parse(&url).is_ok_and(is_usable) {
            let cause = "write its address as https://HOST or http://HOST:PORT".to_owned();
            return Err(RemoteError::Unreachable { url, cause });
        }
        let builder = Client::builder().redirect(Policy::none());
        // Reading the system's certificates would be most of a hook's time.
        let builder = if url.starts_with("http://") { builder.tls_certs_only([]) } else { builder };
        // A proxy would see a token that is meant for this machine alone.
        let builder = if is_loopback(&url) { builder.no_proxy() } else { builder };
        let client = builder.build().map_err(|error| unreachable(&url, &error))?;
        Ok(Self { client, url, token: token.trim().to_owned(), timeout })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, RemoteError> {
        self.read(self.client.get(format!("{}{path}", self.url))).await
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, RemoteError> {
        self.read(self.posting(path, body)).await
    }

    /// Posts to a route that answers with server-sent events.
    pub async fn stream(&self, path: &str, body: &impl Serialize) -> Result<Stream<'_>, RemoteError> {
        Ok(Stream::new(self, self.in_time(self.send(self.posting(path, body))).await??))
    }

    fn posting(&self, path: &str, body: &impl Serialize) -> RequestBuilder {
        let request = self.client.post(format!("{}{path}", self.url));
        request.header(ACCEPT, "application/json, text/event-stream").json(body)
    }

    async fn read<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, RemoteError> {
        let response = self.send(request.timeout(self.timeout)).await?;
        response.json().await.map_err(|error| unreachable(&self.url, &error))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, RemoteError> {
        let sent = request.bearer_auth(&self.token).send().await;
        let response = sent.map_err(|error| unreachable(&self.url, &error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body: Value = response.json().await.unwrap_or_default();
        let bare = || format!("{} answered {status}", self.url);
        let message = body["error"]["message"].as_str().map_or_else(bare, str::to_owned);
        Err(RemoteError::Refused { status: status.as_u16(), message })
    }

    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, RemoteError> {
        tokio::time::timeout(self.timeout, work).await.map_err(|late| unreachable(&self.url, &late))
    }
}

/// Whether `url` names this machine, by its text alone.
pub fn is_loopback(url: &str) -> bool {
    Url::parse(url.trim()).is_ok_and(|url| {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.to_canonical().is_loopback())
    })
}

fn unreachable(url: &str, error: &(dyn std::error::Error + 'static)) -> RemoteError {
    let causes = std::iter::successors(Some(error), |error| error.source());
    RemoteError::Unreachable {
        url: url.to_owned(),
        cause: causes.last().map(ToString::to_string).unwrap_or_default(),
    }
}
