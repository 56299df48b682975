//! A Bot API server that keeps Telegram's limits, and holds each breach against the test.

mod methods;
mod spec;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Json, Router};
pub use methods::check_text;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinHandle;

pub fn refusal(code: u16, description: &str) -> Value {
    json!({"ok": false, "error_code": code, "description": description})
}

/// Sees a call first, and may refuse it.
type Mishap = Box<dyn FnMut(&str, &Value) -> Option<Value> + Send>;

#[derive(Clone, Debug)]
pub struct Sent {
    pub bot: i64,
    pub id: i64,
    pub chat: i64,
    pub text: String,
    pub fields: Value,
}

impl Sent {
    pub fn button(&self, label: &str) -> &str {
        let row = self.fields["reply_markup"]["inline_keyboard"][0].as_array().unwrap();
        row.iter().find(|button| button["text"] == label).unwrap()["callback_data"].as_str().unwrap()
    }
}

#[derive(Default)]
pub struct Account {
    pub unconfirmed: VecDeque<Value>,
    pub polls: u64,
    allowed_updates: Vec<Value>,
    changes: watch::Sender<()>,
}

#[derive(Default)]
pub struct Telegram {
    pub accounts: HashMap<i64, Account>,
    pub last_update: i64,
    pub calls: Vec<(String, Value)>,
    pub sent: Vec<Sent>,
    pub files: HashMap<String, Vec<u8>>,
    /// Groups and users.
    pub members: Vec<(i64, i64)>,
    pub mishap: Option<Mishap>,
    pub faults: Vec<String>,
}

pub struct FakeApi {
    pub url: String,
    telegram: Arc<Mutex<Telegram>>,
    server: JoinHandle<()>,
}

pub fn token(bot: i64) -> String {
    format!("{bot}:only-for-tests-{bot}")
}

impl FakeApi {
    /// With the bots 1 to `bots`, named `bot1_bot` and so on.
    pub async fn start(bots: i64) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let accounts = (1..=bots).map(|bot| (bot, Account::default())).collect();
        let telegram = Arc::new(Mutex::new(Telegram { accounts, ..Telegram::default() }));
        let routes =
            Router::new().fallback(hear).layer(DefaultBodyLimit::disable()).with_state(telegram.clone());
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        Self { url, telegram, server: tokio::spawn(async { axum::serve(listener, routes).await.unwrap() }) }
    }

    pub fn state(&self) -> MutexGuard<'_, Telegram> {
        self.telegram.lock()
    }

    /// Gives the update an id unless it has one, and returns it whole.
    pub fn push(&self, bot: i64, mut update: Value) -> Value {
        let mut telegram = self.state();
        if update["update_id"].is_null() {
            telegram.last_update += 1;
            update["update_id"] = json!(1000 + telegram.last_update);
        }
        let account = telegram.accounts.get_mut(&bot).unwrap();
        if update["message_reaction"].is_null()
            || account.allowed_updates.contains(&json!("message_reaction"))
        {
            account.unconfirmed.push_back(update.clone());
            account.changes.send_replace(());
        }
        update
    }

    pub fn refuse(&self, mishap: impl FnMut(&str, &Value) -> Option<Value> + Send + 'static) {
        self.state().mishap = Some(Box::new(mishap));
    }

    pub fn calls(&self, method: &str) -> Vec<Value> {
        self.state()
            .calls
            .iter()
            .filter(|(name, _)| name == method)
            .map(|(_, fields)| fields.clone())
            .collect()
    }
}

impl Drop for FakeApi {
    fn drop(&mut self) {
        self.server.abort();
        if !std::thread::panicking() {
            assert_eq!(self.state().faults, [""; 0], "Telegram would have refused these calls");
        }
    }
}

async fn hear(
    State(telegram): State<Arc<Mutex<Telegram>>>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let (given, name) = uri.path().split_once("/bot").unwrap().1.split_once('/').unwrap();
    let bot = telegram.lock().accounts.keys().copied().find(|bot| token(*bot) == given);
    let answer = match bot {
        // As some proxies do, it quotes the path.
        None => Err(refusal(401, &format!("Unauthorized: {uri}"))),
        Some(_) if uri.path().starts_with("/file/") => {
            return telegram.lock().files[name].clone().into_response();
        }
        Some(bot) => call(&telegram, bot, name, fields_of(&headers, &body)).await,
    };
    match answer {
        Ok(result) => Json(json!({"ok": true, "result": result})).into_response(),
        Err(refusal) => {
            let status = StatusCode::from_u16(refusal["error_code"].as_u64().unwrap() as u16).unwrap();
            (status, Json(refusal)).into_response()
        }
    }
}

/// An uploaded file becomes `{"file_name", "content"}`.
fn fields_of(headers: &HeaderMap, body: &[u8]) -> Value {
    let Some((_, boundary)) = headers["content-type"].to_str().unwrap().split_once("boundary=") else {
        return serde_json::from_slice(body).unwrap();
    };
    let mut fields = json!({});
    for part in String::from_utf8_lossy(body).split(&format!("--{boundary}")) {
        let Some((head, content)) = part.split_once("\r\n\r\n") else { continue };
        let (quoted, content): (Vec<&str>, _) =
            (head.split('"').collect(), content.strip_suffix("\r\n").unwrap());
        fields[quoted[1]] = match quoted.get(3) {
            Some(name) => json!({"file_name": name, "content": content}),
            None => serde_json::from_str(content).unwrap(),
        };
    }
    fields
}

async fn call(shared: &Mutex<Telegram>, bot: i64, method: &str, fields: Value) -> Result<Value, Value> {
    {
        let mut telegram = shared.lock();
        telegram.calls.push((method.to_owned(), fields.clone()));
        telegram.faults.extend(spec::check(method, &fields).err());
        if let Some(refusal) = telegram.mishap.as_mut().and_then(|mishap| mishap(method, &fields)) {
            return Err(refusal);
        }
        if method != "getUpdates" {
            return telegram.answer(bot, method, &fields).map_err(|fault| {
                if !fault.contains("not modified") {
                    telegram.faults.push(format!("{method}: {fault}"));
                }
                refusal(400, &format!("Bad Request: {fault}"))
            });
        }
    }
    poll(shared, bot, &fields).await
}

async fn poll(shared: &Mutex<Telegram>, bot: i64, fields: &Value) -> Result<Value, Value> {
    let (poll, mut changes) = {
        let mut telegram = shared.lock();
        let account = telegram.accounts.get_mut(&bot).unwrap();
        let offset = fields["offset"].as_i64().unwrap_or(0);
        account.unconfirmed.retain(|update| update["update_id"].as_i64().unwrap() >= offset);
        if let Some(allowed) = fields["allowed_updates"].as_array() {
            account.allowed_updates = allowed.clone();
        }
        account.polls += 1;
        account.changes.send_replace(());
        (account.polls, account.changes.subscribe())
    };
    // A tenth of the time asked for, so that tests see polls end.
    let wait = Duration::from_secs(fields["timeout"].as_u64().unwrap_or(0).min(50)) / 10;
    let deadline = tokio::time::Instant::now() + wait;
    loop {
        {
            let telegram = shared.lock();
            let account = &telegram.accounts[&bot];
            if account.polls != poll {
                return Err(refusal(409, "Conflict: terminated by other getUpdates request"));
            }
            if !account.unconfirmed.is_empty() {
                return Ok(account.unconfirmed.iter().take(100).cloned().collect());
            }
        }
        if tokio::time::timeout_at(deadline, changes.changed()).await.is_err() {
            return Ok(json!([]));
        }
    }
}
