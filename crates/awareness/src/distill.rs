//! From a session's events to the day's notes.

use ingrain_agent::{Agent, RequestError};
use ingrain_memory::{Episode, Note};
use ingrain_model::Call;
use ingrain_store::State;
use ingrain_text::{Origin, complain};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::log::{gist, plain};
use crate::{EventType, Log, LogId, Result, Selection};

const MAX_EVENTS: usize = 1000;
const NOTE_CHARS: usize = 600;
const MESSAGE_CHARS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SessionDistilled {
    /// False if there was nothing to distil.
    pub distilled: bool,
    /// In the agent's folder. It exists once it has a note.
    pub memory_file: String,
    /// The notes and facts that are new.
    pub insights_count: usize,
}

/// The last of the agent's logged lessons that has become a note.
#[derive(Serialize, Deserialize)]
struct Noted(i64);

impl State for Noted {
    const TOPIC: &'static str = "lessons_noted";
}

/// Without `session_events`, it distils what is new in the agent's log and conversations. Insights and
/// prediction errors become notes as they stand, and the light model reads the rest.
pub async fn distill(agent: &Agent, session_events: &[Value]) -> Result<SessionDistilled> {
    if session_events.len() > MAX_EVENTS {
        return Err(RequestError::TooLarge(complain!(
            "`session_events` may hold {MAX_EVENTS} at most; send them in parts",
            "`session_events` 最多 {MAX_EVENTS} 条，请分批发送"
        )));
    }
    let session = format!("session_{}", hex::encode(&Sha256::digest(json!(session_events).to_string())[..7]));
    let (mut notes, mut episodes) = (0, Vec::new());
    for (number, event) in session_events.iter().enumerate() {
        let (speaker, content) = speaker_and_content(event);
        if speaker.parse().is_ok_and(|kind| EventType::LESSONS.contains(&kind)) {
            notes += note(agent, &gist(&content, NOTE_CHARS), Origin::Agent, &session).await?;
        } else if let Some(text) = ingrain_text::non_blank(&gist(&content, MESSAGE_CHARS)) {
            episodes.push(Episode { id: number.to_string(), speaker, text, at: None });
        }
    }
    if session_events.is_empty() {
        notes += note_logged_lessons(agent).await?;
    } else if !episodes.is_empty() {
        agent.memory.add_episodes(&session, episodes, Origin::Agent).await?;
    }
    let call =
        Call { agent: agent.name.as_str(), model: &agent.light_model().await?, purpose: "distillation" };
    let read = agent.memory.distill(call, (!session_events.is_empty()).then_some(session.as_str())).await?;
    let insights_count = notes + read.insights.len();
    let distilled = insights_count > 0 || !session_events.is_empty();
    Ok(SessionDistilled { distilled, memory_file: read.memory_file, insights_count })
}

/// An event is `{type, data}`, a chat message, any other object, or text.
fn speaker_and_content(event: &Value) -> (String, Value) {
    let first_of = |names: &[&str]| names.iter().map(|name| &event[*name]).find(|field| !field.is_null());
    let speaker = first_of(&["type", "role", "speaker"]).map(|name| ingrain_text::preview(&plain(name), 40));
    let mut content = first_of(&["data", "content", "text"]).unwrap_or(event).clone();
    if let Some(fields) = content.as_object_mut().filter(|_| event.get("data").is_none()) {
        fields.retain(|name, _| !matches!(name.as_str(), "type" | "ts"));
    }
    (speaker.filter(|name| !name.is_empty()).unwrap_or_else(|| "event".to_owned()), content)
}

async fn note_logged_lessons(agent: &Agent) -> Result<usize> {
    let (store, name) = (&agent.foundation.store, agent.name.to_string());
    let after = store.state::<Noted>(&name, "").await?.map(|noted| LogId(noted.0));
    let new = Selection {
        after,
        newest_first: false,
        ..Selection::latest(Some(&name), &EventType::LESSONS, MAX_EVENTS)
    };
    let lessons = Log::new(store).read(&new).await?;
    let mut notes = 0;
    for lesson in lessons.iter().filter(|lesson| lesson.proposal().is_none()) {
        notes += note(agent, &lesson.gist(NOTE_CHARS), lesson.origin, &lesson.log_id.to_string()).await?;
    }
    if let Some(noted) = lessons.last().map(|last| Noted(last.log_id.0)) {
        store.write(|tx| Box::pin(async move { tx.put_state(&name, "", &noted).await })).await?;
    }
    Ok(notes)
}

/// Returns 1 if it was new. `source` is what the note cites.
async fn note(agent: &Agent, text: &str, origin: Origin, source: &str) -> Result<usize> {
    if !text.contains(char::is_alphanumeric) {
        return Ok(0);
    }
    let note = Note { text, owners_words: None, origin, turn: source, project: None };
    Ok(agent.memory.note(note).await?.operation.is_some().into())
}
