use ingrain_text::complain;
use serde::{Deserialize, Serialize};

use super::figure::{Amount, Points, Positive, Wording};
use crate::{EvidenceKind, Matter};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub title: Wording,
    pub needs: Vec<String>,
    pub impact: Points,
    /// 0 switches it off.
    pub weight: Amount,
    /// Its precondition, which is also the material that it works on.
    pub when: Matter,
    #[serde(default)]
    pub at_least: usize,
    pub rest_hours: Option<Amount>,
    pub work: Work,
    #[serde(default)]
    pub mode: Mode,
    /// What a model is told to do.
    pub brief: Option<String>,
    small_model: Option<bool>,
    evidence: Option<EvidenceKind>,
    /// The tools whose receipts count, as a pattern.
    pub tool: Option<String>,
    /// The command that proves it done.
    pub verify: Option<String>,
    pub follow_up_hours: Option<Positive>,
    /// It reaches other people.
    #[serde(default)]
    pub external: bool,
}

/// Who does an action, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Backup,
    VerifyBackup,
    RuleHealth,
    Distil,
    /// Code writes the material to a file.
    Report,
    /// Code puts the title and the material to the owner.
    Ask,
    /// The model is given the material and no tools, and code saves what it writes.
    Note,
    /// A turn of the agent, with its tools.
    Task,
    /// Left to an outside agent or the owner.
    Outside,
}

impl Work {
    pub fn is_by_code(self) -> bool {
        !matches!(self, Self::Note | Self::Task | Self::Outside)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Operative,
    Deliberative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Band {
    Low,
    Mid,
    High,
}

impl Band {
    pub const ALL: [Self; 3] = [Self::Low, Self::Mid, Self::High];

    pub fn of(impact: f64) -> Self {
        match impact {
            ..1.0 => Self::Low,
            ..2.0 => Self::Mid,
            _ => Self::High,
        }
    }

    pub(crate) fn raised(self) -> Self {
        if self == Self::Low { Self::Mid } else { Self::High }
    }
}

impl Action {
    pub fn band(&self) -> Band {
        Band::of(self.impact.0)
    }

    pub fn evidence(&self) -> EvidenceKind {
        self.evidence.unwrap_or(match self.work {
            _ if self.verify.is_some() => EvidenceKind::Command,
            _ if self.tool.is_some() => EvidenceKind::ToolReceipt,
            Work::Report | Work::Note | Work::Task | Work::Outside => EvidenceKind::FileCreated,
            _ => EvidenceKind::ToolReceipt,
        })
    }

    pub(crate) fn suits_small_model(&self) -> bool {
        self.small_model.unwrap_or(self.work != Work::Task)
    }

    /// Material is worked on once by code and once by a model, whichever actions get it.
    pub(crate) fn material_key(&self) -> String {
        format!("{}/{}", self.when.name(), if self.work.is_by_code() { "code" } else { "model" })
    }

    pub(super) fn fault(&self) -> Option<String> {
        match self.evidence() {
            EvidenceKind::Command if self.verify.is_none() => Some(complain!(
                "its evidence is a command, so give one as `verify`",
                "它的证据是命令，请在 `verify` 中给出"
            )),
            EvidenceKind::ToolReceipt if self.tool.is_none() && !self.work.is_by_code() => Some(complain!(
                "its evidence is a tool's receipt, so name the tool as `tool`",
                "它的证据是工具回执，请在 `tool` 中写明工具"
            )),
            _ if self.tool.as_deref().is_some_and(|tool| globset::Glob::new(tool).is_err()) => {
                Some(complain!(
                    "`tool` must be a tool's name, in which `*` stands for any text",
                    "`tool` 须为工具名，其中 `*` 代表任意文字"
                ))
            }
            _ if self.mode == Mode::Deliberative && !matches!(self.work, Work::Note | Work::Outside) => {
                Some(complain!(
                    "a deliberative action's `work` must be \"note\" or \"outside\"",
                    "思考类行动的 `work` 须为 \"note\" 或 \"outside\""
                ))
            }
            _ => None,
        }
    }
}
