use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ingrain_confidence::Estimator;
use ingrain_corrections::Detector;
use ingrain_examples::Examples;
use ingrain_identity::AgentName;
use ingrain_memory::Memory;
use ingrain_model::Gateway;
use ingrain_rules::Rulebook;
use ingrain_search::Embeddings;
use ingrain_store::{Files, Store};
use ingrain_text::Language;
use ingrain_tools::Access;
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use crate::context::TokenScale;
use crate::conversation::Conversations;
use crate::news::News;
use crate::notice::Told;
use crate::{Extension, Persona, TurnReport};

/// Told of every turn, once it is stored.
pub trait Monitor: Send + Sync {
    fn turn_ended(&self, agent: &str, report: &TurnReport, took: Duration);
}

/// What all the agents of a process share.
#[derive(Clone)]
pub struct Foundation {
    pub store: Store,
    pub gateway: Gateway,
    pub embeddings: Embeddings,
    pub estimator: Arc<Estimator>,
    pub monitor: Arc<dyn Monitor>,
    pub detector: Arc<Detector>,
}

pub struct AgentSettings {
    pub folder: PathBuf,
    /// Used unless SOUL.md or the conversation names another.
    pub model: String,
    pub light_model: Option<String>,
    pub language: Language,
    /// The system's, when absent.
    pub timezone: Option<TimeZone>,
    pub learning: bool,
    pub memory: bool,
    pub confidence: bool,
    pub max_steps: usize,
    pub access: Access,
}

/// Holds nothing of a conversation or a file until a turn needs it.
pub struct Agent {
    pub name: AgentName,
    pub settings: AgentSettings,
    pub files: Files,
    pub rules: Rulebook,
    pub examples: Examples,
    pub memory: Arc<Memory>,
    pub foundation: Foundation,
    pub(crate) extensions: Vec<Arc<dyn Extension>>,
    pub(crate) persona: Mutex<Option<(i64, Arc<Persona>)>>,
    pub(crate) conversations: Conversations,
    pub(crate) token_scale: TokenScale,
    pub(crate) told: Told,
    pub(crate) news: News,
}

impl Agent {
    pub fn new(
        name: AgentName,
        settings: AgentSettings,
        foundation: Foundation,
        extensions: Vec<Arc<dyn Extension>>,
    ) -> Self {
        let Foundation { store, gateway, embeddings, .. } = foundation.clone();
        let files = Files::new(store.clone(), name.as_str(), settings.folder.clone());
        let memory = Memory::new(name.as_str(), store.clone(), files.clone(), embeddings.clone(), gateway);
        Self {
            examples: Examples::new(name.as_str(), store.clone(), embeddings.clone()),
            rules: Rulebook::new(name.as_str(), store, files.clone(), embeddings),
            memory: Arc::new(settings.timezone.iter().cloned().fold(memory, Memory::in_time_zone)),
            name,
            settings,
            files,
            foundation,
            extensions,
            persona: Mutex::default(),
            conversations: Conversations::default(),
            token_scale: TokenScale::default(),
            told: Told::default(),
            news: News::default(),
        }
    }
}
