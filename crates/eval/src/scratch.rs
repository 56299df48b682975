//! A throwaway home with the owner's models, and nothing else of theirs.

use ingrain_agent::{Input, TurnReport, TurnRequest};
use ingrain_confidence::Effort;
use ingrain_identity::starter_soul;
use ingrain_service::{DEFAULT_AGENT, ErrorKind, Home, Service, ServiceError};
use ingrain_text::Language;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

/// Long enough for any answer that a data set asks for, and it bounds the run's time.
const REPLY_TOKENS: u32 = 256;

#[derive(Clone, Copy)]
pub(crate) struct Faculties {
    pub learning: bool,
    pub memory: bool,
}

pub(crate) struct Scratch {
    pub service: Service,
    reply_tokens: u32,
    _folder: TempDir,
}

impl Scratch {
    /// The default identity, followed by `soul`.
    pub async fn open(
        owners: &Service,
        model: &str,
        faculties: Faculties,
        soul: &str,
    ) -> Result<Self, ServiceError> {
        let failed =
            |error| ServiceError::new(ErrorKind::Internal, format!("cannot make a scratch home: {error}"));
        let folder = TempDir::with_prefix("ingrain-eval-").map_err(failed)?;
        let agent = folder.path().join("agents").join(DEFAULT_AGENT);
        // A measurement must not reach out to the web, or wait for an approval.
        let soul = format!(
            "---\ndenied_tools: [web_fetch]\n---\n{}\n{soul}",
            starter_soul("Ingrain", Language::En, None)
        );
        std::fs::create_dir_all(&agent)
            .and_then(|()| std::fs::write(agent.join("SOUL.md"), soul))
            .map_err(failed)?;

        let mut options = owners.scratch_options(Home::at(folder.path()));
        if let Some(config) = &mut options.config {
            config.model = model.to_owned();
            config.fallback.clear();
            let own = config.agents.entry(DEFAULT_AGENT.to_owned()).or_default();
            (own.learning, own.memory, own.confidence) = (faculties.learning, faculties.memory, false);
        }
        Ok(Self { service: Service::open(options).await?, reply_tokens: REPLY_TOKENS, _folder: folder })
    }

    pub fn capped(self, reply_tokens: u32) -> Self {
        Self { reply_tokens, ..self }
    }

    /// Without a conversation, in a new one.
    pub async fn say(&self, conversation: Option<&str>, text: &str) -> Result<TurnReport, ServiceError> {
        self.turn(TurnRequest::new("eval", conversation, Input::Message(text.to_owned()))).await
    }

    /// With every signal of confidence, and no tool to look the answer up.
    pub async fn estimated(&self, question: &str) -> Result<TurnReport, ServiceError> {
        let mut request = TurnRequest::new("eval", None, Input::Message(question.to_owned()));
        (request.confidence, request.client.forbid_calls) = (Effort::Full, true);
        self.turn(request).await
    }

    async fn turn(&self, mut request: TurnRequest) -> Result<TurnReport, ServiceError> {
        request.client.max_tokens = Some(self.reply_tokens);
        Ok(self
            .service
            .agent(DEFAULT_AGENT)
            .await?
            .turn(&request, &|_| {}, &CancellationToken::new())
            .await?)
    }

    /// Ends the run, and returns the tokens that it spent.
    pub async fn close(self) -> Result<u64, ServiceError> {
        let usage = self.service.usage(None, jiff::Timestamp::MIN).await?;
        self.service.close().await;
        Ok(usage.iter().map(|line| line.usage.total()).sum())
    }
}
