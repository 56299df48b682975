//! Polling: an update is stored before the service is told that it has arrived.

use tokio::sync::mpsc::UnboundedSender;
use tokio::time::{Instant, sleep, sleep_until};

use super::bot::Bot;
use super::inbox::Taken;
use super::status::Reported;
use super::{Act, Batch, Update};
use crate::ServiceError;

/// Decides whose update this is, and keeps no more of it than the bot will use.
fn admit(mut update: Update, owners: &[String]) -> Option<Taken> {
    let is_owner = owners.contains(&update.from.id);
    if !is_owner {
        match update.act {
            Act::Wrote(_) if update.chat.is_private => update.act = Act::Knocked,
            Act::Rated { .. } => return None,
            _ => {}
        }
    }
    Some(Taken { row: 0, update, is_owner, started: None })
}

impl Bot {
    pub(super) async fn receive(&self, inbox: UnboundedSender<Taken>) -> Result<(), ServiceError> {
        let (channel, pace) = (&self.post.channel, self.post.pace);
        let (mut cursor, mut failures): (Option<String>, u32) = (None, 0);
        let mut reported: Option<Reported> = None;
        loop {
            // Until the bot is known to work, it asks without waiting, so that its status is prompt.
            let is_well = reported.as_ref().is_some_and(|reported| reported.problem.is_none());
            let began = Instant::now();
            let received = channel.receive(cursor.as_deref(), is_well).await;
            let problem = received.as_ref().err().map(ToString::to_string);
            let now = Reported { handle: channel.handle(), problem };
            if reported.as_ref() != Some(&now) {
                self.report(now.clone()).await?;
                reported = Some(now);
            }
            match received {
                Ok(Batch { updates, cursor: next }) => {
                    self.take(updates, &inbox).await?;
                    // Two pollers win by turns, so one success proves nothing.
                    failures = if is_well { 0 } else { failures };
                    // A server that does not hold the poll open must not be asked in a tight loop.
                    if is_well && (next.is_none() || next == cursor) {
                        sleep_until(began + pace.backoff / 4).await;
                    }
                    cursor = next;
                }
                Err(trouble) => {
                    sleep(pace.wait_after(&trouble, failures)).await;
                    failures = failures.saturating_add(1);
                }
            }
        }
    }

    async fn take(&self, updates: Vec<Update>, inbox: &UnboundedSender<Taken>) -> Result<(), ServiceError> {
        if updates.is_empty() {
            return Ok(());
        }
        let owners = self.owners().await?;
        let admitted = updates.into_iter().filter_map(|update| admit(update, &owners)).collect();
        for taken in self.store_new(admitted).await? {
            if taken.update.chat.is_private {
                self.heard.notify_waiters();
            }
            inbox.send(taken).ok();
        }
        Ok(())
    }
}
