//! From an update in the inbox to its answers in the outbox.

use futures::future::BoxFuture;
use ingrain_text::say;
use tokio_util::sync::CancellationToken;

use super::bot::Bot;
use super::commands::command_of;
use super::inbox::Taken;
use super::outbox::About;
use super::{Act, Outgoing};
use crate::{Caller, Feedback, ServiceError};

pub(super) type Answers = Result<Vec<Outgoing>, ServiceError>;

impl Bot {
    /// Takes its place in the chat's lane at once, so that updates keep the order in which they came.
    pub(super) fn answer(&self, taken: Taken) -> BoxFuture<'_, Result<(), ServiceError>> {
        let chat = taken.update.chat.key();
        if let Act::Wrote(written) = &taken.update.act
            && taken.is_owner
            && matches!(command_of(written), Some(("stop", _)))
        {
            self.lanes.stop(&chat);
        }
        let place = self.lanes.join(chat);
        Box::pin(async move {
            let answering = async {
                let place = place;
                place.wait().await;
                let answers = if place.stop.is_cancelled() {
                    Vec::new()
                } else {
                    let answers = Box::pin(self.respond(&taken, &place.stop)).await;
                    answers.unwrap_or_else(|error| self.apologise(&taken, &error))
                };
                self.finish(&taken, answers).await
            };
            Ok(tokio::join!(answering, self.acknowledge(&taken)).0?)
        })
    }

    async fn respond(&self, taken: &Taken, stop: &CancellationToken) -> Answers {
        if let Some(answers) = self.recover(taken).await? {
            return Ok(answers);
        }
        let chat = &taken.update.chat;
        match &taken.update.act {
            Act::Wrote(written) => self.read(taken, written, stop).await,
            Act::Pressed(press) if taken.is_owner => self.obey(taken, press, stop).await,
            Act::Pressed(_) => Ok(Vec::new()),
            Act::Knocked => self.offer_pairing(&taken.update).await,
            Act::Moved { to } => self.move_conversation(chat, to).await.map(|()| Vec::new()),
            Act::Rated { message, rating } => {
                let Some(About::Turn(turn)) = self.about(chat, message).await? else { return Ok(Vec::new()) };
                let feedback = Feedback { turn, rating: Some(*rating), ..Feedback::default() };
                let notices = self.post.service.feedback(&Caller::Owner, &self.post.agent, feedback).await?;
                Ok(notices
                    .into_iter()
                    .map(|notice| Outgoing::plain(&taken.private_chat(), notice.text))
                    .collect())
            }
        }
    }

    /// An error may name the owner's files and providers, so the owner alone reads it.
    pub(super) fn apologise(&self, taken: &Taken, error: &ServiceError) -> Vec<Outgoing> {
        let mut answers = Vec::new();
        if !taken.update.chat.is_private && matches!(taken.update.act, Act::Wrote(_)) {
            let sorry = say!(self.language, "Sorry, I could not answer that.", "抱歉，这条消息我没能回答。");
            answers.push(Outgoing::plain(&taken.update.chat, sorry));
        }
        if taken.is_owner {
            answers.push(Outgoing::plain(&taken.private_chat(), format!("⚠ {error}")));
        } else {
            tracing::warn!(bot = self.key, "{error}");
        }
        answers
    }
}
