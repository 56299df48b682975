use ingrain_awareness::{NewPrediction, Prediction, SelfModel, Status, TopicRecord};
use ingrain_service::{Caller, Service};
use ingrain_text::{Language, preview, say};
use serde_json::json;

use crate::context::{Context, note, table};

const LISTED: usize = 30;

#[derive(clap::Args)]
pub struct Predictions {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the latest predictions, then the self-model (the default)
    List {
        #[arg(long, default_value_t = LISTED)]
        limit: usize,
    },
    /// Record a prediction; all agents can read it
    Add {
        /// What it is about
        context: String,
        /// A number, a range, a date, yes or no, or a sentence
        #[arg(allow_hyphen_values = true)]
        predicted: String,
        /// What the self-model counts it under
        #[arg(long)]
        topic: Option<String>,
        /// The chance that it comes true, from 0 to 1
        #[arg(long)]
        confidence: Option<f64>,
        /// How far off a number may be, or a date in days
        #[arg(long)]
        tolerance: Option<f64>,
    },
    /// Say what happened; only the first time counts
    Verify {
        id: String,
        #[arg(allow_hyphen_values = true)]
        actual: String,
    },
}

impl Predictions {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let (service, agent) = (context.service().await?, context.agent().await?);
        let (name, language) = (agent.name.as_str(), service.language());
        match self.action.unwrap_or(Action::List { limit: LISTED }) {
            Action::List { limit } => {
                let (latest, model) =
                    (service.predictions(name, limit).await?, service.self_model(name).await?);
                if latest.is_empty() && !context.globals.json {
                    note(say!(
                        language,
                        "No predictions yet. `ingrain predictions add` records one.",
                        "还没有预测。可用 `ingrain predictions add` 记录。"
                    ));
                    return Ok(());
                }
                let text = || listing(&latest, service) + &self_model(&model, language);
                context.report(&json!({"predictions": latest, "self_model": model}), text)?;
            }
            Action::Add { context: about, predicted, topic, confidence, tolerance } => {
                let new = NewPrediction {
                    context: about,
                    predicted: predicted.into(),
                    topic,
                    confidence,
                    tolerance,
                };
                let id = service.predict(&Caller::Owner, name, &new).await?;
                context.report(&json!({"log_id": id}), || id)?;
            }
            Action::Verify { id, actual } => {
                let verified = service.verify_prediction(&Caller::Owner, &id, &actual.into()).await?;
                context
                    .report(&verified, || format!("{}\n{}", verified.error_analysis, verified.adjustment))?;
            }
        }
        Ok(())
    }
}

fn listing(predictions: &[Prediction], service: &Service) -> String {
    let language = service.language();
    let header = language.pick(
        ["ID", "MADE", "STATUS", "CONTEXT", "PREDICTED", "ACTUAL"],
        ["ID", "时间", "状态", "情境", "预测", "实际"],
    );
    let row = |it: &Prediction| {
        let status = match it.status {
            Status::Open => language.pick("open", "待验证"),
            Status::Right => language.pick("right", "正确"),
            Status::Wrong => language.pick("wrong", "错误"),
            Status::Void => language.pick("void", "作废"),
        };
        let actual = it.verification.as_ref().map(|verified| verified.actual.to_string()).unwrap_or_default();
        let [context, predicted, actual] =
            [&it.context, &it.predicted, actual.trim_matches('"')].map(|it| preview(it, 30));
        [it.id.to_string(), service.local_time(it.at), status.to_owned(), context, predicted, actual]
    };
    table(header, predictions.iter().map(row))
}

fn self_model(model: &SelfModel, language: Language) -> String {
    if model.topics.is_empty() {
        return String::new();
    }
    let header =
        language.pick(["TOPIC", "RIGHT", "HIT RATE", "TENDENCY"], ["主题", "正确", "命中率", "倾向"]);
    let row = |it: &TopicRecord| {
        let topic = if it.topic.is_empty() { language.pick("(all)", "（全部）") } else { &it.topic };
        let rate = format!("{:.0}%", it.hit_rate.unwrap_or_default() * 100.0);
        [topic.to_owned(), format!("{}/{}", it.right, it.verified), rate, it.tendency(language)]
    };
    format!(
        "\n\n{}",
        table(header, [&model.overall].into_iter().chain(model.topics.iter().take(LISTED)).map(row))
    )
}
