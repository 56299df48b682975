//! A client of another Ingrain.

use std::time::Duration;

use reqwest::{Client, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("cannot reach Ingrain at {url}: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("{message}")]
    Refused { status: u16, message: String },
}

pub struct Remote {
    client: Client,
    url: String,
    token: String,
}

impl Remote {
    pub fn new(url: &str, token: &str, timeout: Duration) -> Result<Self, RemoteError> {
        let url = url.trim().trim_end_matches('/').to_owned();
        let builder = Client::builder().timeout(timeout);
        // Reading the system's certificates would be most of a hook's time.
        let builder = if url.starts_with("http://") { builder.tls_certs_only([]) } else { builder };
        let client = builder.build().map_err(|error| unreachable(&url, &error))?;
        Ok(Self { client, url, token: token.trim().to_owned() })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, RemoteError> {
        self.send(self.client.get(format!("{}{path}", self.url))).await
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, RemoteError> {
        self.send(self.client.post(format!("{}{path}", self.url)).json(body)).await
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, RemoteError> {
        let failed = |error: reqwest::Error| unreachable(&self.url, &error);
        let response = request.bearer_auth(&self.token).send().await.map_err(failed)?;
        let status = response.status();
        if status.is_success() {
            return response.json().await.map_err(failed);
        }
        let body: Value = response.json().await.unwrap_or_default();
        let message = body["error"]["message"].as_str().map_or_else(|| status.to_string(), str::to_owned);
        Err(RemoteError::Refused { status: status.as_u16(), message })
    }
}

fn unreachable(url: &str, error: &reqwest::Error) -> RemoteError {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    RemoteError::Unreachable {
        url: url.to_owned(),
        cause: causes.last().map(ToString::to_string).unwrap_or_default(),
    }
}
