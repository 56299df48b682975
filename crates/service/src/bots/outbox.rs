//! The table `outbox`: a message stays there until its last part has arrived.

use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use ingrain_store::{State, StoreError, Tx, stored_json};
use ingrain_text::say;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::bot::Bot;
use super::lanes::Place;
use super::{Chat, Outgoing, Trouble};
use crate::ServiceError;

const GIVEN_UP_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The message in memory is as it was written; the stored one has credentials redacted.
pub(super) struct Queued {
    row: i64,
    due_at: i64,
    pub message: Outgoing,
}

/// What a sent message belongs to, for replies and reactions to it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum About {
    Turn(String),
    Proposal(String),
}

impl State for About {
    const TOPIC: &'static str = "bot_sent";
}

fn sent_key(chat: &Chat, message: &str) -> String {
    format!("{}/{message}", chat.id)
}

impl Bot {
    /// Queues `messages` in one write with `first`, unless that returns false.
    pub(super) async fn post_if<F>(&self, messages: Vec<Outgoing>, first: F) -> Result<(), StoreError>
    where
        F: for<'t> FnOnce(&'t mut Tx, String) -> BoxFuture<'t, Result<bool, StoreError>> + Send + 'static,
    {
        let stored = self.write(move |tx, bot| {
            Box::pin(async move {
                let (due_at, mut queued) = (tx.now().as_millisecond(), Vec::new());
                if !first(tx, bot.clone()).await? {
                    return Ok(queued);
                }
                for message in messages {
                    let insert = sqlx::query_scalar(
                        "INSERT INTO outbox (bot, chat, due_at, data) VALUES ($1, $2, $3, $4) RETURNING id",
                    );
                    let insert = insert.bind(&bot).bind(message.chat.key()).bind(due_at);
                    let mut rows: Vec<i64> =
                        insert.bind(stored_json(&message)?).fetch_all(tx.connection()).await?;
                    queued.extend(rows.pop().map(|row| Queued { row, due_at, message }));
                }
                Ok(queued)
            })
        });
        for queued in stored.await? {
            self.outbox.send(queued).ok();
        }
        Ok(())
    }

    pub(super) async fn unsent(&self) -> Result<Vec<Queued>, StoreError> {
        let all = sqlx::query_as("SELECT id, due_at, data FROM outbox WHERE bot = $1 ORDER BY id");
        let rows: Vec<(i64, i64, String)> = all.bind(&self.key).fetch_all(self.store().reader()).await?;
        rows.into_iter()
            .map(|(row, due_at, data)| Ok(Queued { row, due_at, message: serde_json::from_str(&data)? }))
            .collect()
    }

    pub(super) async fn about(&self, chat: &Chat, message: &str) -> Result<Option<About>, StoreError> {
        let key = sent_key(chat, message);
        if let Some(about) = self.store().state(&self.key, &key).await? {
            return Ok(Some(about));
        }
        // A reaction can overtake the record of the message that it is to.
        self.settle().await;
        self.store().state(&self.key, &key).await
    }

    pub(super) async fn deliver(&self, queued: Queued, place: Place) -> Result<(), ServiceError> {
        let Queued { row, due_at, mut message } = queued;
        place.wait().await;
        for failures in 0..u32::MAX {
            let heard = self.heard.notified();
            let Some(trouble) = self.send_rest(row, &mut message).await? else { break };
            let is_stale = due_at < (self.store().now() - GIVEN_UP_AFTER).as_millisecond();
            let wait = self.post.pace.wait_after(&trouble, failures);
            match trouble {
                Trouble::Refused(_) if message.file.is_some() => {
                    let path = message.file.take().unwrap_or_default();
                    message.text =
                        say!(self.language, "{path} was not sent: {trouble}", "{path} 未能发送：{trouble}");
                }
                _ if is_stale || matches!(trouble, Trouble::Refused(_)) => {
                    tracing::warn!(
                        bot = self.key,
                        chat = message.chat.id,
                        "a message was given up: {trouble}"
                    );
                    break;
                }
                Trouble::Blocked(_) => drop(tokio::time::timeout(wait, heard).await),
                _ => sleep(wait).await,
            }
        }
        Ok(self.execute(sqlx::query("DELETE FROM outbox WHERE id = $1").bind(row)).await?)
    }

    /// Returns what stopped it, if anything did.
    async fn send_rest(&self, row: i64, message: &mut Outgoing) -> Result<Option<Trouble>, StoreError> {
        let before = message.clone();
        let mut parts: BoxStream<'_, Result<String, Trouble>> = match &before.file {
            Some(_) if before.parts_sent > 0 => return Ok(None),
            Some(path) => stream::once(self.send_document(&before.chat, path)).boxed(),
            None => self.post.channel.send(&before),
        };
        loop {
            let _sending = self.sending.read().await;
            match parts.next().await {
                None => return Ok(None),
                Some(Err(trouble)) => return Ok(Some(trouble)),
                Some(Ok(id)) => {
                    message.parts_sent += 1;
                    self.record_part(row, message, &id).await?;
                }
            }
        }
    }

    async fn record_part(&self, row: i64, message: &Outgoing, id: &str) -> Result<(), StoreError> {
        let update =
            sqlx::query("UPDATE outbox SET data = $1 WHERE id = $2").bind(stored_json(message)?).bind(row);
        let (key, about) = (sent_key(&message.chat, id), message.about.clone());
        let recorded = self.write(move |tx, bot| {
            Box::pin(async move {
                update.execute(tx.connection()).await?;
                match about {
                    Some(about) => tx.put_state(&bot, &key, &about).await,
                    None => Ok(()),
                }
            })
        });
        recorded.await
    }
}
