use std::path::PathBuf;

use ingrain_service::GenesImported;
use ingrain_text::{Language, say};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Import {
    /// Agents, models, bots, memory, skills and heartbeat tasks, from the folder that holds openclaw.json
    Openclaw(Source),
    /// Genes and their records, from gene-state.json
    GeneEngine(Source),
    /// Needs, their tuning and follow-ups, from the Turing Pyramid skill
    TuringPyramid(Source),
    /// Events for the shared log, from JSON lines
    Events(Source),
}

#[derive(clap::Args)]
pub struct Source {
    /// The tool's file, or the folder that holds it
    path: PathBuf,
    /// Say what would be imported, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Import {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        match self {
            Self::Openclaw(Source { path, dry_run }) => {
                let imported = service.import_openclaw(&path, dry_run).await?;
                context.report(&imported, || imported.describe(dry_run, service.language()))?;
            }
            Self::GeneEngine(Source { path, dry_run }) => {
                let genes = service.import_genes(context.agent_name(), &path, dry_run).await?;
                context.report(&genes, || describe_genes(&genes, dry_run, service.language()))?;
            }
            Self::TuringPyramid(Source { path, dry_run }) => {
                super::drive::import(context, &path, dry_run).await?
            }
            Self::Events(Source { path, dry_run }) => super::events::import(context, &path, dry_run).await?,
        }
        Ok(())
    }
}

fn describe_genes(genes: &GenesImported, dry_run: bool, language: Language) -> String {
    let (new, present) = (genes.imported.len(), genes.already_present.len());
    let mut lines = vec![match dry_run {
        true => say!(language, "Genes that would be imported: {new}", "将导入 {new} 个基因"),
        false => say!(language, "Genes imported: {new}", "已导入 {new} 个基因"),
    }];
    lines.extend(genes.imported.iter().map(|id| format!("  {id}")));
    if present > 0 {
        let ids = genes.already_present.join(", ");
        lines.push(say!(language, "Already here, and left as they are: {ids}", "已存在，保持不变：{ids}"));
    }
    if !genes.without_text.is_empty() {
        lines.push(say!(
            language,
            "These have no text, and stay out of prompts until you write it:",
            "以下基因没有正文，补全之前不会进入提示词："
        ));
        let quoted = |id: &String| if id.contains(' ') { format!("'{id}'") } else { id.clone() };
        lines.extend(genes.without_text.iter().map(|id| format!("  ingrain rules edit {}", quoted(id))));
    }
    lines.join("\n")
}
