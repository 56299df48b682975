use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::{Job, Store};

/// An agent's name, and a job to run for it.
pub type AgentJob = (String, Arc<dyn Job>);

/// Keeps a server's jobs caught up. Jobs run side by side, so that a slow one delays no other.
#[derive(Clone, Debug)]
pub struct Scheduler {
    /// How long events gather before the jobs look at them.
    pub debounce: Duration,
    /// How often to look for events that no waking has told of.
    pub poll: Duration,
    /// The wait after a job's first failure. It doubles with each further one, up to 64 times this.
    pub backoff: Duration,
}

impl Default for Scheduler {
    fn default() -> Self {
        Self {
            debounce: Duration::from_millis(250),
            poll: Duration::from_secs(5),
            backoff: Duration::from_secs(15),
        }
    }
}

#[derive(Default)]
struct Progress {
    is_running: bool,
    /// A round passed the job over while it ran, so it may have missed events.
    was_passed_over: bool,
    failures: u32,
    retry_at: Option<Instant>,
}

impl Scheduler {
    /// Runs until `stop`, which interrupts the jobs and frees their leases. `jobs` is asked before each
    /// round, so agents may come and go.
    pub async fn run<F>(&self, store: &Store, jobs: impl FnMut() -> F, stop: CancellationToken)
    where
        F: Future<Output = Vec<AgentJob>>,
    {
        let mut running = JoinSet::new();
        stop.run_until_cancelled(self.run_rounds(store, jobs, &mut running)).await;
        running.shutdown().await;
    }

    async fn run_rounds<F>(&self, store: &Store, mut jobs: impl FnMut() -> F, running: &mut JoinSet<Finished>)
    where
        F: Future<Output = Vec<AgentJob>>,
    {
        let mut new_events = store.subscribe();
        let mut progress: HashMap<Key, Progress> = HashMap::new();
        loop {
            new_events.mark_unchanged();
            let mut next_round = Instant::now() + self.poll;
            for (agent, job) in jobs().await {
                let key = (agent, job.name().to_owned());
                let progress = progress.entry(key.clone()).or_default();
                progress.was_passed_over = progress.is_running;
                if let Some(retry_at) = progress.retry_at.filter(|at| *at > Instant::now()) {
                    next_round = next_round.min(retry_at);
                } else if !progress.is_running {
                    progress.is_running = true;
                    running.spawn(run_one(store.clone(), key, job));
                }
            }
            loop {
                tokio::select! {
                    changed = new_events.changed() => if changed.is_ok() { break } else { return },
                    () = sleep_until(next_round) => break,
                    Some(Ok((key, succeeded))) = running.join_next() => {
                        let again = progress.entry(key).or_default().finish(succeeded, self.backoff);
                        next_round = again.map_or(next_round, |at| at.min(next_round));
                    }
                }
            }
            sleep(self.debounce).await;
        }
    }
}

/// An agent's name and a job's.
type Key = (String, String);
type Finished = (Key, bool);

async fn run_one(store: Store, key: Key, job: Arc<dyn Job>) -> Finished {
    let outcome = store.run_job(&key.0, &*job).await;
    let succeeded = outcome.inspect_err(|error| tracing::warn!(agent = key.0, "{error}")).is_ok();
    (key, succeeded)
}

impl Progress {
    /// Returns when the job wants to run again without further events.
    fn finish(&mut self, succeeded: bool, backoff: Duration) -> Option<Instant> {
        self.is_running = false;
        self.retry_at = (!succeeded).then(|| Instant::now() + backoff * 2u32.pow(self.failures.min(6)));
        self.failures = if succeeded { 0 } else { self.failures + 1 };
        self.retry_at.or_else(|| self.was_passed_over.then(Instant::now))
    }
}
