//! A task as a background turn.

use ingrain_agent::{Agent, AgentError, Client, Input, TurnReport, TurnRequest};
use ingrain_memory::Said;
use ingrain_model::{Message, Priority};
use ingrain_store::StoreError;
use ingrain_text::{Origin, preview};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::Proof;

/// The channel of background turns.
pub const BACKGROUND: &str = "background";

#[derive(Clone, Copy, Debug, Default)]
pub struct Errand<'a> {
    /// The whole message to the model.
    pub prompt: &'a str,
    /// A new one, when absent.
    pub conversation: Option<&'a str>,
    /// The prompt holds words from a file or a page, so the turn asks before risky calls.
    pub holds_outside_text: bool,
}

/// The agent is the speaker, so the turn teaches nothing, and the daily cap on tokens holds.
pub async fn carry_out(
    agent: &Agent,
    errand: Errand<'_>,
    cancel: &CancellationToken,
) -> Result<TurnReport, AgentError> {
    let request = TurnRequest {
        speaker: Origin::Agent,
        priority: Priority::Background,
        client: Client { has_sources: errand.holds_outside_text, ..Client::default() },
        ..TurnRequest::new(BACKGROUND, errand.conversation, Input::Message(errand.prompt.to_owned()))
    };
    agent.turn(&request, &|_| {}, cancel).await
}

/// The files that a conversation's calls wrote, and its other successful calls, from the journal.
pub async fn proofs_of(agent: &Agent, conversation: &str) -> Result<Vec<Proof>, StoreError> {
    let events = agent.foundation.store.events().agent(agent.name.as_str()).conversation(conversation);
    let messages =
        ingrain_agent::paired(events.fetch::<Said>().await?.into_iter().map(|said| said.event.message));
    // Once paired, the calls and their results come in the same order.
    let calls = messages.iter().flat_map(Message::calls);
    let results = messages.iter().filter(|message| matches!(message, Message::Tool { .. }));
    let mut proofs = Vec::new();
    for (call, _) in
        calls.zip(results).filter(|(_, result)| matches!(result, Message::Tool { failed: false, .. }))
    {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let object = ["url", "query", "command", "path"].iter().find_map(|key| arguments[*key].as_str());
        let proof = match (call.name.as_str(), object) {
            ("write_file" | "edit_file", Some(path)) => Proof::File(path.to_owned()),
            ("track_task", _) => continue,
            (tool, object) => Proof::Receipt(preview(&format!("{tool} {}", object.unwrap_or_default()), 160)),
        };
        if !proofs.contains(&proof) {
            proofs.push(proof);
        }
    }
    Ok(proofs)
}
