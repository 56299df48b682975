use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Usage;

/// A `[providers.NAME]` table of config.toml.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProviderSettings {
    pub kind: ProviderKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// The name of the variable that holds the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key_env: Option<String>,
    /// The window of its models, in tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<usize>,
    /// See [`crate::ModelInfo::small`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub small: bool,
    /// Whether its models read images. Taken for granted, but for the kind `openai-compatible`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<bool>,
    /// Seconds to wait for the next part of a reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    /// Merged into every chat request, over what is there.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub extra_body: Map<String, Value>,
    /// By the model's name at the provider.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub prices: BTreeMap<String, Price>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProviderKind {
    /// Any server with OpenAI's Chat Completions.
    #[default]
    #[serde(rename = "openai-compatible")]
    OpenAiCompatible,
    /// OpenAI's own Responses API.
    OpenAi,
    Anthropic,
    Gemini,
}

/// For a million tokens, in the owner's currency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    /// Input that was read from a cache; the same as `input` when absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached: Option<f64>,
    pub output: f64,
}

impl ProviderSettings {
    /// The variable that must hold the key, or none for a server that wants no key.
    pub fn key_env(&self) -> Option<&str> {
        self.api_key_env.as_deref().or(match self.kind {
            ProviderKind::OpenAiCompatible => None,
            ProviderKind::OpenAi => Some("OPENAI_API_KEY"),
            ProviderKind::Anthropic => Some("ANTHROPIC_API_KEY"),
            ProviderKind::Gemini => Some("GEMINI_API_KEY"),
        })
    }

    /// What `usage` costs, where `model` (the name after the slash) has a price.
    pub fn cost(&self, model: &str, usage: Usage) -> Option<f64> {
        let price = self.prices.get(model)?;
        let fresh = usage.input.saturating_sub(usage.cached) as f64 * price.input;
        let cached = usage.cached as f64 * price.cached.unwrap_or(price.input);
        Some((fresh + cached + usage.output as f64 * price.output) / 1e6)
    }

    pub(super) fn url(&self) -> Option<&str> {
        self.base_url.as_deref().or(match self.kind {
            ProviderKind::OpenAiCompatible => None,
            ProviderKind::OpenAi => Some("https://api.openai.com/v1"),
            ProviderKind::Anthropic => Some("https://api.anthropic.com/v1"),
            ProviderKind::Gemini => Some("https://generativelanguage.googleapis.com/v1beta"),
        })
    }

    pub(super) fn window(&self) -> usize {
        self.context.unwrap_or(match self.kind {
            ProviderKind::OpenAiCompatible => 32_768,
            ProviderKind::OpenAi => 128_000,
            ProviderKind::Anthropic => 200_000,
            ProviderKind::Gemini => 1_000_000,
        })
    }
}
