//! The drive by itself, inside `serve`.

use std::sync::Arc;
use std::time::Duration;

use ingrain_agent::{Extension, RequestError};
use ingrain_drive::{Continuity, Drive, Tier, redact_personal};
use ingrain_identity::AgentName;
use ingrain_store::Decision;
use ingrain_text::say;
use tokio_util::sync::CancellationToken;

use crate::{Service, ServiceError};

const MINUTE: Duration = Duration::from_secs(60);

/// Each runs apart, so that the watchdog sees a heartbeat that hangs.
#[derive(Clone, Copy)]
enum Duty {
    Heartbeat,
    Mindstate,
    Watchdog,
}

impl Duty {
    /// Each with the tier that it starts at, and its minutes before the first round and between rounds.
    const ALL: [(Self, Tier, u32, u32); 3] = [
        (Self::Heartbeat, Tier::Heartbeat, 0, 1),
        (Self::Mindstate, Tier::Continuity, 0, 5),
        (Self::Watchdog, Tier::Watchdog, 15, 15),
    ];

    async fn run(self, drive: &Drive) -> Result<(), RequestError> {
        match self {
            Self::Heartbeat => drive.heartbeat().await.map(drop),
            Self::Mindstate => drive.mindstate().await.map(drop),
            Self::Watchdog => drive.watch().await.map(drop),
        }
    }
}

impl Service {
    pub(crate) fn drive_extension(&self, name: &AgentName) -> Option<Arc<dyn Extension>> {
        (self.config().agent(name).drive >= Tier::Continuity).then(|| Arc::new(Continuity) as _)
    }

    /// Below the tier `heartbeat`, an agent is not even looked at.
    pub(crate) async fn run_drive(&self, stop: CancellationToken) {
        let duties = self.config().agents.iter().flat_map(|(agent, own)| {
            let owed = Duty::ALL.into_iter().filter(|(_, tier, ..)| own.drive >= *tier);
            owed.map(move |(duty, _, first, between)| {
                self.keep(agent, duty, MINUTE * first, MINUTE * between)
            })
        });
        let duties: Vec<_> = duties.collect();
        stop.run_until_cancelled(futures::future::join_all(duties)).await;
    }

    async fn keep(&self, agent: &str, duty: Duty, first: Duration, between: Duration) {
        tokio::time::sleep(first).await;
        let mut last = Ok(());
        loop {
            let outcome = self.round_of(agent, duty).await;
            // A fault that lasts is journalled once.
            if let (Err(error), true, Ok(agent)) = (&outcome, outcome != last, self.agent(agent).await) {
                self.journal_failure(
                    &agent,
                    "drive",
                    Err(ServiceError::new(error.kind, redact_personal(&error.message))),
                );
            }
            last = outcome;
            tokio::time::sleep(between).await;
        }
    }

    async fn round_of(&self, agent: &str, duty: Duty) -> Result<(), ServiceError> {
        if self.is_paused(agent).await? {
            return Ok(());
        }
        Ok(duty.run(&self.drive(agent).await?).await?)
    }

    pub(crate) async fn decide_drive_action(
        &self,
        agent: &str,
        approval: i64,
        decision: Decision,
    ) -> Result<String, ServiceError> {
        let (language, drive) = (self.language(), self.drive(agent).await?);
        // One that has waited too long is withdrawn first.
        drive.gate().await?;
        let once = if decision == Decision::Deny { decision } else { Decision::AllowOnce };
        self.store().decide(approval, once).await?;
        drive.gate().await?;
        Ok(match decision {
            Decision::Deny => say!(language, "It will not be done.", "不会执行。"),
            _ => say!(
                language,
                "Allowed, this once. The next heartbeat does it, or `ingrain drive gate run` now.",
                "已允许本次执行。下一次心跳会执行，也可以现在运行 `ingrain drive gate run`。"
            ),
        })
    }
}
