//! The two requests that are made of a Hugging Face hub.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ingrain_text::root_cause;
use reqwest::header::RANGE;
use reqwest::{Client, RequestBuilder, Response};
use serde::Deserialize;

use crate::LocalSettings;
use crate::failure::Failure;
use crate::name::{Repository, is_plain_path};

#[derive(Clone, Debug, Deserialize)]
pub(super) struct HubFile {
    pub path: String,
    #[serde(default)]
    pub size: u64,
    /// Given for large files only.
    pub lfs: Option<LargeFile>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct LargeFile {
    #[serde(rename = "oid")]
    pub sha256: String,
}

impl HubFile {
    /// Where the file is kept in `folder`, which has no subfolders.
    pub fn within(&self, folder: &Path) -> PathBuf {
        folder.join(self.path.replace('/', "--"))
    }
}

pub(super) struct Hub {
    client: Client,
    address: String,
    repository: String,
    token: Option<String>,
}

impl Hub {
    pub fn new(settings: &LocalSettings, repository: &Repository) -> Result<Self, Failure> {
        let client = Client::builder()
            .user_agent(concat!("ingrain/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(Duration::from_secs(120))
            .no_gzip()
            .build()?;
        let address = settings.hub.trim_end_matches('/').to_owned();
        Ok(Self { client, address, repository: repository.id.clone(), token: settings.token.clone() })
    }

    pub async fn list(&self) -> Result<Vec<HubFile>, Failure> {
        let url = format!("{}/api/models/{}/tree/main?recursive=true", self.address, self.repository);
        let mut files: Vec<HubFile> = self.send(self.client.get(url)).await?.json().await?;
        files.retain(|file| is_plain_path(&file.path));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// Asks for `file` from byte `start` on. The hub may send all of it nonetheless.
    pub async fn open(&self, file: &HubFile, start: u64) -> Result<Response, Failure> {
        let request =
            self.client.get(format!("{}/{}/resolve/main/{}", self.address, self.repository, file.path));
        self.send(if start > 0 { request.header(RANGE, format!("bytes={start}-")) } else { request }).await
    }

    async fn send(&self, mut request: RequestBuilder) -> Result<Response, Failure> {
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let response = request.send().await?;
        match response.status().as_u16() {
            status @ (401 | 403 | 404) => Err(Failure::Denied(status)),
            _ => Ok(response.error_for_status()?),
        }
    }
}

impl From<reqwest::Error> for Failure {
    /// Names the host but not the URL, which after a redirect holds a signature.
    fn from(error: reqwest::Error) -> Self {
        let host = error.url().and_then(|url| url.host_str()).map(|host| format!(" ({host})"));
        Self::Download(format!("{}{}", root_cause(&error.without_url()), host.unwrap_or_default()))
    }
}
