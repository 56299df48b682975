//! Carrying pending actions out. What is done here passes the same gate as anyone's work.

mod backups;
mod chores;
mod deliberation;
mod notes;
mod task;

use std::time::Duration;

use ingrain_agent::{AgentError, RequestError};
use ingrain_model::ModelError;
use ingrain_text::{Origin, say};

pub(crate) use deliberation::Concluded;
pub use deliberation::{Conclusion, Route};

use crate::facts::Item;
use crate::gate::Ending;
use crate::{Action, Drive, Matter, Mode, Pending, Resolved, Result, Stage, Work};

const LEASE: Duration = Duration::from_secs(60);
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

/// An action with the material that it was proposed for.
#[derive(Clone, Copy)]
struct Assignment<'a> {
    pending: &'a Pending,
    action: &'a Action,
    items: &'a [&'a Item],
}

/// What an attempt left behind, for the gate to check.
#[derive(Default)]
struct Product {
    path: Option<String>,
    learned: Option<String>,
    conclusion: Option<Conclusion>,
}

enum Attempt {
    Made(Product),
    /// It turned out that there was nothing to do.
    Needless,
    Waiting {
        approval: i64,
    },
}

impl Drive {
    /// Carries out one pending action, or all that can be. Only the owner may have a model called.
    pub async fn run(&self, by: Origin, id: Option<u64>) -> Result<Vec<Resolved>> {
        let language = self.language();
        let is_allowed = |pending: &Pending| {
            by == Origin::Owner || (pending.work.is_by_code() && pending.work != Work::Distil)
        };
        if let Some(id) = id {
            let pending = self.settle().await?.find(id)?.clone();
            if pending.work == Work::Outside || !is_allowed(&pending) {
                let message = say!(
                    language,
                    "do action {id} yourself, and bring its evidence",
                    "请自行完成行动 {id}，并提交证据"
                );
                return Err(if pending.work == Work::Outside {
                    RequestError::Refused(message)
                } else {
                    RequestError::OwnerOnly(message)
                });
            }
            if let Stage::Unapproved { .. } = pending.stage {
                return Err(RequestError::Refused(format!("{id}: {}", pending.stage.say(language))));
            }
        }
        let ran = self
            .exclusively("work", self.run_pending(|it| is_allowed(it) && id.is_none_or(|id| id == it.id)))
            .await?;
        ran.ok_or_else(|| {
            RequestError::Refused(say!(
                language,
                "the agent is at work on these already",
                "智能体已在处理这些行动"
            ))
        })
    }

    /// None if another task, process or node is doing `what` for this agent.
    pub(crate) async fn exclusively<T>(
        &self,
        what: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        match self.store().lease(&format!("drive-{what}:{}", self.name()), "drive", LEASE).await? {
            Some(lease) => lease.hold(Box::pin(work)).await?.map(Some),
            None => Ok(None),
        }
    }

    pub(crate) async fn run_pending(&self, is_meant: impl Fn(&Pending) -> bool) -> Result<Vec<Resolved>> {
        let mut pending = self.settle().await?.pending;
        pending.retain(|it| {
            is_meant(it) && it.work != Work::Outside && !matches!(it.stage, Stage::Unapproved { .. })
        });
        let (mut resolved, mut trouble) = (Vec::new(), None);
        for pending in &pending {
            let id = pending.id;
            let outcome = match trouble.clone().filter(|_| !pending.work.is_by_code()) {
                Some(error) => Err(RequestError::from(AgentError::Model(error))),
                None => tokio::select! {
                    outcome = self.carry_out(pending) => outcome,
                    () = self.until_stopped(id) => Ok(None),
                },
            };
            let ending = match outcome {
                Ok(done) => {
                    resolved.extend(done);
                    continue;
                }
                Err(RequestError::Agent(AgentError::Model(error)))
                    if !matches!(error, ModelError::Malformed(_) | ModelError::Overflow(_)) =>
                {
                    if trouble.replace(error.clone()).is_none() {
                        self.rest_after(&error).await?;
                    }
                    // Half of an external action may have happened, and must not happen again.
                    if pending.external {
                        Ending::Failed(error.to_string())
                    } else {
                        Ending::PutOff(error.to_string())
                    }
                }
                Err(error) => Ending::Failed(error.to_string()),
            };
            resolved.extend(self.edit(move |edit| Ok(edit.close(id, Origin::Agent, ending).ok())).await?);
        }
        Ok(resolved)
    }

    /// The owner, or the watchdog of any node, may take a running action from the gate.
    async fn until_stopped(&self, id: u64) {
        loop {
            tokio::time::sleep(BETWEEN_LOOKS).await;
            if let Ok(latest) = self.events().newest_first().limit(10).fetch::<Resolved>().await
                && latest.iter().any(|it| {
                    it.event.id == id && it.event.outcome.is_some_and(|it| it != crate::Outcome::Completed)
                })
            {
                return;
            }
        }
    }

    /// None while it waits for the owner.
    async fn carry_out(&self, pending: &Pending) -> Result<Option<Resolved>> {
        let (id, action) = (pending.id, self.action_of(pending)?);
        let attempt = match pending.stage {
            // It was cut short, or its turn went on elsewhere. A turn's calls are not made twice.
            stage if stage != Stage::Ready && pending.work == Work::Task => {
                self.take_up_task(pending).await?
            }
            _ => self.begin(pending, action).await?,
        };
        match attempt {
            Attempt::Made(Product { path, learned, conclusion }) => {
                let mut proven = self.prove(pending, path.as_deref()).await?;
                proven.learned = learned;
                self.complete(Origin::Agent, pending, proven, conclusion).await.map(Some)
            }
            Attempt::Needless => {
                let ending = Ending::Abandoned(say!(
                    self.language(),
                    "there was nothing worth doing",
                    "没有值得做的事"
                ));
                self.edit(move |edit| edit.close(id, Origin::Agent, ending)).await.map(Some)
            }
            Attempt::Waiting { approval } => self.enter(id, Stage::Waiting { approval }).await.map(|()| None),
        }
    }

    async fn enter(&self, id: u64, stage: Stage) -> Result<()> {
        self.edit(move |edit| edit.ledger.find(id).map(|pending| pending.stage = stage)).await
    }

    async fn begin(&self, pending: &Pending, action: &Action) -> Result<Attempt> {
        self.enter(pending.id, Stage::Running { since: self.now() }).await?;
        let facts = self.facts().await?;
        let items: Vec<&Item> =
            facts.of(action.when).iter().filter(|item| pending.facts.contains(&item.print)).collect();
        if items.is_empty() && !matches!(action.when, Matter::Always | Matter::BackupDue) {
            return Ok(Attempt::Needless);
        }
        let assignment = Assignment { pending, action, items: &items };
        let attempt = match (pending.work, pending.mode) {
            (Work::Backup, _) => self.back_up(pending).await?,
            (Work::VerifyBackup, _) => self.verify_backup(pending).await?,
            (Work::RuleHealth, _) => self.check_rules(pending).await?,
            (Work::Distil, _) => self.distil(pending).await?,
            (Work::Report, _) => self.report(assignment).await?,
            (Work::Ask, _) => self.ask(assignment).await?,
            (_, Mode::Deliberative) => self.deliberate(assignment).await?,
            (Work::Note, _) => self.write_note(assignment).await?,
            (Work::Task | Work::Outside, _) => self.do_task(assignment).await?,
        };
        if !pending.work.is_by_code() {
            self.end_rest().await?;
        }
        Ok(attempt)
    }
}
