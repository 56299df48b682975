//! The loop that attends to intentions as they fall due.

use std::collections::HashMap;
use std::time::Duration;

use ingrain_drive::Tier;
use ingrain_intentions::{Intention, Pool, Runner, Work, awake};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::{Service, ServiceError};

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
const TURNS_AT_ONCE: usize = 4;

impl Service {
    /// Runs until `stop`. With nothing due it makes one indexed query a second, for all agents together.
    pub(crate) async fn run_intentions(&self, stop: CancellationToken) {
        self.start_routines().await;
        let mut turns: HashMap<i64, JoinHandle<()>> = HashMap::new();
        while !stop.is_cancelled() {
            turns.retain(|_, turn| !turn.is_finished());
            let due = awake(self.store()).await.inspect_err(|error| tracing::warn!("{error}"));
            for (agent, seen) in due.into_iter().flatten() {
                // A reminder never waits behind a turn.
                if !seen.needs_model() {
                    self.attend_or_put_off(&agent, &seen, &stop).await;
                } else if turns.len() < TURNS_AT_ONCE {
                    let (service, stop) = (self.clone(), stop.clone());
                    turns.entry(seen.id).or_insert_with(|| {
                        tokio::spawn(async move { service.attend_or_put_off(&agent, &seen, &stop).await })
                    });
                }
            }
            stop.run_until_cancelled(tokio::time::sleep(BETWEEN_LOOKS)).await;
        }
        futures::future::join_all(turns.into_values()).await;
    }

    /// Attends to all that is due now, of every agent, and returns how many that was.
    pub async fn run_due_intentions(&self, cancel: &CancellationToken) -> Result<usize, ServiceError> {
        self.start_routines().await;
        let mut due = awake(self.store()).await?;
        due.sort_by_key(|(_, seen)| seen.needs_model());
        for (agent, seen) in due.iter().take_while(|_| !cancel.is_cancelled()) {
            self.attend_or_put_off(agent, seen, cancel).await;
        }
        Ok(due.len())
    }

    fn is_driven(&self, agent: &str) -> bool {
        self.config().agents.get(agent).is_some_and(|own| own.drive >= Tier::Heartbeat)
    }

    async fn start_routines(&self) {
        for name in self.config().agents.keys().filter(|name| self.is_driven(name)) {
            if let Ok(agent) = self.agent(name).await {
                let started = Pool::of(&agent).await.start_routines().await;
                self.journal_failure(&agent, "briefing", started.map_err(Into::into));
            }
        }
    }

    async fn attend_or_put_off(&self, agent: &str, seen: &Intention, cancel: &CancellationToken) {
        if let Err(error) = Box::pin(self.attend_to_intention(agent, seen, cancel)).await {
            match self.agent(agent).await {
                Ok(agent) => self.journal_failure(&agent, "intentions", Err(error)),
                Err(_) => tracing::warn!(agent, "{error}"),
            }
            // If this fails too, so does the database, and the next look finds the intention again.
            Pool::new(self.store().clone(), agent, self.language(), self.timezone()).put_off(seen).await.ok();
        }
    }

    async fn attend_to_intention(
        &self,
        name: &str,
        seen: &Intention,
        cancel: &CancellationToken,
    ) -> Result<(), ServiceError> {
        let agent = self.agent(name).await?;
        let (pool, is_driven) = (Pool::of(&agent).await, self.is_driven(name));
        if seen.what.work == Work::Briefing && is_driven {
            return Ok(pool.send_briefing(seen, self.briefing(name).await?).await?);
        }
        let runner = Runner { agent: &agent, pool, is_paused: self.is_paused(name).await?, is_driven };
        Ok(runner.attend(seen, cancel).await?)
    }
}
