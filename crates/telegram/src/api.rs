//! Calls to the Bot API. The token is in every URL, so no URL goes into an error.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use ingrain_service::bots::Trouble;
use ingrain_service::{ErrorKind, ServiceError};
use ingrain_text::{REDACTED, preview, root_cause};
use reqwest::multipart::Form;
use reqwest::{Client, RequestBuilder};
use serde_json::Value;

const CONNECTING: Duration = Duration::from_secs(10);
/// For a call that nothing depends on.
const COURTESY: Duration = Duration::from_secs(5);
pub const ORDINARY: Duration = Duration::from_secs(30);
const TRANSFER: Duration = Duration::from_secs(300);
const LONGEST_PAUSE_SECONDS: u64 = 24 * 3600;
const MOST_BYTES_IN: usize = 20 << 20;

/// All the bots of one server share a client.
#[derive(Default)]
pub struct Clients(HashMap<String, Client>);

impl Clients {
    pub fn api(&mut self, url: &str, token: String) -> Result<Api, ServiceError> {
        if !token.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, ':' | '_' | '-')) {
            let cure = "the token holds a character that no token does; copy it again from @BotFather";
            return Err(ServiceError::new(ErrorKind::Setup, cure));
        }
        let client = match self.0.entry(url.to_owned()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(client_for(url)?).clone(),
        };
        Ok(Api { client, url: url.to_owned(), token })
    }
}

fn client_for(url: &str) -> Result<Client, ServiceError> {
    let mut builder =
        Client::builder().connect_timeout(CONNECTING).redirect(reqwest::redirect::Policy::none());
    if url.starts_with("http://") {
        // Plain HTTP is for a server nearby, and a proxy would read the token.
        builder = builder.tls_certs_only([]).no_proxy();
    }
    builder.build().map_err(|error| {
        let cure =
            format!("Telegram cannot be reached over TLS ({error}); install the system's CA certificates");
        ServiceError::new(ErrorKind::Setup, cure)
    })
}

#[derive(Debug, Default)]
pub struct Failure {
    /// Absent if no answer came.
    pub code: Option<u64>,
    pub description: String,
    retry_after: Option<u64>,
    /// The id that the group has now.
    pub moved_to: Option<i64>,
}

impl Failure {
    pub fn is_bad_request(&self) -> bool {
        self.code == Some(400)
    }

    pub fn says(&self, words: &str) -> bool {
        self.description.to_ascii_lowercase().contains(words)
    }
}

impl From<Failure> for Trouble {
    fn from(failure: Failure) -> Self {
        let said = &failure.description;
        match failure.code {
            None => Self::Passing(format!("Telegram cannot be reached: {said}")),
            Some(401 | 404) => Self::TokenRefused(format!(
                "Telegram refuses the token ({said}); get the right one from @BotFather, and restart"
            )),
            Some(409) if failure.says("webhook") => Self::Passing(
                "409 Conflict: the bot has a webhook; remove it with deleteWebhook, or use another bot"
                    .to_owned(),
            ),
            Some(409) => Self::Passing(
                "409 Conflict: another program polls with this token; stop it, or use another bot".to_owned(),
            ),
            Some(429) => Self::Throttled(Duration::from_secs(
                failure.retry_after.unwrap_or(5).min(LONGEST_PAUSE_SECONDS),
            )),
            Some(400 | 403 | 413) => Self::Refused(format!("Telegram refused it: {said}")),
            Some(code) => Self::Passing(format!("Telegram answered {code}: {said}")),
        }
    }
}

pub struct Api {
    client: Client,
    url: String,
    token: String,
}

impl Api {
    /// The part of the token that is no secret.
    pub fn bot_id(&self) -> i64 {
        self.token.split_once(':').and_then(|(id, _)| id.parse().ok()).unwrap_or_default()
    }

    pub async fn call(&self, method: &str, fields: &Value, timeout: Duration) -> Result<Value, Failure> {
        self.result_of(self.post(method).json(fields).timeout(timeout)).await
    }

    pub async fn try_call(&self, method: &str, fields: &Value) -> Result<Value, Failure> {
        let result = self.call(method, fields, COURTESY).await;
        result.inspect_err(|failure| tracing::debug!("{method} failed: {}", failure.description))
    }

    pub async fn upload(&self, method: &str, form: Form) -> Result<Value, Failure> {
        self.result_of(self.post(method).multipart(form).timeout(TRANSFER)).await
    }

    pub async fn download(&self, path: &str) -> Result<Vec<u8>, Trouble> {
        let request =
            self.client.get(format!("{}/file/bot{}/{path}", self.url, self.token)).timeout(TRANSFER);
        let response = request.send().await.and_then(reqwest::Response::error_for_status);
        let (mut response, mut bytes) = (response.map_err(|error| self.unanswered(error))?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unanswered(error))? {
            if bytes.len() + chunk.len() > MOST_BYTES_IN {
                return Err(too_big());
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }

    fn post(&self, method: &str) -> RequestBuilder {
        self.client.post(format!("{}/bot{}/{method}", self.url, self.token))
    }

    async fn result_of(&self, request: RequestBuilder) -> Result<Value, Failure> {
        let response = request.send().await.map_err(|error| self.unanswered(error))?;
        let status = response.status();
        let body = response.bytes().await.map_err(|error| self.unanswered(error))?;
        let mut body: Value = serde_json::from_slice(&body).unwrap_or_default();
        if body["ok"] == true {
            return Ok(body["result"].take());
        }
        Err(Failure {
            code: body["error_code"].as_u64().or(Some(status.as_u16().into())),
            description: self
                .without_token(body["description"].as_str().unwrap_or("not an answer of the Bot API")),
            retry_after: body["parameters"]["retry_after"].as_u64(),
            moved_to: body["parameters"]["migrate_to_chat_id"].as_i64(),
        })
    }

    fn unanswered(&self, error: reqwest::Error) -> Failure {
        let cause = root_cause(&error.without_url());
        Failure { description: self.without_token(&cause), ..Failure::default() }
    }

    /// A proxy may quote the path that it was asked for, with the colon escaped.
    fn without_token(&self, text: &str) -> String {
        let secret = self.token.split_once(':').map(|(_, secret)| secret).filter(|secret| secret.len() > 8);
        preview(&text.replace(secret.unwrap_or(&self.token), REDACTED), 300)
    }
}

pub fn too_big() -> Trouble {
    Trouble::Refused("Telegram lets a bot fetch 20 MB at most".to_owned())
}
