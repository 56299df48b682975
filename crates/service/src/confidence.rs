//! Estimates on request, and learning from what the owner says of flagged and unflagged replies.

use async_trait::async_trait;
use ingrain_agent::{Corrected, MAX_MESSAGE_BYTES, TurnRecord};
use ingrain_confidence::{Assessment, Effort, Estimator, Outcome, Reliability};
use ingrain_evolve::{Feedback, Rating};
use ingrain_examples::gives_answer;
use ingrain_memory::{RuleTaught, Said};
use ingrain_store::{Entry, Event, Job, JobError, Recorded, Store, StoreError};
use ingrain_text::{Origin, say};
use serde_json::Value;

use crate::{ErrorKind, Service, ServiceError};

impl Service {
    /// The chance that `answer`, whoever gave it, is right.
    pub async fn check(&self, agent: &str, question: &str, answer: &str) -> Result<Assessment, ServiceError> {
        for (name, text) in [("question", question), ("answer", answer)] {
            if text.trim().is_empty() {
                return Err(ServiceError::new(
                    ErrorKind::Invalid,
                    say!(self.language(), "the {name} is empty", "{name} 不能为空"),
                ));
            }
            if text.len() > MAX_MESSAGE_BYTES {
                return Err(ServiceError::new(
                    ErrorKind::TooLarge,
                    say!(self.language(), "the {name} may hold 1 MiB at most", "{name} 最多 1 MiB"),
                ));
            }
        }
        Ok(self.agent(agent).await?.check(question, answer, Effort::Check).await?)
    }

    pub fn estimator(&self) -> &Estimator {
        &self.0.foundation.estimator
    }

    /// Of the agent's model or, while that has no outcomes, of the light one that estimates for it.
    pub async fn calibration(&self, agent: &str) -> Result<Reliability, ServiceError> {
        let (agent, estimator) = (self.agent(agent).await?, self.estimator());
        let name = agent.name.as_str();
        let own = estimator.calibration_for(name, &agent.persona().await?.model).await?.reliability();
        if own.outcomes > 0 {
            return Ok(own);
        }
        let light = self.0.foundation.gateway.resolve(&agent.light_model().await?)?;
        Ok(estimator.calibration_for(name, &light).await?.reliability())
    }

    /// Each outcome comes with its subject, so that measuring a question again does not count it twice.
    pub async fn calibrate(&self, agent: &str, outcomes: &[(String, Outcome)]) -> Result<(), ServiceError> {
        let agent = self.agent(agent).await?;
        let entry = |(subject, outcome): &(String, Outcome)| {
            Entry::new(agent.name.as_str(), Origin::Agent, outcome).subject(subject)
        };
        self.store().append(outcomes.iter().map(entry).collect()).await?;
        Ok(())
    }
}

pub(crate) struct Calibrate(pub Store);

impl Calibrate {
    async fn outcome_of(&self, heard: &Recorded<Value>, turn: &str) -> Result<Option<Outcome>, StoreError> {
        let events = || self.0.events().agent(&heard.agent);
        let record = events().subject(turn).fetch::<TurnRecord>().await?.pop();
        let Some(assessment) = record.and_then(|record| record.event.confidence) else { return Ok(None) };
        Ok(match heard.parse()? {
            Some(Feedback { expected: Some(expected), .. }) => {
                let reply = events().subject(turn).fetch::<Said>().await?.pop();
                reply.and_then(|reply| {
                    assessment.outcome(gives_answer(reply.event.message.text(), &expected), false)
                })
            }
            // Words that come with a low rating are mostly about the manner, not the facts.
            Some(
                Feedback { rating: Some(Rating::Down), text: Some(_), .. } | Feedback { rating: None, .. },
            ) => None,
            Some(Feedback { rating, .. }) => assessment.outcome(rating == Some(Rating::Up), true),
            None => {
                // A rule is journalled together with the correction that taught it.
                let taught_rule =
                    events().kinds(&[RuleTaught::KIND]).after(heard.id).before(heard.id + 3).count().await?;
                assessment.outcome(false, true).filter(|_| taught_rule == 0)
            }
        })
    }
}

#[async_trait]
impl Job for Calibrate {
    fn name(&self) -> &str {
        "calibration"
    }

    fn kinds(&self) -> &[&'static str] {
        &[Feedback::KIND, Corrected::KIND]
    }

    async fn catch_up(&self, events: &[Recorded<Value>]) -> Result<(), JobError> {
        for heard in events.iter().filter(|heard| heard.origin == Origin::Owner) {
            if let Some(turn) = &heard.subject
                && let Some(outcome) = self.outcome_of(heard, turn).await?
            {
                self.0.append(vec![Entry::new(&heard.agent, Origin::Agent, &outcome).subject(turn)]).await?;
            }
        }
        Ok(())
    }
}
