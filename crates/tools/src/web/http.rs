//! What fetching and searching share: a client for one request, and a bounded body.

use std::time::Duration;

use ingrain_text::root_cause;
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Response};
use url::Url;

use crate::ToolError;
use crate::toolbox::blocking;

pub const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_BODY_BYTES: usize = 5 << 20;

/// Built for each request, so that an idle agent holds no certificates or connections.
pub async fn client(url: &Url, builder: ClientBuilder) -> Result<Client, ToolError> {
    let builder = builder.redirect(Policy::none()).user_agent(concat!("Ingrain/", env!("CARGO_PKG_VERSION")));
    let builder = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
    blocking(move || builder.build().map_err(failure)).await
}

/// The limit counts bytes after decompression.
pub async fn body(mut response: Response) -> Result<Vec<u8>, ToolError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failure)? {
        if body.len() + chunk.len() > MAX_BODY_BYTES {
            return Err(ToolError::failed(
                "The response is larger than 5 MiB, which is the most that can be fetched.",
            ));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub fn failure(error: reqwest::Error) -> ToolError {
    ToolError::Outside(format!("The request failed: {}", root_cause(&error.without_url())))
}
