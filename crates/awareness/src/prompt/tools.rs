//! The agent's own ways to its predictions and its state.

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use ingrain_agent::Agent;
use ingrain_model::ToolSpec;
use ingrain_text::{Origin, say};
use ingrain_tools::{Output, Scene, Tool, ToolError, Verdict};
use serde_json::{Value, json};

use crate::log::plain;
use crate::{Anchors, Layer, NewPrediction, Predictions};

pub(super) fn all(agent: &Weak<Agent>) -> Vec<Arc<dyn Tool>> {
    let spec =
        |name: &str, description: &str, parameters: Value| ToolSpec::new(name, description, parameters);
    let text = json!({"type": "string"});
    let predict = spec(
        "predict",
        "Log a prediction for all agents to see, or verify one by id and actual.",
        json!({"type": "object", "properties": {
            "context": text, "predicted": text, "confidence": {"type": "number"}, "id": text, "actual": text,
        }}),
    );
    let set_state = spec(
        "set_state",
        "Set your current_mode, mood or other state.",
        json!({"type": "object", "properties": {"key": text, "value": text}, "required": ["key"]}),
    );
    vec![
        Arc::new(Predict { spec: predict, agent: agent.clone() }),
        Arc::new(SetState { spec: set_state, agent: agent.clone() }),
    ]
}

fn living(agent: &Weak<Agent>) -> Result<Arc<Agent>, ToolError> {
    agent.upgrade().ok_or_else(|| ToolError::failed("The agent is stopping."))
}

struct Predict {
    spec: ToolSpec,
    agent: Weak<Agent>,
}

#[async_trait]
impl Tool for Predict {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn run(&self, arguments: Value, scene: &Scene) -> Result<Output, ToolError> {
        let agent = living(&self.agent)?;
        let origin = if scene.outside_text { Origin::Outside } else { Origin::Agent };
        let (predictions, id) = (Predictions::of(&agent), plain(&arguments["id"]));
        if !id.is_empty() {
            let verified = predictions
                .verify_from(origin, &id, &arguments["actual"])
                .await
                .map_err(ToolError::failed)?;
            return Ok(Output {
                text: format!("{} {}", verified.error_analysis, verified.adjustment),
                origin,
            });
        }
        let prediction = NewPrediction {
            context: plain(&arguments["context"]),
            predicted: arguments["predicted"].clone(),
            confidence: arguments["confidence"].as_f64(),
            ..NewPrediction::default()
        };
        let id =
            predictions.record_in(Some(&scene.turn), origin, &prediction).await.map_err(ToolError::failed)?;
        Ok(Output::receipt(say!(scene.language, "Recorded as {id}.", "已记录为 {id}。")))
    }
}

struct SetState {
    spec: ToolSpec,
    agent: Weak<Agent>,
}

#[async_trait]
impl Tool for SetState {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    /// The value will stand in every later prompt, so a web page must not be able to choose it.
    fn risk(&self, arguments: &Value, scene: &Scene) -> Verdict {
        if !scene.outside_text {
            return Verdict::Allow;
        }
        let (key, value) = (&arguments["key"], &arguments["value"]);
        Verdict::Ask {
            question: say!(
                scene.language,
                "Outside text is in this conversation. Let the agent set its state {key} to {value}?",
                "对话中有外部文本。允许智能体把状态 {key} 设为 {value} 吗？"
            ),
            grant: format!("state {key} {value}"),
        }
    }

    async fn run(&self, arguments: Value, scene: &Scene) -> Result<Output, ToolError> {
        let (agent, key, value) = (living(&self.agent)?, plain(&arguments["key"]), &arguments["value"]);
        Anchors::of(&agent).set(Layer::L2, &key, value.clone()).await.map_err(ToolError::failed)?;
        Ok(Output::receipt(say!(scene.language, "{key} is now {value}.", "{key} 现在是 {value}。")))
    }
}
