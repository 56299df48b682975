//! Predictions whose outcome arrives by itself: with the event, or as the end of a proposal.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::try_join_all;
use ingrain_agent::Agent;
use ingrain_evolve::{Stage, Step, Verdict};
use ingrain_model::Priority;
use ingrain_store::{Event, Job, JobError, Recorded};
use ingrain_text::say;
use serde_json::Value;

use super::Predictions;
use crate::log::{IMPORT_SUBJECT, plain};
use crate::{Comparison, EventType, Method, Result, SharedEvent};

const KINDS: [&str; 2] = [EventType::Prediction.as_str(), Step::KIND];

pub struct Scoring(pub Arc<Agent>);

#[async_trait]
impl Job for Scoring {
    fn name(&self) -> &str {
        "prediction_scoring"
    }

    fn kinds(&self) -> &[&'static str] {
        &KINDS
    }

    async fn catch_up(&self, events: &[Recorded<Value>]) -> Result<(), JobError> {
        // Imported ones need no model, and side by side they share a commit.
        let (imported, live): (Vec<_>, Vec<_>) =
            events.iter().partition(|event| event.subject.as_deref() == Some(IMPORT_SUBJECT));
        try_join_all(imported.into_iter().map(|event| self.score(event))).await?;
        for event in live {
            self.score(event).await?;
        }
        Ok(())
    }
}

impl Scoring {
    async fn score(&self, event: &Recorded<Value>) -> Result<()> {
        if let (Some(Step::Ended { stage, .. }), Some(proposal)) = (event.parse()?, &event.subject) {
            return self.score_proposal(proposal, stage).await;
        }
        let actual = &event.event["actual"];
        if !plain(actual).is_empty()
            && let Some(prediction) = SharedEvent::of(event.clone())
        {
            Predictions::of(&self.0).compare(&prediction, actual, Priority::Background).await?;
        }
        Ok(())
    }

    /// The outcome is worded here, since the proposal's own report may quote the owner.
    async fn score_proposal(&self, proposal: &str, stage: Stage) -> Result<()> {
        let events = || self.0.foundation.store.events().agent(self.0.name.as_str()).subject(proposal);
        let did_worse = |step: &Recorded<Step>| matches!(&step.event, Step::Tried { trial } if trial.verdict == Verdict::Worse);
        let language = self.0.settings.language;
        let outcome = match stage {
            Stage::Verified => {
                Some((true, say!(language, "it helped during its probation", "试用期内确有帮助")))
            }
            Stage::Reverted => Some((false, say!(language, "it was reverted", "已被撤回"))),
            Stage::Dropped if events().fetch::<Step>().await?.iter().any(did_worse) => {
                Some((false, say!(language, "it did worse in its trial", "试验中表现更差")))
            }
            _ => None,
        };
        let outcome =
            outcome.map(|(helped, actual)| (Comparison::by(Method::Proposal, helped), actual.into()));
        let expected = events().kinds(&[EventType::Prediction.as_str()]).fetch_raw().await?;
        if let Some(prediction) = expected.into_iter().find_map(SharedEvent::of) {
            Predictions::of(&self.0).settle(&prediction, outcome, Priority::Background).await?;
        }
        Ok(())
    }
}
