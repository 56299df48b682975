//! The one way to a model: names, retries, fallbacks, structured output and the meter.

mod meter;
mod names;
mod retries;
mod structured;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ingrain_text::complain;
pub use meter::{Call, Meter, Unmetered};
use names::{Named, Names};
pub use retries::Retries;
use retries::{Attempts, RetryingEmbedder};
use tokio::time::Instant;

use crate::{Delta, DeltaSink, Embedder, ModelError, ModelInfo, Priority, Provider, Reply, Request};

#[derive(Clone)]
pub struct Gateway {
    names: Arc<Names>,
    fallback: Arc<[String]>,
    meter: Arc<dyn Meter>,
    retries: Retries,
}

impl Gateway {
    pub fn new(
        providers: BTreeMap<String, Arc<dyn Provider>>,
        aliases: BTreeMap<String, String>,
        fallback: Vec<String>,
        meter: Arc<dyn Meter>,
    ) -> Self {
        let names = Arc::new(Names { providers, aliases });
        Self { names, fallback: fallback.into(), meter, retries: Retries::default() }
    }

    pub fn with_retries(self, retries: Retries) -> Self {
        Self { retries, ..self }
    }

    pub fn without_fallback(self) -> Self {
        Self { fallback: Arc::default(), ..self }
    }

    /// The `provider/model` that an alias or a name stands for.
    pub fn resolve(&self, name: &str) -> Result<String, ModelError> {
        Ok(self.names.look_up(name)?.canonical.to_owned())
    }

    pub fn info(&self, model: &str) -> Result<ModelInfo, ModelError> {
        let named = self.names.look_up(model)?;
        Ok(named.provider.chat_model(named.model)?.info())
    }

    /// Retries, but never falls back: another model's vectors could not be compared.
    pub fn embedder(&self, model: &str) -> Result<Arc<dyn Embedder>, ModelError> {
        let named = self.names.look_up(model)?;
        Ok(Arc::new(RetryingEmbedder {
            embedder: named.provider.embedder(named.model)?,
            retries: self.retries,
        }))
    }

    /// A whole reply from the model of `call`, or from a fallback if that one is unavailable.
    pub async fn chat(
        &self,
        call: Call<'_>,
        request: &Request,
        deltas: Option<DeltaSink<'_>>,
    ) -> Result<Reply, ModelError> {
        let began = Instant::now();
        let chosen = self.names.look_up(call.model)?;
        let fallbacks = self.fallbacks_for(chosen.canonical, request);
        let share = |models_left: usize| {
            self.retries.within.saturating_sub(began.elapsed())
                / u32::try_from(models_left).unwrap_or(u32::MAX)
        };
        let (mut message, status, retry_after) = match self
            .persist(call, &chosen, request, deltas, share(fallbacks.len() + 1))
            .await
        {
            Err(ModelError::Unavailable { message, status, retry_after }) => (message, status, retry_after),
            outcome => return outcome,
        };
        for (tried, fallback) in fallbacks.iter().enumerate() {
            let allowed = share(fallbacks.len() - tried);
            // The first fallback has its turn even when the model took all the time there was to fail.
            if tried > 0 && allowed.is_zero() {
                break;
            }
            let outcome =
                async { self.persist(call, &self.names.look_up(fallback)?, request, deltas, allowed).await };
            match outcome.await {
                Ok(mut reply) => {
                    reply.warnings.push(complain!("{} is unavailable, so the fallback {} answered. If this lasts, run `ingrain doctor`.", "{} 不可用，改由备用模型 {} 回答。如果一直如此，请运行 `ingrain doctor`。",
                        chosen.canonical, reply.model
                    ));
                    return Ok(reply);
                }
                Err(error) => {
                    message = complain!(
                        "{message} A fallback failed too: {error}",
                        "{message}备用模型也失败了：{error}"
                    )
                }
            }
        }
        Err(ModelError::Unavailable { message, status, retry_after })
    }

    fn fallbacks_for(&self, chosen: &str, request: &Request) -> Vec<&str> {
        let is_chosen = |name: &str| self.names.look_up(name).is_ok_and(|named| named.canonical == chosen);
        // It would answer as if it had seen the pictures.
        let is_blind =
            |name: &str| !request.images.is_empty() && self.info(name).is_ok_and(|info| !info.reads_images);
        self.fallback.iter().map(String::as_str).filter(|name| !is_chosen(name) && !is_blind(name)).collect()
    }

    /// Tries one model for as long as is `allowed`.
    async fn persist(
        &self,
        call: Call<'_>,
        named: &Named<'_>,
        request: &Request,
        deltas: Option<DeltaSink<'_>>,
        allowed: Duration,
    ) -> Result<Reply, ModelError> {
        let model = named.provider.chat_model(named.model)?;
        if request.priority == Priority::Background && !model.info().embedded {
            self.meter.admit(call).await?;
        }
        let streamed = AtomicBool::new(false);
        let watched = deltas.map(|sink| {
            let streamed = &streamed;
            move |delta: Delta<'_>| {
                streamed.store(true, Ordering::Relaxed);
                sink(delta);
            }
        });
        let mut attempts = Attempts::begin(self.retries, allowed);
        let mut reply = loop {
            let error = match model.chat(request, watched.as_ref().map(|sink| sink as DeltaSink<'_>)).await {
                Ok(reply) => break reply,
                Err(error) => error,
            };
            if let Some(sink) = deltas.filter(|_| streamed.swap(false, Ordering::Relaxed)) {
                sink(Delta::Restart);
                attempts.excuse_first();
            }
            attempts.wait(error).await?;
        };
        reply.model = named.canonical.to_owned();
        if reply.usage.input == 0 {
            reply.usage.input = request.estimated_tokens() as u64;
        }
        if reply.usage.output == 0 {
            reply.usage.output = reply.estimated_tokens() as u64;
        }
        self.meter.record(call, &reply.model, request.priority, reply.usage);
        Ok(reply)
    }
}
