//! Sending. Where Telegram refuses a part, its words go again without whatever was at fault.

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use ingrain_service::bots::{Chat, Outgoing, Trouble};
use reqwest::multipart::{self, Form};
use serde_json::{Value, json};

use crate::api::{Failure, ORDINARY};
use crate::channel::Telegram;
use crate::{Part, Styled, render};

/// Every id came from Telegram as a number.
pub fn number(id: &str) -> Value {
    id.parse::<i64>().map_or_else(|_| json!(id), Value::from)
}

pub fn id_of(message: Value) -> String {
    message["message_id"].to_string()
}

pub fn addressed(chat: &Chat) -> Value {
    let mut fields = json!({"chat_id": number(&chat.id)});
    if let Some(topic) = &chat.topic {
        fields["message_thread_id"] = number(topic);
    }
    fields
}

pub fn with_part(mut fields: Value, part: &Part) -> Value {
    fields["text"] = json!(part.text);
    if !part.entities.is_empty() {
        fields["entities"] = json!(part.entities);
    }
    // A preview would fetch an address that the model composed.
    fields["link_preview_options"] = json!({"is_disabled": true});
    fields
}

fn keyboard(message: &Outgoing) -> Option<Value> {
    let row: Vec<Value> = message
        .buttons
        .iter()
        .map(|button| json!({"text": button.label, "callback_data": button.data}))
        .collect();
    if row.is_empty() {
        message.wants_reply.then(|| json!({"force_reply": true}))
    } else {
        Some(json!({"inline_keyboard": [row]}))
    }
}

/// Changes a refused request so that it may pass. False if nothing is left to try.
fn mend(fields: &mut Value, failure: &Failure) -> bool {
    if let Some(id) = failure.moved_to.filter(|id| fields["chat_id"] != *id) {
        fields["chat_id"] = json!(id);
        return true;
    }
    let suspects: &[&str] = if failure.says("thread") || failure.says("topic") {
        &["message_thread_id"]
    } else {
        &["entities", "reply_parameters"]
    };
    let Some(fields) = fields.as_object_mut().filter(|_| failure.is_bad_request()) else { return false };
    suspects.iter().filter_map(|suspect| fields.remove(*suspect)).count() > 0
}

fn trouble_in(chat: &Chat, failure: Failure) -> Trouble {
    if chat.is_private && (failure.code == Some(403) || failure.says("chat not found")) {
        Trouble::Blocked(failure.description)
    } else {
        failure.into()
    }
}

impl Telegram {
    pub(crate) fn send_parts<'a>(&'a self, message: &'a Outgoing) -> BoxStream<'a, Result<String, Trouble>> {
        let styled = if message.is_markdown { render(&message.text) } else { Styled::plain(&message.text) };
        let parts = styled.split();
        let count = parts.len();
        stream::iter(parts.into_iter().enumerate().skip(message.parts_sent))
            .then(move |(index, part)| self.send_part(message, part, index == 0, index + 1 == count))
            .boxed()
    }

    async fn send_part(
        &self,
        message: &Outgoing,
        part: Part,
        is_first: bool,
        is_last: bool,
    ) -> Result<String, Trouble> {
        let chat = &message.chat;
        if let Some(draft) = message.replaces.as_ref().filter(|_| is_first) {
            match self.edit(chat, draft, &part).await {
                Ok(()) => return Ok(draft.clone()),
                Err(failure) if failure.code == Some(429) => return Err(failure.into()),
                Err(_) => {}
            }
        }
        let mut fields = with_part(addressed(chat), &part);
        if let Some(asked) = message.answers.as_ref().filter(|_| is_first) {
            fields["reply_parameters"] =
                json!({"message_id": number(asked), "allow_sending_without_reply": true});
        }
        if let Some(keyboard) = keyboard(message).filter(|_| is_last) {
            fields["reply_markup"] = keyboard;
        }
        self.insist("sendMessage", fields).await.map(id_of).map_err(|failure| trouble_in(chat, failure))
    }

    pub(crate) async fn edit(&self, chat: &Chat, message: &str, part: &Part) -> Result<(), Failure> {
        let fields = json!({"chat_id": number(&chat.id), "message_id": number(message)});
        match self.insist("editMessageText", with_part(fields, part)).await {
            Err(failure) if !failure.says("not modified") => Err(failure),
            _ => Ok(()),
        }
    }

    async fn insist(&self, method: &str, mut fields: Value) -> Result<Value, Failure> {
        let mut mends = 0..3;
        loop {
            match self.api.call(method, &fields, ORDINARY).await {
                Err(failure)
                    if !failure.says("not modified")
                        && mends.next().is_some()
                        && mend(&mut fields, &failure) => {}
                result => return result,
            }
        }
    }

    pub(crate) async fn send_document(
        &self,
        chat: &Chat,
        name: &str,
        bytes: Vec<u8>,
    ) -> Result<String, Trouble> {
        let mut form = Form::new().percent_encode_noop().text("chat_id", chat.id.clone());
        if let Some(topic) = &chat.topic {
            form = form.text("message_thread_id", topic.clone());
        }
        let name = name.replace(|c: char| c.is_control() || matches!(c, '"' | '\\'), "_");
        let form = form.part("document", multipart::Part::bytes(bytes).file_name(name));
        self.api.upload("sendDocument", form).await.map(id_of).map_err(|failure| trouble_in(chat, failure))
    }
}
