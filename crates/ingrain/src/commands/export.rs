use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use anyhow::Context as _;
use ingrain_awareness::Selection;
use serde_json::json;

use crate::context::Context;

#[derive(clap::Args)]
pub struct Export {
    #[arg(value_enum, default_value_t = Part::Events)]
    part: Part,
    /// A new file, or for rules a Markdown file whose other text is kept [default: standard output]
    file: Option<PathBuf>,
    /// With rules: add this project's own
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// The shared event log, as the JSON lines that `import events` reads
    Events,
    /// The rules in force, as a section of AGENTS.md
    Rules,
    /// Every turn, message and decision, as JSON lines
    Journal,
}

impl Export {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let (service, project) = (context.service().await?, self.project.as_deref());
        let agent = context.chosen_agent().await?;
        match (self.part, &self.file) {
            (Part::Rules, Some(file)) => service.export_rules(context.agent_name(), project, file).await?,
            (Part::Rules, None) => {
                let section = service.rules_section(context.agent_name(), project).await?;
                context.report(&json!({"markdown": section}), || &section)?;
            }
            (Part::Journal, _) => service.export_journal(agent.as_deref(), self.out()?).await??,
            (Part::Events, _) => drop(
                service.export_events(&Selection { agent, ..Selection::default() }, self.out()?).await??,
            ),
        }
        Ok(())
    }

    fn out(&self) -> anyhow::Result<Box<dyn Write + Send>> {
        let Some(file) = &self.file else { return Ok(Box::new(io::stdout())) };
        let created = File::options().write(true).create_new(true).mode(0o600).open(file);
        Ok(Box::new(created.with_context(|| format!("cannot create {}", file.display()))?))
    }
}
