use std::path::PathBuf;

use anyhow::Context as _;
use ingrain_drive::{Course, Tuning, simulate};
use ingrain_text::{decode, say};

use super::plot;
use crate::context::{Context, table};

#[derive(clap::Args)]
pub struct Simulate {
    #[arg(long, default_value_t = 14, value_parser = clap::value_parser!(u16).range(1..=365))]
    days: u16,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Try this file in place of the agent's needs.toml
    #[arg(long, value_name = "FILE")]
    needs: Option<PathBuf>,
    /// Also write the plot to this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Simulate {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let (language, drive) = (service.language(), service.drive(context.agent_name()).await?);
        let tuning = match &self.needs {
            Some(file) => {
                let bytes = std::fs::read(file).with_context(|| file.display().to_string())?;
                decode(&bytes)
                    .and_then(|text| Tuning::parse(&text))
                    .map_err(|problem| problem.in_file(file.display()))?
                    .into()
            }
            None => drive.tuning.clone(),
        };
        let simulation =
            simulate(&tuning, drive.needs().await?, &drive.zone, service.store().now(), self.days, self.seed);
        if let Some(file) = &self.svg {
            std::fs::write(file, plot::svg(&simulation, language))
                .with_context(|| file.display().to_string())?;
        }
        let header = language.pick(
            ["NEED", "SATISFACTION, 0.5 TO 3", "MEAN", "ACTIONS", "HOURS AT 0.5"],
            ["需求", "满足度（0.5 到 3）", "平均", "行动数", "处于 0.5 的小时数"],
        );
        let row = |(name, course): (&String, &Course)| {
            let Course { mean, actions, hours_at_floor, satisfaction, .. } = course;
            [
                name.clone(),
                plot::sparkline(satisfaction),
                format!("{mean:.2}"),
                actions.to_string(),
                format!("{hours_at_floor:.1}"),
            ]
        };
        let total = say!(
            language,
            "{} days, {} cycles, {} actions, as if every action were eligible and were done.",
            "共 {} 天、{} 次循环、{} 项行动，假定每项行动都符合条件且都完成。",
            simulation.days,
            simulation.cycles,
            simulation.actions
        );
        Ok(context.report(&simulation, || {
            format!("{}\n{total}", table(header, simulation.needs.iter().map(row)))
        })?)
    }
}
