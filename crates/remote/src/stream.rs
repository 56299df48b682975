//! Server-sent events as Ingrain writes them: one line of JSON each.

use std::collections::VecDeque;

use ingrain_text::say;
use reqwest::Response;
use serde::de::DeserializeOwned;

use crate::{Remote, RemoteError};

/// Dropping it closes the connection, which tells the server to stop.
pub struct Stream<'a> {
    remote: &'a Remote,
    response: Response,
    lines: VecDeque<Vec<u8>>,
    unfinished: Vec<u8>,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(remote: &'a Remote, response: Response) -> Self {
        Self { remote, response, lines: VecDeque::new(), unfinished: Vec::new() }
    }

    /// The last event says that it is the last, so a stream that ends before it has broken.
    pub async fn event<T: DeserializeOwned>(&mut self) -> Result<T, RemoteError> {
        let remote = self.remote;
        loop {
            while let Some(line) = self.lines.pop_front() {
                if let Some(data) = line.strip_prefix(b"data:") {
                    return serde_json::from_slice(data).map_err(|error| remote.unreachable(&error));
                }
            }
            let chunk = remote.in_time(self.response.chunk()).await?;
            let Some(chunk) = chunk.map_err(|error| remote.unreachable(&error))? else {
                return Err(RemoteError::Unreachable(say!(
                    remote.language,
                    "the connection to {} closed before the answer was whole",
                    "回答还没有传完，与 {} 的连接就断开了",
                    remote.url
                )));
            };
            for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                self.unfinished.extend(piece);
                if piece.ends_with(b"\n") {
                    self.lines.push_back(std::mem::take(&mut self.unfinished));
                }
            }
        }
    }
}
