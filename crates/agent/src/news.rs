//! What background work leaves for later turns: words for the owner, and lessons for the model.

use std::sync::Arc;

use ingrain_search::{Query, Shelf};
use ingrain_store::{Entry, Event, JobFailed, StoreError};
use ingrain_text::{Origin, say};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use crate::notice::REMINDER;
use crate::{Agent, AgentError, Notice, NoticeKind, Persona};

const QUIET_FROM: i8 = 22;
const QUIET_UNTIL: i8 = 8;
const LESSONS_KEPT: usize = 200;
const EVENTS_READ: usize = 2 * LESSONS_KEPT;
const LESSONS_SHOWN: usize = 2;
const RELEVANT: f32 = 0.6;

/// An unprompted message to the owner. It waits in the journal until a bot or a turn delivers it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Announcement {
    pub text: String,
    /// The owner chose its time, as with a reminder, so it does not wait out quiet hours.
    #[serde(default)]
    pub is_timed: bool,
}

pub struct DueNews {
    pub notices: Vec<Notice>,
    /// Once this is journalled, they count as given.
    pub given: Option<Entry>,
}

impl Event for Announcement {
    const KIND: &'static str = "announcement";
}

#[derive(Serialize, Deserialize)]
struct Announced {
    upto: i64,
    #[serde(default)]
    timed_only: bool,
}

impl Event for Announced {
    const KIND: &'static str = "announced";
}

/// What went wrong on a request, for the model to see when a like one comes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PastError {
    pub ask: String,
    pub lesson: String,
}

impl Event for PastError {
    const KIND: &'static str = "past_error";
}

#[derive(Default)]
pub(crate) struct News(Mutex<Known>);

#[derive(Default)]
struct Known {
    last_event: i64,
    waiting: Vec<(i64, Announcement)>,
    failure: Option<JobFailed>,
    errors: Vec<PastError>,
    shelf: Option<Arc<Shelf>>,
}

impl Agent {
    pub(crate) async fn read_news(&self) -> Result<(), StoreError> {
        let store = &self.foundation.store;
        let after = self.news.0.lock().await.last_event;
        let newest = |kinds: &[&str]| {
            store
                .events()
                .agent(self.name.as_str())
                .kinds(kinds)
                .after(after)
                .newest_first()
                .limit(EVENTS_READ)
        };
        let lasting = [Announcement::KIND, Announced::KIND, PastError::KIND];
        let watched = self.extensions.iter().flat_map(|extension| extension.watches()).copied();
        let kinds: Vec<&str> = watched.chain(lasting).chain([JobFailed::KIND]).collect();
        let mut events = newest(&kinds).fetch_raw().await?;
        for extension in &self.extensions {
            if events.len() == EVENTS_READ
                || events.iter().any(|event| extension.watches().contains(&event.kind.as_str()))
            {
                extension.outdated();
            }
        }
        // A job that keeps failing must not crowd the rest out.
        if let Some(oldest) = events.get(EVENTS_READ - 1).map(|event| event.id) {
            events.extend(newest(&lasting).before(oldest).fetch_raw().await?);
        }
        let mut known = self.news.0.lock().await;
        for event in events.iter().rev() {
            if event.id <= known.last_event {
                continue;
            }
            known.last_event = event.id;
            if let Some(announcement) = event.parse()? {
                known.waiting.push((event.id, announcement));
            } else if let Some(Announced { upto, timed_only }) = event.parse()? {
                known.waiting.retain(|(id, waiting)| *id > upto || (timed_only && !waiting.is_timed));
            } else if let Some(error) = event.parse()? {
                known.errors.insert(0, error);
                known.errors.truncate(LESSONS_KEPT);
                known.shelf = None;
            } else if event.kind == JobFailed::KIND && event.at > store.now() - REMINDER {
                known.failure = event.parse()?;
            }
        }
        Ok(())
    }

    /// What the owner should be told now.
    pub async fn due_news(&self) -> Result<DueNews, AgentError> {
        self.read_news().await?;
        Ok(self.known_news(&*self.persona().await?).await?)
    }

    pub fn is_quiet_hour(&self, persona: &Persona) -> bool {
        !(QUIET_UNTIL..QUIET_FROM).contains(&self.local_now(persona).hour())
    }

    pub(crate) async fn known_news(&self, persona: &Persona) -> Result<DueNews, StoreError> {
        let mut known = self.news.0.lock().await;
        let timed_only = self.is_quiet_hour(persona);
        let due = || known.waiting.iter().filter(|(_, waiting)| waiting.is_timed || !timed_only);
        let given = due()
            .next_back()
            .map(|&(upto, _)| Entry::new(self.name.as_str(), Origin::Agent, &Announced { upto, timed_only }));
        let mut notices: Vec<Notice> =
            due().map(|(_, waiting)| Notice { kind: NoticeKind::News, text: waiting.text.clone() }).collect();
        if let Some(JobFailed { job, error }) = known.failure.take() {
            let text = say!(
                self.settings.language,
                "Background work ({job}) failed, and will be tried again: {error}",
                "后台任务（{job}）失败，稍后会重试：{error}"
            );
            notices.extend(self.warn_once(text).await?);
        }
        Ok(DueNews { notices, given })
    }

    /// The lessons of past errors on requests like this one.
    pub(crate) async fn lessons_for(&self, query: &Query) -> Vec<String> {
        let mut known = self.news.0.lock().await;
        if known.errors.is_empty() {
            return Vec::new();
        }
        if known.shelf.is_none() {
            let asks = known.errors.iter().map(|error| vec![error.ask.clone()]).collect();
            known.shelf = Some(Arc::new(Shelf::build(&self.foundation.embeddings, asks).await));
        }
        let ranked = known.shelf.iter().flat_map(|shelf| shelf.rank(query));
        let relevant =
            ranked.filter(|found| found.cosine.unwrap_or(found.overlap) >= RELEVANT).take(LESSONS_SHOWN);
        relevant.filter_map(|found| Some(known.errors.get(found.item)?.lesson.clone())).collect()
    }
}
