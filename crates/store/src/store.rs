use std::fmt;
use std::sync::Arc;

use futures::future::BoxFuture;
use jiff::Timestamp;
use sqlx::AnyPool;
use tokio::sync::{mpsc, oneshot, watch};

use crate::waking::Wakers;
use crate::writer::{self, Append, Request, Write};
use crate::{Clock, Entry, Location, StoreError, Tx, schema};

/// A handle on the database; clones share its connections.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    location: Location,
    clock: Arc<dyn Clock>,
    readers: AnyPool,
    requests: mpsc::UnboundedSender<Request>,
    newest_event: watch::Receiver<i64>,
    releases: watch::Receiver<()>,
}

impl Store {
    /// Opens the database, and creates it if it is missing.
    pub async fn open(location: Location, clock: Arc<dyn Clock>) -> Result<Self, StoreError> {
        let mut connection = location.connect().await?;
        schema::prepare(&mut connection, &location).await?;
        let readers = location.readers()?;
        let wakers = Wakers::default();
        let (newest_event, releases) = (wakers.newest_event.subscribe(), wakers.releases.subscribe());
        let requests = writer::start(location.clone(), Tx::new(connection, clock.clone()), wakers);
        Ok(Self(Arc::new(Shared { location, clock, readers, requests, newest_event, releases })))
    }

    pub fn location(&self) -> &Location {
        &self.0.location
    }

    pub fn clock(&self) -> Arc<dyn Clock> {
        self.0.clock.clone()
    }

    pub fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    /// Connections for queries that only read.
    pub fn reader(&self) -> &AnyPool {
        &self.0.readers
    }

    /// Does all of `work` or none of it, durably, while nobody else writes. Once first polled, it
    /// runs even if the caller stops waiting. Every other write waits for it, so `work` must not wait
    /// for a model, or for another write.
    pub async fn write<T, F>(&self, work: F) -> Result<T, StoreError>
    where
        T: Send + 'static,
        F: for<'t> FnOnce(&'t mut Tx) -> BoxFuture<'t, Result<T, StoreError>> + Send + 'static,
    {
        let value = self.request(|reply| Request::Write(Write::new(work, reply))).await?;
        value.downcast().map(|value| *value).map_err(|_| StoreError::Panicked)
    }

    /// Queues a write where nothing can wait for it, as in a destructor.
    pub(crate) fn write_unawaited<F>(&self, work: F)
    where
        F: for<'t> FnOnce(&'t mut Tx) -> BoxFuture<'t, Result<(), StoreError>> + Send + 'static,
    {
        self.0.requests.send(Request::Write(Write::new(work, oneshot::channel().0))).ok();
    }

    /// Adds all of `entries` to the journal or none, durably, and returns their ids.
    pub async fn append(&self, entries: Vec<Entry>) -> Result<Vec<i64>, StoreError> {
        let rows = Entry::into_rows(entries, self.now())?;
        self.request(|reply| Request::Append(Append { rows, reply })).await
    }

    /// Adds `entry` with the next commit, or within 200 ms. A crash before then loses it.
    pub fn append_later(&self, entry: Entry) {
        let queued = entry
            .into_row(self.now())
            .and_then(|row| self.0.requests.send(Request::Later(row)).map_err(|_| StoreError::Closed));
        if let Err(error) = queued {
            tracing::warn!(%error, "an event was not journalled");
        }
    }

    /// Commits what [`Store::append_later`] still holds.
    pub async fn flush(&self) -> Result<(), StoreError> {
        self.append(Vec::new()).await.map(drop)
    }

    /// Changes when this process commits events and, on PostgreSQL, when any does. That word can get
    /// lost, and SQLite gives none, so poll as well.
    pub fn subscribe(&self) -> watch::Receiver<i64> {
        self.follow(&self.0.newest_event)
    }

    /// As [`Store::subscribe`], for leases that are given up.
    pub(crate) fn releases(&self) -> watch::Receiver<()> {
        self.follow(&self.0.releases)
    }

    fn follow<T>(&self, changes: &watch::Receiver<T>) -> watch::Receiver<T> {
        self.0.requests.send(Request::Listen).ok();
        let mut changes = changes.clone();
        changes.mark_unchanged();
        changes
    }

    /// Leaves no trace of erased data in the SQLite file or its log, by writing the file anew.
    /// PostgreSQL keeps dead rows and its log for as long as its administrator has chosen.
    pub async fn scrub(&self) -> Result<(), StoreError> {
        if self.location().is_sqlite() { self.request(Request::Scrub).await } else { Ok(()) }
    }

    /// Commits everything that is queued, and disconnects this handle and its clones.
    pub async fn close(&self) {
        self.0.readers.close().await;
        self.request(Request::Close).await.ok();
    }

    async fn request<T>(&self, request: impl FnOnce(writer::Reply<T>) -> Request) -> Result<T, StoreError> {
        let (reply, answer) = oneshot::channel();
        self.0.requests.send(request(reply)).map_err(|_| StoreError::Closed)?;
        answer.await.map_err(|_| StoreError::Closed)?
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(self.location()).finish()
    }
}
