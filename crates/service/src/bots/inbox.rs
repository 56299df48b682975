//! The table `inbox`: each update is answered once, across restarts.

use ingrain_store::{StoreError, stored_json};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::bot::Bot;
use super::{Chat, Outgoing, Update};

/// Longer than a service goes on delivering an update that was not confirmed.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(48);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Taken {
    #[serde(skip)]
    pub row: i64,
    pub update: Update,
    pub is_owner: bool,
    /// Present if an earlier holder of the lease began on it.
    pub started: Option<Started>,
}

/// Enough to find in the journal how far the work got.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Started {
    pub conversation: String,
    /// The conversation's latest message at the time.
    pub after: i64,
    /// Whether it may run again if it left no trace.
    pub is_repeatable: bool,
}

impl Taken {
    /// Where the sender alone reads.
    pub fn private_chat(&self) -> Chat {
        let Update { chat, from, .. } = &self.update;
        if chat.is_private { chat.clone() } else { Chat::with(&from.id) }
    }
}

impl Bot {
    /// Returns those that were not seen before.
    pub(super) async fn store_new(&self, updates: Vec<Taken>) -> Result<Vec<Taken>, StoreError> {
        let stored = self.write(move |tx, bot| {
            Box::pin(async move {
                let (now, mut new) = (tx.now(), Vec::new());
                // The oldest few are enough to keep up, and reading no others keeps this cheap.
                let prune = sqlx::query(
                    "DELETE FROM inbox WHERE received_at < $2 AND id IN
                     (SELECT id FROM inbox WHERE bot = $1 AND status = 'done' ORDER BY id LIMIT 200)",
                );
                prune.bind(&bot).bind((now - REMEMBERED).as_millisecond()).execute(tx.connection()).await?;
                for taken in updates {
                    let insert = sqlx::query_scalar(
                        "INSERT INTO inbox (bot, update_id, received_at, status, data)
                         VALUES ($1, $2, $3, 'open', $4) ON CONFLICT (bot, update_id) DO NOTHING RETURNING id",
                    );
                    let insert = insert.bind(&bot).bind(taken.update.id.clone()).bind(now.as_millisecond());
                    let mut rows: Vec<i64> = insert.bind(stored_json(&taken)?).fetch_all(tx.connection()).await?;
                    new.extend(rows.pop().map(|row| Taken { row, ..taken }));
                }
                Ok(new)
            })
        });
        stored.await
    }

    pub(super) async fn unanswered(&self) -> Result<Vec<Taken>, StoreError> {
        let open =
            sqlx::query_as("SELECT id, data FROM inbox WHERE bot = $1 AND status = 'open' ORDER BY id");
        let rows: Vec<(i64, String)> = open.bind(&self.key).fetch_all(self.store().reader()).await?;
        rows.into_iter().map(|(row, data)| Ok(Taken { row, ..serde_json::from_str(&data)? })).collect()
    }

    pub(super) async fn mark_started(&self, taken: &Taken, started: Started) -> Result<(), StoreError> {
        let data = stored_json(&Taken { started: Some(started), ..taken.clone() })?;
        self.execute(sqlx::query("UPDATE inbox SET data = $1 WHERE id = $2").bind(data).bind(taken.row)).await
    }

    /// The update's words go, so that the journal has the only copy for `forget` to erase.
    pub(super) async fn finish(&self, taken: &Taken, answers: Vec<Outgoing>) -> Result<(), StoreError> {
        let close = sqlx::query("UPDATE inbox SET status = 'done', data = '' WHERE id = $1").bind(taken.row);
        let posted = self.post_if(answers, move |tx, _| {
            Box::pin(async move { Ok(close.execute(tx.connection()).await?.rows_affected() > 0) })
        });
        posted.await
    }
}
