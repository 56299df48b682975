//! `import openclaw`. Everything is read and checked into a [`Plan`] first, so that a bad file
//! changes nothing and a dry run says just what a real one does.

mod apply;
mod bots;
mod database;
mod heartbeat;
mod identity;
mod include;
mod jobs;
mod keys;
mod memory;
mod models;
mod node;
mod plan;
mod report;
mod roster;
mod skills;
mod source;
mod workspace;

use std::path::Path;

use ingrain_text::{Problem, say};
use serde_json::json;

pub use report::{Fate, Finding, OpenClawImported, Part, SkillNeeds};

use self::node::Node;
use self::plan::Plan;
use self::source::Source;
use crate::{ErrorKind, Service, ServiceError};

/// The sections that are taken, and those that only concern OpenClaw's own running.
const UNREMARKABLE: &str = "agents agent models bindings channels telegram commands skills env auth meta wizard \
    update telemetry discovery gateway logging $schema";

impl Service {
    /// `path` is openclaw.json, or a folder that holds it.
    pub async fn import_openclaw(
        &self,
        path: &Path,
        dry_run: bool,
    ) -> Result<OpenClawImported, ServiceError> {
        let invalid = |problem: Problem| ServiceError::new(ErrorKind::Invalid, problem);
        let file = super::find(path, &["openclaw.json", ".openclaw/openclaw.json"]);
        let source = Source::holding(&file, self.language()).map_err(invalid)?;
        let settings = include::read_settings(&source, &file).map_err(invalid)?;
        let mut plan = Plan::begin(self, source).await?;
        plan.read_databases().await;
        plan.take_all(&Node::root(&settings, self.language())).map_err(|problem| {
            invalid(if problem.file.is_some() { problem } else { problem.in_file(file.display()) })
        })?;
        plan.config()?;
        if !dry_run {
            plan.apply().await?;
        }
        Ok(plan.report)
    }
}

impl Plan<'_> {
    fn take_all(&mut self, settings: &Node) -> Result<(), Problem> {
        self.read_variables(settings)?;
        self.read_sign_ins()?;
        self.read_jobs()?;
        let roster = roster::read(settings)?;
        self.take_models(settings)?;
        self.take_bots(settings, &roster)?;
        for member in &roster {
            self.take_agent(member, settings)?;
        }
        self.list_steps();
        self.list_the_rest(settings)
    }

    fn list_steps(&mut self) {
        let language = self.language;
        let taken = |part| self.report.findings.iter().any(|it| it.part == part && it.fate == Fate::Taken);
        let steps = [
            (Part::Agent, language.pick(
                "Read each agent's SOUL.md, and try it with `ingrain --agent NAME`.",
                "通读每个智能体的 SOUL.md，并用 `ingrain --agent 名称` 试用。",
            )),
            (Part::Bot, language.pick(
                "Stop OpenClaw (`openclaw gateway stop`), since two programs cannot share a bot.",
                "停止 OpenClaw（`openclaw gateway stop`），因为两个程序不能共用一个机器人。",
            )),
            (Part::Bot, language.pick(
                "In each [telegram.NAME] of config.toml, check `owners`, who may teach and approve, and set `enabled = true`.",
                "在 config.toml 的每个 [telegram.名称] 中核对 `owners`（他们可以教导和批准），并设置 `enabled = true`。",
            )),
            (Part::Schedule, language.pick(
                "Once OpenClaw has stopped, find each schedule with `ingrain drive intentions --agent NAME`, and start it with `ingrain drive intentions enable ID --agent NAME`.",
                "OpenClaw 停止后，用 `ingrain drive intentions --agent 名称` 查看定时任务，再用 `ingrain drive intentions enable ID --agent 名称` 启用。",
            )),
            (Part::Agent, language.pick("Start or restart `ingrain serve`.", "启动或重启 `ingrain serve`。")),
        ];
        let due =
            steps.into_iter().filter(|(part, _)| taken(*part)).map(|(_, step)| step.to_owned()).collect();
        self.report.steps = due;
    }

    fn list_the_rest(&mut self, settings: &Node) -> Result<(), Problem> {
        let language = self.language;
        for (name, section) in settings.entries()? {
            let why = match name {
                _ if UNREMARKABLE.split_whitespace().any(|known| known == name) => continue,
                "mcp" => say!(
                    language,
                    "add the servers that you trust as [mcp.NAME] in config.toml",
                    "请在 config.toml 中以 [mcp.名称] 添加你信任的服务器"
                ),
                // What its set-up writes, and no limit.
                "tools" if *section.value == json!({"profile": "full"}) => continue,
                "tools" => workspace::about_tool_limits(language),
                _ => say!(language, "Ingrain has no such setting", "Ingrain 没有对应的设置"),
            };
            self.tell(Fate::Left, Part::Setting, None, name, why);
        }
        let why =
            say!(language, "conversations and OAuth sign-ins are not read", "不会读取对话和 OAuth 登录信息");
        self.tell(Fate::Left, Part::Setting, None, language.pick("state", "运行状态"), why);
        Ok(())
    }
}
