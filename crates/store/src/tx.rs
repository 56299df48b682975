use std::sync::Arc;

use jiff::Timestamp;
use sqlx::AnyConnection;

use crate::Clock;
use crate::waking::Committed;

/// A write in progress: see [`crate::Store::write`].
pub struct Tx {
    pub(crate) connection: AnyConnection,
    clock: Arc<dyn Clock>,
    /// The newest event that this transaction has added.
    pub(crate) newest_event: Option<i64>,
    /// Whether it has given up a lease.
    pub(crate) has_released: bool,
}

impl Tx {
    pub(crate) fn new(connection: AnyConnection, clock: Arc<dyn Clock>) -> Self {
        Self { connection, clock, newest_event: None, has_released: false }
    }

    pub(crate) fn to_commit(&self) -> Committed {
        Committed { newest_event: self.newest_event.unwrap_or(0), has_released: self.has_released }
    }

    /// For queries: `sqlx::query(..).execute(tx.connection())`.
    pub fn connection(&mut self) -> &mut AnyConnection {
        &mut self.connection
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }
}
