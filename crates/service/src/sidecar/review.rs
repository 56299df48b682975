use ingrain_rules::Breach;
use ingrain_text::{Language, non_blank};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Scene, check_size};
use crate::{Caller, Service, ServiceError};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Review {
    pub message: String,
    pub reply: String,
    /// Call no model: find what code can find, and neither repair it nor estimate confidence.
    #[serde(default)]
    pub checks_only: bool,
    #[serde(flatten)]
    pub scene: Scene,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = ReviewVerdict)]
pub struct Verdict {
    /// Repaired, as far as that went.
    pub reply: String,
    /// What the submitted reply broke.
    pub violations: Vec<Violation>,
    /// From 0 to 1; null where it was not estimated.
    pub confidence: Option<f64>,
    /// To show with a doubtful reply.
    pub flag: Option<String>,
    /// What to do about the doubt.
    pub suggestion: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Violation {
    /// The rule's id.
    pub rule: String,
    pub text: String,
    pub check: String,
    /// One sentence on what to change.
    pub instruction: String,
    pub repaired: bool,
}

impl Violation {
    fn of(breach: &Breach, repaired: bool) -> Self {
        Self {
            rule: breach.rule.id.clone(),
            text: breach.rule.text.clone(),
            check: breach.check.to_string(),
            instruction: breach.instruction.clone(),
            repaired,
        }
    }
}

/// A tool call that has not run yet.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Inspect {
    /// The message that is being answered.
    pub message: String,
    pub tool: String,
    #[serde(default)]
    #[schema(value_type = Object)]
    pub arguments: Value,
    #[serde(flatten)]
    pub scene: Scene,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Inspection {
    /// Null if the call may run.
    pub violation: Option<Violation>,
}

impl Service {
    /// Stores nothing: a turn counts when it is recorded.
    pub async fn review(&self, caller: &Caller, agent: &str, asked: Review) -> Result<Verdict, ServiceError> {
        caller.may_use(agent)?;
        check_size(&asked.reply)?;
        let (agent, visit) = (self.agent(agent).await?, asked.scene.visit(caller, asked.message)?);
        let reviewed = if asked.checks_only {
            Box::pin(agent.check_reply(&visit, &asked.reply)).await?
        } else {
            Box::pin(agent.review_reply(&visit, &asked.reply)).await?
        };
        let remains = |breach: &Breach| {
            reviewed
                .remaining
                .iter()
                .any(|still| still.rule.id == breach.rule.id && still.check == breach.check)
        };
        let violations =
            reviewed.found.iter().map(|breach| Violation::of(breach, !remains(breach))).collect();
        let assessment = match asked.checks_only {
            true => None,
            false => Box::pin(agent.assess_for_host(&visit, &reviewed.text)).await?,
        };
        let assessment = assessment.unwrap_or_default();
        Ok(Verdict {
            reply: reviewed.text,
            violations,
            confidence: assessment.confidence,
            flag: non_blank(&assessment.flag),
            suggestion: non_blank(&assessment.advice(Language::of(&visit.message))),
        })
    }

    pub async fn inspect(
        &self,
        caller: &Caller,
        agent: &str,
        asked: Inspect,
    ) -> Result<Inspection, ServiceError> {
        caller.may_use(agent)?;
        let (agent, visit) = (self.agent(agent).await?, asked.scene.visit(caller, asked.message)?);
        let breach = Box::pin(agent.check_call(&visit, &asked.tool, &asked.arguments)).await?;
        Ok(Inspection { violation: breach.map(|breach| Violation::of(&breach, false)) })
    }
}
