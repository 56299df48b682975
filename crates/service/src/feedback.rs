//! Ratings and corrections of earlier turns. They are journalled first and learned from by a job,
//! so that one which was acknowledged is never lost.

use async_trait::async_trait;
use ingrain_agent::{Client, Input, MAX_MESSAGE_BYTES, Notice, TurnRecord, TurnRequest, paired};
use ingrain_evolve::{Feedback, Rating};
use ingrain_memory::Said;
use ingrain_store::{Entry, Event, Job, JobError, Recorded};
use ingrain_text::Origin;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{Caller, ErrorKind, Service, ServiceError};

/// Journalled with whatever a piece of feedback taught, so that it teaches once.
#[derive(Serialize, Deserialize)]
struct FeedbackLearned {}

impl Event for FeedbackLearned {
    const KIND: &'static str = "feedback_learned";
}

pub(crate) struct LearnFromFeedback {
    service: Service,
    agent: String,
    receipts: Mutex<Vec<Notice>>,
}

impl LearnFromFeedback {
    pub fn new(service: &Service, agent: &str) -> Self {
        Self { service: service.clone(), agent: agent.to_owned(), receipts: Mutex::default() }
    }

    async fn keep_example(&self, recorded: &Recorded<Value>) -> Result<(), ServiceError> {
        if let Ok(Some(Feedback { turn, expected: Some(expected), .. })) = recorded.parse()
            && recorded.origin == Origin::Owner
            && !expected.trim().is_empty()
        {
            let receipt = self.service.agent(&self.agent).await?.keep_example(&turn, &expected).await?;
            self.receipts.lock().push(receipt);
        }
        Ok(())
    }

    async fn learn(&self, recorded: &Recorded<Value>) -> Result<(), ServiceError> {
        let Ok(Feedback { turn, text: Some(text), rating, .. }) =
            serde_json::from_value(recorded.event.clone())
        else {
            return Ok(());
        };
        let subject = format!("feedback_{}", recorded.id);
        let events = || self.service.store().events().agent(&self.agent);
        if recorded.origin != Origin::Owner
            || text.trim().is_empty()
            || events().subject(&subject).count().await? > 0
        {
            return Ok(());
        }
        let record = events()
            .subject(&turn)
            .fetch::<TurnRecord>()
            .await?
            .pop()
            .map(|record| record.event)
            .unwrap_or_default();
        let history =
            paired(events().subject(&turn).fetch::<Said>().await?.into_iter().map(|said| said.event.message));
        let receipt = Entry::new(&self.agent, Origin::Agent, &FeedbackLearned {}).subject(&subject);
        // Words that come with praise are read like any other message: most teach nothing.
        let input =
            Input::Feedback { turn, text, certain: rating != Some(Rating::Up), receipt: Box::new(receipt) };
        let request = TurnRequest {
            project: record.project,
            client: Client { history: Some(history), ..Client::default() },
            ..TurnRequest::new(&record.channel, recorded.conversation.as_deref(), input)
        };
        let report =
            self.service.agent(&self.agent).await?.turn(&request, &|_| {}, &CancellationToken::new()).await?;
        self.receipts.lock().extend(report.notices);
        Ok(())
    }
}

#[async_trait]
impl Job for LearnFromFeedback {
    fn name(&self) -> &str {
        "feedback"
    }

    fn kinds(&self) -> &[&'static str] {
        &[Feedback::KIND]
    }

    async fn catch_up(&self, events: &[Recorded<Value>]) -> Result<(), JobError> {
        for event in events {
            self.keep_example(event).await?;
            self.learn(event).await?;
        }
        Ok(())
    }
}

impl Service {
    /// Returns the receipts, once the correction is in force. Only the owner's teaches.
    pub async fn feedback(
        &self,
        caller: &Caller,
        agent: &str,
        feedback: Feedback,
    ) -> Result<Vec<Notice>, ServiceError> {
        let agent = self.agent(agent).await?;
        let name = agent.name.as_str();
        let texts = || [&feedback.text, &feedback.expected].into_iter().flatten();
        if feedback.rating.is_none() && texts().all(|text| text.trim().is_empty()) {
            return Err(ServiceError::new(
                ErrorKind::Invalid,
                "feedback needs a `rating`, a `text` or an `expected` answer",
            ));
        }
        if texts().any(|text| text.len() > MAX_MESSAGE_BYTES) {
            return Err(ServiceError::new(ErrorKind::TooLarge, "feedback may hold 1 MiB at most"));
        }
        let Some(turn) =
            self.store().events().agent(name).subject(&feedback.turn).fetch::<TurnRecord>().await?.pop()
        else {
            let turn = ingrain_text::preview(&feedback.turn, 80);
            return Err(ServiceError::new(
                ErrorKind::NotFound,
                format!("`{name}` has no turn `{turn}`; take the id from a reply's `ingrain.turn`"),
            ));
        };
        let entry = Entry::new(name, caller.speaker(None), &feedback).subject(&feedback.turn);
        self.store().append(vec![entry.conversation(&turn.conversation.unwrap_or_default())]).await?;
        self.learn_from_feedback(name).await
    }

    pub(crate) async fn learn_from_feedback(&self, agent: &str) -> Result<Vec<Notice>, ServiceError> {
        let job = LearnFromFeedback::new(self, agent);
        self.store().run_job(agent, &job).await?;
        Ok(job.receipts.into_inner())
    }
}
