//! Work between turns: on request, or continually inside `serve` and a terminal chat.

use std::sync::Arc;
use std::time::Duration;

use ingrain_agent::{Agent, Notice, NoticeKind};
use ingrain_evolve::Evolution;
use ingrain_memory::{Distilled, Upkeep};
use ingrain_model::{Call, Priority};
use ingrain_store::{AgentJob, Entry, Job, JobFailed, Scheduler};
use ingrain_text::Origin;
use tokio_util::sync::CancellationToken;

use crate::confidence::Calibrate;
use crate::feedback::LearnFromFeedback;
use crate::{ErrorKind, Service, ServiceError};

const BETWEEN_UPKEEPS: Duration = Duration::from_secs(60);

impl Service {
    /// Does all pending learning now, and returns its receipts.
    pub async fn learn(&self, agent: &str) -> Result<Vec<Notice>, ServiceError> {
        let agent = self.agent(agent).await?;
        let mut receipts = self.learn_from_feedback(agent.name.as_str()).await?;
        self.store().run_job(agent.name.as_str(), &Calibrate(self.store().clone())).await?;
        if agent.settings.memory {
            agent.memory.catch_up().await?;
        }
        if agent.settings.learning {
            let round = Evolution::new(agent, Priority::Interactive).round().await?;
            receipts.extend(
                round
                    .proposals
                    .iter()
                    .map(|proposal| Notice { kind: NoticeKind::News, text: self.standing(proposal) }),
            );
        }
        Ok(receipts)
    }

    /// Turns what is new in one conversation, or in all, into notes and facts.
    pub async fn distill(&self, agent: &str, conversation: Option<&str>) -> Result<Distilled, ServiceError> {
        let agent = self.remembering_agent(agent).await?;
        let call =
            Call { agent: agent.name.as_str(), model: &agent.light_model().await?, purpose: "distillation" };
        Ok(agent.memory.distill(call, conversation).await?)
    }

    /// The agent, if it may add to its memory.
    pub async fn remembering_agent(&self, name: &str) -> Result<Arc<Agent>, ServiceError> {
        let agent = self.agent(name).await?;
        let refusal = || {
            ServiceError::new(ErrorKind::Conflict, format!("`{name}` has `memory = false` in config.toml"))
        };
        agent.settings.memory.then_some(agent).ok_or_else(refusal)
    }

    /// Runs until `stop`. With nothing due it makes no model call.
    pub async fn run_background(&self, stop: CancellationToken) {
        let scheduler = Scheduler::default();
        let upkeep = async {
            loop {
                tokio::time::sleep(BETWEEN_UPKEEPS).await;
                self.tend().await;
            }
        };
        tokio::join!(
            scheduler.run(self.store(), || self.jobs(), stop.clone()),
            self.run_intentions(stop.clone()),
            self.run_drive(stop.clone()),
            self.watch_for_orphaned_answers(stop.clone()),
            stop.run_until_cancelled(upkeep)
        );
    }

    /// One round of the work that time brings. A failure is journalled, and reaches the owner at
    /// their next turn.
    pub async fn tend(&self) {
        for agent in self.all_agents().await {
            self.tend_memory(&agent).await;
            if agent.settings.learning && self.background_model(&agent).await.is_some() {
                let evolution = Evolution::new(agent.clone(), Priority::Background);
                let round = async {
                    if evolution.is_due().await? { evolution.round().await.map(drop) } else { Ok(()) }
                };
                self.journal_failure(&agent, "evolution", round.await.map_err(Into::into));
            }
        }
    }

    pub async fn tend_memory(&self, agent: &Agent) {
        if agent.settings.memory
            && let Some(model) = self.background_model(agent).await
        {
            let upkeep =
                Upkeep { model: &model, retention_days: self.config().agent(&agent.name).retention_days };
            self.journal_failure(agent, "memory", agent.memory.tend(upkeep).await.map_err(Into::into));
        }
    }

    /// None while the agent is paused or its SOUL.md is broken, which is told at its next turn.
    pub(crate) async fn background_model(&self, agent: &Agent) -> Option<String> {
        let model = agent.light_model().await.ok()?;
        (!self.is_paused(agent.name.as_str()).await.ok()?).then_some(model)
    }

    pub(crate) fn journal_failure(&self, agent: &Agent, job: &str, outcome: Result<(), ServiceError>) {
        if let Err(error) = outcome {
            tracing::warn!(agent = %agent.name, "{error}");
            let failed = JobFailed { job: job.to_owned(), error: error.message };
            self.store().append_later(Entry::new(agent.name.as_str(), Origin::Agent, &failed));
        }
    }

    async fn jobs(&self) -> Vec<AgentJob> {
        let mut jobs: Vec<AgentJob> = Vec::new();
        for agent in self.all_agents().await {
            let name = agent.name.as_str();
            let mut own: Vec<Arc<dyn Job>> = vec![
                Arc::new(LearnFromFeedback::new(self, name)),
                Arc::new(Calibrate(self.store().clone())),
                self.progress_job(name),
            ];
            own.extend(self.awareness_jobs(&agent));
            if agent.settings.memory {
                own.extend(agent.memory.jobs());
            }
            jobs.extend(own.into_iter().map(|job| (name.to_owned(), job)));
        }
        jobs
    }

    pub(crate) async fn all_agents(&self) -> Vec<Arc<Agent>> {
        let mut agents = Vec::new();
        for name in self.agent_names().await.unwrap_or_default() {
            agents.extend(self.agent(&name).await);
        }
        agents
    }
}
