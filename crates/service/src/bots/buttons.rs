//! Questions with buttons. A press carries a number alone, and acts on what that stands for now.

use ingrain_evolve::{INBOX_KIND, Level};
use ingrain_store::{Approval, ApprovalStatus, Decision, State, StoreError};
use ingrain_text::say;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::answering::Answers;
use super::bot::Bot;
use super::draft::Draft;
use super::inbox::Taken;
use super::outbox::About;
use super::{Act, Button, Chat, Outgoing, Press};
use crate::{ErrorKind, Response, ServiceError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Approve,
    Always,
    Reject,
    Discuss,
    /// The second press that a change to the agent's foundations takes.
    Confirm,
    Undo,
}

impl Action {
    const ALL: [Self; 6] =
        [Self::Approve, Self::Always, Self::Reject, Self::Discuss, Self::Confirm, Self::Undo];

    fn name(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Always => "always",
            Self::Reject => "reject",
            Self::Discuss => "discuss",
            Self::Confirm => "confirm",
            Self::Undo => "undo",
        }
    }

    /// `number` is an operation's for [`Self::Undo`], and otherwise an approval's.
    pub fn button(self, number: i64, label: &str) -> Button {
        Button { label: label.to_owned(), data: format!("{}:{number}", self.name()) }
    }

    fn of(press: &Press) -> Option<(Self, i64)> {
        let (name, number) = press.data.split_once(':')?;
        Some((Self::ALL.into_iter().find(|action| action.name() == name)?, number.parse().ok()?))
    }
}

/// Kept under an approval's number, once the bot has put that question.
#[derive(Serialize, Deserialize)]
struct Asked {}

impl State for Asked {
    const TOPIC: &'static str = "bot_asked";
}

fn proposal_of(approval: &Approval) -> Option<&str> {
    approval.detail["proposal"].as_str().filter(|_| approval.kind == INBOX_KIND)
}

impl Bot {
    pub(super) async fn has_asked(&self, approval: i64) -> Result<bool, StoreError> {
        Ok(self.store().state::<Asked>(&self.key, &approval.to_string()).await?.is_some())
    }

    /// Puts the question in each of `chats`, unless the bot has put it before.
    pub(super) async fn ask(&self, approval: &Approval, chats: &[Chat]) -> Result<(), ServiceError> {
        let (service, language) = (&self.post.service, self.language);
        let button =
            |action: Action, english, chinese| action.button(approval.id, language.pick(english, chinese));
        let mut buttons =
            vec![button(Action::Approve, "Approve", "批准"), button(Action::Reject, "Reject", "拒绝")];
        let text = if let Some(id) = proposal_of(approval) {
            buttons.push(button(Action::Discuss, "Discuss", "讨论"));
            let proposal = service.evolution(&approval.agent).await?.proposal(id).await?;
            let presented = service.present(&approval.agent, &proposal);
            say!(language, "I propose a change.\n\n{presented}", "我有一项改动提议。\n\n{presented}")
        } else {
            if !approval.grant.is_empty() {
                buttons.push(button(Action::Always, "Always allow", "总是允许"));
            }
            let Approval { id, question, .. } = approval;
            say!(language, "Waiting for your approval (#{id}): {question}", "等待你批准（#{id}）：{question}")
        };
        let about = proposal_of(approval).map(|id| About::Proposal(id.to_owned()));
        let question = Outgoing { text, buttons, about, ..Outgoing::default() };
        let questions =
            chats.iter().map(|chat| Outgoing { chat: chat.clone(), ..question.clone() }).collect();
        let key = approval.id.to_string();
        let posted = self.post_if(questions, move |tx, bot| {
            Box::pin(async move {
                let is_new = tx.state::<Asked>(&bot, &key).await?.is_none();
                tx.put_state(&bot, &key, &Asked {}).await?;
                Ok(is_new)
            })
        });
        Ok(posted.await?)
    }

