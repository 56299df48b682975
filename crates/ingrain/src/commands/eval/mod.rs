mod confidence;
mod preferences;
mod stream;

use std::path::PathBuf;

use ingrain_eval::{memory, recall};
use ingrain_model::Progress;

use crate::context::{Context, table};

#[derive(clap::Subcommand)]
pub enum Eval {
    /// Whether preferences stated once are kept in new conversations
    Preferences(preferences::Preferences),
    /// Whether answers improve with feedback, on your own inputs and expected answers
    Stream(stream::Stream),
    /// Whether confidence tells right answers from wrong ones, and means what it says
    Confidence(confidence::Confidence),
    /// Whether search finds the evidence for questions, beside plain BM25
    Recall {
        /// In the layout of LoCoMo or of SQuAD
        file: PathBuf,
    },
    /// Whether something mentioned once shapes a later answer, with memory and without
    Memory {
        /// In the layout of PrefEval's mcq_options
        folder: PathBuf,
        /// How many questions to ask
        #[arg(long, default_value_t = 60)]
        sample: u16,
        /// provider/model or an alias [default: the configured one]
        #[arg(long)]
        model: Option<String>,
    },
}

impl Eval {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let progress =
            |task: &str, done: usize, total: usize| context.bars.report(task, done as u64, total as u64);
        match self {
            Self::Preferences(command) => command.run(context, &progress).await?,
            Self::Stream(command) => command.run(context, &progress).await?,
            Self::Confidence(command) => command.run(context, &progress).await?,
            Self::Recall { file } => {
                let rows = recall::run(service, &file, &progress).await?;
                let row = |row: &recall::Row| {
                    [
                        row.measure.into(),
                        row.part.into(),
                        row.questions.to_string(),
                        format!("{:.1}", row.ingrain),
                        format!("{:.1}", row.bm25),
                    ]
                };
                context.report(&rows, || {
                    table(["MEASURE", "PART", "QUESTIONS", "INGRAIN", "BM25"], rows.iter().map(row))
                })?;
            }
            Self::Memory { folder, sample, model: asked } => {
                let report =
                    memory::run(service, &folder, &model(context, asked).await?, sample.into(), &progress)
                        .await?;
                let row = [report.right_with_memory, report.right_without, report.recalled]
                    .map(|count| format!("{count} of {}", report.questions));
                context.report(&report, || {
                    format!(
                        "{}\n{}",
                        report.model,
                        table(["RIGHT WITH MEMORY", "RIGHT WITHOUT", "RECALLED"], [row])
                    )
                })?;
            }
        }
        Ok(())
    }
}

/// The one asked for, the named agent's, or the configuration's. No agent is touched unless named.
async fn model(context: &Context, asked: Option<String>) -> anyhow::Result<String> {
    Ok(match (asked, &context.globals.agent) {
        (Some(model), _) => model,
        (None, Some(_)) => context.agent().await?.persona().await?.model.clone(),
        (None, None) => context.service().await?.config().model.clone(),
    })
}
