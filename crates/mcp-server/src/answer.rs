//! Each tool, as a call of the service.

use ingrain_awareness::NewPrediction;
use ingrain_intentions::{NewIntention, Pool};
use ingrain_memory::Note;
use ingrain_service::sidecar::{Prepare, Review, Scene};
use ingrain_service::{Caller, ErrorKind, Service, ServiceError};
use ingrain_store::new_id;
use ingrain_text::non_blank;
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::call::Call;

const USUAL_RESULTS: u8 = 8;
const MOST_RESULTS: u8 = 100;
const PREDICTIONS_LISTED: usize = 30;

fn invalid(message: impl ToString) -> ServiceError {
    ServiceError::new(ErrorKind::Invalid, message)
}

fn scene(project: Option<String>) -> Scene {
    Scene { project, host: Some("mcp".to_owned()), ..Scene::default() }
}

impl Call {
    /// Always a JSON object.
    pub async fn answer(self, service: &Service, agent: &str) -> Result<Value, ServiceError> {
        let agent = service.agent(agent).await?;
        let name = agent.name.as_str();
        // A model wrote the arguments, so the owner's token lends them nothing.
        let caller = Caller::Agent(name.to_owned());
        Ok(match self {
            Self::MemorySearch { query, project, limit } => {
                let query =
                    non_blank(&query).ok_or_else(|| invalid("`query` is empty; say what to look for"))?;
                let limit = limit.unwrap_or(USUAL_RESULTS).clamp(1, MOST_RESULTS).into();
                let project = project.as_deref().and_then(non_blank);
                json!({"results": agent.memory.search(&query, project.as_deref(), limit).await?})
            }
            Self::MemoryNote { text, project } => {
                let (turn, project) = (new_id("mcp"), project.as_deref().and_then(non_blank));
                let (origin, project) = (caller.origin(), project.as_deref());
                let note = Note { text: &text, owners_words: None, origin, turn: &turn, project };
                let kept = service.remembering_agent(name).await?.memory.note(note).await?;
                json!({"text": kept.text, "is_new": kept.operation.is_some()})
            }
            Self::RulesList {} => json!({"rules": service.rules(name).await?.0}),
            Self::RulesFor { request, project } => {
                json!(
                    service
                        .prepare(&caller, name, Prepare { message: request, scene: scene(project) })
                        .await?
                )
            }
            Self::RulesReview { request, reply, project } => {
                let review = Review { message: request, reply, checks_only: true, scene: scene(project) };
                json!({"violations": service.review(&caller, name, review).await?.violations})
            }
            Self::RulesTrigger { id, result, note } => {
                json!(service.trigger_rule(name, &id, result, &note.unwrap_or_default()).await?)
            }
            Self::ConfidenceCheck { question, answer } => {
                json!(service.check(name, &question, &answer).await?)
            }
            Self::PredictionsRecord { context, predicted, topic, confidence, tolerance } => {
                let new = NewPrediction { context, predicted, topic, confidence, tolerance };
                json!({"id": service.predict(&caller, name, &new).await?})
            }
            Self::PredictionsVerify { id, actual } => {
                json!(service.verify_prediction(&caller, &id, &actual).await?)
            }
            Self::PredictionsList {} => {
                let predictions = service.predictions(name, PREDICTIONS_LISTED).await?;
                let self_model = service.self_model(name).await?;
                json!({"predictions": predictions, "self_model": self_model})
            }
            Self::DriveStatus {} => json!(service.drive_status(name).await?),
            Self::DriveCycle {} => json!(service.drive_cycle(name, None).await?),
            Self::DriveGate {} => json!(service.drive_gate(name).await?),
            Self::DriveResolve { id, resolution } => {
                json!(service.drive_resolve(&caller, name, id, resolution).await?)
            }
            Self::DriveIntentions {} => json!({"intentions": Pool::of(&agent).await.list(false).await?}),
            Self::DriveFollowup { text, need, in_minutes } => {
                let need = service.drive(name).await?.tuning.need_named(&need)?.to_owned();
                let due = service.store().now().checked_add(SignedDuration::from_mins(in_minutes.into()));
                let due = due.map_err(|_| invalid("`in_minutes` is too far ahead"))?;
                let followup = NewIntention::followup(&text, &need, due, caller.origin());
                json!(Pool::of(&agent).await.add(followup).await?)
            }
        })
    }
}
