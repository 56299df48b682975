//! All that the chat asks of the service, answered by the same code in this process and in a server.
//! The terminal keeps no copy of what was said, so credentials are redacted and what is forgotten is gone.

use ingrain_agent::{Agent, Input, TurnEvents, TurnRequest};
use ingrain_memory::Said;
use ingrain_model::Message;
use ingrain_service::{Response, Service};
use ingrain_store::Decision;
use ingrain_text::{Language, Origin, preview};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::prompt::HISTORY_LINES;
use crate::commands::CHANNEL;

/// Enough to look past a task's tool calls for the message that began it.
const MESSAGES_IN_A_ROUND: usize = 120;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Gives a [`Response`].
    Send { conversation: String, project: Option<String>, message: String, streamed: bool },
    /// Gives a [`Response`].
    Decide { approval: i64, decision: Decision },
    /// Gives the question's text.
    Question { approval: i64 },
    /// Gives an [`Opening`].
    Open { conversation: Option<String> },
    /// Gives a list of [`Recent`].
    Recent { limit: usize },
    /// Gives a [`LastExchange`].
    Recap { conversation: String },
    /// Makes the conversation due for distillation.
    Leave { conversation: String },
}

#[derive(Serialize, Deserialize)]
pub struct Opening {
    pub language: Language,
    pub name: String,
    pub model: String,
    /// The owner's recent messages, oldest first.
    pub history: Vec<String>,
    /// Questions in the inbox.
    pub waiting: usize,
    pub is_learning: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Recent {
    pub id: String,
    pub label: String,
}

#[derive(Serialize, Deserialize)]
pub struct LastExchange {
    pub ask: Option<String>,
    pub reply: String,
}

impl Request {
    pub async fn answer(
        self,
        service: &Service,
        agent: &str,
        events: TurnEvents<'_>,
        cancel: &CancellationToken,
    ) -> anyhow::Result<Value> {
        let agent = service.agent(agent).await?;
        let name = agent.name.as_str();
        Ok(match self {
            Self::Send { conversation, project, message, streamed } => {
                let request = TurnRequest::new(CHANNEL, Some(&conversation), Input::Message(message));
                json!(service.send(name, TurnRequest { project, streamed, ..request }, events, cancel).await?)
            }
            Self::Decide { approval, decision } => {
                json!(Response::Turn(Box::new(service.decide(approval, decision, events, cancel).await?)))
            }
            Self::Question { approval } => json!(service.store().approval(approval).await?.question),
            Self::Open { conversation } => json!(opening(service, &agent, conversation).await?),
            Self::Recent { limit } => {
                let recent =
                    service.conversations(name, CHANNEL, limit).await?.into_iter().map(|it| Recent {
                        label: format!("{}  {}", service.local_time(it.last_turn_at), it.opening),
                        id: it.id,
                    });
                json!(recent.collect::<Vec<_>>())
            }
            Self::Recap { conversation } => json!(last_exchange(service, name, &conversation).await?),
            Self::Leave { conversation } => {
                if agent.settings.memory {
                    agent.memory.leave(&conversation).await?;
                }
                Value::Null
            }
        })
    }
}

async fn opening(service: &Service, agent: &Agent, conversation: Option<String>) -> anyhow::Result<Opening> {
    let (name, persona) = (agent.name.as_str(), agent.persona().await?);
    let chosen = match conversation {
        Some(conversation) => agent.choices(&conversation).await?.model,
        None => None,
    };
    let recent =
        service.store().events().agent(name).newest_first().limit(HISTORY_LINES).fetch::<Said>().await?;
    let owners = recent.into_iter().rev().filter(|said| said.origin == Origin::Owner);
    let history = owners
        .filter_map(|said| if let Message::User { text } = said.event.message { Some(text) } else { None });
    Ok(Opening {
        language: service.language(),
        name: persona.soul.name.as_deref().unwrap_or(name).to_owned(),
        model: chosen.unwrap_or_else(|| persona.model.clone()),
        history: history.collect(),
        waiting: service.store().approvals(Some(name), true).await?.len(),
        is_learning: agent.settings.learning,
    })
}

async fn last_exchange(service: &Service, agent: &str, conversation: &str) -> anyhow::Result<LastExchange> {
    let events = service.store().events().agent(agent).conversation(conversation);
    let latest = events.newest_first().limit(MESSAGES_IN_A_ROUND).fetch::<Said>().await?;
    let mut messages = latest.iter().map(|said| &said.event.message).peekable();
    let reply = messages.next_if(|message| matches!(message, Message::Assistant { .. }));
    let ask = messages.find(|message| matches!(message, Message::User { .. }));
    Ok(LastExchange {
        ask: ask.map(|ask| preview(ask.text(), 300)),
        reply: reply.map_or("", Message::text).to_owned(),
    })
}
