//! Telegram bots.

/// Runs the configured bots until `stop`.
pub async fn run(
    _: ingrain_service::Service,
    _: tokio_util::sync::CancellationToken,
) -> Result<(), ingrain_service::ServiceError> {
    Ok(())
}
