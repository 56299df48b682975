//! One agent's intentions. Every change is one transaction, with its events and announcements.

use ingrain_agent::{Agent, Announcement, RequestError};
use ingrain_store::{Entry, Event, State, Store, StoreError, Tx};
use ingrain_text::{Language, Origin, say};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::intention::Run;
use crate::{Intention, IntentionChanged, NewIntention, Result, Status, Work, table};

pub(crate) const MAX_TEXT_CHARS: usize = 8000;
const MAX_LIVE: usize = 1000;

#[derive(Clone)]
pub struct Pool {
    pub(crate) store: Store,
    pub(crate) agent: String,
    pub(crate) language: Language,
    pub(crate) zone: TimeZone,
}

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Added {
    #[serde(flatten)]
    pub intention: Intention,
    /// False if it was there already.
    pub is_new: bool,
}

/// The intention that was added under a key.
#[derive(Serialize, Deserialize)]
struct Keyed(i64);

impl State for Keyed {
    const TOPIC: &'static str = "intention_key";
}

/// What is committed together with a change.
pub(crate) struct Effects {
    pub pool: Pool,
    pub now: Timestamp,
    pub added: Vec<(NewIntention, Run)>,
    entries: Vec<Entry>,
}

impl Effects {
    pub fn record(&mut self, origin: Origin, event: &impl Event) {
        self.entries.push(Entry::new(&self.pool.agent, origin, event));
    }

    pub fn announce(&mut self, text: String, is_timed: bool) {
        self.record(Origin::Agent, &Announcement { text, is_timed });
    }
}

impl Pool {
    pub fn new(store: Store, agent: &str, language: Language, zone: TimeZone) -> Self {
        Self { store, agent: agent.to_owned(), language, zone }
    }

    /// In the agent's own time zone. A broken SOUL.md must not hold a reminder up.
    pub async fn of(agent: &Agent) -> Self {
        let own = agent.persona().await.ok().and_then(|persona| persona.soul.timezone.clone());
        let zone = own.or_else(|| agent.settings.timezone.clone()).unwrap_or_else(TimeZone::system);
        Self::new(agent.foundation.store.clone(), agent.name.as_str(), agent.settings.language, zone)
    }

