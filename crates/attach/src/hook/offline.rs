//! Answers from the cached rules and constraints. They are put in a scratch home, so that they are chosen and checked
//! by the same code as ever, by words alone and with no model.

use ingrain_service::sidecar::RuleFiles;
use ingrain_service::{Caller, DEFAULT_AGENT, Home, Options, Service};

use super::question::Question;
use crate::attachment::Folder;
use crate::disk;
use crate::error::{Result, at};

const CONFIG: &str = include_str!("offline.toml");

pub fn cached(folder: &Folder) -> RuleFiles {
    disk::read_json(&folder.cached_rules()).ok().flatten().unwrap_or_default()
}

/// `None` if nothing is cached.
pub async fn answer<Q: Question>(folder: &Folder, question: &Q) -> Result<Option<Q::Answer>> {
    let RuleFiles { files, .. } = cached(folder);
    if files.is_empty() {
        return Ok(None);
    }
    let scratch = tempfile::tempdir_in(&folder.0).map_err(at(&folder.0))?;
    let (home, agent) = (Home::at(scratch.path()), scratch.path().join("agents").join(DEFAULT_AGENT));
    std::fs::write(home.config_file(), CONFIG).map_err(at(scratch.path()))?;
    let belongs = |path: &str| path == "SOUL.md" || (path.starts_with("rules/") && !path.contains("/../"));
    for (path, text) in files.iter().filter(|(path, _)| belongs(path)) {
        let file = agent.join(path);
        disk::create_folder(file.parent().unwrap_or(&agent))?;
        std::fs::write(&file, text).map_err(at(&file))?;
    }
    let service = Service::open(Options::new(home)).await?;
    let answer =
        Box::pin(question.clone().put(&service, &Caller::Agent(DEFAULT_AGENT.to_owned()), DEFAULT_AGENT))
            .await;
    service.close().await;
    Ok(Some(answer?))
}
