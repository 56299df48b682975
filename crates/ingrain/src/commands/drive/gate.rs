use ingrain_drive::{Conclusion, EvidenceKind, Outcome, Resolution, Route};
use ingrain_service::Caller;

use crate::context::Context;

#[derive(clap::Args)]
pub struct Gate {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Have the agent carry out one pending action, or all
    Run { id: Option<u64> },
    /// Complete an action, if its evidence holds
    Done(Done),
    /// End an action as failed
    Fail(Ended),
    /// Put an action off; it needs a reason
    Defer(Ended),
    /// Drop an action, with its material
    Abandon(Ended),
}

#[derive(clap::Args)]
struct Done {
    id: u64,
    /// The file that shows the work, within the workspace
    #[arg(long, value_name = "PATH", group = "evidence")]
    file: Option<String>,
    /// Vouch for it yourself, as the owner
    #[arg(long, group = "evidence")]
    mark: bool,
    /// Record a claim as unverified; the action stays pending
    #[arg(long, value_name = "TEXT", group = "evidence")]
    self_report: Option<String>,
    /// What a deliberative action came to
    #[arg(long, value_name = "TEXT", requires = "confidence")]
    conclusion: Option<String>,
    /// From 0 to 1
    #[arg(long, requires = "conclusion")]
    confidence: Option<f64>,
    /// concluded, follow_up, research, interest, question, priority, reframe or chain
    #[arg(long, default_value = "concluded", value_parser = route)]
    route: Route,
    /// What the route is to take up
    #[arg(long, value_name = "TEXT", requires = "conclusion")]
    next: Option<String>,
}

fn route(name: &str) -> serde_json::Result<Route> {
    serde_json::from_value(name.to_lowercase().replace('-', "_").into())
}

#[derive(clap::Args)]
struct Ended {
    id: u64,
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Done {
    fn resolution(self) -> (u64, Resolution) {
        let Self { id, file, mark, self_report, conclusion, confidence, route, next } = self;
        let evidence = match (mark, &self_report) {
            (true, _) => Some(EvidenceKind::MarkSatisfied),
            (_, report) => report.as_ref().map(|_| EvidenceKind::SelfReport),
        };
        let next = next.unwrap_or_default();
        let conclusion = conclusion.zip(confidence).map(|(conclusion, confidence)| Conclusion {
            conclusion,
            confidence,
            route,
            next,
        });
        (
            id,
            Resolution { outcome: Outcome::Completed, evidence, path: file, reason: self_report, conclusion },
        )
    }
}

impl Ended {
    fn resolution(self, outcome: Outcome) -> (u64, Resolution) {
        (self.id, Resolution { outcome, reason: self.reason, ..Resolution::default() })
    }
}

impl Gate {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let (service, agent) = (context.service().await?, context.agent_name());
        let (id, resolution) = match self.verb {
            None => {
                let report = service.drive_gate(agent).await?;
                return Ok(context.report(&report, || service.describe_gate(&report))?);
            }
            Some(Verb::Run { id }) => {
                let resolved = service.drive_run(&Caller::Owner, agent, id).await?;
                let lines = resolved.iter().map(|resolved| resolved.say(service.language()));
                return Ok(context.report(&resolved, || lines.collect::<Vec<_>>().join("\n"))?);
            }
            Some(Verb::Done(done)) => done.resolution(),
            Some(Verb::Fail(ended)) => ended.resolution(Outcome::Failed),
            Some(Verb::Defer(ended)) => ended.resolution(Outcome::Deferred),
            Some(Verb::Abandon(ended)) => ended.resolution(Outcome::Abandoned),
        };
        let resolved = service.drive_resolve(&Caller::Owner, agent, id, resolution).await?;
        Ok(context.report(&resolved, || resolved.say(service.language()))?)
    }
}
