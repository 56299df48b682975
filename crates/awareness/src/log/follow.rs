//! The log as it grows.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::page::LARGEST_PAGE;
use super::{Log, Selection, SharedEvent};
use crate::Result;

/// How often to look for what other processes have written.
const POLL: Duration = Duration::from_millis(500);
/// A busy journal is read in batches, and not after each of its commits.
const GATHER: Duration = Duration::from_millis(20);

pub struct Follower {
    log: Log,
    rest: Selection,
    commits: watch::Receiver<i64>,
}

impl Log {
    /// Begins where `selection` does, or else with the next event.
    pub async fn follow(&self, selection: &Selection) -> Result<Follower> {
        let mut rest =
            Selection { before: None, newest_first: false, limit: LARGEST_PAGE, ..selection.clone() };
        if rest.after.is_none() && rest.since.is_none() {
            rest.after = Some(self.newest_id().await?);
        }
        Ok(Follower { log: self.clone(), rest, commits: self.store.subscribe() })
    }
}

impl Follower {
    /// Waits for at least one event. Dropping the future loses none.
    pub async fn next(&mut self) -> Result<Vec<SharedEvent>> {
        loop {
            self.commits.mark_unchanged();
            let events = self.log.page(&self.rest).await?.events;
            if let Some(last) = events.last() {
                self.rest.after = Some(last.log_id);
                return Ok(events);
            }
            timeout(POLL, self.commits.changed()).await.ok();
            sleep(GATHER).await;
        }
    }
}
