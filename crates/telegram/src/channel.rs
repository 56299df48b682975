//! Telegram as a bot's channel.

use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;
use ingrain_service::bots::{Batch, Channel, Chat, Membership, Outgoing, Press, RemoteFile, Trouble};
use serde_json::{Value, json};

use crate::api::{Api, ORDINARY, too_big};
use crate::sending::{addressed, id_of, number, with_part};
use crate::updates::{self, Me};
use crate::{Part, render};

const POLL_SECONDS: u64 = 30;

pub struct Telegram {
    pub(crate) api: Api,
    me: OnceLock<Me>,
}

impl Telegram {
    pub fn new(api: Api) -> Self {
        Self { api, me: OnceLock::new() }
    }

    /// Without an answer, the bot only misses mentions of its name.
    async fn identify(&self) -> Me {
        if self.me.get().is_none()
            && let Ok(user) = self.api.try_call("getMe", &json!({})).await
            && let Ok(me) = serde_json::from_value(user)
        {
            self.me.set(me).ok();
        }
        self.me.get().cloned().unwrap_or(Me { id: self.api.bot_id(), username: None })
    }
}

#[async_trait]
impl Channel for Telegram {
    fn handle(&self) -> Option<String> {
        Some(format!("@{}", self.me.get()?.username.as_ref()?))
    }

    async fn receive(&self, cursor: Option<&str>, wait: bool) -> Result<Batch, Trouble> {
        let seconds = if wait { POLL_SECONDS } else { 0 };
        let mut fields =
            json!({"timeout": seconds, "allowed_updates": ["message", "callback_query", "message_reaction"]});
        // An offset is given only to confirm: after a week's silence the next id may be lower.
        if let Some(offset) = cursor {
            fields["offset"] = number(offset);
        }
        let result = self.api.call("getUpdates", &fields, Duration::from_secs(seconds) + ORDINARY).await?;
        let all = result.as_array().map(Vec::as_slice).unwrap_or_default();
        if wait && all.is_empty() {
            return Ok(Batch { updates: Vec::new(), cursor: None });
        }
        let me = self.identify().await;
        let last = all.iter().filter_map(|update| update["update_id"].as_i64()).max();
        Ok(Batch {
            updates: all.iter().filter_map(|update| updates::read(update, self.api.bot_id(), &me)).collect(),
            cursor: last.map(|id| id.saturating_add(1).to_string()),
        })
    }

    async fn fetch(&self, file: &RemoteFile) -> Result<Vec<u8>, Trouble> {
        match self.api.call("getFile", &json!({"file_id": file.id}), ORDINARY).await {
            Err(failure) if failure.says("too big") => Err(too_big()),
            found => self.api.download(found?["file_path"].as_str().unwrap_or_default()).await,
        }
    }

    fn send<'a>(&'a self, message: &'a Outgoing) -> BoxStream<'a, Result<String, Trouble>> {
        self.send_parts(message)
    }

    async fn send_file(&self, chat: &Chat, name: &str, bytes: Vec<u8>) -> Result<String, Trouble> {
        self.send_document(chat, name, bytes).await
    }

    async fn membership(&self, group: &Chat, person: &str) -> Membership {
        let fields = json!({"chat_id": number(&group.id), "user_id": number(person)});
        match self.api.try_call("getChatMember", &fields).await {
            Ok(member) => match member["status"].as_str() {
                None => Membership::Unsupported,
                Some("left" | "kicked") => Membership::Absent,
                Some(_) if member["is_member"] == false => Membership::Absent,
                Some(_) => Membership::Member,
            },
            Err(failure) => match failure.code {
                Some(400 | 403) => Membership::Absent,
                Some(404 | 501) => Membership::Unsupported,
                _ => Membership::Unanswered,
            },
        }
    }

    async fn offer_commands(&self, commands: &[(&str, &str)]) {
        let commands: Vec<Value> =
            commands.iter().map(|(name, help)| json!({"command": name, "description": help})).collect();
        let fields = json!({"commands": commands, "scope": {"type": "all_private_chats"}});
        self.api.try_call("setMyCommands", &fields).await.ok();
    }

    async fn show_typing(&self, chat: &Chat) {
        let mut fields = addressed(chat);
        fields["action"] = json!("typing");
        self.api.try_call("sendChatAction", &fields).await.ok();
    }

    /// Groups have no drafts, so there a message is edited as it grows.
    async fn show_draft(
        &self,
        chat: &Chat,
        draft: i64,
        markdown: &str,
        shown: Option<&str>,
    ) -> Option<String> {
        let parts: Vec<Part> = render(markdown).split();
        if chat.is_private {
            let latest = parts.last()?;
            let mut fields = addressed(chat);
            (fields["draft_id"], fields["text"]) = (json!(draft), json!(latest.text));
            fields["entities"] = json!(latest.entities);
            self.api.try_call("sendMessageDraft", &fields).await.ok();
            return None;
        }
        let first = parts.first()?;
        match shown {
            Some(message) => self.edit(chat, message, first).await.ok().map(|()| message.to_owned()),
            None => {
                self.api.try_call("sendMessage", &with_part(addressed(chat), first)).await.ok().map(id_of)
            }
        }
    }

    async fn acknowledge(&self, press: &Press, note: Option<&str>) {
        let mut fields = json!({"callback_query_id": press.id});
        if let Some(note) = note {
            fields["text"] = json!(note);
        }
        self.api.try_call("answerCallbackQuery", &fields).await.ok();
    }

    async fn remove_buttons(&self, chat: &Chat, message: &str) {
        let fields = json!({"chat_id": number(&chat.id), "message_id": number(message)});
        self.api.try_call("editMessageReplyMarkup", &fields).await.ok();
    }
}
