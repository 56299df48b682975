//! What a GGUF file says of its model, read without loading the weights.

use std::path::Path;

use ingrain_model::ModelInfo;
use llama_cpp_2::gguf::GgufContext;

use crate::backend;
use crate::failure::Failure;

/// The most memory that a chat model's context may take.
pub(crate) const CONTEXT_BYTES: u64 = 2 << 30;
const MAX_CONTEXT: u64 = 32_768;
const MIN_CONTEXT: u64 = 2_048;
/// Models sold as 7B have about 6.5 billion weights outside their vocabulary.
const SMALL_BELOW_WEIGHTS: f64 = 6e9;

pub(crate) struct Header {
    gguf: GgufContext,
    architecture: String,
}

impl Header {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        backend::start()?;
        let gguf = GgufContext::from_file(path).ok_or_else(|| Failure::unloadable(path))?;
        let architecture = find(&gguf, "general.architecture", llama_cpp_sys_2::GGUF_TYPE_STRING)
            .and_then(|index| gguf.val_str(index))
            .ok_or_else(|| Failure::unloadable(path))?
            .to_owned();
        Ok(Self { gguf, architecture })
    }

    /// Whether the model pools its tokens into one vector, or has no way to write text.
    pub fn is_encoder(&self) -> bool {
        self.number("pooling_type").is_some() || self.architecture.contains("bert")
    }

    pub fn info(&self) -> ModelInfo {
        let layers = self.number("block_count").unwrap_or(1) as f64;
        let width = self.number("embedding_length").unwrap_or(1) as f64;
        let heads = self.number("attention.head_count").unwrap_or(1) as f64;
        let head_width = self.number("attention.key_length").map_or(width / heads, |width| width as f64);
        let key_width =
            head_width * self.number("attention.head_count_kv").map_or(heads, |heads| heads as f64);
        let hidden = self.number("expert_feed_forward_length").or(self.number("feed_forward_length"));
        let experts = self.number("expert_count").unwrap_or(1) as f64;
        let hidden = hidden.map_or(4.0 * width, |hidden| hidden as f64) * experts;
        let weights = layers * width * (2.0 * width + 2.0 * key_width + 3.0 * hidden);

        // A key and a value of two-byte numbers in each layer.
        let affordable = (CONTEXT_BYTES as f64 / (layers * key_width * 4.0)) as u64 / 256 * 256;
        let trained = self.number("context_length").unwrap_or(MIN_CONTEXT);
        let context = affordable.clamp(MIN_CONTEXT, MAX_CONTEXT).min(trained) as usize;
        ModelInfo { context, embedded: true, small: weights < SMALL_BELOW_WEIGHTS, reads_images: false }
    }

    fn number(&self, key: &str) -> Option<u64> {
        let key = format!("{}.{key}", self.architecture);
        let index = find(&self.gguf, &key, llama_cpp_sys_2::GGUF_TYPE_UINT32)?;
        Some(self.gguf.val_u32(index).into()).filter(|&number| number > 0)
    }
}

/// llama.cpp aborts the process when a value is read as another type than its own.
fn find(gguf: &GgufContext, key: &str, kind: llama_cpp_sys_2::gguf_type) -> Option<i64> {
    Some(gguf.find_key(key)).filter(|&index| index >= 0 && gguf.kv_type(index) == kind)
}
