//! Writing where the runtime is the clerk: it gathers the material, and saves what the model writes.

use std::collections::HashSet;
use std::io::Write;

use cap_std::fs::OpenOptions;
use ingrain_agent::RequestError;
use ingrain_model::{Call, Finish, Message, Priority, Request};
use ingrain_text::{fill, fold, is_han, preview, redact, say};

use super::{Assignment, Attempt, Product};
use crate::facts::{NOTES, material_text};
use crate::gate::is_substantial;
use crate::{Drive, Pending, Result};

const SYSTEM: &str = include_str!("../../prompts/system.md");
const NOTE: &str = include_str!("../../prompts/note.md");
const NOTE_SMALL: &str = include_str!("../../prompts/note_small.md");
const RULES_SHOWN: usize = 20;

pub(super) fn declines(reply: &str) -> bool {
    reply.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case("nothing")
}

/// Whether half of the note's longer words, and all of its figures, are the material's.
fn is_grounded(note: &str, material: &str) -> bool {
    let (note, material) = (fold(note).replace(',', ""), fold(material).replace(',', ""));
    let figures = |text: &str| -> HashSet<u64> {
        let all = text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
        all.filter(|&figure| figure >= 10).collect()
    };
    let words = note.split(|c: char| !c.is_alphabetic() || is_han(c)).filter(|word| word.len() > 4);
    let known: Vec<bool> = words.map(|word| material.contains(ingrain_text::truncate(word, 5))).collect();
    known.iter().filter(|&&known| known).count() * 2 >= known.len()
        && figures(&note).is_subset(&figures(&material))
}

impl Assignment<'_> {
    pub(super) fn brief(&self) -> &str {
        self.action.brief.as_deref().unwrap_or(&self.pending.title)
    }
}

impl Drive {
    /// Returns the model, a request that lacks only its message, and the material that fits.
    pub(super) async fn desk(&self, assignment: Assignment<'_>) -> Result<(String, Request, String)> {
        let persona = self.agent.persona().await?;
        let info = self.agent.foundation.gateway.info(&persona.model)?;
        let mut request =
            Request { priority: Priority::Background, max_tokens: Some(400), ..Request::default() };
        if !info.small {
            let rules = self.agent.rules.current().await?;
            let standing = rules.iter().filter(|(rule, status)| {
                status.is_in_force() && rule.when.is_none() && rule.context.is_none()
            });
            let rules: Vec<String> =
                standing.take(RULES_SHOWN).map(|(rule, _)| format!("- {}", rule.text)).collect();
            let language = self.language().pick("English", "Chinese");
            request.system = fill(
                SYSTEM,
                &[("soul", &persona.soul.prompt), ("language", language), ("rules", &rules.join("\n"))],
            );
            request.max_tokens = Some(4000.min(info.context as u32 / 4));
        }
        let room = (info.context / 2).min(if info.small { 4000 } else { 12_000 });
        Ok((
            persona.model.clone(),
            request,
            material_text(assignment.items, room).replace("</material", "<\\/material"),
        ))
    }

    pub(super) async fn write_note(&self, assignment: Assignment<'_>) -> Result<Attempt> {
        let (language, is_small) = (self.language(), self.has_small_model().await?);
        let ((model, mut request, material), today) =
            (self.desk(assignment).await?, self.date_of(self.now()).to_string());
        let slots = [("today", today.as_str()), ("material", &material), ("brief", assignment.brief())];
        request.messages = vec![Message::user(fill(if is_small { NOTE_SMALL } else { NOTE }, &slots))];
        let call = Call { agent: self.name(), model: &model, purpose: "drive" };
        let reply = self.agent.foundation.gateway.chat(call, &request, None).await?;
        let note = reply.text.trim();
        if declines(note) {
            return Ok(Attempt::Needless);
        }
        if reply.finish != Finish::Stop || !is_substantial(note) {
            return Err(RequestError::Refused(say!(
                language,
                "the model's note was cut off, or empty",
                "模型写的笔记被截断或为空"
            )));
        }
        if is_small && !material.is_empty() && !is_grounded(note, &material) {
            return Err(RequestError::Refused(say!(
                language,
                "the model's note strayed from its source, and was dropped",
                "模型写的笔记偏离了原文，已丢弃"
            )));
        }
        let source = assignment.items.first().filter(|_| assignment.action.when.is_documents());
        let note = source.map_or_else(|| note.to_owned(), |source| format!("{}: {note}", source.line));
        let path = Some(self.save_note(assignment.pending, &note).await?);
        Ok(Attempt::Made(Product { path, learned: Some(preview(&note, 400)), conclusion: None }))
    }

    pub(super) fn note_path(&self, pending: &Pending) -> String {
        let name = ingrain_text::truncate(&pending.action, 40).replace(|c: char| !c.is_alphanumeric(), "-");
        format!("{NOTES}{}-{}-{name}.md", self.date_of(pending.proposed_at), pending.id)
    }

    /// Returns its path in the workspace.
    pub(super) async fn save_note(&self, pending: &Pending, body: &str) -> Result<String> {
        let text = format!("# {}\n\n{}\n\n{}\n", pending.title, self.local_time(self.now()), redact(body));
        let path = self.note_path(pending);
        self.on_disk(move |drive| {
            let workspace = drive.open_workspace()?;
            workspace.create_dir_all(NOTES)?;
            let mut file =
                workspace.open_with(&path, OpenOptions::new().write(true).create(true).truncate(true))?;
            file.write_all(text.as_bytes())?;
            file.sync_all().map(|()| path)
        })
        .await
    }
}
