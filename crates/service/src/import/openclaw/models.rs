//! Providers, aliases and the default model.

use ingrain_model::{PRESETS, ProviderKind, ProviderSettings};
use ingrain_text::{Problem, say};
use reqwest::Url;
use toml_edit::{Array, DocumentMut, Item, value};

use super::keys::variable_for;
use super::node::Node;
use super::plan::{Plan, first_suitable};
use super::report::{Fate, Part};

/// A model is a text or `{primary}`.
pub fn primary(model: &Node) -> Result<Option<String>, Problem> {
    if model.value.is_object() { model.text_at("primary") } else { model.text() }
}

/// The providers that OpenClaw knows without being told.
fn built_in(name: &str) -> Option<ProviderSettings> {
    let preset = match name {
        "anthropic" => "claude",
        "google" => "gemini",
        "openrouter" => {
            let base_url = Some("https://openrouter.ai/api/v1".to_owned());
            let api_key_env = Some("OPENROUTER_API_KEY".to_owned());
            return Some(ProviderSettings { base_url, api_key_env, ..ProviderSettings::default() });
        }
        name => name,
    };
    PRESETS.iter().find(|it| it.id == preset).map(|it| it.settings.clone())
}

/// Whether config.toml may hold it: it must have no key in it.
pub fn is_plain_address(url: &str) -> bool {
    let is_plain = |url: Url| url.has_host() && url.username().is_empty() && url.password().is_none();
    !url.contains(['$', '?']) && Url::parse(url).is_ok_and(is_plain)
}

