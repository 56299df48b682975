//! Checking evidence.

use globset::Glob;
use ingrain_agent::RequestError;
use ingrain_intentions::Proof;
use ingrain_memory::Said;
use ingrain_model::{Message, ToolCall};
use ingrain_text::{Origin, preview, say};
use ingrain_tools::{Scene, Toolbox};
use serde::{Deserialize, Serialize};

use crate::audit::{Happened, name_of};
use crate::facts::Print;
use crate::ledger::subject;
use crate::{Action, Drive, Pending, Result};

const MESSAGES_SEARCHED: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceKind {
    FileCreated,
    FileModified,
    ToolReceipt,
    Command,
    MarkSatisfied,
    SelfReport,
}

impl EvidenceKind {
    pub fn name(self) -> String {
        name_of(&self)
    }

    pub(crate) fn is_file(self) -> bool {
        matches!(self, Self::FileCreated | Self::FileModified)
    }

    pub(crate) fn is_met_by(self, other: Self) -> bool {
        self == other || (self.is_file() && other.is_file())
    }
}

/// Evidence that has passed its check.
pub(crate) struct Proven {
    pub kind: EvidenceKind,
    pub proof: Proof,
    pub content: Option<Print>,
    pub learned: Option<String>,
}

impl Proven {
    pub(super) fn receipt(kind: EvidenceKind, words: String) -> Self {
        Self { kind, proof: Proof::Receipt(words), content: None, learned: None }
    }
}

impl Drive {
    pub(crate) fn action_of(&self, pending: &Pending) -> Result<&Action> {
        let name = &pending.action;
        let gone = || {
            say!(
                self.language(),
                "needs.toml no longer has the action `{name}`",
                "needs.toml 中已没有行动 `{name}`"
            )
        };
        self.tuning.actions.get(name).ok_or_else(|| RequestError::Refused(gone()))
    }

    pub(super) fn must_allow(&self, kind: EvidenceKind) -> Result<()> {
        let name = kind.name();
        let refusal = || {
            say!(
                self.language(),
                "`allowed_evidence` in needs.toml leaves out {name}",
                "needs.toml 的 `allowed_evidence` 不包含 {name}"
            )
        };
        self.tuning
            .gate
            .allowed_evidence
            .contains(&kind)
            .then_some(())
            .ok_or_else(|| RequestError::Refused(refusal()))
    }

    /// Checks the evidence that the action calls for. `path` is the file, if that is a file.
    pub(crate) async fn prove(&self, pending: &Pending, path: Option<&str>) -> Result<Proven> {
        let language = self.language();
        let proven = match (pending.evidence, path) {
            (kind, Some(path)) if kind.is_file() => {
                let (kind, path, content) = self.check_file(pending, path).await?;
                Proven { kind, proof: Proof::File(path), content: Some(content), learned: None }
            }
            (kind, None) if kind.is_file() => {
                return Err(RequestError::Refused(say!(
                    language,
                    "name the file that shows the work; words are no evidence",
                    "请指明能证明工作的文件；文字说明不算证据"
                )));
            }
            (EvidenceKind::ToolReceipt, _) => self.find_receipt(pending).await?,
            (EvidenceKind::Command, _) => self.run_verifier(pending).await?,
            _ => {
                return Err(RequestError::Refused(say!(
                    language,
                    "only the owner can complete this action",
                    "只有主人能完成这项行动"
                )));
            }
        };
        self.must_allow(proven.kind).map(|()| proven)
    }

    async fn find_receipt(&self, pending: &Pending) -> Result<Proven> {
        let mut since = 0;
        for event in self.events().subject(&subject(pending.id)).fetch::<Happened>().await? {
            match event.event {
                Happened::ChoreDone { receipt, .. } => {
                    return Ok(Proven::receipt(EvidenceKind::ToolReceipt, receipt));
                }
                Happened::Proposed { .. } | Happened::Approved { .. } => since = event.id,
                _ => {}
            }
        }
        let wanted = self.action_of(pending)?.tool.as_deref().unwrap_or_default();
        let pattern =
            Glob::new(wanted).map_err(|error| RequestError::Invalid(error.to_string()))?.compile_matcher();
        let said = self.events().after(since).newest_first().limit(MESSAGES_SEARCHED).fetch::<Said>().await?;
        let receipt = said.into_iter().find_map(|said| match said.event.message {
            Message::Tool { name, failed: false, .. } if pattern.is_match(&name) => {
                Some(format!("{name}, {}", self.local_time(said.at)))
            }
            _ => None,
        });
        let (language, id) = (self.language(), pending.id);
        let refusal = || match wanted {
            "" => say!(
                language,
                "the runtime does this itself: `ingrain drive gate run {id}`",
                "这项行动由运行时自己完成：`ingrain drive gate run {id}`"
            ),
            _ => say!(
                language,
                "the journal has no successful call of `{wanted}` since the action was proposed",
                "该行动提出之后，日志中没有成功的 `{wanted}` 调用"
            ),
        };
        receipt
            .map(|words| Proven::receipt(EvidenceKind::ToolReceipt, words))
            .ok_or_else(|| RequestError::Refused(refusal()))
    }

    /// The command is the owner's, from needs.toml, and so is not asked about.
    async fn run_verifier(&self, pending: &Pending) -> Result<Proven> {
        let (language, command) =
            (self.language(), self.action_of(pending)?.verify.as_deref().unwrap_or("false"));
        let toolbox =
            Toolbox::new(self.agent.settings.access.clone(), &self.agent.persona().await?.soul.limits)
                .map_err(|error| RequestError::Invalid(error.to_string()))?;
        let arguments = serde_json::json!({"command": command}).to_string();
        let call = ToolCall { id: subject(pending.id), name: "shell".to_owned(), arguments };
        let scene =
            Scene { agent: self.name().to_owned(), language, speaker: Origin::Agent, ..Scene::default() };
        let outcome = toolbox.run(&call, &scene, 2000).await;
        if outcome.failed {
            let output = preview(&outcome.text, 300);
            return Err(RequestError::Refused(say!(
                language,
                "`{command}` did not succeed: {output}",
                "`{command}` 未成功：{output}"
            )));
        }
        Ok(Proven::receipt(
            EvidenceKind::Command,
            say!(language, "`{command}` exited with 0", "`{command}` 退出码为 0"),
        ))
    }
}
