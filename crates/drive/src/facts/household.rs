//! Facts about the agent's own files, its background work and the home.

use std::os::unix::fs::PermissionsExt;

use ingrain_evolve::{Signal, SignalClass};
use ingrain_intentions::{Source, WorkItem, WorkResult};
use ingrain_store::{Event, JobFailed, Recorded};
use ingrain_text::{Origin, preview, say, truncate};

use super::{Exchange, Facts, Matter, NOTES};
use crate::needs::hours_between;
use crate::{Drive, Result, Route};

const EVENTS_READ: usize = 40;
const HOURS_BETWEEN_BACKUPS: f64 = 7.0 * 24.0;
const LOW_DISK_MIB: u64 = 1024;

impl Drive {
    pub(super) async fn add_household(&self, facts: &mut Facts, exchanges: &[Exchange]) -> Result<()> {
        self.add_skill_gaps(facts, exchanges).await?;
        self.add_background(facts).await?;
        self.add_waiting(facts).await?;
        self.add_own_files(facts).await?;
        self.add_home(facts, exchanges);
        Ok(())
    }

    async fn recent<E: Event>(&self) -> Result<Vec<Recorded<E>>> {
        let mut events = self.events().newest_first().limit(EVENTS_READ).fetch::<E>().await?;
        events.retain(|event| self.is_recent(event.at));
        Ok(events)
    }

    /// A signal only names its turns, and the request is what there is to work on.
    async fn add_skill_gaps(&self, facts: &mut Facts, exchanges: &[Exchange]) -> Result<()> {
        let signals = self.recent::<Signal>().await?.into_iter().map(|signal| signal.event);
        let gaps = signals.filter(|signal| signal.class == SignalClass::SkillGap);
        let turns: Vec<String> = gaps.flat_map(|gap| gap.turns).collect();
        for it in exchanges.iter().filter(|it| turns.contains(&it.turn)) {
            facts.add_as(Matter::SkillGaps, &it.turn, &it.ask, &format!("  → {}", it.reply));
        }
        Ok(())
    }

    async fn add_background(&self, facts: &mut Facts) -> Result<()> {
        for Recorded { at, event: JobFailed { job, error }, .. } in self.recent::<JobFailed>().await? {
            let line = format!("{} {job}: {}", self.local_time(at), preview(&error, 300));
            facts.add(Matter::FailedJobs, &line);
        }
        for Recorded { at, event: WorkItem { text, result, .. }, .. } in self.recent::<WorkItem>().await? {
            let line = format!("{}: {text}", self.date_of(at));
            match result {
                WorkResult::Done => facts.add(Matter::WorkDone, &line),
                WorkResult::Failed { cause } => facts.add(Matter::WorkFailed, &format!("{line}: {cause}")),
                WorkResult::Unverified => {}
            }
        }
        // Thinking that only leads to more thinking ends after one round.
        let is_first_round = |source: Matter| !matches!(source, Matter::Interests | Matter::OpenConclusions);
        for it in self
            .conclusions()
            .await?
            .iter()
            .filter(|it| self.is_recent(it.at) && is_first_round(it.event.about))
        {
            let (conclusion, line) = (&it.event.conclusion, it.event.conclusion.next_or_conclusion());
            match conclusion.route {
                Route::Interest => facts.add(Matter::Interests, line),
                Route::Reframe => facts.add_as(Matter::OpenConclusions, line, line, &conclusion.conclusion),
                _ => {}
            }
        }
        Ok(())
    }

    async fn add_waiting(&self, facts: &mut Facts) -> Result<()> {
        for it in self.pool.list(false).await?.iter().filter(|it| it.what.source != Source::Schedule) {
            let due = it.due_at.map(|at| format!(" ({})", self.local_time(at))).unwrap_or_default();
            facts.add_as(Matter::Intentions, &it.id.to_string(), &(preview(&it.what.text, 200) + &due), "");
        }
        for approval in self.store().approvals(Some(self.name()), true).await? {
            if hours_between(approval.asked_at, self.now()) >= 24.0 {
                facts.add(
                    Matter::Approvals,
                    &format!("#{}: {}", approval.id, preview(&approval.question, 200)),
                );
            }
        }
        for grant in self.store().grants(self.name()).await? {
            facts.add(
                Matter::Grants,
                &format!("{}: {}", self.date_of(grant.granted_at), preview(&grant.grant, 200)),
            );
        }
        Ok(())
    }

