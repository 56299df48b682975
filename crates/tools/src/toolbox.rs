use std::collections::BTreeMap;
use std::sync::Arc;

use ingrain_identity::ToolLimits;
use ingrain_model::{ToolCall, ToolSpec};
use ingrain_text::{Origin, preview, say};

use crate::limits::Limits;
use crate::reach::Grounds;
use crate::shell::Shell;
use crate::{
    Access, Outcome, Output, Scene, SetupError, Tool, ToolError, Verdict, arguments, files, result, web,
};

/// One agent's tools. Building it touches neither the disk nor the network.
#[derive(Clone)]
pub struct Toolbox {
    tools: BTreeMap<String, Arc<dyn Tool>>,
    grounds: Arc<Grounds>,
    limits: Arc<Limits>,
}

impl Toolbox {
    pub fn new(access: Access, limits: &ToolLimits) -> Result<Self, SetupError> {
        let web = web::tools(&access)?;
        let grounds = Arc::new(Grounds::new(access, &limits.protected)?);
        let shell: Arc<dyn Tool> = Arc::new(Shell::new(grounds.clone()));
        let built_in = files::tools(&grounds).into_iter().chain([shell]).chain(web);
        let mut toolbox = Self { tools: BTreeMap::new(), grounds, limits: Arc::new(Limits::new(limits)?) };
        toolbox.extend(built_in);
        Ok(toolbox)
    }

    /// Adds those that SOUL.md does not rule out. None can displace a tool of the same name.
    pub fn extend(&mut self, tools: impl IntoIterator<Item = Arc<dyn Tool>>) {
        for tool in tools.into_iter().filter(|tool| self.limits.offers(tool.as_ref())) {
            self.tools.entry(tool.spec().name.clone()).or_insert(tool);
        }
    }

    /// Sorted by name, so that a cached prompt stays the same.
    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.values().map(|tool| tool.spec().clone()).collect()
    }

    /// A call that cannot run at all is allowed, so that [`Self::run`] tells the model why.
    pub fn inspect(&self, call: &ToolCall, scene: &Scene) -> Verdict {
        if scene.speaker <= Origin::Guest {
            return Verdict::Deny(say!(
                scene.language,
                "Only the owner may use tools.",
                "只有主人可以使用工具。"
            ));
        }
        let Some(tool) = self.tools.get(&call.name) else { return Verdict::Allow };
        let Ok(arguments) = arguments::parse(&call.arguments, tool.spec()) else { return Verdict::Allow };
        tool.risk(&arguments, scene).strictest(self.limits.confirmation(tool.as_ref(), &arguments, scene))
    }

    /// Runs a call whose question, if it had one, the owner has allowed. A denied call never runs.
    pub async fn run(&self, call: &ToolCall, scene: &Scene, budget_tokens: usize) -> Outcome {
        let whole = match self.attempt(call, scene).await {
            Ok(Output { text, origin }) => Outcome { text, failed: false, origin },
            Err(ToolError::Outside(text)) => Outcome { text, failed: true, origin: Origin::Outside },
            Err(error) => Outcome { text: error.to_string(), failed: true, origin: Origin::Agent },
        };
        let grounds = self.grounds.clone();
        match blocking(move || Ok(result::presentable(&whole.text, budget_tokens, &grounds))).await {
            Ok(text) => Outcome { text, failed: whole.failed, origin: whole.origin },
            Err(error) => Outcome { text: error.to_string(), failed: true, origin: Origin::Agent },
        }
    }

    async fn attempt(&self, call: &ToolCall, scene: &Scene) -> Result<Output, ToolError> {
        if let Verdict::Deny(reason) = self.inspect(call, scene) {
            return Err(ToolError::Failed(reason));
        }
        let tool = self.tools.get(&call.name).ok_or_else(|| self.unknown(&call.name))?;
        let arguments = arguments::parse(&call.arguments, tool.spec())?;
        let limit = tool.time_limit(self.grounds.access.tool_timeout);
        let stopped = |_| ToolError::Failed(format!("{} was stopped after {limit:?}.", call.name));
        tokio::time::timeout(limit, tool.run(arguments, scene)).await.map_err(stopped)?
    }

    fn unknown(&self, name: &str) -> ToolError {
        let known: Vec<&str> = self.tools.keys().map(String::as_str).collect();
        ToolError::Failed(format!(
            "There is no tool `{}`. The tools are: [{}].",
            preview(name, 60),
            known.join(", ")
        ))
    }
}

/// Does disk or processor work off the async threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    tokio::task::spawn_blocking(work).await.map_err(ToolError::failed)?
}
