//! Where this process's time and tokens went, for Prometheus and for the log.

use std::time::Duration;

use ingrain_agent::{Monitor, Timing, TurnRecord, TurnReport};
use ingrain_model::{Call, Usage};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::Service;

type Labels = Vec<(&'static str, String)>;

/// The library writes a value as it is given, and a model's name may hold anything.
fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels {
    let escaped = |value: &str| value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    pairs.into_iter().map(|(name, value)| (name, escaped(value))).collect()
}

pub(crate) struct Metrics {
    turns: Family<Labels, Counter>,
    phases: Family<Labels, Histogram>,
    calls: Family<Labels, Counter>,
    tokens: Family<Labels, Counter>,
    failed_checks: Family<Labels, Counter>,
}

impl Default for Metrics {
    fn default() -> Self {
        let (turns, calls, tokens, failed_checks) = Default::default();
        let phases =
            Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(0.00025, 4.0, 11)));
        Self { turns, phases, calls, tokens, failed_checks }
    }
}

impl Metrics {
    pub fn model_called(&self, Call { agent, purpose, .. }: Call<'_>, model: &str, usage: Usage) {
        self.calls.get_or_create(&labels([("agent", agent), ("model", model), ("purpose", purpose)])).inc();
        for (kind, tokens) in [("input", usage.input), ("cached", usage.cached), ("output", usage.output)] {
            let labels = labels([("agent", agent), ("model", model), ("purpose", purpose), ("kind", kind)]);
            self.tokens.get_or_create(&labels).inc_by(tokens);
        }
        tracing::debug!(agent, model, purpose, usage.input, usage.cached, usage.output, "model call");
    }
}

impl Monitor for Metrics {
    fn turn_ended(&self, agent: &str, report: &TurnReport, took: Duration) {
        let TurnRecord { outcome, channel, usage, timing: Timing { prepare, model, tools, review }, .. } =
            &report.record;
        let (outcome, total) = (outcome.name(), took.as_micros() as u64);
        self.turns.get_or_create(&labels([("agent", agent), ("outcome", outcome)])).inc();
        let rest = total.saturating_sub(prepare + model + tools + review);
        let phases = [
            ("prepare", *prepare),
            ("model", *model),
            ("tools", *tools),
            ("review", *review),
            ("rest", rest),
            ("total", total),
        ];
        for (phase, micros) in phases {
            self.phases.get_or_create(&labels([("phase", phase)])).observe(micros as f64 / 1e6);
        }
        for failed in &report.record.failed_checks {
            self.failed_checks
                .get_or_create(&labels([("agent", agent), ("repaired", &failed.repaired.to_string())]))
                .inc();
        }
        tracing::info!(
            agent,
            turn = report.turn,
            channel,
            outcome,
            model = report.record.model,
            total_us = total,
            prepare_us = prepare,
            model_us = model,
            tools_us = tools,
            review_us = review,
            tokens_in = usage.input,
            tokens_cached = usage.cached,
            tokens_out = usage.output,
            "turn"
        );
    }
}

impl Service {
    /// In the OpenMetrics text format, since this process started.
    pub fn metrics(&self) -> String {
        let (metrics, mut registry) = (&self.0.metrics, Registry::with_prefix("ingrain"));
        registry.register("turns", "Turns by their outcome", metrics.turns.clone());
        registry.register("turn_seconds", "A turn's time by phase", metrics.phases.clone());
        registry.register("model_calls", "Model calls by purpose", metrics.calls.clone());
        registry.register(
            "tokens",
            "Tokens by purpose; the cached are part of the input",
            metrics.tokens.clone(),
        );
        registry.register("failed_checks", "Drafts that broke a rule's check", metrics.failed_checks.clone());
        let mut text = String::new();
        encode(&mut text, &registry).expect("a String takes any write");
        text
    }
}
