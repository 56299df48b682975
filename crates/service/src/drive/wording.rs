//! The drive in words, for the terminal and for /drive.

use ingrain_drive::{CycleReport, GateReport, GateState, Pending, Satisfied, Satisfy, Status, Tier};
use ingrain_text::say;

use crate::{Caller, ErrorKind, Service, ServiceError};

impl Service {
    pub(crate) async fn drive_command(&self, agent: &str, argument: &str) -> Result<String, ServiceError> {
        let lowered = argument.to_lowercase();
        Ok(match lowered.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["status"] => self.describe_needs(&self.drive_status(agent).await?),
            ["gate"] => self.describe_gate(&self.drive_gate(agent).await?),
            ["cycle"] => self.describe_cycle(&self.drive_cycle(agent, None).await?),
            ["mindstate"] => self.drive(agent).await?.mindstate().await?.text(),
            ["satisfy", need, ref rest @ ..]
                if rest.len() <= 1 && rest.iter().all(|it| it.parse::<f64>().is_ok()) =>
            {
                let satisfy = Satisfy {
                    need: need.to_owned(),
                    impact: rest.first().and_then(|it| it.parse().ok()),
                    reason: None,
                };
                self.describe_satisfied(&self.drive_satisfy(&Caller::Owner, agent, satisfy).await?)
            }
            _ => {
                let usage = "/drive [gate | cycle | mindstate | satisfy NEED [IMPACT]]";
                return Err(ServiceError::new(
                    ErrorKind::Invalid,
                    say!(self.language(), "write {usage}", "用法：{usage}"),
                ));
            }
        })
    }

    pub fn describe_needs(&self, status: &Status) -> String {
        let language = self.language();
        let width = status.needs.keys().map(|name| name.chars().count()).max().unwrap_or_default();
        let mut needs: Vec<_> = status.needs.iter().collect();
        needs.sort_by(|a, b| b.1.importance.total_cmp(&a.1.importance));
        let mut lines: Vec<String> = Vec::new();
        for (name, need) in needs {
            let bar = "█".repeat((need.satisfaction * 4.0).round() as usize);
            let figures = say!(
                language,
                "tension {:5.2}  chance {:3}%",
                "张力 {:5.2}  概率 {:3}%",
                need.tension,
                need.probability
            );
            let starving = if need.starving { language.pick("  starving", "  长期未满足") } else { "" };
            lines.push(format!("{name:width$}  {bar:░<12} {:.2}  {figures}{starving}", need.satisfaction));
        }
        lines.push(self.describe_pending(status.gate, &status.pending));
        lines.extend(status.resting_until.map(|at| {
            say!(language, "No model is called until {}.", "{} 之前不调用模型。", self.local_time(at))
        }));
        if status.tier < Tier::Heartbeat {
            lines.push(say!(
                language,
                "Cycles run only on request. For more, set drive = \"heartbeat\" under [agents.NAME] in config.toml.",
                "循环只在请求时运行。要自动运行，请在 config.toml 的 [agents.NAME] 下设置 drive = \"heartbeat\"。"
            ));
        }
        lines.join("\n")
    }

    fn describe_pending(&self, gate: GateState, pending: &[Pending]) -> String {
        let heading = match gate {
            GateState::Clear => say!(self.language(), "Gate: clear", "关卡：畅通"),
            GateState::Blocked => say!(self.language(), "Gate: blocked", "关卡：受阻"),
        };
        pending.iter().fold(heading, |text, pending| format!("{text}\n{}", self.describe_action(pending)))
    }

    fn describe_action(&self, pending: &Pending) -> String {
        let (language, Pending { id, need, title, impact, .. }) = (self.language(), pending);
        let line = format!(
            "  {id} [{need} +{impact}] {title} ({}; {})",
            pending.stage.say(language),
            pending.evidence.name()
        );
        pending.self_report.iter().fold(line, |line, words| {
            say!(language, "{line}\n    unverified: {words}", "{line}\n    未经验证：{words}")
        })
    }

    pub fn describe_gate(&self, report: &GateReport) -> String {
        let (language, tally) = (self.language(), report.tally);
        let mut lines = vec![self.describe_pending(report.gate, &report.pending)];
        lines.extend(report.execution_rate.map(|rate| {
            say!(
                language,
                "Execution rate {:.0}%: {} completed, {} failed, {} deferred, {} abandoned",
                "执行率 {:.0}%：完成 {}，失败 {}，推迟 {}，放弃 {}",
                rate * 100.0,
                tally.completed,
                tally.failed,
                tally.deferred,
                tally.abandoned
            )
        }));
        lines.extend(report.recent.iter().map(|resolved| format!("  {}", resolved.say(language))));
        lines.join("\n")
    }

    pub fn describe_cycle(&self, report: &CycleReport) -> String {
        let language = self.language();
        let mut lines: Vec<String> = report
            .follow_ups
            .iter()
            .map(|it| {
                say!(language, "Follow-up {} is due: {}", "跟进事项 {} 已到期：{}", it.id, it.what.text)
            })
            .collect();
        if report.gate == GateState::Blocked {
            lines.push(self.describe_pending(report.gate, &report.blocked_by));
        }
        for suggestion in &report.actions {
            lines.push(self.describe_action(&suggestion.pending));
            let material = suggestion.material.lines().take(3).map(|line| ingrain_text::preview(line, 100));
            lines.extend(
                suggestion.brief.clone().into_iter().chain(material).map(|line| format!("      {line}")),
            );
        }
        if !(report.actions.is_empty() && report.blocked_by.is_empty()) {
            lines.push(say!(
                language,
                "`ingrain drive gate run` has the agent do these; `ingrain drive gate done ID --file PATH` brings evidence.",
                "`ingrain drive gate run` 让智能体执行；`ingrain drive gate done ID --file PATH` 提交证据。"
            ));
        }
        if lines.is_empty() { "HEARTBEAT_OK".to_owned() } else { lines.join("\n") }
    }

    pub fn describe_satisfied(
        &self,
        Satisfied { need, before, satisfaction, completed }: &Satisfied,
    ) -> String {
        let line = format!("{need}: {before:.2} → {satisfaction:.2}");
        completed.iter().fold(line, |text, id| {
            say!(self.language(), "{text}\nAction {id} is completed.", "{text}\n行动 {id} 已完成。")
        })
    }
}
