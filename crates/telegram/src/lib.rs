//! What is Telegram's about a bot: the Bot API, its updates, and its formatting and limits. Who may
//! do what, and what outlives a restart, is in `ingrain_service::bots`.

mod addressing;
mod api;
mod channel;
mod markdown;
mod sending;
mod styled;
mod updates;

use std::sync::Arc;

use ingrain_service::bots::{BotSettings, Channel, Pace, TELEGRAM};
use ingrain_service::{Service, ServiceError};
pub use markdown::render;
pub use styled::{Entity, Part, Style, Styled};
use tokio_util::sync::CancellationToken;

/// Runs the configured bots until `stop`. Fails only at the start, where two bots have one token.
pub async fn run(service: Service, stop: CancellationToken) -> Result<(), ServiceError> {
    run_at(service, Pace::default(), stop).await
}

pub async fn run_at(service: Service, pace: Pace, stop: CancellationToken) -> Result<(), ServiceError> {
    let mut clients = api::Clients::default();
    let connect = |settings: &BotSettings, token: String| -> Result<Arc<dyn Channel>, ServiceError> {
        Ok(Arc::new(channel::Telegram::new(clients.api(&settings.api_url, token)?)))
    };
    service.run_bots(TELEGRAM, connect, pace, stop).await
}
