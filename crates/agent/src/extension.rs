//! What a layer above adds to an agent's turns.

use std::sync::Arc;

use async_trait::async_trait;
use ingrain_search::Query;
use ingrain_store::Snapshot;
use ingrain_text::{Language, Origin};
use ingrain_tools::Tool;

use crate::{Agent, AgentError, Persona};

/// Every turn goes through each of these, so an uneventful one must cost them no read and no call.
#[async_trait]
pub trait Extension: Send + Sync {
    /// Its tools, and what the owner should be told about any that are missing.
    async fn tools(
        &self,
        _: &Agent,
        _files: &Snapshot,
        _small_model: bool,
    ) -> (Vec<Arc<dyn Tool>>, Vec<String>) {
        Default::default()
    }

    /// Reads the owner's message before it is learned from, and may answer in the model's place.
    async fn hear(&self, _: Moment<'_>) -> Result<Option<String>, AgentError> {
        Ok(None)
    }

    async fn context(&self, _: Moment<'_>, _: &Query) -> Result<Supplement, AgentError> {
        Ok(Supplement::default())
    }

    /// The kinds of the agent's events that outdate what this keeps in memory.
    fn watches(&self) -> &[&'static str] {
        &[]
    }

    /// Called as a turn begins, if any process has journalled a watched event since the last one.
    fn outdated(&self) {}
}

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub agent: &'a Agent,
    pub persona: &'a Persona,
    pub opens_conversation: bool,
    pub channel: &'a str,
    pub speaker: Origin,
    pub message: &'a str,
    pub language: Language,
    pub small_model: bool,
}

/// Paragraphs for the prompt.
#[derive(Default)]
pub struct Supplement {
    /// Follow the identity in the cached prefix, so they should seldom change.
    pub standing: Vec<String>,
    /// Stand beside this turn's message, as far as there is room.
    pub passing: Vec<String>,
}
