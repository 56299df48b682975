//! A client of another Ingrain.

mod stream;

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use ingrain_text::{Language, root_cause, say};
use reqwest::header::ACCEPT;
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use stream::Stream;

#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("{0}")]
    Unreachable(String),
    #[error("{message}")]
    Refused { status: u16, message: String },
}

#[derive(Clone)]
pub struct Remote {
    client: Client,
    url: String,
    token: String,
    timeout: Duration,
    language: Language,
}

impl Remote {
    /// `timeout` bounds a whole request, and each silence of a stream.
    pub fn new(url: &str, token: &str, timeout: Duration, language: Language) -> Result<Self, RemoteError> {
        let url = url.trim().trim_end_matches('/').to_owned();
        let is_usable = |url: Url| matches!(url.scheme(), "http" | "https") && url.query().is_none();
        if !Url::parse(&url).is_ok_and(is_usable) {
            return Err(RemoteError::Unreachable(say!(
                language,
                "`{url}` is not a server's address; write it as https://HOST or http://HOST:PORT",
                "`{url}` 不是服务器地址；请写成 https://主机 或 http://主机:端口"
            )));
        }
        let builder = Client::builder().redirect(Policy::none());
        // Reading the system's certificates would be most of a hook's time.
        let builder = if url.starts_with("http://") { builder.tls_certs_only([]) } else { builder };
        // A proxy would see a token that is meant for this machine alone.
        let builder = if is_loopback(&url) { builder.no_proxy() } else { builder };
        let client = builder.build().map_err(|error| unreachable(&url, &error, language))?;
        Ok(Self { client, url, token: token.trim().to_owned(), timeout, language })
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
        response.json().await.map_err(|error| self.unreachable(&error))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, RemoteError> {
        let sent = request.bearer_auth(&self.token).send().await;
        let response = sent.map_err(|error| self.unreachable(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        // The server's own words are for those who write the header by hand.
        if status == StatusCode::UNAUTHORIZED {
            let message = say!(
                self.language,
                "Ingrain at {} does not accept this token; get one with `ingrain token` there, set INGRAIN_TOKEN to it, and attach any host again",
                "{} 上的 Ingrain 不接受这个令牌；请在那里运行 `ingrain token` 获取新令牌，设为 INGRAIN_TOKEN，并重新接入各宿主",
                self.url
            );
            return Err(RemoteError::Refused { status: status.as_u16(), message });
        }
        let body: Value = response.json().await.unwrap_or_default();
        let bare = || say!(self.language, "{} answered {status}", "{} 返回了 {status}", self.url);
        let message = body["error"]["message"].as_str().map_or_else(bare, str::to_owned);
        Err(RemoteError::Refused { status: status.as_u16(), message })
    }

    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, RemoteError> {
        tokio::time::timeout(self.timeout, work).await.map_err(|late| self.unreachable(&late))
    }

    fn unreachable(&self, error: &(dyn Error + 'static)) -> RemoteError {
        unreachable(&self.url, error, self.language)
    }
}

/// Whether `url` names this machine, by its text alone.
pub fn is_loopback(url: &str) -> bool {
    Url::parse(url.trim()).is_ok_and(|url| {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.to_canonical().is_loopback())
    })
}

fn unreachable(url: &str, error: &(dyn Error + 'static), language: Language) -> RemoteError {
    let cause = root_cause(error);
    RemoteError::Unreachable(say!(
        language,
        "cannot reach Ingrain at {url}: {cause}; check that `ingrain serve` and any tunnel are running",
        "无法连接 {url} 上的 Ingrain：{cause}；请确认 `ingrain serve` 和所用的隧道都在运行"
    ))
}
