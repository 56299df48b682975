use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ingrain_agent::{Agent, Foundation};
use ingrain_confidence::Estimator;
use ingrain_corrections::Detector;
use ingrain_identity::AgentName;
use ingrain_mcp::McpServers;
use ingrain_model::{Progress, Retries};
use ingrain_search::Embeddings;
use ingrain_store::{Clock, Location, Store, SystemClock};
use ingrain_text::{Language, Problem};

use crate::metrics::Metrics;
use crate::models::Models;
use crate::{Config, Home, ServiceError};

/// All that comes from outside the home's files.
#[derive(Clone)]
pub struct Options {
    pub home: Home,
    /// Environment variables. They come before secrets.env.
    pub environment: HashMap<String, String>,
    /// In place of the home's config.toml.
    pub config: Option<Config>,
    pub clock: Arc<dyn Clock>,
    pub retries: Retries,
    /// How long a hosted model may stay silent before the owner is told.
    pub patience: Duration,
    /// Told of downloads and conversions of embedded models.
    pub progress: Arc<dyn Progress>,
}

struct Unwatched;

impl Progress for Unwatched {
    fn report(&self, _: &str, _: u64, _: u64) {}
}

impl Options {
    /// With an empty environment.
    pub fn new(home: Home) -> Self {
        Self {
            home,
            environment: HashMap::new(),
            config: None,
            clock: Arc::new(SystemClock),
            retries: Retries::default(),
            patience: Duration::from_secs(15),
            progress: Arc::new(Unwatched),
        }
    }

    pub fn from_env() -> Self {
        let readable = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Self {
            environment: readable.filter(|(_, value)| !value.is_empty()).collect(),
            ..Self::new(Home::from_env())
        }
    }

    /// PostgreSQL if `INGRAIN_DATABASE_URL` is set, and otherwise SQLite in the home.
    pub fn database(&self) -> Location {
        let url = self.environment.get("INGRAIN_DATABASE_URL");
        url.map_or_else(|| Location::Sqlite(self.home.database_file()), |url| Location::Postgres(url.clone()))
    }
}

/// Clones share everything.
#[derive(Clone)]
pub struct Service(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    /// With secrets.env merged into its environment.
    pub options: Options,
    pub config: Config,
    pub language: Language,
    pub models: Models,
    pub metrics: Arc<Metrics>,
    pub foundation: Foundation,
    pub mcp: Arc<McpServers>,
    pub lessons: Arc<ingrain_awareness::Lessons>,
    pub agents: parking_lot::Mutex<HashMap<AgentName, Arc<Agent>>>,
}

impl Service {
    /// Creates what is missing. Loads no model and connects to nothing but the database.
    pub async fn open(mut options: Options) -> Result<Self, ServiceError> {
        let config = options.config.take().map_or_else(|| Config::load(&options.home), Ok)?;
        options.home.create()?;
        let store = Store::open(options.database(), options.clock.clone()).await?;
        for (name, value) in options.home.secrets()? {
            options.environment.entry(name).or_insert(value);
        }
        let in_config = |error: ingrain_model::ModelError| {
            Problem::new(error.to_string()).in_file(options.home.config_file().display())
        };
        let metrics = Arc::new(Metrics::default());
        let models = Models::new(&config, &options, &store, metrics.clone()).map_err(in_config)?;
        let embedder = models.embedder(&config).map_err(in_config)?;
        let foundation = Foundation {
            embeddings: Embeddings::new(store.clone(), embedder),
            gateway: models.gateway.clone(),
            estimator: Arc::new(Estimator::new(store.clone(), models.gateway.clone())),
            monitor: metrics.clone(),
            detector: Arc::new(Detector::new()),
            store,
        };
        let mcp = Arc::new(
            McpServers::new(config.mcp.clone(), |name: &str| options.environment.get(name).cloned())
                .in_language(config.language()),
        );
        Ok(Self(Arc::new(Shared {
            language: config.language(),
            options,
            config,
            models,
            metrics,
            foundation,
            mcp,
            lessons: Arc::default(),
            agents: Default::default(),
        })))
    }

    pub fn home(&self) -> &Home {
        &self.0.options.home
    }

    pub fn config(&self) -> &Config {
        &self.0.config
    }

    pub fn language(&self) -> Language {
        self.0.language
    }

    pub fn store(&self) -> &Store {
        &self.0.foundation.store
    }

    /// For a scratch home that uses this one's models and keys, and shares nothing else with it.
    pub fn scratch_options(&self, home: Home) -> Options {
        let mut options = Options { home, ..self.0.options.clone() };
        options.environment.remove("INGRAIN_DATABASE_URL");
        let mut config = self.0.config.clone();
        (config.agents, config.mcp, config.search, config.telegram) = Default::default();
        Options { config: Some(config), ..options }
    }

    /// The time as the owner reads it.
    pub fn local_time(&self, at: jiff::Timestamp) -> String {
        at.to_zoned_datetime(self.timezone()).strftime("%Y-%m-%d %H:%M").to_string()
    }

    pub fn timezone(&self) -> jiff::tz::TimeZone {
        self.0.config.timezone.clone().unwrap_or_else(jiff::tz::TimeZone::system)
    }

    /// An environment variable, or an entry of secrets.env.
    pub fn secret(&self, name: &str) -> Option<String> {
        self.0.options.environment.get(name).cloned()
    }

    /// Writes what is still queued, and ends child processes.
    pub async fn close(&self) {
        self.0.mcp.shutdown().await;
        self.store().close().await;
    }
}
