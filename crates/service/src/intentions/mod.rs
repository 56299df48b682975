//! Tasks, reminders, follow-ups, questions and the briefing, for every interface.

mod clockwork;
mod command;
mod hearing;
mod tool;

use ingrain_agent::{Agent, RequestError};
pub use ingrain_intentions::{Added, Briefing, Intention, Pool, Priority, Schedule, Status};
use ingrain_intentions::{NewIntention, Source, Work, read_request, read_time};
use ingrain_text::{Origin, say};
use serde::Deserialize;

use crate::{ErrorKind, Service, ServiceError};

#[derive(Clone, Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    /// What to do. With no `when` or `kind`, a whole request such as "remind me at 5 to call Ann" is read.
    pub text: String,
    /// In words (`every weekday at 8`), a length (`20m`), ISO 8601, or a cron pattern. Default: now.
    pub when: Option<String>,
    pub kind: Option<TaskKind>,
    #[serde(default)]
    pub priority: Priority,
    /// It does not run until it is enabled.
    #[serde(default)]
    pub paused: bool,
    /// Adding the same key again adds nothing.
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TaskKind {
    /// The agent carries it out.
    Task,
    Reminder,
    /// A person does it, and it stays listed until it is marked done.
    Todo,
    Research,
}

#[derive(Clone, Debug, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewFollowup {
    pub text: String,
    /// The need that it weighs on once it is due.
    pub need: String,
    /// A length such as `4h`, or a time.
    pub when: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TaskAction {
    Cancel,
    Pause,
    Enable,
    Done,
}

impl NewTask {
    fn intention(self, pool: &Pool) -> Result<NewIntention, RequestError> {
        let (now, language) = (pool.local_now(), pool.language());
        let is_sentence = self.when.is_none() && self.kind.is_none();
        let new = match is_sentence.then(|| read_request(&self.text, &now, language)).flatten() {
            Some(spoken) => spoken?,
            None => {
                let when = self.when.as_deref().unwrap_or(if self.kind == Some(TaskKind::Reminder) {
                    ""
                } else {
                    "now"
                });
                let task = NewIntention::scheduled(Work::Task, &self.text, read_time(when, &now, language)?);
                match self.kind {
                    None | Some(TaskKind::Task) => task,
                    Some(TaskKind::Reminder) => NewIntention { work: Work::Reminder, ..task },
                    Some(TaskKind::Research) => NewIntention { work: Work::Research { rounds: 0 }, ..task },
                    Some(TaskKind::Todo) if self.when.is_some() => NewIntention { alone: false, ..task },
                    Some(TaskKind::Todo) => {
                        NewIntention { alone: false, ..NewIntention::new(Source::Owner, &self.text) }
                    }
                }
            }
        };
        let key = self.key.map(|key| format!("owner:{key}"));
        Ok(NewIntention { priority: self.priority, starts_paused: self.paused, key, ..new })
    }
}

/// Takes the owner's answer, and writes it to their profile if that is what was asked.
async fn answer(agent: &Agent, pool: &Pool, id: i64, words: &str) -> Result<Intention, RequestError> {
    let answered = pool.answer(id, words).await?;
    if let Some((field, value)) = Pool::field_given(&answered) {
        agent.memory.set_profile(field, &ingrain_text::preview(value, 1000)).await?;
    }
    Ok(answered)
}

impl Service {
    pub async fn pool(&self, agent: &str) -> Result<Pool, ServiceError> {
        Ok(Pool::of(&*self.agent(agent).await?).await)
    }

    /// The owner's first; then, if wanted, the latest closed ones.
    pub async fn intentions(&self, agent: &str, with_closed: bool) -> Result<Vec<Intention>, ServiceError> {
        Ok(self.pool(agent).await?.list(with_closed).await?)
    }

    /// For the owner alone: what it adds runs without asking, whatever the drive's tier.
    pub async fn add_task(&self, agent: &str, task: NewTask) -> Result<Added, ServiceError> {
        let pool = self.pool(agent).await?;
        Ok(pool.add(task.intention(&pool)?).await?)
    }

    pub async fn add_followup(
        &self,
        agent: &str,
        new: NewFollowup,
        by: Origin,
    ) -> Result<Added, ServiceError> {
        let pool = self.pool(agent).await?;
        let Schedule::Once { at } = read_time(&new.when, &pool.local_now(), self.language())? else {
            let message = say!(
                self.language(),
                "a follow-up falls due once; give one time, such as `4h`",
                "跟进只到期一次，请给出单个时间，如 `4h`"
            );
            return Err(ServiceError::new(ErrorKind::Invalid, message));
        };
        let need = self.drive(agent).await?.tuning.need_named(&new.need)?.to_owned();
        Ok(pool.add(NewIntention::followup(&new.text, &need, at, by)).await?)
    }

    /// Anyone but the owner may only close what the owner did not set.
    pub async fn steer_task(
        &self,
        agent: &str,
        id: i64,
        action: TaskAction,
        by: Origin,
    ) -> Result<Intention, ServiceError> {
        let pool = self.pool(agent).await?;
        let what = pool.get(id).await?.what;
        let is_owners = what.origin == Origin::Owner || what.source.is_owners();
        if by != Origin::Owner && (is_owners || matches!(action, TaskAction::Pause | TaskAction::Enable)) {
            return Err(ServiceError::new(
                ErrorKind::Forbidden,
                say!(self.language(), "only the owner may do that to #{id}", "只有主人可以对 #{id} 这样做"),
            ));
        }
        Ok(match action {
            TaskAction::Cancel => pool.close(id, Status::Cancelled, by, None).await?,
            TaskAction::Done => pool.close(id, Status::Done, by, None).await?,
            TaskAction::Pause => pool.pause(id).await?,
            TaskAction::Enable => pool.enable(id).await?,
        })
    }

    /// For the owner alone.
    pub async fn answer_question(
        &self,
        agent: &str,
        id: i64,
        words: &str,
    ) -> Result<Intention, ServiceError> {
        let agent = self.agent(agent).await?;
        Ok(answer(&agent, &Pool::of(&agent).await, id, words).await?)
    }

    /// What the next briefing would say. Reading it changes nothing.
    pub async fn briefing(&self, agent: &str) -> Result<Briefing, ServiceError> {
        let agent = self.agent(agent).await?;
        let pool = Pool::of(&agent).await;
        let spent = self.usage(Some(agent.name.as_str()), pool.briefing_since().await?).await?;
        Ok(pool.briefing(&agent, spent.iter().map(|line| line.usage.total()).sum()).await?)
    }
}
