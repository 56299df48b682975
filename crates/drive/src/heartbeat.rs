//! Cycles that come by themselves, and when they hold back.

use ingrain_model::ModelError;
use ingrain_text::{Origin, preview, say};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::audit::Happened;
use crate::cycle::Hands;
use crate::ledger::Ledger;
use crate::needs::{after_hours, hours_between};
use crate::{Drive, Resolved, Result};

const LONGEST_WAIT_HOURS: f64 = 24.0;

/// A time without model calls.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Rest {
    until: Timestamp,
    /// The provider's, in a row.
    failures: u32,
}

fn doubled(hours: f64, times: u64) -> f64 {
    (hours * 2f64.powi(times.min(16) as i32)).min(LONGEST_WAIT_HOURS.max(hours))
}

impl Ledger {
    pub fn resting_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.rest.map(|rest| rest.until).filter(|&until| until > now)
    }
}

impl Drive {
    /// Each briefing that goes unanswered doubles it.
    pub(crate) async fn hours_between_heartbeats(&self) -> Result<f64> {
        Ok(doubled(
            f64::from(self.tuning.cycle.every_minutes.get()) / 60.0,
            self.pool.unanswered_briefings().await?,
        ))
    }

    async fn is_heartbeat_due(&self) -> Result<bool> {
        let Some(last) = self.ledger().await?.heartbeat_at else { return Ok(true) };
        Ok(hours_between(last, self.now()) >= self.hours_between_heartbeats().await?)
    }

    /// A cycle, carried out, if one is due and no other process is at it.
    pub async fn heartbeat(&self) -> Result<Vec<Resolved>> {
        if !self.is_heartbeat_due().await? {
            return Ok(Vec::new());
        }
        let beat = async {
            if !self.is_heartbeat_due().await? {
                return Ok(Vec::new());
            }
            self.edit(|edit| Ok(edit.ledger.heartbeat_at.replace(edit.now))).await?;
            self.cycle_for(Hands::Agent { has_small_model: self.has_small_model().await? }, None).await?;
            self.run_pending(|_| true).await
        };
        Ok(self.exclusively("work", beat).await?.unwrap_or_default())
    }

    /// Until midnight when the day's tokens are spent. Otherwise for an hour, then two, up to a day.
    pub(crate) async fn rest_after(&self, error: &ModelError) -> Result<()> {
        let (is_capped, cause) =
            (matches!(error, ModelError::OverBudget(_)), preview(&error.to_string(), 400));
        self.edit(move |edit| {
            let failures = edit.ledger.rest.map_or(0, |rest| rest.failures);
            let tomorrow = edit
                .drive
                .date_of(edit.now)
                .tomorrow()
                .and_then(|date| edit.drive.zone.to_timestamp(date.into()));
            let rest = match tomorrow {
                Ok(until) if is_capped => Rest { until, failures },
                _ => Rest {
                    until: after_hours(edit.now, doubled(1.0, failures.into())),
                    failures: failures + 1,
                },
            };
            if !is_capped && failures == 0 {
                edit.announce(say!(
                    edit.drive.language(),
                    "The drive cannot use its model, and will try less and less often until it can: {cause}",
                    "内驱力无法使用模型，恢复之前会逐渐减少尝试：{cause}"
                ));
            }
            edit.ledger.rest = Some(rest);
            edit.record(Origin::Agent, &Happened::Resting { until: rest.until, cause });
            Ok(())
        })
        .await
    }

    pub(crate) async fn end_rest(&self) -> Result<()> {
        self.edit(|edit| Ok(edit.ledger.rest.take())).await.map(drop)
    }
}
