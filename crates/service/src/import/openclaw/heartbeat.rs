//! The tasks of a heartbeat's checklist.

use ingrain_intentions::Schedule;
use ingrain_text::{Document, Language, Problem, parse_yaml, preview, say};
use serde::Deserialize;

use super::node::Node;
use super::plan::{Arrival, Plan, Task};
use super::report::{Fate, Part};
use super::roster::Member;
use super::workspace::Workspace;

const FILE: &str = "HEARTBEAT.md";
const USUAL_MINUTES: u32 = 30;
const MAX_MINUTES: f64 = 366.0 * 24.0 * 60.0;
const MAX_TASKS: usize = 100;

struct Check {
    name: String,
    text: String,
    minutes: u32,
}

/// An item of a `tasks:` block.
#[derive(Deserialize)]
struct Listed {
    name: Option<String>,
    interval: Option<serde_json::Value>,
    prompt: String,
}

fn an_interval(language: Language) -> &'static str {
    language.pick(
        "must be an interval of up to a year, such as 30m, 2h or 1d",
        "必须是一年以内的间隔，例如 30m、2h 或 1d",
    )
}

/// `90s`, `2h`, `1h30m`, or a number of minutes; rounded up. Zero means never.
fn minutes(interval: &str) -> Option<u32> {
    let interval = interval.to_ascii_lowercase().replace(' ', "");
    let part = |part: &str| {
        let units = [('s', 1.0 / 60.0), ('m', 1.0), ('h', 60.0), ('d', 24.0 * 60.0)];
        let with_unit = units.iter().find_map(|(unit, size)| Some((part.strip_suffix(*unit)?, *size)));
        let (number, size) = with_unit.unwrap_or((part, 1.0));
        Some(number.parse::<f64>().ok()? * size)
    };
    let total = interval.split_inclusive(char::is_alphabetic).map(part).sum::<Option<f64>>()?;
    (0.0..=MAX_MINUTES).contains(&total).then(|| total.ceil() as u32)
}

/// OpenClaw skips a file that has only headings, comments and empty items.
fn asks_anything(checklist: &str) -> bool {
    let after_comments = checklist.split("<!--").skip(1).filter_map(|rest| Some(rest.split_once("-->")?.1));
    let visible: String = checklist.split("<!--").take(1).chain(after_comments).collect();
    let lines = visible.lines().map(str::trim);
    lines
        .filter(|line| !line.starts_with('#') && !line.starts_with("```"))
        .any(|line| line.replace("[x]", "").contains(char::is_alphanumeric))
}

/// Each item of a `tasks:` block is a task, with the rest of the file as its instructions. Without
/// such a block, the whole checklist is one task.
fn checks(text: &str, usual_minutes: u32, language: Language) -> Result<Vec<Check>, Problem> {
    let text = &text.replace('\u{a0}', " ");
    let body = Document::split(text).map_or(text.as_str(), |document| document.body);
    let lines: Vec<&str> = body.lines().collect();
    let is_in_block = |line: &&&str| line.trim().is_empty() || line.starts_with([' ', '\t']) || is_item(line);
    let start = lines.iter().position(|line| line.trim_end() == "tasks:").unwrap_or(lines.len());
    let (before, rest) = lines.split_at(start);
    let rest = rest.get(1..).unwrap_or_default();
    let (block, after) = rest.split_at(rest.iter().take_while(is_in_block).count());
    let checklist = [before, after].concat().join("\n").trim().to_owned();
    let checklist = Some(checklist).filter(|checklist| asks_anything(checklist));
    let lines_before = text.lines().count() - lines.len() + start + 1;
    let listed: Option<Vec<Listed>> = parse_yaml(&block.join("\n"), lines_before)?;
    let Some(listed) = listed.filter(|listed| !listed.is_empty()) else {
        return Ok(Vec::from_iter(checklist.map(|text| Check {
            name: FILE.to_owned(),
            text,
            minutes: usual_minutes,
        })));
    };
    if listed.len() > MAX_TASKS {
        return Err(Problem::new(say!(
            language,
            "an import takes {MAX_TASKS} tasks at most",
            "一次最多导入 {MAX_TASKS} 个任务"
        ))
        .at_line(lines_before));
    }
    let task = |Listed { name, interval, prompt }| {
        let name = preview(name.as_ref().unwrap_or(&prompt), 60);
        let every = interval.map_or(Some(usual_minutes), |it| minutes(it.to_string().trim_matches('"')));
        let unusable = || {
            Problem::new(say!(
                language,
                "the `interval` of `{name}` {}",
                "`{name}` 的 `interval` {}",
                an_interval(language)
            ))
            .at_line(lines_before)
        };
        let minutes = every.filter(|minutes| *minutes > 0).ok_or_else(unusable)?;
        let text = checklist.iter().fold(prompt, |prompt, rest| format!("{prompt}\n\n{rest}"));
        Ok(Check { name, text, minutes })
    };
    listed.into_iter().map(task).collect()
}

fn is_item(line: &str) -> bool {
    ["- name:", "- interval:", "- prompt:"].iter().any(|start| line.starts_with(start))
}

impl Plan<'_> {
    pub fn take_heartbeat(
        &mut self,
        member: &Member,
        workspace: &Workspace,
        defaults: &Node,
        arrival: &mut Arrival,
    ) -> Result<(), Problem> {
        let language = self.language;
        let setting = |key: &str| Ok::<_, Problem>(member.settings.at(key)?.or(defaults.at(key)?));
        let every = setting("heartbeat.every")?;
        let usual = every
            .text()?
            .map(|text| minutes(&text).ok_or_else(|| every.fault(an_interval(language))))
            .transpose()?;
        let usual = usual.filter(|minutes| *minutes > 0).unwrap_or(USUAL_MINUTES);
        let is_for_another =
            defaults.text_at("heartbeat.agentId")?.is_some_and(|id| id != member.id.as_str());
        let prompt =
            setting("heartbeat.prompt")?.text()?.filter(|_| !is_for_another).map(|it| self.without_keys(&it));

        let filed = self.page(workspace, FILE, &arrival.name)?;
        let text = self.stored_checklist(member).or(filed).unwrap_or_default();
        let file = workspace.path(FILE).unwrap_or_else(|| FILE.into());
        let mut checks = checks(&text, usual, language).map_err(|problem| problem.in_file(file.display()))?;
        if checks.is_empty() {
            checks.extend(prompt.map(|text| Check {
                name: "heartbeat.prompt".to_owned(),
                text,
                minutes: usual,
            }));
        }
        if !checks.is_empty() && setting("heartbeat.activeHours")?.is_set() {
            let why = say!(language, "the schedules run at all hours", "定时任务会全天运行");
            self.tell(Fate::Left, Part::Setting, Some(&arrival.name), "heartbeat.activeHours", why);
        }
        for Check { name, text, minutes } in checks {
            let schedule = Schedule::Minutes { every: minutes, from: self.service.store().now() };
            self.take_task(&name, Task { key: name.clone(), text, schedule }, arrival);
        }
        Ok(())
    }
}
