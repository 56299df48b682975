//! A provider's settings and key, and the connection that its models share.

use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use genai::{Headers, ModelIden, ServiceTarget};
use ingrain_text::{REDACTED, complain, redact};
use reqwest::Url;

use super::failure::Failure;
use super::{ProviderKind, ProviderSettings};
use crate::ModelError;

const DEFAULT_TIMEOUT_SECONDS: f64 = 180.0;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Account {
    pub name: String,
    pub settings: ProviderSettings,
    key: Option<String>,
    connection: OnceLock<Result<Connection, ModelError>>,
}

pub struct Connection {
    pub client: genai::Client,
    /// Ends with a slash.
    base: Url,
    key: Option<String>,
    timeout: Duration,
}

impl Account {
    pub fn new(name: &str, settings: ProviderSettings, key: Option<String>) -> Self {
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        Self { name: name.to_owned(), settings, key, connection: OnceLock::new() }
    }

    pub fn connection(&self) -> Result<&Connection, ModelError> {
        let connect = || {
            self.connect().map_err(|fault| {
                ModelError::Setup(complain!("The provider `{}` {fault}", "模型服务 `{}` {fault}", self.name))
            })
        };
        self.connection.get_or_init(connect).as_ref().map_err(Clone::clone)
    }

    /// The variable that holds the key, fit to print even if the key itself was put in its place.
    pub fn key_variable(&self) -> Option<String> {
        self.settings.key_env().map(|variable| self.without_key(variable))
    }

    /// Servers quote the key that they refuse.
    pub fn without_key(&self, text: &str) -> String {
        // A short key is a stand-in such as `ollama`, and replacing it would garble the text.
        let key = self.key.as_deref().filter(|key| key.len() >= 8);
        redact(&key.map_or_else(|| text.to_owned(), |key| text.replace(key, REDACTED))).into_owned()
    }

    /// The host and port, without any credentials in the URL.
    pub fn origin(&self) -> String {
        let url = self.settings.url().and_then(|url| Url::parse(url).ok());
        url.map(|url| url.origin().ascii_serialization()).unwrap_or_default()
    }

    fn connect(&self) -> Result<Connection, String> {
        if self.key.is_none()
            && let Some(variable) = self.key_variable()
        {
            return Err(complain!(
                "has no key. Set {variable} in the environment or in secrets.env.",
                "没有密钥。请在环境变量或 secrets.env 中设置 {variable}。"
            ));
        }
        if self.key.as_ref().is_some_and(|key| !key.chars().all(|c| c == ' ' || c.is_ascii_graphic())) {
            return Err(complain!(
                "has a key with characters that no key holds. Copy it again into secrets.env.",
                "的密钥含有不该有的字符。请重新复制到 secrets.env。"
            ));
        }
        let timeout = Duration::try_from_secs_f64(self.settings.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
        let timeout = timeout.ok().filter(|timeout| !timeout.is_zero());
        let timeout = timeout.ok_or(complain!(
            "needs a `timeout` of more than 0 seconds in config.toml.",
            "在 config.toml 中的 `timeout` 必须大于 0 秒。"
        ))?;
        let base = base_url(&self.settings).ok_or(complain!(
            "needs a `base_url` in config.toml, such as \"http://127.0.0.1:8080/v1\".",
            "需要在 config.toml 中设置 `base_url`，例如 \"http://127.0.0.1:8080/v1\"。"
        ))?;
        let http = http_client(&base).map_err(|error| {
            complain!(
                "cannot be reached over TLS ({error}). Install the system's CA certificates.",
                "无法通过 TLS 连接（{error}）。请安装系统的 CA 证书。"
            )
        })?;
        let client = genai::Client::builder().with_reqwest(http).build();
        let client = client.map_err(|error| format!("has no client: {error}"))?;
        Ok(Connection { client, base, key: self.key.clone(), timeout })
    }
}

impl Connection {
    /// Always explicit: left to itself, genai sends a name that it does not know to Ollama.
    /// `path` is where a keyless server is asked, since genai has no request without a key.
    pub fn target(&self, adapter: AdapterKind, model: &str, path: &str) -> ServiceTarget {
        let auth = match &self.key {
            Some(key) => AuthData::from_single(key),
            None => {
                let mut url = self.base.clone();
                url.set_path(&format!("{}{path}", self.base.path()));
                AuthData::RequestOverride { url: url.into(), headers: Headers::default() }
            }
        };
        let endpoint = Endpoint::from_owned(self.base.as_str());
        ServiceTarget { endpoint, auth, model: ModelIden::new(adapter, model) }
    }

    pub async fn in_time<T>(&self, part: impl Future<Output = T>) -> Result<T, Failure> {
        tokio::time::timeout(self.timeout, part).await.map_err(|_| Failure::Silent(self.timeout))
    }
}

fn base_url(settings: &ProviderSettings) -> Option<Url> {
    let mut url = Url::parse(settings.url()?).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let path = url.path().trim_end_matches('/');
    // Anthropic's SDKs add the version themselves, so its URLs are published without it.
    let version = if settings.kind == ProviderKind::Anthropic && !path.ends_with("/v1") { "/v1" } else { "" };
    url.set_path(&format!("{path}{version}/"));
    Some(url)
}

fn http_client(base: &Url) -> reqwest::Result<reqwest::Client> {
    // A redirect would carry a key in a header such as `x-api-key` to another host.
    let mut client = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .user_agent(concat!("ingrain/", env!("CARGO_PKG_VERSION")));
    if base.scheme() == "http" {
        // Loading the system's certificates takes milliseconds, and fails where there are none.
        client = client.tls_certs_only([]);
    }
    let host = base.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified()) {
        client = client.no_proxy();
    }
    client.build()
}
