//! A message becomes a turn. Only words that the owner typed count as the owner's.

use ingrain_agent::{Client, Input, TurnRequest};
use ingrain_model::ModelInfo;
use ingrain_text::{Origin, preview};
use tokio_util::sync::CancellationToken;

use super::answering::Answers;
use super::bot::Bot;
use super::commands::command_of;
use super::documents::Attached;
use super::draft::Draft;
use super::inbox::Taken;
use super::outbox::About;
use super::{Outgoing, Written};
use crate::ServiceError;

const NAME_CHARS: usize = 40;

/// Who speaks, and the text that the model reads.
fn attribute(taken: &Taken, written: &Written, quotes: &mut Vec<String>) -> (Origin, String) {
    let (is_forwarded, text) = match written.text.trim() {
        "" if written.attachment.is_some() => {
            (written.is_forwarded, "[An attachment, with no words]".to_owned())
        }
        "" => (true, std::mem::take(quotes).join("\n\n")),
        text => (written.is_forwarded, text.to_owned()),
    };
    let name = preview(&taken.update.from.name, NAME_CHARS).replace(['[', ']'], "");
    match (taken.is_owner, is_forwarded) {
        (true, false) => (Origin::Owner, text),
        (true, true) => (Origin::Outside, format!("[Forwarded; someone else wrote this]\n{text}")),
        (false, false) => (Origin::Guest, format!("[Guest {name}] {text}")),
        (false, true) => (Origin::Outside, format!("[Forwarded by guest {name}]\n{text}")),
    }
}

impl Bot {
    pub(super) async fn read(&self, taken: &Taken, written: &Written, stop: &CancellationToken) -> Answers {
        let chat = &taken.update.chat;
        if !chat.is_private && !self.admits_to_group(taken).await? {
            return Ok(Vec::new());
        }
        let command = command_of(written);
        if let Some(command) = command
            && let Some(answer) = self.own_command(taken, command).await?
        {
            return Ok(vec![answer]);
        }
        let conversation = self.conversation(chat).await?;
        let model = self.model_of(&conversation).await?;
        let Attached { image, note, remark } =
            self.open_attachment(taken, written, model.reads_images).await?;
        let mut answers: Vec<Outgoing> = remark.into_iter().map(|text| Outgoing::plain(chat, text)).collect();
        if written.text.trim().is_empty() && written.quotes.is_empty() && image.is_none() && note.is_none() {
            return Ok(answers);
        }

        let (about, mut quotes) = self.replied_to(taken, written, &conversation).await?;
        let (speaker, mut text) = attribute(taken, written, &mut quotes);
        let mut is_command = command.is_some();
        if let Some(About::Proposal(proposal)) = about.filter(|_| speaker == Origin::Owner && !is_command) {
            (text, is_command) = (format!("/discuss {proposal} {text}"), true);
        }
        let quotes = quotes.into_iter().map(|quote| format!("[Quoted; someone else wrote this]\n{quote}"));
        // A small model would repeat the example.
        let may_send_files = chat.is_private && !model.small;
        let system = if may_send_files { include_str!("files.md").trim() } else { "" };
        let request = TurnRequest {
            speaker,
            overheard: !chat.is_private,
            quoted: quotes.chain(note).reduce(|all, next| format!("{all}\n\n{next}")),
            images: image.into_iter().collect(),
            streamed: true,
            client: Client { system: system.to_owned(), ..Client::default() },
            ..TurnRequest::new(self.post.profile.channel, Some(&conversation), Input::Message(text))
        };

        self.start(taken, &conversation, !is_command).await?;
        // A command may continue another conversation, whose words are not for this chat.
        let shown_in = if is_command { taken.private_chat() } else { chat.clone() };
        let draft = Draft::default();
        let events = |event| draft.follow(event);
        let turn = self.post.service.send(&self.post.agent, request, &events, stop);
        let (response, shown) = self.showing(&shown_in, taken.row, &draft, Box::pin(turn)).await;
        let mut told = match response {
            Ok(response) => self.tell(taken, &conversation, response, &draft).await?,
            Err(error) => self.apologise(taken, &error),
        };
        if let Some(first) = told.iter_mut().find(|answer| answer.chat == *chat && !chat.is_private) {
            (first.answers, first.replaces) = (Some(written.id.clone()), shown);
        }
        answers.append(&mut told);
        Ok(answers)
    }

    async fn model_of(&self, conversation: &str) -> Result<ModelInfo, ServiceError> {
        let agent = self.agent().await?;
        let model = match agent.choices(conversation).await?.model {
            Some(chosen) => chosen,
            None => agent.persona().await?.model.clone(),
        };
        Ok(agent.foundation.gateway.info(&model)?)
    }

    /// What the message replies to, and all that it quotes. The latest reply needs no quoting.
    async fn replied_to(
        &self,
        taken: &Taken,
        written: &Written,
        conversation: &str,
    ) -> Result<(Option<About>, Vec<String>), ServiceError> {
        let mut quotes = written.quotes.clone();
        let Some(replied) = &written.replies_to else { return Ok((None, quotes)) };
        let about = if replied.is_bots { self.about(&taken.update.chat, &replied.id).await? } else { None };
        let latest = self.last_said(conversation).await?.and_then(|said| said.subject).map(About::Turn);
        if quotes.is_empty() && !replied.text.trim().is_empty() && (about.is_none() || about != latest) {
            quotes.push(replied.text.clone());
        }
        Ok((about, quotes))
    }
}
