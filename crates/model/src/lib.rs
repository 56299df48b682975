//! Our own message type, the traits that every model implements, and the gateway through which
//! all calls go. Knows nothing of agents, rules or storage.

mod brief;
mod error;
mod estimate;
mod gateway;
mod hosted;
mod message;
mod progress;
mod provider;
mod request;
mod tool_spec;

pub use error::ModelError;
pub use gateway::{Call, Gateway, Meter, Retries, Unmetered};
pub use hosted::{Hosted, PRESETS, Preset, Price, ProviderKind, ProviderSettings};
pub use message::{Message, Reasoning, ToolCall};
pub use progress::Progress;
pub use provider::{ChatModel, Embedder, ModelInfo, Provider};
pub use request::{Delta, DeltaSink, Finish, Format, Image, Priority, Reply, Request, TokenLogprob, Usage};
pub use tool_spec::ToolSpec;
