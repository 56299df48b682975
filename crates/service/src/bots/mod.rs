/// A `[telegram.NAME]` table of config.toml.
#[derive(Clone, Debug, serde::Deserialize)]
pub struct BotSettings {}
