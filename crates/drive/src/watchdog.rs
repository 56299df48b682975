//! Finding what is stuck, stale or left over, and at the last tier putting it right.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use ingrain_intentions::Status;
use ingrain_store::{JobFailed, State};
use ingrain_text::{Origin, preview, say};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::audit::Happened;
use crate::facts::{Print, print};
use crate::gate::Ending;
use crate::needs::hours_between;
use crate::{Drive, Pending, Result, Stage, Tier, Work};

const FAILURES_OF_A_STUCK_JOB: usize = 3;
const STALE_MINDSTATE_HOURS: f64 = 0.25;
const LEFTOVER_HOURS: f64 = 1.0;

/// The troubles that the owner has heard of, and that still last.
#[derive(Default, Serialize, Deserialize)]
struct Told(BTreeSet<Print>);

impl State for Told {
    const TOPIC: &'static str = "drive_watchdog";
}

impl Drive {
    /// Returns what it found. The owner is told of each trouble once.
    pub async fn watch(&self) -> Result<Vec<String>> {
        let round = async {
            let findings = [
                self.stuck_actions().await?,
                self.stuck_jobs().await?,
                self.stale_state().await?,
                self.leftovers(),
            ]
            .concat();
            let Told(told) = self.store().state(self.name(), "").await?.unwrap_or_default();
            let new: Vec<String> = findings.iter().filter(|it| !told.contains(&print(it))).cloned().collect();
            let (agent, lasting) = (self.name().to_owned(), Told(findings.iter().map(print).collect()));
            if !new.is_empty() {
                self.edit(move |edit| {
                    edit.announce(say!(edit.drive.language(), "Watchdog: {}", "看门狗：{}", new.join("\n")));
                    edit.record(Origin::Agent, &Happened::Watchdog { findings: new });
                    Ok(())
                })
                .await?;
            }
            if lasting.0 != told {
                self.store()
                    .write(move |tx| Box::pin(async move { tx.put_state(&agent, "", &lasting).await }))
                    .await?;
            }
            Ok(findings)
        };
        Ok(self.exclusively("watch", round).await?.unwrap_or_default())
    }

    fn is_stuck_since(&self, since: Timestamp) -> bool {
        hours_between(since, self.now()) * 60.0 >= self.tuning.watchdog.stuck_minutes.0
    }

    async fn stuck_actions(&self) -> Result<Vec<String>> {
        let (language, mut findings) = (self.language(), Vec::new());
        for Pending { id, title, stage, work, external, .. } in self.settle().await?.pending {
            let Stage::Running { since } = stage else { continue };
            if !self.is_stuck_since(since) {
                continue;
            }
            let since = self.local_time(since);
            let stuck =
                say!(language, "“{title}” has been stuck since {since}", "“{title}”自 {since} 起卡住");
            // Stopping a turn ends the commands that it has started.
            if self.tier == Tier::SelfHealing && (work != Work::Task || self.tuning.watchdog.allow_kill) {
                let ending =
                    if external { Ending::Failed(stuck.clone()) } else { Ending::PutOff(stuck.clone()) };
                self.edit(move |edit| {
                    edit.ledger.heartbeat_at = None;
                    Ok(edit.close(id, Origin::Agent, ending).ok())
                })
                .await?;
                findings.push(say!(
                    language,
                    "{stuck}. It was stopped, and the cycle restarted.",
                    "{stuck}，已停止并重新开始循环。"
                ));
            } else {
                findings.push(say!(
                    language,
                    "{stuck}. `ingrain drive gate fail {id}` stops it.",
                    "{stuck}，可用 `ingrain drive gate fail {id}` 停止。"
                ));
            }
        }
        Ok(findings)
    }

    /// These are tried again by their own runners, so they are only reported.
    async fn stuck_jobs(&self) -> Result<Vec<String>> {
        let (language, mut failures) = (self.language(), BTreeMap::<String, usize>::new());
        for failed in self.events().newest_first().limit(50).fetch::<JobFailed>().await? {
            *failures.entry(failed.event.job).or_default() +=
                usize::from(hours_between(failed.at, self.now()) < 1.0);
        }
        let failing =
            (failures.into_iter().filter(|(_, count)| *count >= FAILURES_OF_A_STUCK_JOB)).map(|(job, _)| {
                say!(
                    language,
                    "The job `{job}` keeps failing; see `ingrain doctor`.",
                    "任务 `{job}` 反复失败，请运行 `ingrain doctor`。"
                )
            });
        let running = (self.pool.list(false).await?.into_iter())
            .filter(|it| {
                it.status == Status::Running && it.due_at.is_some_and(|due| self.is_stuck_since(due))
            })
            .map(|it| {
                say!(
                    language,
                    "Intention {} is late, and still running: {}",
                    "事项 {} 已超时，仍在运行：{}",
                    it.id,
                    preview(&it.what.text, 80)
                )
            });
        Ok(failing.chain(running).collect())
    }

    async fn stale_state(&self) -> Result<Vec<String>> {
        let (language, late) = (self.language(), 2.0 * self.hours_between_heartbeats().await?);
        let older_than = |at: Option<Timestamp>, hours| {
            at.filter(|&at| hours_between(at, self.now()) > hours).map(|at| self.local_time(at))
        };
        let cycle = older_than(self.ledger().await?.heartbeat_at, late)
            .map(|at| say!(language, "No heartbeat has come since {at}.", "自 {at} 起没有心跳。"));
        let mindstate =
            older_than(self.stored_mindstate().await?.map(|it| it.refreshed_at), STALE_MINDSTATE_HOURS).map(
                |at| {
                    say!(
                        language,
                        "MINDSTATE.md has not been refreshed since {at}.",
                        "MINDSTATE.md 自 {at} 起没有刷新。"
                    )
                },
            );
        Ok(cycle.into_iter().chain(mindstate).collect())
    }

    /// Half-written files of Ingrain's own, by their folders and their names. Never the workspace's.
    fn leftovers(&self) -> Vec<String> {
        let folders: [PathBuf; 3] =
            [self.home.clone(), self.backups_folder(), self.agent.settings.folder.clone()];
        let is_leftover = |entry: &fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_ours = name
                .strip_prefix(".tmp")
                .is_some_and(|id| id.len() == 6 && id.bytes().all(|it| it.is_ascii_alphanumeric()));
            let written = entry
                .metadata()
                .ok()
                .filter(|it| it.is_file())
                .and_then(|it| it.modified().ok()?.try_into().ok());
            is_ours && written.is_some_and(|at| hours_between(at, self.now()) >= LEFTOVER_HOURS)
        };
        let may_clean = self.tier == Tier::SelfHealing && self.tuning.watchdog.allow_cleanup;
        let entries = folders.iter().flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
        let found = entries.filter(is_leftover).map(|entry| entry.path()).map(|file| {
            match may_clean && fs::remove_file(&file).is_ok() {
                true => say!(
                    self.language(),
                    "Deleted the leftover file {}.",
                    "已删除残留文件 {}。",
                    file.display()
                ),
                false => say!(
                    self.language(),
                    "{} is left over, and may be deleted.",
                    "{} 是残留文件，可以删除。",
                    file.display()
                ),
            }
        });
        found.collect()
    }
}
