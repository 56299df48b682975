//! The owner's part: approve, reject or discuss.

use ingrain_store::{ApprovalStatus, Decision, StoreError};
use ingrain_text::{Language, redact, say};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::apply::Move;
use crate::evolution::Result;
use crate::item::Item;
use crate::{Evolution, EvolveError, Level, Proposal, Source, Stage, Step, Tally};

/// The kind of a proposal's question in the inbox.
pub const INBOX_KIND: &str = "proposal";

#[derive(Deserialize, JsonSchema)]
struct Response {
    answer: String,
    /// One item where the owner asked for a change, and otherwise none.
    revised: Vec<Item>,
}

impl Stage {
    pub fn name(self, language: Language) -> &'static str {
        match self {
            Self::Proposed => language.pick("proposed", "已提出"),
            Self::Tried => language.pick("tried", "已试验"),
            Self::Debated => language.pick("debated", "已评议"),
            Self::Waiting => language.pick("waiting for you", "等待你决定"),
            Self::OnProbation => language.pick("on probation", "观察中"),
            Self::Verified => language.pick("kept and verified", "已保留并验证"),
            Self::Unproven => language.pick("kept, unproven", "已保留，但未证实"),
            Self::Reverted => language.pick("reverted", "已回退"),
            Self::Dropped => language.pick("dropped", "已放弃"),
            Self::Rejected => language.pick("rejected", "已拒绝"),
            Self::Stale => language.pick("stale", "已过时"),
            Self::Revised => language.pick("revised", "已修订"),
        }
    }
}

impl Evolution {
    /// Applies exactly the text that was tried. Level 3 wants the diff's fingerprint as `confirmation`.
    pub async fn approve(&self, id: &str, confirmation: Option<&str>) -> Result<Proposal> {
        self.deciding(async {
            let (mut proposal, approval) = self.waiting(id).await?;
            if proposal.level == Level::FOUNDATION && confirmation != Some(&proposal.fingerprint) {
                let id = &proposal.id;
                return Err(EvolveError::Refused(say!(
                    self.language(),
                    "this changes the agent's foundations; read the diff with `ingrain proposals show {id}`, which ends with the command that confirms it",
                    "此改动涉及智能体的根本设定；请用 `ingrain proposals show {id}` 查看差异，其末尾有用于确认的命令"
                )));
            }
            match self.store().decide(approval, Decision::AllowOnce).await {
                // A crash came between the answer and the change.
                Ok(_) | Err(StoreError::AlreadyDecided { status: ApprovalStatus::Allowed, .. }) => {}
                Err(error) => return Err(error.into()),
            }
            self.apply(&mut proposal).await?;
            if proposal.stage == Stage::OnProbation { Ok(proposal) } else { Err(self.closed(&proposal)) }
        })
        .await
    }

    /// A change that is already applied is reverted at once.
    pub async fn reject(&self, id: &str, why: Option<&str>) -> Result<Proposal> {
        self.deciding(async {
            let mut proposal = self.proposal(id).await?;
            let why = why.map(|why| format!(" ({})", redact(why))).unwrap_or_default();
            let reason = say!(self.language(), "you rejected it{why}", "你拒绝了它{why}");
            match proposal.stage {
                Stage::OnProbation | Stage::Verified | Stage::Unproven => {
                    self.revert(&mut proposal, Tally::default(), &reason).await?
                }
                stage if stage.is_open() => {
                    self.end(&mut proposal, Stage::Rejected, &reason, Vec::new()).await?
                }
                _ => return Err(self.closed(&proposal)),
            }
            if proposal.stage == Stage::Unproven { Err(self.closed(&proposal)) } else { Ok(proposal) }
        })
        .await
    }

    /// Returns the answer, and the revised proposal if the owner's words led to one. That is tried
    /// and debated afresh, and takes this one's place unless it is dropped.
    pub async fn discuss(&self, id: &str, words: &str) -> Result<(String, Option<Proposal>)> {
        let language = self.language();
        let (proposal, _) = self.deciding(self.waiting(id)).await?;
        if words.trim().is_empty() {
            let refusal = say!(
                language,
                "after the id, say what to ask or change",
                "请在编号之后写出要询问或修改的内容"
            );
            return Err(EvolveError::Refused(refusal));
        }
        let said = |(_, step): &(_, Step)| {
            if let Step::Discussed { words, answer } = step {
                format!("\n\nOwner: {words}\nYou: {answer}")
            } else {
                String::new()
            }
        };
        let words = redact(words).into_owned();
        let earlier: String = proposal.steps.iter().map(said).collect();
        let case = format!("{}{earlier}\n\nOwner: {words}", self.dossier(&proposal).await?);
        let system = Item::described_in(include_str!("../prompts/discuss.md"));
        let Some(Response { answer, revised }) = self.ask("discussion", &system, case).await? else {
            return Err(EvolveError::Refused(say!(
                language,
                "the model's answer could not be read; try again, or set a stronger `light_model`",
                "无法解读模型的回答；请重试，或设置更强的 `light_model`"
            )));
        };
        let discussed = Step::Discussed { words, answer: answer.clone() };
        self.store().append(vec![self.step_entry(&proposal, &discussed)]).await?;
        match revised.first() {
            Some(item) => Ok((answer, self.revise(&proposal, item).await?)),
            None => Ok((answer, None)),
        }
    }

    async fn revise(&self, old: &Proposal, item: &Item) -> Result<Option<Proposal>> {
        let mut proposals = self.current_proposals().await?;
        let (evidence, origin) = (old.idea.evidence.clone(), old.idea.origin);
        let Some(id) = self.propose_item(item, Source::Discussion, evidence, origin, &mut proposals).await?
        else {
            return Ok(None);
        };
        let mut new = self.proposal(&id).await?;
        let advanced = self.advance(&mut new, &self.experience().await?, &mut self.room(&proposals)).await;
        let mut old = self.proposal(&old.id).await?;
        if new.stage.is_open() && old.stage == Stage::Waiting {
            self.make(&mut old, Move::End(Stage::Revised, id)).await?;
        }
        advanced.map(|()| Some(new))
    }

    /// With its number in the inbox, if it still waits there and is not stale.
    async fn waiting(&self, id: &str) -> Result<(Proposal, i64)> {
        let mut proposal = self.proposal(id).await?;
        if proposal.stage == Stage::Waiting
            && let Some(reason) = self.staleness(&proposal).await?
        {
            self.end(&mut proposal, Stage::Stale, &reason, Vec::new()).await?;
        }
        match proposal.asked() {
            Some((_, approval)) if proposal.stage == Stage::Waiting => Ok((proposal, approval)),
            _ => Err(self.closed(&proposal)),
        }
    }

    fn closed(&self, proposal: &Proposal) -> EvolveError {
        let (language, id) = (self.language(), &proposal.id);
        let stage = proposal.stage.name(language);
        let stands =
            || say!(language, "{id} is {stage}, and does not wait for an answer", "{id} {stage}，无需答复");
        EvolveError::Refused(proposal.report().map_or_else(stands, str::to_owned))
    }
}