    /// A press must be acknowledged soon, however long its chat's lane is.
    pub(super) async fn acknowledge(&self, taken: &Taken) {
        let (Act::Pressed(press), channel) = (&taken.update.act, &self.post.channel) else { return };
        let refusal =
            self.language.pick("Only my owner can use this button.", "只有我的主人可以使用这个按钮。");
        channel.acknowledge(press, Some(refusal).filter(|_| !taken.is_owner)).await;
        if taken.is_owner && Action::of(press).is_some_and(|(action, _)| action != Action::Discuss) {
            channel.remove_buttons(&taken.update.chat, &press.message).await;
        }
    }

    pub(super) async fn obey(&self, taken: &Taken, press: &Press, stop: &CancellationToken) -> Answers {
        let (chat, language) = (taken.private_chat(), self.language);
        let unknown = || {
            let text = say!(language, "this button is not one of mine", "这个按钮不是我发出的");
            ServiceError::new(ErrorKind::NotFound, text)
        };
        let (action, number) = Action::of(press).ok_or_else(unknown)?;
        if action == Action::Undo {
            let summary = self.agent().await?.files.revert(number).await?.taken_back.summary();
            return Ok(vec![Outgoing::plain(
                &chat,
                say!(language, "Undone: {summary}", "已撤销：{summary}"),
            )]);
        }
        if !self.has_asked(number).await? {
            return Err(unknown());
        }
        let approval = self.store().approval(number).await?;
        if approval.status != ApprovalStatus::Pending {
            let text = say!(language, "That question is already settled.", "这个问题已经处理过了。");
            return Ok(vec![Outgoing::plain(&chat, text)]);
        }
        if let Some(id) = proposal_of(&approval) {
            return Ok(vec![self.answer_proposal(&chat, &approval, id, action).await?]);
        }
        let decision = match action {
            Action::Approve => Decision::AllowOnce,
            Action::Always => Decision::AllowAlways,
            Action::Reject => Decision::Deny,
            _ => return Err(unknown()),
        };
        if let Some(conversation) = approval.conversation.as_ref().filter(|_| taken.update.chat.is_private) {
            self.start(taken, conversation, true).await?;
        }
        let draft = Draft::default();
        let events = |event| draft.follow(event);
        let turn = Box::pin(self.post.service.decide(number, decision, &events, stop));
        let report = self.showing(&chat, taken.row, &draft, turn).await.0?;
        self.tell(taken, "", Response::Turn(Box::new(report)), &draft).await
    }

    async fn answer_proposal(
        &self,
        chat: &Chat,
        approval: &Approval,
        id: &str,
        action: Action,
    ) -> Result<Outgoing, ServiceError> {
        let (service, language) = (&self.post.service, self.language);
        let evolution = service.evolution(&approval.agent).await?;
        let proposal = evolution.proposal(id).await?;
        let about = Some(About::Proposal(id.to_owned()));
        let decided = match action {
            Action::Discuss => {
                let text = say!(
                    language,
                    "Reply to this with what you would ask or change about {id}.",
                    "请回复本条消息，写下你对 {id} 的疑问或想做的修改。"
                );
                return Ok(Outgoing { wants_reply: true, about, ..Outgoing::plain(chat, text) });
            }
            Action::Reject => evolution.reject(id, None).await?,
            Action::Confirm => evolution.approve(id, Some(&proposal.fingerprint)).await?,
            _ if proposal.level == Level::FOUNDATION => {
                let diff = proposal.diff();
                let text = say!(
                    language,
                    "This changes my foundations. Read the diff, then confirm it.\n\n{diff}",
                    "此改动涉及我的根本设定。请阅读差异后确认。\n\n{diff}"
                );
                let buttons = vec![
                    Action::Confirm.button(approval.id, language.pick("Confirm", "确认")),
                    Action::Reject.button(approval.id, language.pick("Reject", "拒绝")),
                ];
                return Ok(Outgoing { buttons, about, ..Outgoing::plain(chat, text) });
            }
            _ => evolution.approve(id, None).await?,
        };
        Ok(Outgoing::plain(chat, service.standing(&decided)))
    }
}
