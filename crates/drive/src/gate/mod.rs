//! The execution gate: an action is pending until the runtime has checked evidence of it.

mod baseline;
mod ending;
mod evidence;
mod resolution;

use ingrain_agent::RequestError;
use ingrain_store::ApprovalStatus;
use ingrain_text::{Language, Origin, complain, say};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use baseline::{Baseline, is_substantial};
pub(crate) use ending::Ending;
pub use ending::{Outcome, Resolved, Tally};
pub use evidence::EvidenceKind;
pub(crate) use evidence::Proven;
pub use resolution::Resolution;

use crate::audit::Happened;
use crate::facts::Print;
use crate::ledger::Ledger;
use crate::needs::after_hours;
use crate::{Drive, GateState, Mode, Result, Work};

/// The kind of the approvals that an external action asks for.
pub const INBOX_KIND: &str = "drive_action";
const RECENT_SHOWN: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    pub id: u64,
    pub need: String,
    /// Its name in needs.toml.
    pub action: String,
    pub title: String,
    pub impact: f64,
    pub mode: Mode,
    pub work: Work,
    pub evidence: EvidenceKind,
    pub external: bool,
    /// It cannot be deferred.
    pub starving: bool,
    pub spontaneous: bool,
    pub proposed_at: Timestamp,
    pub expires_at: Timestamp,
    #[serde(flatten)]
    pub stage: Stage,
    /// Unverified, for the owner's review.
    pub self_report: Option<String>,
    pub(crate) facts: Vec<Print>,
    /// Names its baseline.
    pub(crate) cycle: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "stage", rename_all = "snake_case")]
pub enum Stage {
    Ready,
    /// It is external, and must not begin.
    Unapproved {
        approval: i64,
    },
    Running {
        since: Timestamp,
    },
    /// One of its calls waits for the owner.
    Waiting {
        approval: i64,
    },
}

impl Stage {
    pub fn say(self, language: Language) -> String {
        match self {
            Self::Ready => say!(language, "waits for evidence", "等待证据"),
            Self::Running { .. } => say!(language, "running", "进行中"),
            Self::Unapproved { approval } | Self::Waiting { approval } => {
                say!(language, "waits for approval {approval}", "等待审批 {approval}")
            }
        }
    }
}

impl Pending {
    pub(crate) fn blocks(&self, now: Timestamp) -> bool {
        now < self.expires_at && matches!(self.stage, Stage::Ready | Stage::Running { .. })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct GateReport {
    pub gate: GateState,
    pub pending: Vec<Pending>,
    #[serde(flatten)]
    pub tally: Tally,
    /// The share of ended actions that were completed. None before the first.
    pub execution_rate: Option<f64>,
    /// Newest first.
    pub recent: Vec<Resolved>,
}

impl Ledger {
    pub fn find(&mut self, id: u64) -> Result<&mut Pending> {
        let unknown = || {
            RequestError::Unknown(complain!(
                "no action {id} is pending; `ingrain drive gate` lists them",
                "没有待办的行动 {id}；可用 `ingrain drive gate` 查看"
            ))
        };
        self.pending.iter_mut().find(|pending| pending.id == id).ok_or_else(unknown)
    }
}

impl GateState {
    pub(crate) fn of(pending: &[Pending], now: Timestamp) -> Self {
        if pending.iter().any(|pending| pending.blocks(now)) { Self::Blocked } else { Self::Clear }
    }
}

impl Drive {
    pub async fn gate(&self) -> Result<GateReport> {
        let Ledger { pending, tally, .. } = self.settle().await?;
        let recent = self.events().newest_first().limit(RECENT_SHOWN).fetch::<Resolved>().await?;
        Ok(GateReport {
            gate: GateState::of(&pending, self.now()),
            execution_rate: tally.execution_rate(),
            recent: recent.into_iter().map(|resolved| resolved.event).collect(),
            pending,
            tally,
        })
    }

    /// Fails what has waited too long, and takes in the owner's answers.
    pub(crate) async fn settle(&self) -> Result<Ledger> {
        let (ledger, mut answers) = (self.ledger().await?, Vec::new());
        for pending in &ledger.pending {
            if let Stage::Unapproved { approval } = pending.stage {
                let status = self.store().approval(approval).await?.status;
                answers.extend((status != ApprovalStatus::Pending).then_some((pending.stage, status)));
            }
        }
        if answers.is_empty() && ledger.pending.iter().all(|pending| self.now() < pending.expires_at) {
            return Ok(ledger);
        }
        self.edit(move |edit| {
            let (language, hours) = (edit.drive.language(), edit.drive.tuning.gate.timeout_hours.0);
            for Pending { id, stage, expires_at, title, .. } in edit.ledger.pending.clone() {
                match answers.iter().find(|(asked, _)| *asked == stage).map(|(_, status)| status) {
                    _ if expires_at <= edit.now => {
                        let cause = say!(
                            language,
                            "unverified: no evidence came within {hours} hours",
                            "未经验证：{hours} 小时内没有收到证据"
                        );
                        edit.announce(say!(
                            language,
                            "“{title}” has failed, {cause}.",
                            "“{title}”已失败，{cause}。"
                        ));
                        edit.close(id, Origin::Agent, Ending::Failed(cause))?;
                    }
                    Some(ApprovalStatus::Allowed) => {
                        let pending = edit.ledger.find(id)?;
                        (pending.stage, pending.expires_at) = (Stage::Ready, after_hours(edit.now, hours));
                        edit.record_about(id, Origin::Owner, &Happened::Approved { id });
                    }
                    Some(_) => {
                        edit.close(
                            id,
                            Origin::Owner,
                            Ending::Abandoned(say!(language, "the owner denied it", "主人已拒绝")),
                        )?;
                    }
                    None => {}
                }
            }
            Ok(edit.ledger.clone())
        })
        .await
    }
}
