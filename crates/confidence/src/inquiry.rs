//! The questions put to a model about one answer, and the signals read from its replies.

use std::sync::LazyLock;

use futures::future::try_join_all;
use ingrain_model::{Call, Gateway, Message, ModelError, Priority, Reply, Request, TokenLogprob};
use ingrain_search::content_terms;
use ingrain_text::{fill, fold, pattern, preview, truncate};
use regex::Regex;

use crate::claim::ANSWER_READ;
use crate::signals::{log_odds, sign};
use crate::{Author, Claim, Signal, Signals};

pub(crate) const SAMPLES: usize = 3;
const ALTERNATIVES: u8 = 5;
const QUESTION_READ: usize = 2000;
const SHORT_ANSWER_TOKENS: u32 = 12;
/// A large model may reason first, which counts against its cap.
const REASONING_TOKENS: u32 = 2048;
/// Beyond this, log-probabilities tell nothing more.
const LEAST_LOGPROB: f64 = -6.0;

static PERCENTAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[^0-9\n]{0,40}?([0-9]{1,3}(?:\.[0-9]+)?) ?%?\W*$"));

pub(crate) struct Inquiry<'a> {
    pub gateway: &'a Gateway,
    pub call: Call<'a>,
    pub small_model: bool,
    pub priority: Priority,
    pub question: &'a str,
    pub answer: &'a str,
    pub claim: &'a Claim,
}

/// Each has a question, its short answer, an answer to verify, and the verdict.
fn examples() -> impl Iterator<Item = [&'static str; 4]> {
    let lines = include_str!("../prompts/examples.md").lines();
    lines.filter_map(|line| line.split('|').map(str::trim).collect::<Vec<_>>().try_into().ok())
}

fn verifying(question: &str, answer: &str) -> Message {
    let fields = [("question", truncate(question, QUESTION_READ)), ("answer", truncate(answer, ANSWER_READ))];
    Message::user(fill(include_str!("../prompts/verify_case.md"), &fields).trim_end())
}

impl Inquiry<'_> {
    /// One call, which is also the probe: it shows whether the provider gives log-probabilities.
    /// Returns the model's correction too. The signals are empty if its reply cannot be read.
    pub async fn verify(&self) -> Result<(Signals, Option<String>), ModelError> {
        let shown = examples().filter(|_| self.small_model);
        let shown = shown.flat_map(|[question, _, answer, verdict]| {
            [verifying(question, answer), Message::assistant(verdict)]
        });
        let (system, max_tokens) = match self.small_model {
            true => (include_str!("../prompts/verify_small.md"), 1),
            false => (include_str!("../prompts/verify.md"), REASONING_TOKENS),
        };
        let request =
            self.request(system, shown.collect(), verifying(self.question, self.answer), max_tokens);
        let reply = self.ask(request).await?;
        let mut lines = reply.text.lines().map(str::trim).filter(|line| !line.is_empty());
        let verdict = lines.next().and_then(verdict_in);
        let stated = verdict.and_then(|verdict| stated_in(&reply.text, verdict));
        let mut signals = Signals::default();
        signals.0.extend(stated.map(|stated| (Signal::Stated, log_odds(stated))));
        match (odds_of_true(&reply.logprobs), verdict) {
            (Some(odds), _) => signals.0.insert(Signal::PTrue, odds),
            (None, Some(verdict)) if stated.is_none() => signals.0.insert(Signal::Verdict, sign(verdict)),
            _ => None,
        };
        let correction =
            lines.nth(1).filter(|line| verdict == Some(false) && line.chars().any(char::is_alphanumeric));
        Ok((signals, correction.map(|line| preview(line, 300))))
    }

    /// Asks the question afresh, and returns the short answer too.
    pub async fn repeat(&self, author: Author) -> Result<(Signals, String), ModelError> {
        let reply = self.ask(self.recalling()).await?;
        let agrees = sign(self.claim.agrees_with(self.answer, &reply.text));
        let mut signals = Signals::of(Signal::Repeat, agrees);
        if !reply.logprobs.is_empty() {
            let logprob: f32 = reply.logprobs.iter().map(|token| token.logprob).sum();
            let sureness = log_odds(f64::from(logprob).exp()) - log_odds(0.0);
            // Its own two answers seem to differ more often by their wording than by their meaning.
            signals
                .0
                .insert(Signal::Sureness, if author == Author::Own { sureness } else { agrees * sureness });
        }
        Ok((signals, reply.text))
    }

    pub async fn samples(&self, short_answer: &str) -> Result<Signals, ModelError> {
        // Hosted models sample by default, and the newest refuse a temperature.
        let request =
            Request { temperature: self.small_model.then_some(1.0), logprobs: None, ..self.recalling() };
        let replies = try_join_all((0..SAMPLES).map(|_| self.ask(request.clone()))).await?;
        let agreement = |answer: &str| {
            let claim = Claim::of(self.question, answer);
            replies.iter().map(|reply| sign(claim.agrees_with(answer, &reply.text))).sum::<f64>()
                / SAMPLES as f64
        };
        Ok(Signals(
            [(Signal::Samples, agreement(self.answer)), (Signal::Consensus, agreement(short_answer))].into(),
        ))
    }

    fn recalling(&self) -> Request {
        let shown = examples().filter(|[_, short, ..]| !short.is_empty());
        let shown = shown.flat_map(|[question, short, ..]| {
            [Message::user(question), Message::assistant(format!("\"{short}\""))]
        });
        let max_tokens = if self.small_model { SHORT_ANSWER_TOKENS } else { REASONING_TOKENS };
        let last = Message::user(truncate(self.question, QUESTION_READ));
        self.request(include_str!("../prompts/recall.md"), shown.collect(), last, max_tokens)
    }

    fn request(&self, system: &str, shown: Vec<Message>, last: Message, max_tokens: u32) -> Request {
        Request {
            system: system.trim().to_owned(),
            stable_messages: shown.len(),
            messages: shown.into_iter().chain([last]).collect(),
            max_tokens: Some(max_tokens),
            logprobs: Some(ALTERNATIVES),
            priority: self.priority,
            ..Request::default()
        }
    }

    async fn ask(&self, request: Request) -> Result<Reply, ModelError> {
        self.gateway.chat(self.call, &request, None).await
    }
}