    /// The same pool, speaking another language.
    pub fn in_language(self, language: Language) -> Self {
        Self { language, ..self }
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn local_now(&self) -> jiff::ZonedDateTime {
        self.store.now().to_zoned_datetime(self.zone.clone())
    }

    pub async fn add(&self, new: NewIntention) -> Result<Added> {
        let language = self.language;
        if new.text.trim().is_empty() || new.text.chars().count() > MAX_TEXT_CHARS {
            return Err(RequestError::Invalid(say!(
                language,
                "say what to do, in at most {MAX_TEXT_CHARS} characters",
                "请说明要做什么，最多 {MAX_TEXT_CHARS} 个字符"
            )));
        }
        if new
            .schedule
            .as_ref()
            .is_some_and(|schedule| schedule.first(self.store.now(), &self.zone).is_none())
        {
            return Err(RequestError::Invalid(say!(
                language,
                "that schedule never falls due; check its day and month",
                "这个时间表永远不会到期，请检查日期和月份"
            )));
        }
        let pool = self.clone();
        self.store.write(move |tx| Box::pin(async move { pool.add_once(tx, new).await })).await?
    }

    async fn add_once(&self, tx: &mut Tx, new: NewIntention) -> Result<Result<Added>, StoreError> {
        let live = table::live(tx.connection(), &self.agent).await?;
        let known = match &new.key {
            Some(key) => match tx.state(&self.agent, key).await? {
                Some(Keyed(id)) => table::find(tx.connection(), &self.agent, id).await?,
                None => None,
            },
            None => live.iter().find(|old| old.status != Status::Paused && is_same(&old.what, &new)).cloned(),
        };
        if let Some(intention) = known {
            return Ok(Ok(Added { intention, is_new: false }));
        }
        // What the agent adds must not use up the owner's room.
        let is_owners = new.source.is_owners();
        if live.iter().filter(|old| old.what.source.is_owners() == is_owners).count() >= MAX_LIVE {
            return Ok(Err(RequestError::Refused(say!(
                self.language,
                "{MAX_LIVE} intentions of this kind are open, which is the most; cancel some first",
                "此类未完成事项已达 {MAX_LIVE} 项的上限，请先取消一些"
            ))));
        }
        Ok(Ok(Added { intention: self.insert(tx, new, Run::default()).await?, is_new: true }))
    }

    /// `run` is what it takes over from the work that it continues.
    async fn insert(&self, tx: &mut Tx, what: NewIntention, run: Run) -> Result<Intention, StoreError> {
        let (id, now) = (table::reserve(tx, &self.agent).await?, tx.now());
        let due = what.schedule.as_ref().and_then(|schedule| schedule.first(now, &self.zone));
        let what = NewIntention { language: what.language.or(Some(self.language)), ..what };
        let mut intention = Intention {
            id,
            status: Status::Paused,
            what,
            created_at: now,
            due_at: None,
            result: None,
            answer: None,
            run: Run::default(),
        };
        if !intention.what.starts_paused {
            intention.open_for(due);
            intention.run = Run { wake_at: intention.run.wake_at, ..run };
        }
        let mut effects = self.effects(now);
        if let Work::Question { question, .. } = &intention.what.work {
            intention.status = Status::Waiting;
            effects.announce(self.speaking_of(&intention).wording(id, question), false);
        }
        if let Some(key) = &intention.what.key {
            tx.put_state(&self.agent, key, &Keyed(id)).await?;
        }
        table::save(tx, &intention).await?;
        effects.entries.extend(self.change_of(&intention, intention.what.origin));
        tx.append(effects.entries).await?;
        Ok(intention)
    }

    fn effects(&self, now: Timestamp) -> Effects {
        Effects { pool: self.clone(), now, added: Vec::new(), entries: Vec::new() }
    }

    fn change_of(&self, intention: &Intention, by: Origin) -> Option<Entry> {
        let Intention { id, status, what, .. } = intention;
        let changed = IntentionChanged { intention: *id, status: *status, text: what.text.clone() };
        let entry = || Entry::new(&self.agent, by, &changed).subject(&format!("intention_{id}"));
        (!what.work.is_routine()).then(entry)
    }

    /// The pool, in the language in which `intention` was set.
    pub(crate) fn speaking_of(&self, intention: &Intention) -> Self {
        self.clone().in_language(intention.what.language.unwrap_or(self.language))
    }

    /// Lets `step` change an intention as it stands now, while no process can change it too.
    pub(crate) async fn change<T: Send + 'static>(
        &self,
        id: i64,
        by: Origin,
        step: impl FnOnce(&mut Intention, &mut Effects) -> Result<T> + Send + 'static,
    ) -> Result<(Intention, T)> {
        let pool = self.clone();
        let changed = self.store.write(move |tx| {
            Box::pin(async move {
                let Some(before) = table::find(tx.connection(), &pool.agent, id).await? else {
                    return Ok(Err(pool.unknown(id)));
                };
                let (mut after, mut effects) = (before.clone(), pool.speaking_of(&before).effects(tx.now()));
                let value = match step(&mut after, &mut effects) {
                    Ok(value) => value,
                    Err(refusal) => return Ok(Err(refusal)),
                };
                if after != before {
                    table::save(tx, &after).await?;
                }
                if after.status != before.status {
                    effects.entries.extend(pool.change_of(&after, by));
                }
                tx.append(effects.entries).await?;
                for (new, run) in effects.added {
                    pool.insert(tx, new, run).await?;
                }
                Ok(Ok((after, value)))
            })
        });
        changed.await?
    }

    fn unknown(&self, id: i64) -> RequestError {
        RequestError::Unknown(say!(
            self.language,
            "there is no task #{id}; /tasks and `ingrain drive intentions` list them",
            "没有 #{id} 这项任务；可用 /tasks 或 `ingrain drive intentions` 查看"
        ))
    }

    pub async fn get(&self, id: i64) -> Result<Intention> {
        let found = table::find(self.store.reader(), &self.agent, id).await?;
        found.filter(|found| !found.what.work.is_routine()).ok_or_else(|| self.unknown(id))
    }

    /// All that is not closed, the owner's first; then, if wanted, the latest closed ones.
    pub async fn list(&self, with_closed: bool) -> Result<Vec<Intention>> {
        let mut all = table::live(self.store.reader(), &self.agent).await?;
        all.sort_by_key(Intention::precedence);
        if with_closed {
            all.extend(table::closed(&self.store, &self.agent).await?);
        }
        all.retain(|intention| !intention.what.work.is_routine());
        Ok(all)
    }
}

fn is_same(old: &NewIntention, new: &NewIntention) -> bool {
    (&old.text, &old.work, &old.schedule, old.source) == (&new.text, &new.work, &new.schedule, new.source)
}
