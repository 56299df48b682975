//! One transaction for a group of writes, in which each can fail alone.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use sqlx::{AssertSqlSafe, Executor};

use super::{Append, Output, Reply, Work, Write, Writer};
use crate::journal::{ROWS_PER_INSERT, Row};
use crate::{StoreError, Tx};

/// A write that has run, and whose caller waits to hear of the commit.
type Done = (Reply<Output>, Output);

impl Writer {
    pub(super) async fn commit_group(&mut self) {
        let appends = std::mem::take(&mut self.appends);
        let later = std::mem::take(&mut self.later);
        let rows: Vec<&Row> = later.iter().chain(appends.iter().flat_map(|append| &append.rows)).collect();
        let mut done = Vec::new();
        let outcome = self.transact(&rows, &mut done).await;
        let committed = self.tx.to_commit();
        (self.tx.newest_event, self.tx.has_released) = (None, false);
        match outcome {
            Ok(ids) => {
                self.wakers.wake(committed);
                let mut ids = ids.into_iter().skip(later.len());
                for Append { rows, reply } in appends {
                    reply.send(Ok(ids.by_ref().take(rows.len()).collect())).ok();
                }
                for (reply, output) in done {
                    reply.send(Ok(output)).ok();
                }
            }
            Err(error) => {
                // This fails where the database has rolled back by itself, as it may on a full disk.
                self.tx.connection.execute("ROLLBACK").await.ok();
                if !later.is_empty() {
                    tracing::warn!(%error, events = later.len(), "events are waiting to be journalled");
                }
                self.later = later;
                for append in appends {
                    append.reply.send(Err(error.clone())).ok();
                }
                for (reply, _) in done {
                    reply.send(Err(error.clone())).ok();
                }
            }
        }
    }

    /// Inserts `rows`, runs the queued writes and commits. Returns the rows' ids.
    async fn transact(&mut self, rows: &[&Row], done: &mut Vec<Done>) -> Result<Vec<i64>, StoreError> {
        // In SQLite one statement is a transaction of its own, which spares two round trips.
        let is_one_statement = self.location.is_sqlite() && rows.len() <= ROWS_PER_INSERT;
        if self.writes.is_empty() && (rows.is_empty() || is_one_statement) {
            return self.tx.insert(rows).await;
        }
        let is_shared = !self.writes.is_empty() && self.writes.len() + rows.len() > 1;
        let ids = self.begin_with(rows, is_shared).await.inspect_err(|error| {
            for write in self.writes.drain(..) {
                write.reply.send(Err(error.clone())).ok();
            }
        })?;
        while let Some(Write { work, reply }) = self.writes.pop_front() {
            let newest_event = self.tx.newest_event;
            match attempt(&mut self.tx, work, is_shared).await {
                Ok(output) => done.push((reply, output)),
                Err(error) => {
                    reply.send(Err(error.clone())).ok();
                    self.tx.newest_event = newest_event;
                    if !is_shared || self.tx.connection.execute("ROLLBACK TO one_write").await.is_err() {
                        return Err(error);
                    }
                }
            }
        }
        let commit = self.location.commit();
        match (!self.location.is_sqlite()).then(|| self.tx.to_commit().notification()).flatten() {
            Some(notify) => self.tx.connection.execute(AssertSqlSafe(format!("{notify}; {commit}"))).await?,
            None => self.tx.connection.execute(commit).await?,
        };
        Ok(ids)
    }

    async fn begin_with(&mut self, rows: &[&Row], is_shared: bool) -> Result<Vec<i64>, StoreError> {
        if let Err(error) = self.tx.connection.execute(self.location.begin_write()).await {
            if self.location.is_sqlite() {
                return Err(error.into());
            }
            // The server may have restarted since the last write.
            self.tx.connection = self.location.connect().await.map_err(|error| match error {
                StoreError::Open { cause, .. } => StoreError::Disconnected(cause),
                other => other,
            })?;
            self.tx.connection.execute(self.location.begin_write()).await?;
        }
        let ids = self.tx.insert(rows).await?;
        if is_shared {
            self.tx.connection.execute("SAVEPOINT one_write").await?;
        }
        Ok(ids)
    }
}

async fn attempt(tx: &mut Tx, work: Work, is_shared: bool) -> Result<Output, StoreError> {
    let output = AssertUnwindSafe(work(tx)).catch_unwind().await.map_err(|_| StoreError::Panicked)??;
    if is_shared {
        tx.connection.execute("RELEASE one_write; SAVEPOINT one_write").await?;
    }
    Ok(output)
}
