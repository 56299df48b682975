//! Reading updates, each by itself, so that one that is odd holds up no other.

use ingrain_service::Rating;
use ingrain_service::bots::{Act, Attachment, Chat, Person, Press, RemoteFile, Replied, Update, Written};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::addressing::{Marked, meant_for, part_quotes};

/// Sending with its id fails.
const GENERAL_TOPIC: i64 = 1;
const PRAISE: [&str; 10] = ["👍", "❤", "🔥", "🥰", "👏", "🎉", "🤩", "👌", "💯", "🏆"];
const BLAME: [&str; 5] = ["👎", "💩", "🤮", "🤬", "😡"];
const UNREADABLE: [&str; 10] =
    ["voice", "audio", "video", "video_note", "animation", "sticker", "location", "contact", "poll", "dice"];
/// Any of these says that the sender did not write the text.
const RELAYED: [&str; 4] = ["forward_origin", "forward_date", "forward_from", "via_bot"];

#[derive(Clone, Deserialize)]
pub struct Me {
    pub id: i64,
    pub username: Option<String>,
}

#[derive(Deserialize)]
struct User {
    id: i64,
    #[serde(default)]
    is_bot: bool,
    #[serde(default)]
    first_name: String,
}

#[derive(Deserialize)]
struct Room {
    id: i64,
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
struct File {
    file_id: String,
    file_name: Option<String>,
    mime_type: Option<String>,
    #[serde(default)]
    width: u64,
}

#[derive(Deserialize)]
struct Quote {
    text: String,
}

#[derive(Deserialize)]
struct Message {
    message_id: i64,
    chat: Room,
    from: Option<User>,
    message_thread_id: Option<i64>,
    #[serde(default)]
    is_topic_message: bool,
    #[serde(default, alias = "caption")]
    text: String,
    #[serde(default, alias = "caption_entities")]
    entities: Vec<Marked>,
    reply_to_message: Option<Earlier>,
    quote: Option<Quote>,
    document: Option<File>,
    #[serde(default)]
    photo: Vec<File>,
    migrate_to_chat_id: Option<i64>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize)]
struct Earlier {
    message_id: i64,
    from: Option<User>,
    #[serde(default, alias = "caption")]
    text: String,
    /// In a topic, a message that replies to nothing names the topic's first instead.
    forum_topic_created: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct CallbackQuery {
    id: String,
    from: User,
    message: Message,
    data: String,
}

#[derive(Deserialize)]
struct Reaction {
    chat: Room,
    message_id: i64,
    user: User,
    #[serde(default)]
    old_reaction: Vec<Value>,
    new_reaction: Vec<Value>,
}

#[derive(Deserialize)]
struct Received {
    update_id: i64,
    message: Option<Message>,
    callback_query: Option<CallbackQuery>,
    message_reaction: Option<Reaction>,
}

/// `None` for what is not meant for the bot. Ids are counted for each `bot`, and a name in
/// config.toml may come to stand for another.
pub fn read(update: &Value, bot: i64, me: &Me) -> Option<Update> {
    let received = Received::deserialize(update).ok()?;
    let (chat, from, act) = if let Some(mut message) = received.message {
        (message.chat(), message.from.take()?, message.act(me)?)
    } else if let Some(CallbackQuery { id, from, message, data }) = received.callback_query {
        (message.chat(), from, Act::Pressed(Press { id, message: message.message_id.to_string(), data }))
    } else {
        let reaction = received.message_reaction?;
        let act = Act::Rated { message: reaction.message_id.to_string(), rating: reaction.rating()? };
        (reaction.chat.chat(), reaction.user, act)
    };
    (!from.is_bot || matches!(act, Act::Moved { .. })).then(|| Update {
        id: format!("{bot}/{}", received.update_id),
        from: Person { id: from.id.to_string(), name: from.first_name },
        chat,
        act,
    })
}

impl Room {
    fn chat(&self) -> Chat {
        Chat { id: self.id.to_string(), topic: None, is_private: self.kind == "private" }
    }
}

impl Reaction {
    fn rating(&self) -> Option<Rating> {
        let mut added = self.new_reaction.iter().filter(|reaction| !self.old_reaction.contains(reaction));
        added.find_map(|reaction| match reaction["emoji"].as_str()?.trim_end_matches('\u{fe0f}') {
            emoji if PRAISE.contains(&emoji) => Some(Rating::Up),
            emoji => BLAME.contains(&emoji).then_some(Rating::Down),
        })
    }
}

impl File {
    fn remote(self, usual_type: &str) -> RemoteFile {
        let media_type = self.mime_type.unwrap_or_else(|| usual_type.to_owned());
        RemoteFile { id: self.file_id, name: self.file_name.unwrap_or_default(), media_type }
    }
}

impl Message {
    /// A plain thread of replies has a `message_thread_id` too.
    fn chat(&self) -> Chat {
        let topic = self.message_thread_id.filter(|id| self.is_topic_message && *id != GENERAL_TOPIC);
        Chat { topic: topic.map(|id| id.to_string()), ..self.chat.chat() }
    }

    fn has(&self, fields: &[&str]) -> bool {
        fields.iter().any(|field| self.rest.get(*field).is_some_and(|value| !value.is_null()))
    }

    fn act(self, me: &Me) -> Option<Act> {
        if let Some(id) = self.migrate_to_chat_id {
            return Some(Act::Moved { to: Chat { id: id.to_string(), ..Chat::default() } });
        }
        let (is_private, is_forwarded) = (self.chat().is_private, self.has(&RELAYED));
        let attachment = if self.has(&UNREADABLE) {
            Some(Attachment::Unreadable)
        } else if let Some(largest) = self.photo.into_iter().max_by_key(|size| size.width) {
            Some(Attachment::Picture(largest.remote("image/jpeg")))
        } else {
            self.document.map(|file| Attachment::Document(file.remote("application/octet-stream")))
        };
        if self.text.is_empty() && attachment.is_none() {
            return None;
        }
        let replies_to =
            self.reply_to_message.filter(|earlier| earlier.forum_topic_created.is_none()).map(|earlier| {
                let is_bots = earlier.from.is_some_and(|from| from.id == me.id);
                Replied { id: earlier.message_id.to_string(), text: earlier.text, is_bots }
            });
        let is_direct = is_private || replies_to.as_ref().is_some_and(|replied| replied.is_bots);
        let (own, mut quotes) = part_quotes(&self.text, &self.entities);
        quotes.extend(self.quote.map(|quote| quote.text));
        let text = meant_for(me.username.as_deref(), &own, is_direct)?;
        let id = self.message_id.to_string();
        Some(Act::Wrote(Box::new(Written { id, text, is_forwarded, quotes, replies_to, attachment })))
    }
}
