//! What a bot says unprompted: briefings, reminders, and questions that wait for the owner.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ingrain_agent::{Agent, Announcement, DueNews, Persona};
use ingrain_store::{ApprovalAsked, Event, JobFailed, Store, StoreError};
use tokio::sync::{Mutex, watch};
use tokio::time::{sleep, timeout};

use super::bot::Bot;
use super::pairing::OwnerPaired;
use super::{Chat, Outgoing};
use crate::ServiceError;

const NEWSWORTHY: [&str; 4] = [Announcement::KIND, ApprovalAsked::KIND, JobFailed::KIND, OwnerPaired::KIND];
const EVENTS_READ: usize = 500;
/// The clock is read once in this many looks at the journal.
const LOOKS_BETWEEN_CLOCKS: u32 = 30;

/// Shared by the bots of one agent.
#[derive(Default)]
pub(super) struct Newsdesk {
    changes: watch::Sender<()>,
    /// So that they do not both give the same news.
    giving: Mutex<()>,
}

impl Newsdesk {
    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }
}

/// What, beside a new event, is a reason to look for news again.
pub(super) enum Outlook {
    Nothing,
    EndOfQuietHours(Arc<Agent>, Arc<Persona>),
    /// The last look failed.
    Soon,
}

/// One query wakes whichever bots have news, whatever process journalled it.
pub(super) async fn watch_for_news(store: &Store, desks: &HashMap<String, Arc<Newsdesk>>, every: Duration) {
    let mut commits = store.subscribe();
    let newest = store.events().newest_first().limit(1).fetch_raw().await.unwrap_or_default();
    let mut seen = newest.first().map_or(0, |event| event.id);
    // The bots started before `seen` was read.
    desks.values().for_each(|desk| desk.changes.send_replace(()));
    loop {
        timeout(every, commits.changed()).await.ok();
        // A busy journal is read in batches.
        sleep(every / 10).await;
        commits.mark_unchanged();
        let events = store.events().kinds(&NEWSWORTHY).after(seen).limit(EVENTS_READ).fetch_raw().await;
        for event in events.unwrap_or_default() {
            seen = event.id;
            if let Some(desk) = desks.get(&event.agent) {
                desk.changes.send_replace(());
            }
        }
    }
}

impl Bot {
    pub(super) async fn follow_news(&self, mut changes: watch::Receiver<()>, mut outlook: Outlook) {
        loop {
            let has_changed =
                timeout(LOOKS_BETWEEN_CLOCKS * self.post.pace.news, changes.changed()).await.is_ok();
            let is_due = match &outlook {
                Outlook::Nothing => false,
                Outlook::EndOfQuietHours(agent, persona) => !agent.is_quiet_hour(persona),
                Outlook::Soon => true,
            };
            if has_changed || is_due {
                outlook = Box::pin(self.bring_news(false)).await;
            }
        }
    }

    pub(super) async fn bring_news(&self, is_starting: bool) -> Outlook {
        self.post_news(is_starting).await.unwrap_or_else(|error| {
            tracing::info!(bot = self.key, "news must wait: {error}");
            Outlook::Soon
        })
    }

    async fn post_news(&self, is_starting: bool) -> Result<Outlook, ServiceError> {
        self.welcome_new_owners().await?;
        let chats: Vec<Chat> = self.owners().await?.iter().map(|owner| Chat::with(owner)).collect();
        if chats.is_empty() {
            return Ok(Outlook::Nothing);
        }
        let _giving = self.post.newsdesk.giving.lock().await;
        let agent = self.agent().await?;
        let persona = agent.persona().await?;
        let is_quiet = agent.is_quiet_hour(&persona);
        let DueNews { notices, given } = agent.due_news().await?;
        if !notices.is_empty() {
            let news =
                self.without_questions(notices.into_iter().map(|notice| notice.text).collect()).await?;
            let mut messages = Vec::new();
            for chat in &chats {
                messages.extend(news.iter().map(|text| Outgoing::markdown(chat, text)));
            }
            let given: Vec<_> = given.into_iter().collect();
            self.post_if(messages, move |tx, _| {
                Box::pin(async move { tx.append(given).await.map(|_| true) })
            })
            .await?;
        }
        for approval in self.store().approvals(Some(&self.post.agent), true).await? {
            if self.has_asked(approval.id).await? {
                continue;
            }
            // A turn of the bot's own asks in its own chat at any hour, unless a restart came between.
            let is_own = self.holds(approval.conversation.as_deref()).await?;
            if if is_own { is_starting } else { !is_quiet } {
                self.ask(&approval, &chats).await?;
            }
        }
        Ok(if is_quiet { Outlook::EndOfQuietHours(agent, persona) } else { Outlook::Nothing })
    }

    /// A question that is also announced is sent once, with its buttons.
    pub(super) async fn without_questions(&self, mut news: Vec<String>) -> Result<Vec<String>, StoreError> {
        if !news.is_empty() {
            let pending = self.store().approvals(Some(&self.post.agent), true).await?;
            news.retain(|text| pending.iter().all(|approval| approval.question != *text));
        }
        Ok(news)
    }
}
