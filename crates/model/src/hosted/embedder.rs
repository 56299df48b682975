use std::sync::Arc;

use async_trait::async_trait;
use genai::adapter::AdapterKind;

use super::ProviderKind;
use super::account::{Account, Connection};
use super::failure::Failure;
use crate::{Embedder, ModelError};
use ingrain_text::complain;

pub struct HostedEmbedder {
    account: Arc<Account>,
    adapter: AdapterKind,
    model: String,
    name: String,
    batch: usize,
}

impl HostedEmbedder {
    pub fn new(account: Arc<Account>, model: &str) -> Result<Self, ModelError> {
        let name = format!("{}/{model}", account.name);
        let adapter = match account.settings.kind {
            ProviderKind::OpenAiCompatible | ProviderKind::OpenAi => AdapterKind::OpenAI,
            ProviderKind::Gemini => AdapterKind::Gemini,
            ProviderKind::Anthropic => {
                return Err(ModelError::Setup(complain!(
                    "{name} cannot embed: Anthropic has no embedding models. Set `embeddings` in config.toml \
                     to another provider's model, or to \"local/default\".",
                    "{name} 无法生成向量：Anthropic 没有向量模型。请把 config.toml 的 `embeddings` 设为其他服务的模型，或 \"local/default\"。"
                )));
            }
        };
        // Qwen's service takes ten texts at a time.
        let batch = if model.starts_with("text-embedding-v") { 10 } else { 32 };
        Ok(Self { account, adapter, model: model.to_owned(), name, batch })
    }

    async fn embed_batch(&self, connection: &Connection, texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        // One empty text would fail the whole batch.
        let inputs = texts.iter().map(|text| if text.is_empty() { " ".to_owned() } else { text.clone() });
        let target = connection.target(self.adapter, &self.model, "embeddings");
        let response =
            connection.in_time(connection.client.embed_batch(target, inputs.collect(), None)).await??;
        let mut embeddings = response.embeddings;
        if embeddings.len() != texts.len() {
            return Err(Failure::Broken(format!("{} vectors for {} texts", embeddings.len(), texts.len())));
        }
        embeddings.sort_by_key(|embedding| embedding.index);
        embeddings.into_iter().map(|embedding| unit_length(embedding.vector)).collect()
    }
}

#[async_trait]
impl Embedder for HostedEmbedder {
    fn name(&self) -> &str {
        &self.name
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, ModelError> {
        let mut vectors = Vec::with_capacity(texts.len());
        for texts in texts.chunks(self.batch) {
            let batch = self.embed_batch(self.account.connection()?, texts).await;
            vectors.extend(batch.map_err(|failure| failure.explain(&self.account, &self.name))?);
        }
        Ok(vectors)
    }
}

fn unit_length(vector: Vec<f32>) -> Result<Vec<f32>, Failure> {
    let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
    if !length.is_normal() {
        return Err(Failure::Broken("a vector has no direction".into()));
    }
    Ok(vector.into_iter().map(|x| x / length).collect())
}
