//! The bots that config.toml names.

use serde::{Deserialize, Deserializer, de::Error};

use crate::{DEFAULT_AGENT, ErrorKind, Service, ServiceError};

pub const TELEGRAM: &str = "telegram";

/// A `[telegram.NAME]` table of config.toml.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BotSettings {
    /// When absent, the agent with the bot's name, or else the default one.
    pub agent: Option<String>,
    #[serde(deserialize_with = "variable_name")]
    pub token_env: String,
    pub owners: Vec<i64>,
    #[serde(deserialize_with = "web_address")]
    pub api_url: String,
    pub enabled: bool,
}

impl Default for BotSettings {
    fn default() -> Self {
        Self {
            agent: None,
            token_env: "TELEGRAM_BOT_TOKEN".to_owned(),
            owners: Vec::new(),
            api_url: "https://api.telegram.org".to_owned(),
            enabled: true,
        }
    }
}

/// The name is printed in status and the log, so a token pasted in its place must get no further.
fn variable_name<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let name = String::deserialize(from)?;
    if name.is_empty() || name.contains([':', '=']) {
        return Err(D::Error::custom(
            "`token_env` names a variable, such as \"LUNA_BOT_TOKEN\"; the token itself goes in secrets.env",
        ));
    }
    Ok(name)
}

fn web_address<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let url = reqwest::Url::parse(&String::deserialize(from)?).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .map(|url| url.as_str().trim_end_matches('/').to_owned())
        .ok_or_else(|| D::Error::custom("`api_url` must be an address that starts with https:// or http://"))
}

#[derive(Clone)]
pub(super) struct Profile {
    pub channel: &'static str,
    pub name: String,
    pub settings: BotSettings,
}

impl Profile {
    /// What its rows, states and lease are filed under. No agent's name holds a slash.
    pub fn key(&self) -> String {
        format!("{}/{}", self.channel, self.name)
    }
}

impl Service {
    pub(super) fn bot_profiles(&self) -> Vec<Profile> {
        let tables = self.config().telegram.clone();
        tables.into_iter().map(|(name, settings)| Profile { channel: TELEGRAM, name, settings }).collect()
    }

    pub(super) async fn bot_agent(&self, bot: &Profile) -> Result<String, ServiceError> {
        match self.agent(bot.settings.agent.as_ref().unwrap_or(&bot.name)).await {
            Err(error) if error.kind == ErrorKind::NotFound && bot.settings.agent.is_none() => {
                Ok(DEFAULT_AGENT.to_owned())
            }
            agent => Ok(agent?.name.to_string()),
        }
    }

    pub(super) fn bot_token(&self, bot: &Profile) -> Result<String, ServiceError> {
        let variable = &bot.settings.token_env;
        self.secret(variable).as_deref().and_then(ingrain_text::non_blank).ok_or_else(|| {
            let cure = format!("{variable} is not set; put the bot's token in secrets.env under that name");
            ServiceError::new(ErrorKind::Setup, cure)
        })
    }
}
