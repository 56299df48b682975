use std::sync::Arc;

use async_trait::async_trait;

use crate::{DeltaSink, ModelError, Reply, Request};

/// What is known of a model without loading or calling it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModelInfo {
    /// The window, in tokens, for prompt and reply together.
    pub context: usize,
    /// Runs in this process: costs no money and honours `Request::banned`.
    pub embedded: bool,
    /// Too weak to judge text or to follow many instructions: give it few rules, with examples.
    pub small: bool,
    pub reads_images: bool,
}

/// One attempt at a reply; retries belong to the gateway. Dropping the future cancels the call.
#[async_trait]
pub trait ChatModel: Send + Sync {
    fn info(&self) -> ModelInfo;

    async fn chat(&self, request: &Request, deltas: Option<DeltaSink<'_>>) -> Result<Reply, ModelError>;
}

#[async_trait]
pub trait Embedder: Send + Sync {
    /// `provider/model`, stored with each vector: vectors of two models cannot be compared.
    fn name(&self) -> &str;

    /// One vector of unit length for each text.
    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, ModelError>;
}

/// The part before the slash in `provider/model`. Looking a model up loads and calls nothing.
pub trait Provider: Send + Sync {
    fn chat_model(&self, model: &str) -> Result<Arc<dyn ChatModel>, ModelError>;

    fn embedder(&self, model: &str) -> Result<Arc<dyn Embedder>, ModelError>;
}
