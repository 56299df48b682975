//! Gathers signals, the cheapest first, until the verdict is clear.

use std::collections::HashMap;
use std::sync::Arc;

use ingrain_model::{Call, Gateway, ModelError, Priority, TokenLogprob};
use ingrain_store::{Store, StoreError};
use ingrain_text::Language;
use tokio::sync::Mutex;

use crate::evidence::{Finding, weigh};
use crate::inquiry::{Inquiry, least_logprob};
use crate::{Assessment, Author, Calibration, Claim, Outcome, PredictionOutcome, Signal, Signals};

/// The latest outcomes count, since a hosted model changes behind its name.
const OUTCOMES_KEPT: usize = 3000;
const PREDICTIONS_KEPT: usize = 300;

pub struct Case<'a> {
    pub agent: &'a str,
    pub model: &'a str,
    /// Asked in place of `model` in a chat, until that is calibrated.
    pub light_model: &'a str,
    pub question: &'a str,
    pub answer: &'a str,
    pub author: Author,
    /// Of the answer as it was written, where known.
    pub logprobs: &'a [TokenLogprob],
    /// Memories, tool results and the owner's own words.
    pub evidence: &'a [String],
    pub priority: Priority,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A reply is waiting, so an uncalibrated model gets one call.
    Chat,
    /// The estimate was asked for.
    Check,
    /// Every signal, in doubt or not, for fitting.
    Full,
}

pub struct Estimator {
    store: Store,
    gateway: Gateway,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    last_event: i64,
    /// Oldest first, each with its subject.
    outcomes: Vec<(Option<String>, Outcome)>,
    by_model: HashMap<String, Arc<Calibration>>,
}

impl Estimator {
    pub fn new(store: Store, gateway: Gateway) -> Self {
        // One model's signals would be read with another's calibration.
        Self { store, gateway: gateway.without_fallback(), known: Mutex::default() }
    }

    /// The shared one, moved by the agent's own predictions.
    pub async fn calibration_for(&self, agent: &str, model: &str) -> Result<Arc<Calibration>, StoreError> {
        let shared = self.calibration(model).await?;
        let latest = self.store.events().agent(agent).newest_first().limit(PREDICTIONS_KEPT);
        let own = latest.fetch::<PredictionOutcome>().await?.into_iter().map(|recorded| recorded.event.0);
        let own: Vec<Outcome> = own.filter(|outcome| outcome.model == model).collect();
        Ok(if own.is_empty() { shared } else { Arc::new(shared.with(own)) })
    }

    /// From what the owner has judged or measured, and so shared by all the agents that use `model`.
    pub async fn calibration(&self, model: &str) -> Result<Arc<Calibration>, StoreError> {
        let known = &mut *self.known.lock().await;
        let new = self.store.events().after(known.last_event).newest_first().limit(OUTCOMES_KEPT);
        for recorded in new.fetch::<Outcome>().await?.into_iter().rev() {
            known.last_event = recorded.id;
            known.by_model.clear();
            known.outcomes.retain(|(subject, _)| subject.is_none() || *subject != recorded.subject);
            known.outcomes.push((recorded.subject, recorded.event));
        }
        known.outcomes.drain(..known.outcomes.len().saturating_sub(OUTCOMES_KEPT));
        let outcomes =
            known.outcomes.iter().map(|(_, outcome)| outcome).filter(|outcome| outcome.model == model);
        let fresh = || Arc::new(Calibration::new(model, outcomes.cloned().collect()));
        Ok(known.by_model.entry(model.to_owned()).or_insert_with(fresh).clone())
    }

    /// A model that fails, or whose verdict cannot be read, gives an assessment with no confidence.
    pub async fn assess(
        &self,
        case: &Case<'_>,
        claim: &Claim,
        effort: Effort,
    ) -> Result<Assessment, StoreError> {
        let language = Language::of(case.question);
        let sparing =
            effort == Effort::Chat && !self.calibration(case.model).await?.knows(case.author, Signal::Repeat);
        let model = if sparing { case.light_model } else { case.model };
        let calibration = self.calibration_for(case.agent, model).await?;
        let mut assessment =
            Assessment { model: model.to_owned(), author: case.author, ..Assessment::default() };
        (assessment.signals, assessment.correction) = match weigh(claim, case.question, case.evidence) {
            Some(Finding::Supports) => (Signals::of(Signal::Support, 1.0), None),
            Some(Finding::Contradicts(statement)) => (Signals::of(Signal::Support, -1.0), Some(statement)),
            // No model knows the owner's affairs, but for what it was shown.
            None if claim.is_private() => (Signals::of(Signal::Support, -0.5), None),
            None => {
                match self.inquire(case, claim, model, (!sparing).then_some((&calibration, effort))).await {
                    Ok(found) => found,
                    Err(error) => return Ok(assessment.failed(&error.to_string(), language)),
                }
            }
        };
        let estimate = calibration.estimate(case.author, &assessment.signals);
        Ok(assessment.flagged(estimate, claim, language, effort == Effort::Chat))
    }

    /// Without `further`, one call.
    async fn inquire(
        &self,
        case: &Case<'_>,
        claim: &Claim,
        model: &str,
        further: Option<(&Calibration, Effort)>,
    ) -> Result<(Signals, Option<String>), ModelError> {
        let info = self.gateway.info(model)?;
        let inquiry = Inquiry {
            gateway: &self.gateway,
            call: Call { agent: case.agent, model, purpose: "confidence" },
            small_model: info.small,
            priority: case.priority,
            question: case.question,
            answer: case.answer,
            claim,
        };
        let (mut signals, correction) = inquiry.verify().await?;
        if signals.0.is_empty() {
            return Err(ModelError::Malformed(format!("{model} gave no verdict that could be read")));
        }
        let Some((calibration, effort)) = further else { return Ok((signals, correction)) };
        // With guessed weights, more signals would only blur a large model's own verdict.
        if effort == Effort::Check && !info.small && !calibration.knows(case.author, Signal::Repeat) {
            return Ok((signals, correction));
        }
        signals.0.extend(least_logprob(case.logprobs, claim).map(|least| (Signal::Tokens, least)));
        let (repeated, short_answer) = inquiry.repeat(case.author).await?;
        signals.0.extend(repeated.0);
        if effort == Effort::Full || calibration.is_in_doubt(case.author, &signals) {
            signals.0.extend(inquiry.samples(&short_answer).await?.0);
        }
        Ok((signals, correction))
    }
}
