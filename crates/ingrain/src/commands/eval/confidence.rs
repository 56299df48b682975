use std::path::PathBuf;

use ingrain_confidence::Bin;
use ingrain_eval::Progress;
use ingrain_eval::confidence::{self, Answer, Figure, Report, Row, Setting};
use ingrain_eval::stream::Columns;
use ingrain_text::truncate;

use crate::context::{Context, table};

const DIAGRAM_WIDTH: f64 = 40.0;

#[derive(clap::Args)]
pub struct Confidence {
    /// Questions and their answers, as CSV, JSON lines or JSON
    file: PathBuf,
    /// The questions' column [default: question, input and the like]
    #[arg(long, value_name = "COLUMN")]
    input: Option<String>,
    /// The answers' column [default: answer, expected and the like]
    #[arg(long, value_name = "COLUMN")]
    expected: Option<String>,
    /// How many to ask
    #[arg(long, value_name = "N", default_value_t = 250, value_parser = clap::value_parser!(u16).range(2..))]
    questions: u16,
    /// Chooses the questions
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The most that a reply may take
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..))]
    reply_tokens: u32,
    /// Judge answers from the file, half of them another question's, as if another agent gave them
    #[arg(long)]
    supplied: bool,
    /// Keep the outcomes, to calibrate this model in your home
    #[arg(long)]
    calibrate: bool,
    /// provider/model or an alias [default: the configured one]
    #[arg(long)]
    model: Option<String>,
}

impl Confidence {
    pub async fn run(self, context: &Context, progress: Progress<'_>) -> anyhow::Result<()> {
        let items = Columns { input: self.input, expected: self.expected }.read(&self.file)?.items;
        let service = context.service().await?;
        let setting = Setting {
            model: &super::model(context, self.model).await?,
            questions: self.questions.into(),
            seed: self.seed,
            reply_tokens: self.reply_tokens,
            supplied: self.supplied,
        };
        let report = confidence::run(service, items, setting, progress).await?;
        if self.calibrate {
            let keyed = |Answer { question, outcome, .. }: &Answer| {
                (
                    format!("{} {:?} {}", report.model, outcome.author, truncate(question, 200)),
                    outcome.clone(),
                )
            };
            service
                .calibrate(context.agent_name(), &report.answers.iter().map(keyed).collect::<Vec<_>>())
                .await?;
        }
        Ok(context.report(&report, || describe(&report))?)
    }
}

fn describe(report: &Report) -> String {
    let Report { model, asked, right, rows, answers, tokens, .. } = report;
    let figure = |figure: Option<Figure>| {
        figure.map_or("-".to_owned(), |Figure { value, interval: [from, to] }| {
            format!("{value:.3} ({from:.2} to {to:.2})")
        })
    };
    let share = |share: Option<f64>| share.map_or("-".to_owned(), |share| format!("{:.0}%", share * 100.0));
    let row = |row: &Row| {
        let calls = format!("{:.1}", row.calls);
        [
            row.name.to_owned(),
            figure(row.auroc),
            figure(row.calibration_error),
            calls,
            share(row.right_unflagged),
            share(row.wrong_unflagged),
        ]
    };
    let bin = |bin: &Bin| {
        let place = |share: f64| (share * DIAGRAM_WIDTH).round() as usize;
        let mark = |at| {
            if at == place(bin.stated) {
                '|'
            } else if at < place(bin.right) {
                '#'
            } else {
                ' '
            }
        };
        [
            share(Some(bin.stated)),
            share(Some(bin.right)),
            bin.count.to_string(),
            (0..=place(1.0)).map(mark).collect(),
        ]
    };
    [
        format!("{model}: {asked} asked, {} estimated, {right} right, {tokens} tokens", answers.len()),
        table(
            ["", "AUROC", "CALIBRATION ERROR", "CALLS", "RIGHT, NO FLAG", "WRONG, NO FLAG"],
            rows.iter().map(row),
        ),
        table(
            ["STATED", "RIGHT", "ANSWERS", "AS NOW CALIBRATED: # RIGHT, | STATED"],
            rows.iter().take(1).flat_map(|row| &row.bins).map(bin),
        ),
    ]
    .join("\n\n")
}
