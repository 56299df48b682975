//! Reaching the agent: through its server or, where it lives in this home and none runs, directly.

use std::time::Duration;

use ingrain_remote::{Remote, RemoteError};
use ingrain_service::sidecar::RuleFiles;
use ingrain_service::{Caller, ErrorKind, Options, Service, ServiceError};
use ingrain_text::{Language, non_blank};
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::question::Question;
use crate::Attachment;

/// A server that keeps a hook waiting must show this often that it is alive, and within this time.
const PULSE: Duration = Duration::from_millis(800);
const LONGEST_REQUEST: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub enum Failure {
    /// The question itself is at fault.
    Rejected(String),
    Down(String),
    Slow,
    /// It was too slow a moment ago, and has not been asked.
    Resting,
}

impl Failure {
    pub fn cause(&self, language: Language) -> &str {
        match self {
            Self::Rejected(cause) | Self::Down(cause) => cause,
            Self::Slow | Self::Resting => language.pick("it did not answer in time", "它没有及时响应"),
        }
    }
}

impl From<ServiceError> for Failure {
    fn from(ServiceError { kind, message }: ServiceError) -> Self {
        if matches!(kind, ErrorKind::Invalid | ErrorKind::TooLarge) {
            Self::Rejected(message)
        } else {
            Self::Down(message)
        }
    }
}

impl From<RemoteError> for Failure {
    fn from(error: RemoteError) -> Self {
        match error {
            RemoteError::Refused { status: 400 | 413 | 422, message } => Self::Rejected(message),
            error => Self::Down(error.to_string()),
        }
    }
}

enum Way {
    Server(Remote),
    Unopened,
    Here(Service, Caller),
    Cut(Failure),
}

pub struct Link<'a> {
    options: &'a Options,
    attachment: &'a Attachment,
    way: Way,
}

impl<'a> Link<'a> {
    pub fn new(options: &'a Options, attachment: &'a Attachment, language: Language) -> Self {
        // Whatever else may listen on the usual port must get neither the token nor a prompt.
        let url = attachment.url.clone().or_else(|| options.home.live_url());
        let token = &attachment.tokens.relay_token;
        let way = match url.map(|url| Remote::new(&url, token, LONGEST_REQUEST, language)) {
            Some(Ok(remote)) => Way::Server(remote),
            Some(Err(error)) if attachment.url.is_some() => Way::Cut(error.into()),
            _ => Way::Unopened,
        };
        Self { options, attachment, way }
    }

    /// No more is asked through it.
    pub fn cut(&mut self, failure: Failure) {
        self.way = Way::Cut(failure);
    }

    pub async fn ask<Q: Question>(&mut self, question: &Q, patience: Duration) -> Result<Q::Answer, Failure> {
        timeout(patience, Box::pin(self.put(question))).await.unwrap_or(Err(Failure::Slow))
    }

    async fn put<Q: Question>(&mut self, question: &Q) -> Result<Q::Answer, Failure> {
        if let Way::Server(remote) = &self.way {
            let route = self.attachment.route(Q::ROUTE);
            let answer = tokio::select! {
                answer = remote.post(&route, question) => Some(answer),
                () = until_silent(remote) => None,
            };
            self.way = match answer {
                None => Way::Cut(Failure::Slow),
                // It has just stopped, or runs in a container, where its address means another.
                Some(Err(
                    RemoteError::Unreachable(_) | RemoteError::Refused { status: 401 | 404 | 405 | 501, .. },
                )) if self.attachment.url.is_none() => Way::Unopened,
                Some(answer) => return Ok(answer?),
            };
        }
        if matches!(self.way, Way::Unopened) {
            self.way = self.open().await.unwrap_or_else(|error| Way::Cut(Failure::Down(error.message)));
        }
        match &self.way {
            Way::Here(service, caller) => {
                Ok(question.clone().put(service, caller, &self.attachment.agent).await?)
            }
            Way::Cut(failure) => Err(failure.clone()),
            Way::Server(_) | Way::Unopened => Err(Failure::Slow),
        }
    }

    async fn open(&self) -> Result<Way, ServiceError> {
        let service = Service::open(self.options.clone()).await?;
        // A hook that was wired by hand has no token until a server has run.
        let caller = match non_blank(&self.attachment.tokens.relay_token) {
            Some(token) => service.authenticate(Some(&token)).await?,
            None => Caller::Owner,
        };
        Ok(Way::Here(service, caller))
    }

    pub async fn rule_files(&self) -> Option<RuleFiles> {
        let fetching = async {
            match &self.way {
                Way::Server(remote) => remote.get(&self.attachment.route("rule-files")).await.ok(),
                Way::Here(service, _) => service.rule_files(&self.attachment.agent).await.ok(),
                Way::Unopened | Way::Cut(_) => None,
            }
        };
        timeout(2 * PULSE, fetching).await.ok()?
    }

    pub async fn close(self) {
        if let Way::Here(service, _) = self.way {
            timeout(2 * PULSE, service.close()).await.ok();
        }
    }
}

/// Learning a correction may take seconds, so a server is waited for as long as it has a pulse.
async fn until_silent(remote: &Remote) {
    sleep(PULSE).await;
    while timeout(PULSE, remote.get::<Value>("/healthz")).await.is_ok() {
        sleep(PULSE).await;
    }
}
