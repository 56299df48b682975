mod gate;
mod import;
mod plot;
mod simulate;

use ingrain_drive::{AuditLine, Satisfy};
use ingrain_service::Caller;
use serde_json::{Value, json};

pub use import::import;

use super::intentions::{Followup, Intentions};
use crate::context::Context;

#[derive(clap::Args)]
pub struct Drive {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Show each need, and the gate
    Status,
    /// Choose what to do next; this only proposes, and calls no model
    Cycle {
        /// Makes the choices repeatable
        #[arg(long)]
        seed: Option<u64>,
    },
    /// Mark a need satisfied, and complete its pending actions
    Satisfy {
        need: String,
        /// From 0 to 3 [default: 3]
        #[arg(allow_negative_numbers = true)]
        impact: Option<f64>,
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Show the pending actions, bring evidence, or have them done
    Gate(gate::Gate),
    /// Tasks, reminders and schedules
    Intentions(Intentions),
    /// Things to come back to
    Followup(Followup),
    /// Show what a new conversation starts from
    Mindstate,
    /// Preview weeks of a tuning, and change nothing
    Simulate(simulate::Simulate),
    /// Show the latest changes of state, redacted
    Audit {
        #[arg(long, default_value_t = 50)]
        limit: u16,
    },
    /// Print all that applies where needs.toml is silent
    Preset,
}

impl Drive {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let (service, agent) = (context.service().await?, context.agent_name());
        match self.verb.unwrap_or(Verb::Status) {
            Verb::Status => {
                let status = service.drive_status(agent).await?;
                context.report(&status, || service.describe_needs(&status))?;
            }
            Verb::Cycle { seed } => {
                let report = service.drive_cycle(agent, seed).await?;
                context.report(&report, || service.describe_cycle(&report))?;
            }
            Verb::Satisfy { need, impact, reason } => {
                let satisfied =
                    service.drive_satisfy(&Caller::Owner, agent, Satisfy { need, impact, reason }).await?;
                context.report(&satisfied, || service.describe_satisfied(&satisfied))?;
            }
            Verb::Gate(command) => command.run(context).await?,
            Verb::Intentions(command) => command.run(context).await?,
            Verb::Followup(command) => command.run(context).await?,
            Verb::Mindstate => {
                let mindstate = service.drive(agent).await?.mindstate().await?;
                context.report(&mindstate, || mindstate.text().trim_end().to_owned())?;
            }
            Verb::Simulate(command) => command.run(context).await?,
            Verb::Audit { limit } => {
                let lines = service.drive(agent).await?.audit(limit.into()).await?;
                let line = |it: &AuditLine| {
                    format!("{} {:5} {}{}", service.local_time(it.at), it.by.as_str(), it.event, fields(it))
                };
                context.report(&lines, || lines.iter().map(line).collect::<Vec<_>>().join("\n"))?;
            }
            Verb::Preset => {
                let text = service.drive(agent).await?.tuning.preset.text();
                context.report(&json!({"text": text}), || text.trim_end())?;
            }
        }
        Ok(())
    }
}

fn fields(line: &AuditLine) -> String {
    let is_empty = |value: &Value| [json!(null), json!([]), json!("")].contains(value);
    line.detail
        .iter()
        .filter(|(_, value)| !is_empty(value))
        .map(|(key, value)| format!(" {key}={value}"))
        .collect()
}
