//! The seam between a bot and the chat service that carries its messages.

use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;
use serde::{Deserialize, Serialize};

use super::outbox::About;
use crate::Rating;

/// What a chat service says of a person and a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Membership {
    Member,
    Absent,
    /// The question failed this time.
    Unanswered,
    /// This server has no way to tell.
    Unsupported,
}

/// The methods that return no [`Trouble`] are courtesies: nothing depends on them.
#[async_trait]
pub trait Channel: Send + Sync {
    /// What people call the bot, once that is known.
    fn handle(&self) -> Option<String>;

    /// What is meant for the bot. Giving a batch's `cursor` confirms that it is stored.
    async fn receive(&self, cursor: Option<&str>, wait: bool) -> Result<Batch, Trouble>;

    async fn fetch(&self, file: &RemoteFile) -> Result<Vec<u8>, Trouble>;

    /// Each poll sends one more part after the first `parts_sent`, and yields that part's id.
    fn send<'a>(&'a self, message: &'a Outgoing) -> BoxStream<'a, Result<String, Trouble>>;

    async fn send_file(&self, chat: &Chat, name: &str, bytes: Vec<u8>) -> Result<String, Trouble>;

    async fn membership(&self, group: &Chat, person: &str) -> Membership;

    /// Names, each with its description.
    async fn offer_commands(&self, commands: &[(&str, &str)]);

    async fn show_typing(&self, chat: &Chat);

    /// Returns the id of the message that shows the draft, if that takes one. It comes back as
    /// `shown`, and at last as the reply's `replaces`.
    async fn show_draft(
        &self,
        chat: &Chat,
        draft: i64,
        markdown: &str,
        shown: Option<&str>,
    ) -> Option<String>;

    async fn acknowledge(&self, press: &Press, note: Option<&str>);

    async fn remove_buttons(&self, chat: &Chat, message: &str);
}

#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error("{0}")]
    TokenRefused(String),
    #[error("the service asks for a pause of {} s", .0.as_secs())]
    Throttled(Duration),
    /// Worth another try.
    #[error("{0}")]
    Passing(String),
    /// The person has blocked the bot, or has yet to write to it.
    #[error("{0}")]
    Blocked(String),
    /// The same request would fail again.
    #[error("{0}")]
    Refused(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chat {
    /// For a private chat, the person's id.
    pub id: String,
    pub topic: Option<String>,
    pub is_private: bool,
}

impl Chat {
    pub(super) fn with(person: &str) -> Self {
        Self { id: person.to_owned(), topic: None, is_private: true }
    }

    pub(super) fn key(&self) -> String {
        self.topic.as_ref().map_or_else(|| self.id.clone(), |topic| format!("{}/{topic}", self.id))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub id: String,
    pub name: String,
}

pub struct Batch {
    pub updates: Vec<Update>,
    /// Absent when there is nothing to confirm.
    pub cursor: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Update {
    /// The same whenever this update is delivered again.
    pub id: String,
    pub chat: Chat,
    pub from: Person,
    pub act: Act,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Wrote(Box<Written>),
    Pressed(Press),
    Rated {
        message: String,
        rating: Rating,
    },
    /// The group has a new id.
    Moved {
        to: Chat,
    },
    /// A stranger wrote in private. Their words are not kept.
    Knocked,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Written {
    pub id: String,
    pub text: String,
    /// Someone other than the sender wrote `text`.
    pub is_forwarded: bool,
    /// What the sender marked as a quotation; it is not in `text`.
    pub quotes: Vec<String>,
    pub replies_to: Option<Replied>,
    pub attachment: Option<Attachment>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Replied {
    pub id: String,
    pub text: String,
    pub is_bots: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attachment {
    Picture(RemoteFile),
    Document(RemoteFile),
    /// Such as a voice message or a sticker.
    Unreadable,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RemoteFile {
    pub id: String,
    pub name: String,
    pub media_type: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Press {
    pub id: String,
    pub message: String,
    /// The presser's app sends this, so it may match no button.
    pub data: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    pub data: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outgoing {
    pub chat: Chat,
    pub text: String,
    pub is_markdown: bool,
    /// Under the last part.
    pub buttons: Vec<Button>,
    /// What the person types next should be a reply to this.
    pub wants_reply: bool,
    /// The message that this is shown as a reply to.
    pub answers: Option<String>,
    /// The draft whose place the first part takes.
    pub replaces: Option<String>,
    pub parts_sent: usize,
    pub(super) about: Option<About>,
    /// A path in the workspace, sent in place of any text.
    pub(super) file: Option<String>,
}

impl Outgoing {
    pub(super) fn plain(chat: &Chat, text: impl Into<String>) -> Self {
        Self { chat: chat.clone(), text: text.into(), ..Self::default() }
    }

    pub(super) fn markdown(chat: &Chat, text: impl Into<String>) -> Self {
        Self { is_markdown: true, ..Self::plain(chat, text) }
    }

    pub(super) fn file(chat: &Chat, path: String) -> Self {
        Self { file: Some(path), ..Self::plain(chat, "") }
    }
}
