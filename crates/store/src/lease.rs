//! Leases: the right to do one thing, held by one process at a time and for a limited time.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::{Store, StoreError, Tx, column};

/// Nothing tells of a release by another process on SQLite.
const SQLITE_POLL: Duration = Duration::from_millis(100);
/// Nor of a lease that runs out.
const POSTGRES_POLL: Duration = Duration::from_secs(1);
/// Any lease's release wakes every waiter, so one that keeps waiting rests in between, up to this long.
const LONGEST_REST: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub struct Lease {
    store: Store,
    name: String,
    /// Grows each time the lease is taken.
    fence: i64,
    duration: Duration,
}

impl Store {
    /// Whether any process holds the lease called `name`.
    pub async fn is_leased(&self, name: &str) -> Result<bool, StoreError> {
        let held =
            sqlx::query("SELECT 1 FROM leases WHERE name = $1 AND holder IS NOT NULL AND expires_at > $2");
        let held = held.bind(column::text(name)).bind(self.now().as_millisecond());
        Ok(held.fetch_optional(self.reader()).await?.is_some())
    }

    /// Waits for the lease called `name`, and keeps it until the guard is dropped.
    pub async fn queue_for(&self, name: &str, duration: Duration) -> Result<KeptLease, StoreError> {
        let lease = self.wait_for_lease(name, duration).await?;
        let renewed = lease.clone();
        let renewing = tokio::spawn(async move { renewed.renew_until_lost().await }).abort_handle();
        Ok(KeptLease { lease, renewing })
    }

    /// Takes the lease called `name` as soon as it is free.
    pub async fn wait_for_lease(&self, name: &str, duration: Duration) -> Result<Lease, StoreError> {
        loop {
            match self.lease(name, &this_process(), duration).await? {
                Some(lease) => return Ok(lease),
                None => self.until_free(name).await?,
            }
        }
    }

    pub(crate) async fn until_free(&self, name: &str) -> Result<(), StoreError> {
        let poll = if self.location().is_sqlite() { SQLITE_POLL } else { POSTGRES_POLL };
        let (mut releases, mut rest) = (self.releases(), Duration::from_millis(1));
        while self.is_leased(name).await? {
            sleep(rest).await;
            rest = (rest * 2).min(LONGEST_REST);
            timeout(poll, releases.changed()).await.ok();
        }
        Ok(())
    }

    /// Takes the lease called `name`, unless it is held, even by this same `holder`.
    pub async fn lease(
        &self,
        name: &str,
        holder: &str,
        duration: Duration,
    ) -> Result<Option<Lease>, StoreError> {
        let name = column::key("lease's name", name)?;
        let take = sqlx::query_scalar(
            "INSERT INTO leases (name, holder, fence, expires_at) VALUES ($1, $2, 1, $4)
             ON CONFLICT (name) DO UPDATE SET holder = $2, fence = leases.fence + 1, expires_at = $4
             WHERE leases.holder IS NULL OR leases.expires_at <= $3 RETURNING fence",
        );
        let take = take.bind(name.clone()).bind(column::text(holder));
        let taken = self.write(move |tx| {
            let take = take.bind(tx.now().as_millisecond()).bind(expiry(tx, duration));
            Box::pin(async move { Ok(take.fetch_all(tx.connection()).await?.pop()) })
        });
        Ok(taken.await?.map(|fence| Lease { store: self.clone(), name, fence, duration }))
    }
}

/// A holder for a lease that needs no better name.
pub fn this_process() -> String {
    format!("process {}", std::process::id())
}

fn expiry(tx: &Tx, duration: Duration) -> i64 {
    tx.now().as_millisecond().saturating_add(i64::try_from(duration.as_millis()).unwrap_or(i64::MAX))
}

impl Lease {
    /// Holds the lease for its whole duration again. Fails if someone else has taken it meanwhile.
    pub async fn renew(&self) -> Result<(), StoreError> {
        let lease = self.clone();
        let renewed = self.store.write(|tx| {
            Box::pin(async move {
                tx.fence(&lease).await?;
                let renew = sqlx::query("UPDATE leases SET expires_at = $1 WHERE name = $2");
                renew.bind(expiry(tx, lease.duration)).bind(lease.name).execute(tx.connection()).await?;
                Ok(())
            })
        });
        renewed.await
    }

    /// Runs `work` while renewing the lease, and stops it if the lease is lost. The lease is released
    /// afterwards, also when this future is dropped.
    pub async fn hold<T>(&self, work: impl Future<Output = T>) -> Result<T, StoreError> {
        let _release = ReleaseOnDrop(self);
        tokio::select! {
            output = work => Ok(output),
            lost = self.renew_until_lost() => Err(lost),
        }
    }

    async fn renew_until_lost(&self) -> StoreError {
        loop {
            sleep(self.duration / 3).await;
            // After any other failure, the next attempt may still be in time.
            if let Err(lost @ StoreError::LeaseLost(_)) = self.renew().await {
                return lost;
            }
        }
    }
}

/// Its holder learns of a loss when it next writes behind [`Tx::fence`].
pub struct KeptLease {
    pub lease: Lease,
    renewing: tokio::task::AbortHandle,
}

impl Drop for KeptLease {
    fn drop(&mut self) {
        self.renewing.abort();
        drop(ReleaseOnDrop(&self.lease));
    }
}

struct ReleaseOnDrop<'a>(&'a Lease);

impl Drop for ReleaseOnDrop<'_> {
    fn drop(&mut self) {
        let lease = self.0.clone();
        self.0.store.write_unawaited(|tx| Box::pin(async move { tx.release(&lease).await }));
    }
}

impl Tx {
    /// Fails, and so rolls this write back, if `lease` has been released or has passed to another.
    pub async fn fence(&mut self, lease: &Lease) -> Result<(), StoreError> {
        let held = sqlx::query("SELECT 1 FROM leases WHERE name = $1 AND fence = $2 AND holder IS NOT NULL");
        let held = held.bind(&lease.name).bind(lease.fence).fetch_optional(self.connection()).await?;
        held.map(drop).ok_or_else(|| StoreError::LeaseLost(lease.name.clone()))
    }

    /// A later holder's lease is left alone.
    async fn release(&mut self, lease: &Lease) -> Result<(), StoreError> {
        let release = sqlx::query("UPDATE leases SET holder = NULL WHERE name = $1 AND fence = $2");
        release.bind(&lease.name).bind(lease.fence).execute(self.connection()).await?;
        self.has_released = true;
        Ok(())
    }
}