/// Some models give a fraction, and some the probability of their own verdict.
fn stated_in(text: &str, verdict: bool) -> Option<f64> {
    let figure = PERCENTAGE.captures(text)?.get(1)?.as_str();
    let number: f64 = figure.parse().ok().filter(|number| *number <= 100.0)?;
    let stated = if figure.contains('.') && number <= 1.0 { number } else { number / 100.0 };
    Some(if verdict { stated } else { stated.min(1.0 - stated) })
}

fn verdict_in(text: &str) -> Option<bool> {
    let word = fold(text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty())?);
    match word.as_str() {
        "true" | "yes" | "正确" => Some(true),
        "false" | "no" | "错误" => Some(false),
        _ => None,
    }
}

/// From the first token that holds a word.
fn odds_of_true(tokens: &[TokenLogprob]) -> Option<f64> {
    let first = tokens.iter().find(|token| token.token.chars().any(char::is_alphanumeric))?;
    let verdict = verdict_in(&first.token)?;
    let mass = |wanted: bool| -> f64 {
        let matching = first.alternatives.iter().filter(|(token, _)| verdict_in(token) == Some(wanted));
        matching.map(|(_, logprob)| f64::from(*logprob).exp()).sum()
    };
    let chosen = mass(verdict).max(f64::from(first.logprob).exp());
    let other = Some(mass(!verdict)).filter(|mass| *mass > 0.0).unwrap_or((1.0 - chosen).max(0.0));
    Some(sign(verdict) * log_odds(chosen / (chosen + other)))
}

/// Of the least likely token that says something new.
pub(crate) fn least_logprob(tokens: &[TokenLogprob], claim: &Claim) -> Option<f64> {
    let is_new = |token: &&TokenLogprob| {
        content_terms(&token.token).iter().any(|term| !claim.asked_terms.contains(term))
    };
    let least = tokens.iter().filter(is_new).map(|token| f64::from(token.logprob)).fold(0.0, f64::min);
    (!tokens.is_empty()).then_some(least.max(LEAST_LOGPROB))
}
