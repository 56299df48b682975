//! A turn's report as messages. A group gets the reply; all else goes to the owner in private.

use ingrain_agent::{Notice, NoticeKind, Outcome, TurnReport};

use super::answering::Answers;
use super::bot::Bot;
use super::buttons::Action;
use super::draft::Draft;
use super::inbox::Taken;
use super::outbox::About;
use super::{Chat, Outgoing};
use crate::{Response, ServiceError};

/// How a receipt ends when it tells of a change.
const UNDO: &str = " /undo";
/// How many of the latest operations are looked through for those of a turn.
const OPERATIONS: usize = 50;

fn change_told(notice: &Notice) -> Option<&str> {
    notice.text.strip_suffix(UNDO).filter(|_| notice.kind == NoticeKind::Receipt)
}

impl Bot {
    /// `conversation` is that of the chat that the update came from.
    pub(super) async fn tell(
        &self,
        taken: &Taken,
        conversation: &str,
        response: Response,
        draft: &Draft,
    ) -> Answers {
        let private = taken.private_chat();
        let report = match response {
            Response::Text(text) => return Ok(vec![Outgoing::plain(&private, text)]),
            Response::Turn(report) => report,
        };
        let chat = if report.conversation == conversation { &taken.update.chat } else { &private };
        let mut answers = Vec::new();
        // What was stopped halfway has passed no check.
        let is_unchecked = draft.is_withheld() && report.record.outcome == Outcome::Cancelled;
        if !report.reply.trim().is_empty() && !is_unchecked {
            let about = ingrain_text::non_blank(&report.turn).map(About::Turn);
            answers.push(Outgoing { about, ..Outgoing::markdown(chat, report.flagged_reply()) });
        }
        if taken.is_owner {
            if chat.is_private {
                let files = self.linked_files(&report.reply).await?;
                answers.extend(files.into_iter().map(|path| Outgoing::file(chat, path)));
            }
            answers.extend(self.tell_notices(&private, &report).await?);
        }
        Ok(answers)
    }

    async fn tell_notices(&self, chat: &Chat, report: &TurnReport) -> Answers {
        let mut operations = self.operations_told(report).await?;
        let (mut answers, mut news) = (Vec::new(), Vec::new());
        for notice in &report.notices {
            match notice.kind {
                NoticeKind::Confidence => {}
                NoticeKind::News => news.push(notice.text.clone()),
                NoticeKind::Approval { approval } => {
                    self.ask(&self.store().approval(approval).await?, std::slice::from_ref(chat)).await?
                }
                _ => {
                    answers.push(match change_told(notice).and_then(|text| Some((text, operations.pop()?))) {
                        Some((text, operation)) => Outgoing {
                            buttons: vec![Action::Undo.button(operation, self.language.pick("Undo", "撤销"))],
                            ..Outgoing::plain(chat, text)
                        },
                        None => Outgoing::plain(chat, &notice.text),
                    })
                }
            }
        }
        let news = self.without_questions(news).await?;
        answers.extend(news.iter().map(|text| Outgoing::markdown(chat, text)));
        Ok(answers)
    }

    /// The operation behind each receipt, the last one's first; or none, unless each has one.
    async fn operations_told(&self, report: &TurnReport) -> Result<Vec<i64>, ServiceError> {
        let receipts = report.notices.iter().filter_map(change_told).count();
        if receipts == 0 {
            return Ok(Vec::new());
        }
        let log = self.agent().await?.files.log(None, OPERATIONS).await?;
        let own = log.iter().filter(|operation| operation.turn.as_ref() == Some(&report.turn));
        let own: Vec<i64> = own.take(receipts).map(|operation| operation.id).collect();
        Ok(if own.len() == receipts { own } else { Vec::new() })
    }
}
