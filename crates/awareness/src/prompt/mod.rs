//! What awareness adds to a turn: the anchors, the self-model, all agents' lessons, and two tools.

mod lessons;
mod outlook;
mod tools;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use ingrain_agent::{Agent, AgentError, Extension, Moment, Supplement};
use ingrain_memory::Erased;
use ingrain_search::Query;
use ingrain_store::{Event, Snapshot};
use ingrain_text::Origin;
use ingrain_tools::Tool;
use tokio::sync::Mutex;

pub use lessons::Lessons;
use outlook::Outlook;

use crate::EventType;
use crate::anchors::AnchorSet;
use crate::predictions::Settled;

const WATCHED: [&str; 8] = [
    AnchorSet::KIND,
    Settled::KIND,
    Erased::KIND,
    EventType::Prediction.as_str(),
    EventType::PredictionError.as_str(),
    EventType::NewInsight.as_str(),
    EventType::Reaction.as_str(),
    EventType::Uncertainty.as_str(),
];

type Finder = Box<dyn Fn() -> Weak<Agent> + Send + Sync>;

/// One agent's [`Extension`].
pub struct Awareness {
    lessons: Arc<Lessons>,
    find_agent: Finder,
    tools: OnceLock<Vec<Arc<dyn Tool>>>,
    changes: AtomicU64,
    /// With the number of changes that it has seen.
    outlook: Mutex<Option<(u64, Arc<Outlook>)>>,
}

impl Awareness {
    /// An agent is made after its extensions, so its tools find it later, through `find_agent`.
    pub fn new(lessons: Arc<Lessons>, find_agent: impl Fn() -> Weak<Agent> + Send + Sync + 'static) -> Self {
        let (tools, changes, outlook) = Default::default();
        Self { lessons, find_agent: Box::new(find_agent), tools, changes, outlook }
    }

    async fn outlook(&self, agent: &Agent) -> Result<Arc<Outlook>, AgentError> {
        let mut known = self.outlook.lock().await;
        let changes = self.changes.load(Ordering::SeqCst);
        if let Some((_, outlook)) = known.as_ref().filter(|(seen, _)| *seen == changes) {
            return Ok(outlook.clone());
        }
        Ok(known.insert((changes, Arc::new(Outlook::read(agent).await?))).1.clone())
    }
}

#[async_trait]
impl Extension for Awareness {
    async fn tools(&self, _: &Agent, _: &Snapshot, small_model: bool) -> (Vec<Arc<dyn Tool>>, Vec<String>) {
        if small_model {
            return Default::default();
        }
        (self.tools.get_or_init(|| tools::all(&(self.find_agent)())).clone(), Vec::new())
    }

    async fn context(&self, moment: Moment<'_>, query: &Query) -> Result<Supplement, AgentError> {
        let outlook = self.outlook(moment.agent).await?;
        let mut supplement =
            Supplement { standing: Vec::from_iter(outlook.standing(moment.persona)), passing: Vec::new() };
        if moment.speaker >= Origin::Agent {
            let (recent, shown) = outlook.passing(query, moment.agent.foundation.store.now());
            supplement.passing.extend(recent);
            if moment.agent.settings.memory {
                supplement
                    .passing
                    .extend(self.lessons.bearing_on(query, &moment.agent.foundation, &shown).await?);
            }
        }
        Ok(supplement)
    }

    fn watches(&self) -> &[&'static str] {
        &WATCHED
    }

    fn outdated(&self) {
        self.changes.fetch_add(1, Ordering::SeqCst);
        self.lessons.outdate();
    }
}

/// As a JSON string: nothing in it can end the quotation or begin a line.
fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string()
}
