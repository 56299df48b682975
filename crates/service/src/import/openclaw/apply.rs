//! Writing a plan. What an agent got is noted last, so that an import that was cut short can be run again.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use ingrain_intentions::{NewIntention, Pool, Work};

use super::plan::{Arrival, Brought, NewFile, Plan, Task};
use crate::home::{IfPresent, create_folder, failed_at, read_text, write_private};
use crate::setup::store_secret;
use crate::{Service, ServiceError};

impl Plan<'_> {
    pub async fn apply(&mut self) -> Result<(), ServiceError> {
        let home = self.service.home();
        self.new_secrets.iter().try_for_each(|(name, key)| store_secret(home, name, key))?;
        let config = self.document.to_string();
        if read_text(&home.config_file())?.unwrap_or_default() != config {
            write_private(&home.config_file(), &config, IfPresent::Replace)?;
        }
        for arrival in std::mem::take(&mut self.arrivals) {
            settle(self.service, arrival).await?;
        }
        Ok(())
    }
}

async fn settle(service: &Service, arrival: Arrival) -> Result<(), ServiceError> {
    let Arrival { name, soul, files, tasks, brought } = arrival;
    let folder = service.home().agent_folder(&name);
    create_folder(&folder)?;
    if let Some(soul) = soul {
        write_private(&folder.join("SOUL.md"), &soul, IfPresent::Replace)?;
    }
    files.iter().try_for_each(|file| write_new(&folder, file))?;
    let agent = service.agent(name.as_str()).await?;
    agent.files.snapshot().await?;
    let pool = Pool::of(&agent).await;
    for Task { key, text, schedule } in tasks {
        let new = NewIntention::scheduled(Work::Task, &text, schedule);
        pool.add(NewIntention { key: Some(format!("openclaw {key}")), starts_paused: true, ..new }).await?;
    }
    let store = service.store();
    Ok(store
        .write(|tx| Box::pin(async move { tx.put_state(name.as_str(), Brought::KEY, &brought).await }))
        .await?)
}

fn write_new(folder: &Path, NewFile { path, bytes, is_program }: &NewFile) -> Result<(), ServiceError> {
    let file = folder.join(path);
    if file.symlink_metadata().is_ok() {
        return Ok(());
    }
    create_folder(file.parent().unwrap_or(folder))?;
    let mode = Permissions::from_mode(if *is_program { 0o700 } else { 0o600 });
    fs::write(&file, bytes).and_then(|()| fs::set_permissions(&file, mode)).map_err(failed_at(&file))
}
