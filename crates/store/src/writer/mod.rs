//! The one task that writes. Whatever queued up during a commit shares the next one, so that many
//! conversations pay for one flush of the disk.

mod commit;

use std::any::Any;
use std::collections::VecDeque;
use std::time::Duration;

use futures::future::BoxFuture;
use sqlx::{Connection, Executor};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};

use crate::journal::Row;
use crate::waking::Wakers;
use crate::{Location, StoreError, Tx};

const LATER: Duration = Duration::from_millis(200);
const RETRY_LATER: Duration = Duration::from_secs(2);
/// PostgreSQL slows down past 64 savepoints in a transaction.
const MAX_GROUP: usize = 60;

pub type Reply<T> = oneshot::Sender<Result<T, StoreError>>;
type Output = Box<dyn Any + Send>;
type Work = Box<dyn for<'t> FnOnce(&'t mut Tx) -> BoxFuture<'t, Result<Output, StoreError>> + Send>;

pub enum Request {
    Write(Write),
    Append(Append),
    Later(Row),
    /// Someone now waits for what other nodes commit.
    Listen,
    Scrub(Reply<()>),
    Close(Reply<()>),
}

pub struct Write {
    work: Work,
    reply: Reply<Output>,
}

impl Write {
    pub fn new<T, F>(work: F, reply: Reply<Output>) -> Self
    where
        T: Send + 'static,
        F: for<'t> FnOnce(&'t mut Tx) -> BoxFuture<'t, Result<T, StoreError>> + Send + 'static,
    {
        let work: Work = Box::new(|tx| Box::pin(async move { Ok(Box::new(work(tx).await?) as Output) }));
        Self { work, reply }
    }
}

pub struct Append {
    pub rows: Vec<Row>,
    pub reply: Reply<Vec<i64>>,
}

struct Writer {
    location: Location,
    tx: Tx,
    wakers: Wakers,
    /// Holds one task at most, which ends with the writer.
    listening: JoinSet<()>,
    writes: VecDeque<Write>,
    appends: Vec<Append>,
    /// Events that nobody waits for. They stay here until a commit has taken them.
    later: Vec<Row>,
    later_due: Option<Instant>,
}

pub fn start(location: Location, tx: Tx, wakers: Wakers) -> mpsc::UnboundedSender<Request> {
    let (requests, queue) = mpsc::unbounded_channel();
    let (listening, writes, appends, later) = Default::default();
    let writer = Writer { location, tx, wakers, listening, writes, appends, later, later_due: None };
    tokio::spawn(writer.run(queue));
    requests
}

impl Writer {
    async fn run(mut self, mut queue: mpsc::UnboundedReceiver<Request>) {
        let mut closers = Vec::new();
        let mut requests = Vec::new();
        loop {
            let receive = queue.recv_many(&mut requests, MAX_GROUP);
            let received = match self.later_due {
                Some(due) => timeout_at(due, receive).await.ok(),
                None => Some(receive.await),
            };
            if received == Some(0) {
                break;
            }
            for request in requests.drain(..) {
                match request {
                    Request::Write(write) => self.writes.push_back(write),
                    Request::Append(append) => self.appends.push(append),
                    Request::Later(row) => {
                        self.later.push(row);
                        self.later_due.get_or_insert_with(|| Instant::now() + LATER);
                    }
                    Request::Listen => self.listen(),
                    Request::Scrub(reply) => {
                        self.commit_queued().await;
                        reply.send(self.scrub().await).ok();
                    }
                    Request::Close(reply) => {
                        queue.close();
                        closers.push(reply);
                    }
                }
            }
            let is_due = self.later_due.is_some_and(|due| due <= Instant::now());
            if is_due || !self.writes.is_empty() || !self.appends.is_empty() {
                self.commit_queued().await;
            }
        }
        self.commit_queued().await;
        self.tx.connection.close().await.ok();
        for closer in closers {
            closer.send(Ok(())).ok();
        }
    }

    fn listen(&mut self) {
        if let Location::Postgres(url) = &self.location
            && self.listening.is_empty()
        {
            self.listening.spawn(self.wakers.clone().listen(url.clone()));
        }
    }

    async fn commit_queued(&mut self) {
        self.commit_group().await;
        // A transaction that broke has left the writes that it never reached.
        while !self.writes.is_empty() {
            self.commit_group().await;
        }
        self.later_due = (!self.later.is_empty()).then(|| Instant::now() + RETRY_LATER);
    }

    async fn scrub(&mut self) -> Result<(), StoreError> {
        let connection = self.tx.connection();
        // The copy that VACUUM makes may be too large for memory.
        let vacuumed = connection.execute("PRAGMA temp_store = FILE; VACUUM").await;
        connection.execute("PRAGMA temp_store = MEMORY").await?;
        vacuumed?;
        let blocked: i64 =
            sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(connection).await?;
        if blocked == 0 { Ok(()) } else { Err(StoreError::Busy) }
    }
}
