//! Tokens spent: journalled as they are, capped for background work, and added up on request.

use std::sync::Arc;

use async_trait::async_trait;
use ingrain_model::{Call, Meter, ModelError, Priority, Usage};
use ingrain_store::{Entry, Event, Events, Store, StoreError};
use ingrain_text::Origin;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::metrics::Metrics;
use crate::{Config, Service, ServiceError};

#[derive(Serialize, Deserialize)]
struct Spent {
    model: String,
    purpose: String,
    #[serde(flatten)]
    usage: Usage,
}

impl Event for Spent {
    const KIND: &'static str = "usage";
}

/// The subject of usage that counts against the daily cap.
const CAPPED: &str = "background_usage";

pub(crate) struct JournalMeter {
    store: Store,
    cap: u64,
    timezone: Option<TimeZone>,
    metrics: Arc<Metrics>,
}

impl JournalMeter {
    pub fn new(store: Store, config: &Config, metrics: Arc<Metrics>) -> Self {
        Self {
            store,
            metrics,
            cap: config.budget.background_tokens_per_day,
            timezone: config.timezone.clone(),
        }
    }

    async fn spent_today(&self, agent: &str) -> Result<u64, StoreError> {
        self.store.flush().await?;
        let now = self.store.now().to_zoned_datetime(self.timezone.clone().unwrap_or_else(TimeZone::system));
        let midnight = now.start_of_day().unwrap_or(now).timestamp();
        let spent = self.store.events().agent(agent).subject(CAPPED).since(midnight).fetch::<Spent>().await?;
        Ok(spent.iter().map(|spent| spent.event.usage.total()).sum())
    }
}

#[async_trait]
impl Meter for JournalMeter {
    async fn admit(&self, call: Call<'_>) -> Result<(), ModelError> {
        let spent =
            self.spent_today(call.agent).await.map_err(|error| ModelError::OverBudget(error.to_string()))?;
        if spent < self.cap {
            return Ok(());
        }
        Err(ModelError::OverBudget(format!(
            "Today's {} background tokens are spent, so this work waits until tomorrow. \
             To allow more, raise `budget.background_tokens_per_day`.",
            self.cap
        )))
    }

    fn record(&self, call: Call<'_>, answered_by: &str, priority: Priority, usage: Usage) {
        self.metrics.model_called(call, answered_by, usage);
        let spent = Spent { model: answered_by.to_owned(), purpose: call.purpose.to_owned(), usage };
        let entry = Entry::new(call.agent, Origin::Agent, &spent);
        let is_capped = priority == Priority::Background && !answered_by.starts_with("local/");
        self.store.append_later(if is_capped { entry.subject(CAPPED) } else { entry });
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct UsageLine {
    pub agent: String,
    pub purpose: String,
    pub model: String,
    pub calls: u64,
    #[serde(flatten)]
    pub usage: Usage,
    /// Where the model has a price.
    pub cost: Option<f64>,
}

impl Service {
    /// By agent, purpose and model.
    pub async fn usage(&self, agent: Option<&str>, since: Timestamp) -> Result<Vec<UsageLine>, ServiceError> {
        self.store().flush().await?;
        let spent = self.store().events().kinds(&[Spent::KIND]).since(since);
        let spent = agent.into_iter().fold(spent, Events::agent);
        let mut totals = spent.totals(["purpose", "model"], ["input", "cached", "output"]).await?;
        totals.sort();
        let lines = totals.into_iter().map(|total| {
            let ([purpose, model], [input, cached, output]) = (total.labels, total.sums);
            let usage = Usage { input, cached, output };
            let cost = model
                .split_once('/')
                .and_then(|(provider, name)| self.config().providers.get(provider)?.cost(name, usage));
            UsageLine { agent: total.agent, purpose, model, calls: total.events, usage, cost }
        });
        Ok(lines.collect())
    }
}
