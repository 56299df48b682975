use std::sync::Arc;

use async_trait::async_trait;
use ingrain_text::complain;
use parking_lot::Mutex;

use super::ProviderKind;
use super::account::{Account, Connection};
use super::ask::Asking;
use super::failure::Failure;
use super::quirks::Quirks;
use super::read::{self, Draft};
use crate::{ChatModel, DeltaSink, ModelError, ModelInfo, Reply, Request};

/// A count below this is a server's placeholder, not a window.
const SMALLEST_WINDOW: u64 = 1000;

pub struct HostedModel {
    account: Arc<Account>,
    /// As the provider knows it.
    model: String,
    /// `provider/model`.
    name: String,
    quirks: Mutex<Quirks>,
}

impl HostedModel {
    pub fn new(account: Arc<Account>, model: &str) -> Self {
        let quirks = Mutex::new(Quirks::guess(account.settings.kind, model));
        Self { name: format!("{}/{model}", account.name), model: model.to_owned(), account, quirks }
    }

    async fn attempt(
        &self,
        connection: &Connection,
        request: &Request,
        quirks: Quirks,
        deltas: Option<DeltaSink<'_>>,
    ) -> Result<Reply, Failure> {
        let settings = &self.account.settings;
        let question =
            Asking { settings, model: &self.model, name: &self.name, quirks, request }.put(connection);
        let mut draft = Draft::new(deltas);
        if deltas.is_some() || quirks.always_stream {
            read::streamed(connection, question, settings.kind, &mut draft).await?;
        } else {
            read::whole(connection, question, &mut draft).await?;
        }
        draft.into_reply(&self.name)
    }

    /// Ollama drops the oldest messages of a prompt that is too long, and says nothing.
    fn cut_prompt_warning(&self, request: &Request, read: u64) -> Option<String> {
        let suspect = self.account.settings.kind == ProviderKind::OpenAiCompatible && read >= SMALLEST_WINDOW;
        (suspect && read < request.estimated_tokens() as u64 / 2).then(|| {
            complain!("{} read less than half of the prompt, so its server seems to cut long ones. Widen the server's \
                 window (for Ollama, OLLAMA_CONTEXT_LENGTH) and set `context` of [providers.{}] to match.", "{} 读取的提示词不足一半，服务端似乎截断了长提示词。请调大服务端的窗口（Ollama 用 OLLAMA_CONTEXT_LENGTH），并把 [providers.{}] 的 `context` 设为相同的值。",
                self.name, self.account.name
            )
        })
    }
}

#[async_trait]
impl ChatModel for HostedModel {
    fn info(&self) -> ModelInfo {
        let settings = &self.account.settings;
        ModelInfo {
            context: settings.window(),
            embedded: false,
            small: settings.small,
            reads_images: settings.images.unwrap_or(settings.kind != crate::ProviderKind::OpenAiCompatible),
        }
    }

    async fn chat(&self, request: &Request, deltas: Option<DeltaSink<'_>>) -> Result<Reply, ModelError> {
        let connection = self.account.connection()?;
        let known = *self.quirks.lock();
        let mut quirks = known;
        let mut reply = loop {
            let failure = match self.attempt(connection, request, quirks, deltas).await {
                Ok(reply) => break reply,
                Err(failure) => failure,
            };
            let next = failure.complaint().and_then(|complaint| quirks.after_refusal(complaint, request));
            quirks = next.ok_or_else(|| failure.explain(&self.account, &self.name))?;
            tracing::debug!(model = self.name, ?quirks, "asking again in another way");
        };
        let reasoned = reply.reasoning.is_some();
        if quirks != known || reasoned && !known.thinks {
            *self.quirks.lock() = quirks.confirmed(reasoned);
        }
        reply.warnings.extend(self.cut_prompt_warning(request, reply.usage.input));
        Ok(reply)
    }
}
