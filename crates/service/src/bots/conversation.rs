//! Which conversation a chat is in, and what became of a turn that a restart cut short.

use ingrain_memory::Said;
use ingrain_model::Message;
use ingrain_store::{Recorded, State, StoreError, new_id};
use ingrain_text::say;
use serde::{Deserialize, Serialize};

use super::bot::Bot;
use super::inbox::{Started, Taken};
use super::outbox::About;
use super::{Chat, Outgoing};
use crate::ServiceError;

#[derive(Serialize, Deserialize)]
struct Current(String);

impl State for Current {
    const TOPIC: &'static str = "bot_conversation";
}

impl Bot {
    pub(super) async fn conversation(&self, chat: &Chat) -> Result<String, ServiceError> {
        match self.store().state(&self.key, &chat.key()).await? {
            Some(Current(conversation)) => Ok(conversation),
            None => self.begin_conversation(chat).await,
        }
    }

    pub(super) async fn begin_conversation(&self, chat: &Chat) -> Result<String, ServiceError> {
        let conversation = new_id(self.post.profile.channel);
        self.put_conversation(chat, conversation.clone()).await?;
        Ok(conversation)
    }

    pub(super) async fn move_conversation(&self, from: &Chat, to: &Chat) -> Result<(), ServiceError> {
        match self.store().state(&self.key, &from.key()).await? {
            Some(Current(conversation)) => self.put_conversation(to, conversation).await,
            None => Ok(()),
        }
    }

    async fn put_conversation(&self, chat: &Chat, conversation: String) -> Result<(), ServiceError> {
        let (key, current) = (chat.key(), Current(conversation));
        Ok(self
            .write(move |tx, bot| Box::pin(async move { tx.put_state(&bot, &key, &current).await }))
            .await?)
    }

    /// Whether one of the bot's chats is in `conversation`.
    pub(super) async fn holds(&self, conversation: Option<&str>) -> Result<bool, StoreError> {
        let chats: Vec<(String, Current)> = self.store().states(&self.key).await?;
        Ok(chats.iter().any(|(_, Current(current))| Some(current.as_str()) == conversation))
    }

    pub(super) async fn last_said(&self, conversation: &str) -> Result<Option<Recorded<Said>>, StoreError> {
        let events = self.store().events().agent(&self.post.agent).conversation(conversation);
        Ok(events.newest_first().limit(1).fetch().await?.pop())
    }

    /// A second start is the last, lest one message bring the process down again and again.
    pub(super) async fn start(
        &self,
        taken: &Taken,
        conversation: &str,
        is_repeatable: bool,
    ) -> Result<(), StoreError> {
        let after = self.last_said(conversation).await?.map_or(0, |said| said.id);
        let is_repeatable = is_repeatable && taken.started.is_none();
        self.mark_started(taken, Started { conversation: conversation.to_owned(), after, is_repeatable })
            .await
    }

    /// `None` if the work is still to do. A call is journalled before it runs, so a turn that left no
    /// trace has had no effect.
    pub(super) async fn recover(&self, taken: &Taken) -> Result<Option<Vec<Outgoing>>, StoreError> {
        let Some(started) = &taken.started else { return Ok(None) };
        let chat = &taken.update.chat;
        let answer = match self.last_said(&started.conversation).await?.filter(|said| said.id > started.after)
        {
            None if started.is_repeatable => return Ok(None),
            Some(Recorded { event: Said { message, .. }, subject, .. })
                if matches!(message, Message::Assistant { .. }) && message.calls().is_empty() =>
            {
                Outgoing { about: subject.map(About::Turn), ..Outgoing::markdown(chat, message.text()) }
            }
            _ => Outgoing::plain(
                chat,
                say!(
                    self.language,
                    "I was restarted in the middle of that. Part of it may be done, so I have not run it again.",
                    "处理到一半时我被重启了。其中一部分可能已经完成，所以我没有重新执行。"
                ),
            ),
        };
        Ok(Some(vec![answer]))
    }
}
