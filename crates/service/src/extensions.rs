//! What each agent's turns get from beyond its own layer.

use std::sync::Arc;

use async_trait::async_trait;
use ingrain_agent::{Agent, Extension};
use ingrain_identity::AgentName;
use ingrain_mcp::McpServers;
use ingrain_skills::Skills;
use ingrain_store::Snapshot;
use ingrain_tools::Tool;

use crate::Service;
use crate::config::AgentConfig;
use crate::handover::Handover;

type Tools = (Vec<Arc<dyn Tool>>, Vec<String>);

struct SkillTools(Skills);

#[async_trait]
impl Extension for SkillTools {
    async fn tools(&self, _: &Agent, files: &Snapshot, _: bool) -> Tools {
        let (tools, problems) = self.0.tools(files);
        (tools, problems.iter().map(ToString::to_string).collect())
    }
}

struct McpTools(Arc<McpServers>);

#[async_trait]
impl Extension for McpTools {
    async fn tools(&self, agent: &Agent, _: &Snapshot, _: bool) -> Tools {
        self.0.tools(agent.name.as_str()).await
    }
}

struct FixedTool(Arc<dyn Tool>);

#[async_trait]
impl Extension for FixedTool {
    async fn tools(&self, _: &Agent, _: &Snapshot, _: bool) -> Tools {
        (vec![self.0.clone()], Vec::new())
    }
}

impl Service {
    pub(crate) fn extensions(&self, name: &AgentName, own: &AgentConfig) -> Vec<Arc<dyn Extension>> {
        let folder = self.home().agent_folder(name).join("skills");
        let skills = Skills::new(folder, self.0.foundation.embeddings.clone(), self.language());
        let mut extensions: Vec<Arc<dyn Extension>> =
            vec![Arc::new(SkillTools(skills)), Arc::new(McpTools(self.0.mcp.clone()))];
        if !own.hands_to.is_empty() {
            extensions.push(Arc::new(FixedTool(Arc::new(Handover::new(self, &own.hands_to)))));
        }
        let features =
            [self.awareness_extension(name), self.intentions_extension(name), self.drive_extension(name)];
        extensions.extend(features.into_iter().flatten());
        extensions
    }
}