impl Plan<'_> {
    pub fn take_models(&mut self, settings: &Node) -> Result<(), Problem> {
        for (name, provider) in settings.at("models.providers")?.entries()? {
            self.take_provider(name, &provider)?;
        }
        for (model, about) in settings.at("agents.defaults.models")?.entries()? {
            if let Some(alias) = about.text_at("alias")?
                && let Some(model) = self.model(model)?
            {
                self.add_alias(&alias, &model);
            }
        }
        let default = settings.at("agents.defaults.model")?.or(settings.at("agent.model")?);
        let Some(model) = primary(&default)?.map(|model| self.model(&model)).transpose()?.flatten() else {
            return Ok(());
        };
        // An agent that is in use must not start sending its conversations elsewhere.
        if self.document.contains_key("model") || self.residents.values().any(|it| it.has_history) {
            let detail = say!(self.language, "the home's default stays", "主目录的默认模型保持不变");
            let current = self.service.config().model.clone();
            self.tell(Fate::Present, Part::Model, None, &current, detail);
            return Ok(());
        }
        self.document["model"] = value(&model);
        self.tell(Fate::Taken, Part::Model, None, &model, self.language.pick("the default", "默认模型"));
        if default.value.is_object() && !self.document.contains_key("fallback") {
            let mut fallback = Array::new();
            for model in default.at("fallbacks")?.texts()? {
                fallback.extend(self.model(&model)?);
            }
            if !fallback.is_empty() {
                self.document["fallback"] = value(fallback);
            }
        }
        Ok(())
    }

    pub fn add_alias(&mut self, alias: &str, model: &str) {
        if self.setting("aliases", alias).is_some() {
            return self.tell(Fate::Present, Part::Model, None, alias, "");
        }
        self.add_setting("aliases", alias, value(model));
        self.tell(
            Fate::Taken,
            Part::Model,
            None,
            alias,
            say!(self.language, "an alias of {model}", "{model} 的别名"),
        );
    }

    /// Our name for one of OpenClaw's models, whose provider is taken with it. `None` if it cannot be.
    pub fn model(&mut self, theirs: &str) -> Result<Option<String>, Problem> {
        let Some((provider, model)) = theirs.split_once('/').filter(|(_, model)| !model.is_empty()) else {
            return Ok(self.setting("aliases", theirs).map(|_| theirs.to_owned()));
        };
        if !self.providers.contains_key(provider) {
            self.take_provider(provider, &Node::root(&serde_json::Value::Null, self.language))?;
        }
        Ok(self.providers.get(provider).cloned().flatten().map(|provider| format!("{provider}/{model}")))
    }

    /// `None` for a protocol that Ingrain does not speak, or without a usable address.
    fn provider_settings(&self, name: &str, provider: &Node) -> Result<Option<ProviderSettings>, Problem> {
        let (known, api) = (built_in(name), provider.text_at("api")?);
        let mut settings = known.clone().unwrap_or_default();
        settings.kind = match api.as_deref() {
            None => settings.kind,
            Some("openai-completions" | "ollama") => ProviderKind::OpenAiCompatible,
            Some("openai-responses") => ProviderKind::OpenAi,
            Some("anthropic-messages") => ProviderKind::Anthropic,
            Some("google-generative-ai") => ProviderKind::Gemini,
            Some(_) => return Ok(None),
        };
        match self.filled(&provider.at("baseUrl")?)? {
            Some(url) if is_plain_address(&url) => {
                let url = url.trim_end_matches('/');
                // OpenClaw's clients of these two add the version themselves.
                let is_short = settings.kind == ProviderKind::Anthropic || api.as_deref() == Some("ollama");
                let version = if is_short && !url.ends_with("/v1") { "/v1" } else { "" };
                settings.base_url = Some(format!("{url}{version}"));
            }
            None if known.is_some_and(|known| known.kind == settings.kind) => {}
            _ => return Ok(None),
        }
        let mut models = provider.at("models")?.items()?;
        models.retain(|model| model.value.is_object());
        let sees =
            |model: &Node| model.value["input"].as_array().is_some_and(|it| it.contains(&"image".into()));
        if !models.is_empty() && models.iter().all(sees) {
            settings.images = Some(true);
        }
        let mut windows = Vec::new();
        for model in &models {
            windows.extend(
                model
                    .text_at("contextWindow")?
                    .and_then(|tokens| tokens.trim_end_matches(".0").parse::<usize>().ok()),
            );
        }
        settings.context = windows.into_iter().filter(|tokens| *tokens > 0).min().or(settings.context);
        Ok(Some(settings))
    }

    fn take_provider(&mut self, theirs: &str, provider: &Node) -> Result<(), Problem> {
        let Some(mut settings) = self.provider_settings(theirs, provider)? else {
            let is_the_owners = !provider.is_set() && self.setting("providers", theirs).is_some();
            self.providers.insert(theirs.to_owned(), is_the_owners.then(|| theirs.to_owned()));
            if !is_the_owners {
                let why = say!(
                    self.language,
                    "it needs a protocol that Ingrain speaks, and an address with no key in it; add it to config.toml by hand",
                    "需要 Ingrain 支持的协议和不含密钥的地址；请手动添加到 config.toml"
                );
                self.tell(Fate::Left, Part::Provider, None, theirs, why);
            }
            return Ok(());
        };
        let known = self.config()?.providers;
        let is_same = |it: &ProviderSettings| {
            (it.kind, it.base_url.as_deref().map(|url| url.trim_end_matches('/')))
                == (settings.kind, settings.base_url.as_deref())
        };
        let suits = |name: &str| name != "local" && known.get(name).is_none_or(is_same);
        let name = first_suitable(&theirs.replace('/', "-"), '-', suits);
        self.providers.insert(theirs.to_owned(), Some(name.clone()));
        if known.contains_key(&name) {
            self.tell(Fate::Present, Part::Provider, None, &name, "");
            return Ok(());
        }
        // Left unnamed, the variable would be the vendor's own, whose key must not go to another address.
        let usual = built_in(theirs).and_then(|it| it.key_env().map(str::to_owned));
        let usual = usual.unwrap_or_else(|| variable_for(&format!("{theirs}_API_KEY")));
        let given = self.provider_key(theirs, &provider.at("apiKey")?, &usual)?;
        let in_variable = Some(self.key_in(&usual));
        let key = given.or(in_variable.filter(|key| key.value.is_some() || settings.key_env().is_some()));
        settings.api_key_env = key.map(|key| self.keep_key(key));
        let written = toml::to_string(&settings).ok().and_then(|text| text.parse::<DocumentMut>().ok());
        let table = written.iter().flat_map(|written| written.iter()).map(|(key, item)| (key, item.clone()));
        self.add_setting("providers", &name, Item::Table(table.collect()));
        let detail = match provider.at("headers")?.is_set() {
            true => self.language.pick("without its extra headers", "不含其附加请求头"),
            false => "",
        };
        self.tell(Fate::Taken, Part::Provider, None, &name, detail);
        Ok(())
    }
}
