//! Background work. There is no queue: a job catches up from its cursor in the journal.

mod scheduler;

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use ingrain_text::Origin;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use scheduler::{AgentJob, Scheduler};

use crate::lease::this_process;
use crate::{Entry, Event, Events, Lease, Recorded, Store, StoreError, column};

const EVENTS_AT_ONCE: usize = 200;
/// How long a job stays blocked after the process that ran it was killed.
const LEASE: Duration = Duration::from_secs(30);

pub type JobError = Box<dyn std::error::Error + Send + Sync>;

/// Work that follows one agent's journal.
#[async_trait]
pub trait Job: Send + Sync {
    /// Names the job's cursor: under a new name it starts from the first event.
    fn name(&self) -> &str;

    fn kinds(&self) -> &[&'static str];

    /// Handles the next events, oldest first. After a failure or a crash the same events come again,
    /// so handling one twice must do no harm.
    async fn catch_up(&self, events: &[Recorded<Value>]) -> Result<(), JobError>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobFailed {
    pub job: String,
    pub error: String,
}

impl Event for JobFailed {
    const KIND: &'static str = "job_failed";
}

impl Store {
    /// Returns when `job` has handled every event that was committed before the call, whether here
    /// or in a process that was already running it.
    pub async fn run_job(&self, agent: &str, job: &dyn Job) -> Result<(), StoreError> {
        let name = format!("job/{agent}/{}", job.name());
        while self.unseen(agent, job).limit(1).count().await? > 0 {
            if let Some(lease) = self.lease(&name, &this_process(), LEASE).await? {
                match lease.hold(self.catch_up(agent, job, &lease)).await.flatten() {
                    Err(StoreError::LeaseLost(_)) => {}
                    outcome => return outcome,
                }
            }
            self.until_free(&name).await?;
        }
        Ok(())
    }

    fn unseen(&self, agent: &str, job: &dyn Job) -> Events {
        self.events().agent(agent).kinds(job.kinds()).unseen_by(job.name())
    }

    async fn catch_up(&self, agent: &str, job: &dyn Job, lease: &Lease) -> Result<(), StoreError> {
        loop {
            let events = self.unseen(agent, job).limit(EVENTS_AT_ONCE).fetch_raw().await?;
            let Some(last) = events.last() else { return Ok(()) };
            let outcome = AssertUnwindSafe(job.catch_up(&events)).catch_unwind().await;
            if let Err(error) = outcome.unwrap_or_else(|_| Err(StoreError::Panicked.into())) {
                let failed =
                    JobFailed { job: job.name().to_owned(), error: column::redacted(&error.to_string()) };
                self.append(vec![Entry::new(agent, Origin::Agent, &failed).subject(job.name())]).await?;
                return Err(StoreError::JobFailed { job: failed.job, cause: failed.error });
            }
            self.move_cursor(agent, job.name(), last.id, lease.clone()).await?;
            if events.len() < EVENTS_AT_ONCE {
                return Ok(());
            }
        }
    }

    async fn move_cursor(&self, agent: &str, job: &str, to: i64, lease: Lease) -> Result<(), StoreError> {
        let save = sqlx::query(
            "INSERT INTO job_cursors (agent, job, last_event) VALUES ($1, $2, $3)
             ON CONFLICT (agent, job) DO UPDATE SET last_event = $3",
        );
        let save = save.bind(column::text(agent)).bind(job.to_owned()).bind(to);
        let saved = self.write(|tx| {
            Box::pin(async move {
                tx.fence(&lease).await?;
                Ok(save.execute(tx.connection()).await?)
            })
        });
        saved.await.map(drop)
    }
}
