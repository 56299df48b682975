//! Waking those who wait for a commit: in this process directly, and on other nodes by PostgreSQL's
//! `NOTIFY`. A waking may be lost or needless, so whoever waits reads the database, and also polls.

use std::time::Duration;

use sqlx::AssertSqlSafe;
use sqlx::postgres::PgListener;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

/// Homes that share a server each have their own schema.
const CHANNEL: &str = "'ingrain_' || hashtext(current_schema())";
const BEFORE_RECONNECTING: Duration = Duration::from_secs(1);
/// A connection that the network has dropped unannounced looks like a quiet one.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

/// What a commit did that others may be waiting for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Committed {
    /// 0 if it added none.
    pub newest_event: i64,
    pub has_released: bool,
}

impl Committed {
    /// The statement that tells the other nodes once the transaction commits, if there is anything to tell.
    pub fn notification(self) -> Option<String> {
        let Self { newest_event, has_released } = self;
        (self != Self::default())
            .then(|| format!("SELECT pg_notify({CHANNEL}, '{newest_event} {has_released}')"))
    }

    fn read(payload: &str) -> Option<Self> {
        let (newest_event, has_released) = payload.split_once(' ')?;
        Some(Self { newest_event: newest_event.parse().ok()?, has_released: has_released.parse().ok()? })
    }
}

#[derive(Clone, Default)]
pub struct Wakers {
    pub newest_event: watch::Sender<i64>,
    pub releases: watch::Sender<()>,
}

impl Wakers {
    pub fn wake(&self, committed: Committed) {
        // A node also hears its own notifications.
        self.newest_event.send_if_modified(|newest| {
            let known = *newest;
            *newest = known.max(committed.newest_event);
            *newest > known
        });
        if committed.has_released {
            self.releases.send_replace(());
        }
    }

    /// Passes on what the nodes at `url` commit, for as long as it is polled.
    pub async fn listen(self, url: String) {
        loop {
            if let Err(error) = self.listen_while_connected(&url).await {
                tracing::debug!(%error, "other nodes are not heard, and are polled for meanwhile");
                sleep(BEFORE_RECONNECTING).await;
            }
        }
    }

    async fn listen_while_connected(&self, url: &str) -> Result<(), sqlx::Error> {
        let mut listener = PgListener::connect(url).await?;
        listener.eager_reconnect(false);
        let channel = sqlx::query_scalar(AssertSqlSafe(format!("SELECT {CHANNEL}")));
        let channel: String = channel.fetch_one(&mut listener).await?;
        listener.listen(&channel).await?;
        // Anything may have been committed while nobody listened.
        let newest = sqlx::query_scalar("SELECT COALESCE(MAX(id), 0) FROM journal");
        self.wake(Committed { newest_event: newest.fetch_one(&mut listener).await?, has_released: true });
        while let Some(heard) = timeout(LONGEST_SILENCE, listener.try_recv()).await.unwrap_or(Ok(None))? {
            self.wake(Committed::read(heard.payload()).unwrap_or_default());
        }
        Ok(())
    }
}
