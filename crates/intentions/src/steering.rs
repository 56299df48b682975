//! Closing, pausing and enabling.

use ingrain_agent::RequestError;
use ingrain_text::{Origin, say};

use crate::pool::{Effects, MAX_TEXT_CHARS};
use crate::{Intention, Pool, Result, Schedule, Status};

impl Pool {
    /// Closes it as done, failed or cancelled. A run in hand is stopped.
    pub async fn close(&self, id: i64, status: Status, by: Origin, why: Option<&str>) -> Result<Intention> {
        let why = why.map(|why| ingrain_text::preview(why, MAX_TEXT_CHARS));
        self.steer(
            id,
            by,
            |status| !status.is_closed(),
            move |it, _| {
                it.close(status);
                it.result = why.or(it.result.take());
            },
        )
        .await
    }

    pub async fn pause(&self, id: i64) -> Result<Intention> {
        let may = |status| matches!(status, Status::Open | Status::Running | Status::Paused);
        self.steer(id, Origin::Owner, may, |it, _| it.close(Status::Paused)).await
    }

    /// Lets a paused intention run again, or tries a failed one anew. Repeats missed meanwhile are dropped.
    pub async fn enable(&self, id: i64) -> Result<Intention> {
        let may = |status| matches!(status, Status::Paused | Status::Failed | Status::Open);
        self.steer(id, Origin::Owner, may, |it, effects| {
            if it.status != Status::Open {
                let first = |schedule: &Schedule| schedule.first(effects.now, &effects.pool.zone);
                it.open_for(it.what.schedule.as_ref().and_then(first));
            }
        })
        .await
    }

    async fn steer(
        &self,
        id: i64,
        by: Origin,
        may: fn(Status) -> bool,
        step: impl FnOnce(&mut Intention, &Effects) + Send + 'static,
    ) -> Result<Intention> {
        self.get(id).await?;
        let steered = self.change(id, by, move |it, effects| {
            if !may(it.status) {
                return Err(effects.pool.already(it));
            }
            step(it, effects);
            Ok(())
        });
        Ok(steered.await?.0)
    }

    pub(crate) fn already(&self, intention: &Intention) -> RequestError {
        let (id, status) = (intention.id, intention.status.name(self.language));
        RequestError::Refused(say!(
            self.language,
            "#{id} is {status}, so nothing was changed",
            "#{id} 的状态是“{status}”，未作更改"
        ))
    }
}
