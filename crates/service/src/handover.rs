//! Handing a task to another agent, within the limits of both.

use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use ingrain_agent::{Input, Outcome, TurnReport, TurnRequest};
use ingrain_model::ToolSpec;
use ingrain_text::Origin;
use ingrain_tools::{Output, Scene, Tool, ToolError, Verdict};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::service::Shared;
use crate::{Service, ServiceError};

/// The other agent's whole turn is this one call.
const TIME_ALLOWED: u32 = 5;

pub(crate) struct Handover {
    spec: ToolSpec,
    service: Weak<Shared>,
    agents: Vec<String>,
}

impl Handover {
    pub fn new(service: &Service, agents: &[String]) -> Self {
        let spec = ToolSpec::new(
            "ask_agent",
            "Hand a task to another agent, and get its answer. It sees nothing of this conversation.",
            json!({
                "type": "object",
                "properties": {"agent": {"type": "string", "enum": agents}, "task": {"type": "string"}},
                "required": ["agent", "task"],
            }),
        );
        Self { spec, service: Arc::downgrade(&service.0), agents: agents.to_vec() }
    }
}

async fn hand_over(
    service: &Service,
    agent: &str,
    task: &str,
    scene: &Scene,
) -> Result<TurnReport, ServiceError> {
    let request = TurnRequest {
        speaker: Origin::Agent,
        project: scene.project.clone(),
        delegator: Some(service.agent(&scene.agent).await?),
        ..TurnRequest::new("handover", None, Input::Message(task.to_owned()))
    };
    Ok(service.agent(agent).await?.turn(&request, &|_| {}, &CancellationToken::new()).await?)
}

#[async_trait]
impl Tool for Handover {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn risk(&self, arguments: &Value, scene: &Scene) -> Verdict {
        match arguments["agent"].as_str() {
            _ if scene.depth > 0 => {
                Verdict::Deny("A task that was handed to you cannot be handed on.".to_owned())
            }
            Some(agent) if self.agents.iter().any(|known| known == agent) => Verdict::Allow,
            _ => Verdict::Deny(format!("You may hand tasks only to: {}.", self.agents.join(", "))),
        }
    }

    fn time_limit(&self, usual: Duration) -> Duration {
        usual * TIME_ALLOWED
    }

    async fn run(&self, arguments: Value, scene: &Scene) -> Result<Output, ToolError> {
        let service =
            Service(self.service.upgrade().ok_or_else(|| ToolError::failed("Ingrain is stopping."))?);
        let text = |key: &str| arguments[key].as_str().unwrap_or_default();
        let report =
            hand_over(&service, text("agent"), text("task"), scene).await.map_err(ToolError::failed)?;
        match report.record.outcome {
            // Its answer may rest on anything that its tools read.
            Outcome::Completed => Ok(Output::outside(report.reply)),
            Outcome::Waiting { approval } => Err(ToolError::Failed(format!(
                "Not done yet: it waits for the owner to answer approval {approval}. Tell them."
            ))),
            _ => Err(ToolError::Outside(format!("It did not finish. {}", report.reply))),
        }
    }
}