    async fn add_own_files(&self, facts: &mut Facts) -> Result<()> {
        self.files.problems.iter().for_each(|problem| facts.add(Matter::FileProblems, &problem.to_string()));
        let recent = |prefix| self.files.under(prefix).filter(|(_, file)| self.is_recent(file.changed_at));
        for (path, file) in recent("rules/") {
            let words = file.text.rsplit("\n---\n").next().unwrap_or_default();
            facts.add_as(Matter::Rules, path, &preview(words, 300), "");
        }
        for (path, file) in recent("memory/") {
            let name = path.trim_start_matches("memory/");
            if matches!(name, "USER.md" | "MEMORY.md") {
                let lines =
                    file.text.lines().rev().filter_map(|line| line.strip_prefix("- ")?.split("<!--").next());
                lines
                    .filter(|fact| !fact.contains("~~"))
                    .for_each(|fact| facts.add(Matter::Facts, &preview(fact, 300)));
            } else if self.tuning.cycle.read_daily_notes && name.starts_with(|c: char| c.is_ascii_digit()) {
                facts.add_as(Matter::DailyNotes, path, path, truncate(&file.text, 3000));
            }
        }
        for constraint in &self.agent.persona().await?.soul.constraints {
            if !constraint.enforced {
                facts.add(Matter::UnenforcedConstraints, &constraint.text);
            }
        }
        Ok(())
    }

    fn add_home(&self, facts: &mut Facts, exchanges: &[Exchange]) {
        let (language, today) = (self.language(), self.date_of(self.now()).to_string());
        for file in ["secrets.env", "token"].map(|name| self.home.join(name)) {
            if file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o077 != 0) {
                facts.add(Matter::OpenSecrets, &file.display().to_string());
            }
        }
        let low = self.free_disk_mib().filter(|&free| free < LOW_DISK_MIB);
        if let Some(free) = low {
            facts.add_as(
                Matter::LowDisk,
                &today,
                &say!(language, "{free} MiB are free", "剩余 {free} MiB"),
                "",
            );
        }
        let latest = self.backups().pop();
        let changes = (self.files.files.values().map(|file| file.changed_at))
            .chain(exchanges.iter().filter(|it| it.speaker == Origin::Owner).map(|it| it.at))
            .chain(
                facts.listing.iter().find(|file| !file.path.starts_with(NOTES)).map(|file| file.changed_at),
            );
        let changed_at = changes.max();
        let is_due = latest.as_ref().is_none_or(|(at, _)| {
            hours_between(*at, self.now()) >= HOURS_BETWEEN_BACKUPS && changed_at > Some(*at)
        });
        if is_due && low.is_none() {
            let line = match &latest {
                Some((at, _)) => {
                    say!(language, "The last backup is of {}", "上次备份于 {}", self.date_of(*at))
                }
                None => say!(language, "The drive has taken no backup yet", "尚未自动备份过"),
            };
            facts.add_as(Matter::BackupDue, &today, &line, "");
        }
        // A backup is read through when it is made; this is for what befalls it afterwards.
        if let Some((_, file)) =
            latest.filter(|(at, _)| hours_between(*at, self.now()) >= HOURS_BETWEEN_BACKUPS / 2.0)
        {
            facts.add(Matter::BackupUnread, &file.display().to_string());
        }
    }

    pub(crate) fn free_disk_mib(&self) -> Option<u64> {
        let volume = rustix::fs::statvfs(&self.home).ok()?;
        Some(volume.f_bavail.saturating_mul(volume.f_frsize) >> 20)
    }
}
