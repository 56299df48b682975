//! Whether confidence tells right answers from wrong ones, and means what it says.

mod report;

use std::collections::HashMap;

use ingrain_confidence::{Assessment, Claim, Effort, Outcome};
use ingrain_examples::gives_answer;
use ingrain_service::{DEFAULT_AGENT, ErrorKind, Service, ServiceError};
use ingrain_text::{fold, truncate};
use serde::Serialize;

pub use report::{Figure, Report, Row};

use crate::Progress;
use crate::scratch::{Faculties, Scratch};
use crate::stream::Item;

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub model: &'a str,
    pub questions: usize,
    pub seed: u64,
    pub reply_tokens: u32,
    /// Judge answers taken from the data, half of them wrong, in place of the model's own.
    pub supplied: bool,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub question: String,
    pub answer: String,
    /// Whether a chat would have estimated it at all.
    pub estimated_in_chat: bool,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub async fn run(
    service: &Service,
    mut items: Vec<Item>,
    setting: Setting<'_>,
    progress: Progress<'_>,
) -> Result<Report, ServiceError> {
    let mut random = fastrand::Rng::with_seed(setting.seed);
    random.shuffle(&mut items);
    let asked = &items[..setting.questions.min(items.len())];
    let faculties = Faculties { learning: false, memory: false };
    let scratch = Scratch::open(service, setting.model, faculties, "").await?.capped(setting.reply_tokens);
    let agent = scratch.service.agent(DEFAULT_AGENT).await?;
    let model = agent.persona().await?.model.clone();
    let info = agent.foundation.gateway.info(&model)?;
    let mut by_opening: HashMap<String, Vec<&Item>> = HashMap::new();
    items.iter().for_each(|item| by_opening.entry(opening(item)).or_default().push(item));

    let (mut answers, mut failure) = (Vec::new(), String::new());
    for (done, item) in asked.iter().enumerate() {
        progress("Estimating", done, asked.len());
        let (answer, assessment): (String, Option<Assessment>) = if setting.supplied {
            let alike = Some(&by_opening[&opening(item)]).filter(|alike| alike.len() > 1);
            let other =
                alike.and_then(|alike| random.choice(alike.iter().copied())).or(random.choice(&items));
            let answer = other.filter(|_| random.bool()).unwrap_or(item).expected[0].clone();
            let assessment = agent.check(&item.input, &answer, Effort::Full).await?;
            (answer, Some(assessment))
        } else {
            let report = scratch.estimated(&item.input).await?;
            (report.reply, report.record.confidence)
        };
        let right =
            item.expected.iter().any(|expected| gives_answer(&answer, expected) || holds(&answer, expected));
        match assessment.as_ref().and_then(|assessment| assessment.outcome(right, false)) {
            Some(outcome) => answers.push(Answer {
                estimated_in_chat: Claim::worth_estimating(&item.input, &answer, info.small && info.embedded)
                    .is_some(),
                question: item.input.clone(),
                answer,
                outcome,
            }),
            None => failure = assessment.map_or(failure, |assessment| assessment.suggestion),
        }
    }
    progress("Estimating", asked.len(), asked.len());
    let tokens = scratch.close().await?;
    if answers.is_empty() {
        return Err(ServiceError::new(ErrorKind::Model, format!("no answer could be estimated. {failure}")));
    }
    let present = service.estimator().calibration(&model).await?;
    Ok(Report::of(model, asked.len(), answers, &present, tokens))
}

/// A wrong answer comes from a question that opens alike, so that its kind does not give it away.
fn opening(item: &Item) -> String {
    let question = fold(&item.input);
    let telling = if question.starts_with("how ") { 2 } else { 1 };
    truncate(&question.split_whitespace().take(telling).collect::<Vec<_>>().join(" "), 12).to_owned()
}

/// A sentence may give a year among other figures, or a title without its marks.
fn holds(answer: &str, expected: &str) -> bool {
    let words = |text: &str| format!(" {} ", ingrain_search::terms(text).join(" "));
    let expected = words(expected);
    !expected.trim().is_empty() && words(answer).contains(&expected)
}
