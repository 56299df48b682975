//! Editing an agent's files from afar, without overwriting what has changed meanwhile.

use ingrain_drive::{NEEDS_FILE, Tuning};
use ingrain_identity::Soul;
use ingrain_rules::{Rule, Tier};
use ingrain_store::{Change, Edit, Operation, StoreError};
use ingrain_text::{MAX_FILE_BYTES, Origin, Problem, say};
use serde::{Deserialize, Serialize};

use crate::{ErrorKind, Service, ServiceError};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EditableFile {
    pub path: String,
    pub text: String,
    /// Of the text as it was read. None where there was no such file.
    pub hash: Option<String>,
}

impl Service {
    pub async fn open_file(&self, agent: &str, path: &str) -> Result<EditableFile, ServiceError> {
        let snapshot = self.agent(agent).await?.files.snapshot().await?;
        let file = snapshot.files.get(path);
        Ok(EditableFile {
            path: path.to_owned(),
            text: file.map(|file| file.text.to_string()).unwrap_or_default(),
            hash: file.map(|file| file.hash.clone()),
        })
    }

    /// Refuses a text that the agent could not read, and a file that has changed since it was opened.
    pub async fn save_file(&self, agent: &str, file: EditableFile) -> Result<Operation, ServiceError> {
        let EditableFile { path, text, hash } = file;
        let (agent, language) = (self.agent(agent).await?, self.language());
        self.check_file(&path, &text)
            .map_err(|problem| ServiceError::new(ErrorKind::Invalid, problem.in_file(&path)))?;
        let edits = vec![Edit::expect(&path, hash.as_deref()), Edit::write(&path, text)];
        let reason = say!(language, "Edited in the console", "在控制台中编辑");
        match agent.files.apply(Change::new(Origin::Owner, &reason, edits)).await {
            Err(StoreError::Stale { .. }) => {
                let message = say!(
                    language,
                    "{path} has changed since you opened it, so nothing was saved. Copy your text, and open the file again.",
                    "{path} 在你打开之后已有改动，因此没有保存。请复制你的文字，再重新打开该文件。"
                );
                Err(ServiceError::new(ErrorKind::Conflict, message))
            }
            saved => Ok(saved?),
        }
    }

    fn check_file(&self, path: &str, text: &str) -> Result<(), Problem> {
        if path.starts_with("memory/") && path.ends_with(".md") {
            return Ok(());
        }
        if text.len() > MAX_FILE_BYTES {
            return Err(Problem::new("this is larger than 256 KiB; shorten it"));
        }
        if path == NEEDS_FILE {
            return Tuning::parse(text).map(drop);
        }
        if path == "SOUL.md" {
            let Some(model) = Soul::parse(text)?.model else { return Ok(()) };
            let resolved = self.0.foundation.gateway.resolve(&model.value);
            return resolved.map(drop).map_err(|error| Problem::new(error.to_string()).at_line(model.line));
        }
        let rule = [Tier::Experience, Tier::Constitution]
            .into_iter()
            .find_map(|tier| Some((tier, path.strip_prefix(tier.folder())?.strip_suffix(".md")?)));
        let (tier, id) = rule
            .ok_or_else(|| Problem::new("only SOUL.md, needs.toml, rules and memory can be edited here"))?;
        Rule::parse(id, tier, text).map(drop)
    }
}
