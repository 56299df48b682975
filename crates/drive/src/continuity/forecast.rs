//! Which needs are about to run low, as predictions that are scored when they fall due.

use std::collections::BTreeMap;

use ingrain_awareness::{NewPrediction, Predictions};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::needs::{after_hours, hours_between};
use crate::{Drive, Result};

pub(super) const HORIZON_HOURS: f64 = 6.0;
const LOW: f64 = 1.0;
const HOURS_BETWEEN_FORECASTS: f64 = 24.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Forecast {
    need: String,
    due_at: Timestamp,
    /// None once it is scored.
    prediction: Option<String>,
}

impl Drive {
    /// With the half hour by which each will be under 1.0, if nothing serves it.
    pub(super) async fn falling_needs(&self) -> Result<BTreeMap<String, Timestamp>> {
        let (now, mut needs, mut falling) = (self.now(), self.needs().await?, BTreeMap::new());
        let present = needs.levels();
        for step in 1..=(HORIZON_HOURS * 2.0) as u8 {
            let then = after_hours(now, f64::from(step) / 2.0);
            needs.decay(&self.tuning, &self.zone, then);
            for (need, level) in needs.levels() {
                if level < LOW && present.get(&need).is_some_and(|&level| level >= LOW) {
                    falling.entry(need).or_insert(then);
                }
            }
        }
        Ok(falling)
    }

    pub(super) async fn keep_forecasts(&self, forecasts: &mut Vec<Forecast>) -> Result<()> {
        let (now, levels, predictions) =
            (self.now(), self.needs().await?.levels(), Predictions::of(&self.agent));
        for forecast in forecasts.iter_mut().filter(|forecast| forecast.due_at <= now) {
            let is_low = levels.get(&forecast.need).is_some_and(|&level| level < LOW);
            if let Some(id) = forecast.prediction.take() {
                // One that the owner has erased cannot be scored, and must not hold up the rest.
                predictions.verify(&id, &json!(is_low)).await.ok();
            }
        }
        forecasts.retain(|forecast| hours_between(forecast.due_at, now) < HOURS_BETWEEN_FORECASTS);
        for (need, due_at) in self.falling_needs().await? {
            if forecasts.iter().all(|forecast| forecast.need != need) {
                let new = NewPrediction {
                    context: format!("The need {need} is under 1.0 at {}", self.local_time(due_at)),
                    predicted: json!(true),
                    topic: Some("needs".to_owned()),
                    ..NewPrediction::default()
                };
                let id = predictions.record(&new).await?;
                forecasts.push(Forecast { need, due_at, prediction: Some(id.to_string()) });
            }
        }
        Ok(())
    }
}
