//! The model's way to set what code could not read from the owner's words.

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use ingrain_intentions::{NewIntention, Status, Work, read_time};
use ingrain_model::ToolSpec;
use ingrain_text::{Origin, say};
use ingrain_tools::{Output, Scene, Tool, ToolError, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

use super::command::numbered;
use crate::service::Shared;
use crate::{Service, ServiceError};

pub(super) struct ScheduleTool {
    spec: ToolSpec,
    service: Weak<Shared>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Remind,
    Do,
    List,
    Cancel,
}

#[derive(Deserialize)]
struct Arguments {
    action: Action,
    text: Option<String>,
    when: Option<String>,
}

impl ScheduleTool {
    pub fn new(service: &Service) -> Self {
        let spec = ToolSpec::new(
            "schedule",
            "Remind the owner, or do a task, later. when: local ISO time, cron or 20m. To cancel, text is the id.",
            json!({
                "type": "object",
                "properties": {
                    "action": {"type": "string", "enum": ["remind", "do", "list", "cancel"]},
                    "text": {"type": "string"},
                    "when": {"type": "string"},
                },
                "required": ["action"],
            }),
        );
        Self { spec, service: Arc::downgrade(&service.0) }
    }
}

async fn act(service: &Service, arguments: Arguments, scene: &Scene) -> Result<Output, ServiceError> {
    let pool = service.pool(&scene.agent).await?.in_language(scene.language);
    let (text, when) = (arguments.text.unwrap_or_default(), arguments.when.unwrap_or_default());
    let work = match arguments.action {
        Action::Remind => Work::Reminder,
        Action::Do => Work::Task,
        Action::List => {
            let all = pool.list(false).await?;
            let origin = all.iter().map(|it| it.what.origin).fold(Origin::Agent, Origin::min);
            return Ok(Output { text: pool.lines(&all), origin });
        }
        Action::Cancel => {
            let id = numbered(&text).map_or(0, |(id, _)| id);
            return Ok(Output::receipt(
                pool.line(&pool.close(id, Status::Cancelled, Origin::Agent, None).await?),
            ));
        }
    };
    let new = NewIntention::scheduled(work, &text, read_time(&when, &pool.local_now(), scene.language)?);
    // The words are the model's, and so no more trusted than what it has read.
    let origin = if scene.outside_text { Origin::Outside } else { Origin::Agent };
    Ok(Output::receipt(pool.receipt(&pool.add(NewIntention { origin, ..new }).await?)))
}

#[async_trait]
impl Tool for ScheduleTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn risk(&self, arguments: &Value, scene: &Scene) -> Verdict {
        let [action, text, when] =
            ["action", "text", "when"].map(|key| arguments[key].as_str().unwrap_or_default());
        if scene.speaker != Origin::Owner {
            return Verdict::Deny("Only the owner's own messages can change the schedule.".to_owned());
        }
        let question = match action {
            _ if !scene.outside_text => return Verdict::Allow,
            "list" => return Verdict::Allow,
            "cancel" => say!(scene.language, "Cancel task {text}?", "取消任务 {text}？"),
            "remind" => say!(scene.language, "Set a reminder ({when}): {text}", "设置提醒（{when}）：{text}"),
            _ => say!(scene.language, "Schedule a task ({when}): {text}", "安排任务（{when}）：{text}"),
        };
        Verdict::Ask { question, grant: format!("schedule {action} {when}: {text}") }
    }

    async fn run(&self, arguments: Value, scene: &Scene) -> Result<Output, ToolError> {
        let service =
            self.service.upgrade().map(Service).ok_or_else(|| ToolError::failed("Ingrain is stopping."))?;
        act(&service, serde_json::from_value(arguments)?, scene).await.map_err(ToolError::failed)
    }
}
