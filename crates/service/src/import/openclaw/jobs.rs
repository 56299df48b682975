//! OpenClaw's scheduled jobs, and how any task becomes a paused schedule.

use ingrain_intentions::Schedule;
use ingrain_text::{Language, Problem, fold, preview, say};
use jiff::Timestamp;
use serde_json::Value;

use super::plan::{Arrival, Plan, Task};
use super::report::{Fate, Part};
use super::roster::Member;
use crate::import::json5;

/// The most that an intention holds.
const MAX_CHARS: usize = 8000;
const MAX_JOBS: usize = 500;
/// A job that a part of OpenClaw declared is its own upkeep, but for these.
const THE_OWNERS: [&str; 2] = ["heartbeat-task:", "claw:"];

fn is_for(job: &Value, member: &Member) -> bool {
    job["agentId"].as_str().map_or(member.is_default, |id| fold(id) == fold(member.id.as_str()))
}

fn is_heartbeat(job: &Value) -> bool {
    job["payload"]["kind"] == "heartbeat"
}

fn is_upkeep(job: &Value) -> bool {
    let declared = job["declarationKey"].as_str();
    is_heartbeat(job) || declared.is_some_and(|key| !THE_OWNERS.iter().any(|start| key.starts_with(start)))
}

/// `None` for one that waits for a program, and for a pattern that cannot be used here.
fn schedule_of(written: &Value, now: Timestamp) -> Option<Schedule> {
    let instant = |field: &str| Timestamp::from_millisecond(written[field].as_i64()?).ok();
    match written["kind"].as_str()? {
        "cron" => Schedule::cron(written["expr"].as_str()?, written["tz"].as_str()).ok(),
        "every" => {
            let every = written["everyMs"].as_u64()?.div_ceil(60_000).try_into().ok()?;
            Some(Schedule::Minutes { every, from: instant("anchorMs").unwrap_or(now) })
        }
        "at" => {
            instant("atMs").or_else(|| written["at"].as_str()?.parse().ok()).map(|at| Schedule::Once { at })
        }
        _ => None,
    }
}

/// Its text and its times, or why it is left.
fn read(job: &Value, now: Timestamp, language: Language) -> Result<(&str, Schedule), &'static str> {
    if job["enabled"] == false {
        return Err(language.pick("switched off in OpenClaw", "在 OpenClaw 中已停用"));
    }
    let text = job["payload"]["message"].as_str().or(job["payload"]["text"].as_str());
    let schedule = schedule_of(&job["schedule"], now).filter(|_| job["trigger"].is_null());
    text.zip(schedule).ok_or(language.pick(
        "only a message to the agent, at set times, can be taken",
        "只能导入按固定时间发给智能体的消息",
    ))
}

impl Plan<'_> {
    /// Older versions kept them in a file.
    pub fn read_jobs(&mut self) -> Result<(), Problem> {
        let file = self.source.root.join("cron/jobs.json");
        if self.stored.jobs.is_empty()
            && let Some(text) = self.source.text(&file)?
        {
            let filed = json5::parse(&text, 0, self.language).map_err(|it| it.in_file(file.display()))?;
            self.stored.jobs = filed["jobs"].as_array().cloned().unwrap_or_default();
        }
        if self.stored.jobs.len() > MAX_JOBS {
            return Err(Problem::new(say!(
                self.language,
                "an import takes {MAX_JOBS} scheduled jobs at most",
                "一次最多导入 {MAX_JOBS} 个定时任务"
            )));
        }
        Ok(())
    }

    /// What has replaced HEARTBEAT.md.
    pub fn stored_checklist(&self, member: &Member) -> Option<String> {
        let job = self.stored.jobs.iter().find(|job| is_heartbeat(job) && is_for(job, member))?;
        self.stored.checklists.get(job["id"].as_str()?).map(|text| self.without_keys(text))
    }

    pub fn take_jobs(&mut self, member: &Member, arrival: &mut Arrival) {
        let own = self.stored.jobs.iter().filter(|job| is_for(job, member) && !is_upkeep(job));
        for job in own.cloned().collect::<Vec<_>>() {
            let name = preview(&self.without_keys(job["name"].as_str().unwrap_or_default()), 60);
            match read(&job, self.service.store().now(), self.language) {
                Ok((text, schedule)) => {
                    let key = job["id"].as_str().unwrap_or(&name).to_owned();
                    self.take_task(&name, Task { key, text: self.without_keys(text), schedule }, arrival);
                }
                Err(why) => self.tell(Fate::Left, Part::Schedule, Some(&arrival.name), &name, why),
            }
        }
    }

    pub fn take_task(&mut self, name: &str, task: Task, arrival: &mut Arrival) {
        let language = self.language;
        let next = task.schedule.next_after(self.service.store().now(), &self.service.timezone());
        let (fate, detail) = if task.text.trim().is_empty() || task.text.chars().count() > MAX_CHARS {
            (
                Fate::Left,
                say!(language, "a task holds from 1 to 8,000 characters", "任务内容须为 1 到 8000 个字符"),
            )
        } else if next.is_none() {
            (Fate::Left, say!(language, "it will not fall due again", "它不会再到期"))
        } else if arrival.brought.add(&format!("schedule {}", task.key)) {
            let rhythm = task.schedule.rhythm(language).unwrap_or_else(|| say!(language, "once", "仅一次"));
            arrival.tasks.push(task);
            (Fate::Taken, say!(language, "{rhythm}, paused", "{rhythm}，已暂停"))
        } else {
            (Fate::Present, String::new())
        };
        self.tell(fate, Part::Schedule, Some(&arrival.name), name, detail);
    }
}
