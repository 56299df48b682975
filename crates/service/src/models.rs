//! The gateway, as the configuration describes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use ingrain_model::{Embedder, Gateway, Hosted, ModelError, Provider};
use ingrain_store::Store;
use serde::Serialize;

use crate::metrics::Metrics;
use crate::usage::JournalMeter;
use crate::{Config, Options, Service, ServiceError};

pub(crate) struct Models {
    pub gateway: Gateway,
    local: Arc<local::Local>,
}

/// An embedded model that has yet to be fetched. Sizes are in bytes, where they are known.
#[derive(Clone, Debug, Serialize)]
pub struct Download {
    pub model: String,
    pub for_embeddings: bool,
    pub size: Option<u64>,
    pub disk: Option<u64>,
    pub memory: Option<u64>,
    /// Why it will not work on this machine, with the cure.
    pub obstacle: Option<String>,
}

impl Models {
    pub fn new(
        config: &Config,
        options: &Options,
        store: &Store,
        metrics: Arc<Metrics>,
    ) -> Result<Self, ModelError> {
        let local = Arc::new(local::open(options));
        let mut providers: BTreeMap<String, Arc<dyn Provider>> =
            BTreeMap::from([("local".to_owned(), local.clone() as _)]);
        for (name, settings) in &config.providers {
            let key = settings.key_env().and_then(|variable| options.environment.get(variable).cloned());
            providers.insert(name.clone(), Arc::new(Hosted::new(name, settings.clone(), key)));
        }
        let meter = Arc::new(JournalMeter::new(store.clone(), config, metrics));
        let gateway = Gateway::new(providers, config.aliases.clone(), config.fallback.clone(), meter)
            .with_retries(options.retries);
        let named = [&config.model]
            .into_iter()
            .chain(&config.light_model)
            .chain(&config.fallback)
            .chain(config.aliases.values());
        named.into_iter().try_for_each(|name| gateway.resolve(name).map(drop))?;
        Ok(Self { gateway, local })
    }

    /// `None` for a model that is not embedded.
    pub fn missing(&self, model: &str, for_embeddings: bool) -> Option<Result<Option<Download>, ModelError>> {
        Some(local::missing(
            &self.local,
            self.gateway.resolve(model).ok()?.strip_prefix("local/")?,
            for_embeddings,
        ))
    }

    pub fn embedder(&self, config: &Config) -> Result<Option<Arc<dyn Embedder>>, ModelError> {
        (!config.embeddings.eq_ignore_ascii_case("none"))
            .then(|| self.gateway.embedder(&config.embeddings))
            .transpose()
    }
}

impl Service {
    /// The embedded models that this agent's next turn would have to fetch first.
    pub async fn downloads(&self, agent: &str) -> Result<Vec<Download>, ServiceError> {
        let persona = self.agent(agent).await?.persona().await?;
        let models = &self.0.models;
        let wanted = [models.missing(&persona.model, false), models.missing(&self.0.config.embeddings, true)];
        Ok(wanted.into_iter().flatten().filter_map(Result::transpose).collect::<Result<_, _>>()?)
    }

    /// Fetches and converts now what first use otherwise would.
    pub async fn fetch(&self, download: &Download) -> Result<(), ServiceError> {
        Ok(local::fetch(&self.0.models.local, download).await?)
    }
}

#[cfg(feature = "embedded")]
mod local {
    pub use ingrain_embedded::Local;
    use ingrain_embedded::{LocalSettings, Role};
    use ingrain_model::ModelError;

    use crate::{Download, Options};

    fn role(for_embeddings: bool) -> Role {
        if for_embeddings { Role::Embeddings } else { Role::Chat }
    }

    pub fn open(options: &Options) -> Local {
        Local::new(LocalSettings::from_env(), options.progress.clone())
    }

    pub fn missing(local: &Local, model: &str, for_embeddings: bool) -> Result<Option<Download>, ModelError> {
        let status = local.status(model, role(for_embeddings))?;
        Ok((!status.ready).then(|| Download {
            model: model.to_owned(),
            for_embeddings,
            size: status.download,
            disk: status.disk,
            memory: status.memory,
            obstacle: status.obstacle,
        }))
    }

    pub async fn fetch(local: &Local, download: &Download) -> Result<(), ModelError> {
        local.prepare(&download.model, role(download.for_embeddings)).await.map(drop)
    }
}

#[cfg(not(feature = "embedded"))]
mod local {
    use std::sync::Arc;

    use ingrain_model::{ChatModel, Embedder, ModelError, Provider};
    use ingrain_text::complain;

    use crate::{Download, Options};

    pub struct Local;

    fn left_out<T>() -> Result<T, ModelError> {
        Err(ModelError::Setup(complain!(
            "This build has no embedded models. Choose a hosted one with `ingrain init`.",
            "此版本不含内置模型。请用 `ingrain init` 选择在线模型。"
        )))
    }

    impl Provider for Local {
        fn chat_model(&self, _: &str) -> Result<Arc<dyn ChatModel>, ModelError> {
            left_out()
        }

        fn embedder(&self, _: &str) -> Result<Arc<dyn Embedder>, ModelError> {
            left_out()
        }
    }

    pub fn open(_: &Options) -> Local {
        Local
    }

    pub fn missing(_: &Local, _: &str, _: bool) -> Result<Option<Download>, ModelError> {
        left_out()
    }

    pub async fn fetch(_: &Local, _: &Download) -> Result<(), ModelError> {
        left_out()
    }
}
