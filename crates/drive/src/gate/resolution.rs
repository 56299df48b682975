//! What the owner or an outside agent brings to the gate.

use ingrain_agent::RequestError;
use ingrain_intentions::NewIntention;
use ingrain_text::{Origin, non_blank, preview, say};
use serde::Deserialize;

use super::{Ending, Proven};
use crate::needs::after_hours;
use crate::{Conclusion, Drive, EvidenceKind, Mode, Outcome, Pending, Resolved, Result, Stage};

#[derive(Clone, Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Resolution {
    /// `completed`, when absent.
    pub outcome: Outcome,
    /// The kind that the action calls for, when absent.
    pub evidence: Option<EvidenceKind>,
    /// The file, within the workspace.
    pub path: Option<String>,
    /// Needed for a deferral and for a self-report.
    pub reason: Option<String>,
    /// Needed to complete a deliberative action.
    pub conclusion: Option<Conclusion>,
}

impl Drive {
    /// Evidence that is refused leaves the action pending.
    pub async fn resolve(&self, by: Origin, id: u64, resolution: Resolution) -> Result<Resolved> {
        let (language, pending) = (self.language(), self.settle().await?.find(id)?.clone());
        let reason = resolution.reason.as_deref().and_then(non_blank).map(|reason| preview(&reason, 500));
        let needed = || RequestError::Invalid(say!(language, "give a reason", "请说明理由"));
        let is_held = resolution.outcome == Outcome::Deferred
            || (resolution.outcome == Outcome::Abandoned && by != Origin::Owner);
        let ending = match (resolution.outcome, resolution.evidence) {
            _ if pending.starving && is_held => {
                let need = &pending.need;
                return Err(RequestError::Refused(say!(
                    language,
                    "`{need}` is starving, so this cannot be put off",
                    "`{need}` 已长期未被满足，不能推迟"
                )));
            }
            (Outcome::Deferred, _) => Ending::Deferred(reason.ok_or_else(needed)?),
            (Outcome::Failed, _) => Ending::Failed(reason.unwrap_or_default()),
            (Outcome::Abandoned, _) => Ending::Abandoned(reason.unwrap_or_default()),
            (Outcome::Completed, Some(kind @ EvidenceKind::MarkSatisfied)) => {
                self.must_be_owner(by).and(self.must_allow(kind))?;
                Ending::Proven(Proven::receipt(
                    kind,
                    reason.unwrap_or_else(|| say!(language, "marked by the owner", "主人已确认")),
                ))
            }
            (Outcome::Completed, _) if matches!(pending.stage, Stage::Unapproved { .. }) => {
                let stage = pending.stage.say(language);
                return Err(RequestError::Refused(say!(
                    language,
                    "this reaches other people, and {stage}",
                    "这项行动会联系其他人，正在{stage}"
                )));
            }
            (Outcome::Completed, Some(kind @ EvidenceKind::SelfReport)) => {
                self.must_allow(kind)?;
                Ending::SelfReport(reason.ok_or_else(needed)?)
            }
            (Outcome::Completed, Some(kind)) if !pending.evidence.is_met_by(kind) => {
                let wanted = pending.evidence.name();
                return Err(RequestError::Refused(say!(
                    language,
                    "this action is completed by {wanted}",
                    "这项行动需要 {wanted} 作为证据"
                )));
            }
            (Outcome::Completed, _) => {
                let proven = self.prove(&pending, resolution.path.as_deref()).await?;
                return self.complete(by, &pending, proven, resolution.conclusion).await;
            }
        };
        self.edit(move |edit| edit.close(id, by, ending)).await
    }

    /// Satisfies the need, and sets in motion what follows from the action.
    pub(crate) async fn complete(
        &self,
        by: Origin,
        pending: &Pending,
        mut proven: Proven,
        conclusion: Option<Conclusion>,
    ) -> Result<Resolved> {
        let (language, id, action) = (self.language(), pending.id, self.action_of(pending)?);
        match &conclusion {
            Some(conclusion) => proven.learned = Some(conclusion.checked(language)?),
            None if pending.mode == Mode::Deliberative => {
                return Err(RequestError::Refused(say!(
                    language,
                    "thinking ends in a conclusion, with its confidence and a route",
                    "思考须以结论收尾，并给出置信度和去向"
                )));
            }
            None => {}
        }
        let resolved = self.edit(move |edit| edit.close(id, by, Ending::Proven(proven))).await?;
        if let Some(conclusion) = conclusion {
            self.route(pending, action.when, conclusion).await?;
        }
        if let Some(hours) = action.follow_up_hours {
            let text =
                say!(language, "Look again: {} ({})", "回头再看：{}（{}）", pending.title, resolved.detail);
            self.pool
                .add(NewIntention::followup(
                    &text,
                    &pending.need,
                    after_hours(self.now(), hours.0),
                    Origin::Agent,
                ))
                .await?;
        }
        Ok(resolved)
    }
}
