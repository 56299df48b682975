//! What each method does, and the limits that the Bot API's prose gives.

use serde_json::{Value, json};

use super::{Sent, Telegram};

fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

pub fn check_text(fields: &Value) -> Result<(), String> {
    let text = fields["text"].as_str().unwrap_or_default();
    require(fields["parse_mode"].is_null(), "this server reads entities alone")?;
    require(!text.trim().is_empty(), "message text is empty")?;
    require(text.chars().count() <= 4096 && text.len() <= 32_768, "message is too long")?;
    let units: Vec<u16> = text.encode_utf16().collect();
    let mut enclosing: Vec<(usize, &Value)> = Vec::new();
    for entity in fields["entities"].as_array().into_iter().flatten() {
        let [start, length] = ["offset", "length"].map(|field| entity[field].as_u64().unwrap() as usize);
        let covered = units.get(start..start + length).filter(|covered| !covered.is_empty());
        require(
            covered.is_some_and(|it| String::from_utf16(it).is_ok()),
            "an entity does not cover whole characters",
        )?;
        enclosing.retain(|(end, _)| *end > start);
        require(enclosing.iter().all(|(end, _)| *end >= start + length), "entities overlap")?;
        require(enclosing.iter().all(|(_, kind)| **kind != entity["type"]), "an entity is within its like")?;
        require(
            entity["url"].as_str().is_none_or(|url| url.starts_with("http")),
            "unsupported URL protocol",
        )?;
        enclosing.push((start + length, &entity["type"]));
    }
    Ok(())
}

fn check_buttons(fields: &Value) -> Result<(), String> {
    let rows = fields["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten();
    let mut data =
        rows.flat_map(|row| row.as_array().unwrap()).map(|it| it["callback_data"].as_str().unwrap());
    require(data.all(|data| (1..=64).contains(&data.len())), "BUTTON_DATA_INVALID")
}

fn check_command(command: &Value) -> Result<(), String> {
    let [name, help] = ["command", "description"].map(|field| command[field].as_str().unwrap());
    let is_plain = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    require(is_plain && (1..=32).contains(&name.len()), "BOT_COMMAND_INVALID")?;
    require((1..=256).contains(&help.chars().count()), "command description is invalid")
}

impl Telegram {
    pub(super) fn answer(&mut self, bot: i64, method: &str, fields: &Value) -> Result<Value, String> {
        let chat = fields["chat_id"].as_i64().unwrap_or_default();
        require(fields["message_thread_id"] != 1, "message thread not found")?;
        check_buttons(fields)?;
        match method {
            "getMe" => {
                return Ok(
                    json!({"id": bot, "is_bot": true, "first_name": "Bot", "username": format!("bot{bot}_bot")}),
                );
            }
            "sendMessage" => return check_text(fields).map(|()| self.keep(bot, chat, fields)),
            "sendDocument" => {
                let size = fields["document"]["content"].as_str().unwrap().len();
                require((1..=50_000_000).contains(&size), "file must be non-empty, and 50 MB at most")?;
                return Ok(self.keep(bot, chat, fields));
            }
            "getFile" => {
                let id = fields["file_id"].as_str().unwrap();
                require(self.files.contains_key(id), "invalid file_id")?;
                return Ok(json!({"file_id": id, "file_unique_id": id, "file_path": id}));
            }
            "getChatMember" => {
                let is_member = self.members.contains(&(chat, fields["user_id"].as_i64().unwrap()));
                return Ok(json!({"status": if is_member { "member" } else { "left" }}));
            }
            "editMessageText" => {
                check_text(fields)?;
                let sent = self.find(chat, fields)?;
                let is_same = sent.text == fields["text"] && sent.fields["entities"] == fields["entities"];
                require(!is_same, "message is not modified")?;
                (sent.text, sent.fields) = (fields["text"].as_str().unwrap().to_owned(), fields.clone());
            }
            "editMessageReplyMarkup" => self.find(chat, fields)?.fields["reply_markup"] = Value::Null,
            "sendMessageDraft" => {
                require(chat > 0 && fields["draft_id"] != 0, "a draft needs a private chat and an id")?;
                check_text(fields)?;
            }
            "answerCallbackQuery" => require(
                fields["text"].as_str().is_none_or(|text| text.chars().count() <= 200),
                "MESSAGE_TOO_LONG",
            )?,
            "setMyCommands" => fields["commands"].as_array().unwrap().iter().try_for_each(check_command)?,
            "sendChatAction" => require(fields["action"] == "typing", "wrong parameter action")?,
            _ => return Err("no such method".to_owned()),
        }
        Ok(json!(true))
    }

    fn keep(&mut self, bot: i64, chat: i64, fields: &Value) -> Value {
        let (id, text) =
            (self.sent.len() as i64 + 500, fields["text"].as_str().unwrap_or_default().to_owned());
        self.sent.push(Sent { bot, id, chat, text, fields: fields.clone() });
        json!({"message_id": id, "date": 0, "chat": {"id": chat}})
    }

    fn find(&mut self, chat: i64, fields: &Value) -> Result<&mut Sent, String> {
        let found = self.sent.iter_mut().find(|sent| sent.chat == chat && fields["message_id"] == sent.id);
        found.ok_or_else(|| "message to edit not found".to_owned())
    }
}
