//! A reply that claims to have done something is held to the turn's receipts.

mod receipts;
mod wording;

use ingrain_model::{Format, Message};
use ingrain_text::{fill, preview, say};

use super::Turn;
use crate::history::Round;
use crate::{Notice, NoticeKind};
use receipts::{SCHEDULE, has_receipt};
use wording::{Claim, Deed, claims_in};

const CHALLENGE: &str = include_str!("claims/challenge.md");
/// Ends the runtime's receipt for whatever is scheduled.
const SCHEDULED_MARK: &str = "/tasks cancel";
const QUOTED_CHARS: usize = 160;

impl Turn<'_> {
    fn false_claims<'r>(&self, reply: &'r str) -> Vec<Claim<'r>> {
        let client = &self.request.client;
        // What a client's own tools did is not ours to judge.
        if !client.tools.is_empty() || client.chore || client.format != Format::Text || self.replay.is_some()
        {
            return Vec::new();
        }
        let (ask, has_learned) = (self.round.ask(), self.has_given_receipt());
        let mut claims = claims_in(reply, ask);
        claims.retain(|claim| {
            let is_learning =
                claim.deed == Deed::Remembered || (claim.deed == Deed::Saved && claim.files.is_empty());
            let was_done = |round: &Round| {
                has_receipt(round, claim)
                    || (claim.deed == Deed::Scheduled
                        && round.reply().is_some_and(|it| it.contains(SCHEDULED_MARK)))
            };
            // Unless it is asked for anew, a reply may speak of what an earlier turn did.
            let may_look_back = has_learned || !claim.deed.is_asked_for(ask);
            !(has_receipt(&self.round, claim)
                || (has_learned && is_learning)
                || (may_look_back && self.conversation.rounds.iter().any(was_done)))
        });
        claims
    }

    /// What to tell the model, once, if `draft` claims work for which there is no receipt.
    pub(super) fn challenge_claims(&self, draft: &str) -> Option<Message> {
        let claim = (!self.info.small).then(|| self.false_claims(draft))?.into_iter().next()?;
        let has_tools = !self.request.client.forbid_calls && !self.offered_tools().is_empty();
        has_tools.then(|| Message::user(fill(CHALLENGE, &[("claim", claim.sentence)])))
    }

    /// Tells the owner which of the final reply's claims have no receipt, and the exact time of what
    /// the model did schedule.
    pub(super) fn mark_false_claims(&mut self) {
        let scheduled = self.round.messages.iter().filter_map(|message| match message {
            Message::Tool { name, text, failed: false, .. }
                if name == SCHEDULE && text.contains(SCHEDULED_MARK) =>
            {
                Some(Notice { kind: NoticeKind::Receipt, text: text.clone() })
            }
            _ => None,
        });
        let marks = self.false_claims(&self.report.reply).into_iter().map(|claim| {
            Notice::warning(say!(
                self.language,
                "Not done: the reply says “{}”, but nothing in this turn did that.",
                "并未完成：回复称“{}”，但本轮没有执行这项操作。",
                preview(claim.sentence.trim_end_matches(['.', '。']), QUOTED_CHARS)
            ))
        });
        for notice in scheduled.chain(marks).collect::<Vec<_>>() {
            self.notify(notice);
        }
    }
}
