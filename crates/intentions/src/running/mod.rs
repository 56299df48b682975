//! What happens when an intention's time comes. Any number of processes may attend to the same one:
//! each step checks, as it commits, that the intention is still as it was seen.

mod asking;
mod ending;
mod turn;

use ingrain_agent::Agent;
use ingrain_text::{Origin, say};
use jiff::{SignedDuration, Timestamp};
use tokio_util::sync::CancellationToken;

use crate::pool::Effects;
use crate::{Briefed, Briefing, Intention, NewIntention, Pool, Result, Schedule, Source, Status, Work};

/// Beyond this, the owner is told that a run is late.
const ON_TIME: SignedDuration = SignedDuration::from_mins(2);
const WHILE_HELD: SignedDuration = SignedDuration::from_mins(5);
const ROUTINES: [(Work, &str, &str); 2] =
    [(Work::Briefing, "briefing", "0 8 * * *"), (Work::Curiosity, "curiosity", "0 11,15,19 * * *")];

pub struct Runner<'a> {
    pub agent: &'a Agent,
    pub pool: Pool,
    /// The owner has halted background work. Reminders still come.
    pub is_paused: bool,
    /// The agent may start work of its own.
    pub is_driven: bool,
}

impl Runner<'_> {
    /// Takes the next step of an intention that [`crate::awake`] returned.
    pub async fn attend(&self, seen: &Intention, cancel: &CancellationToken) -> Result<()> {
        let may_work = !self.is_paused && (self.is_driven || seen.is_awaited_by_owner());
        match &seen.what.work {
            Work::Question { .. } => self.pool.step(seen, Intention::pass_deadline).await.map(drop),
            Work::Briefing | Work::Curiosity => {
                let has_won = self.pool.step(seen, finish).await?.is_some();
                if has_won && may_work && seen.what.work == Work::Curiosity {
                    self.pool.wonder(self.agent).await?;
                }
                Ok(())
            }
            _ if seen.status == Status::Waiting => self.check_approval(seen).await,
            _ if seen.may_expire() => self.pool.step(seen, |it, _| it.close(Status::Expired)).await.map(drop),
            _ if !seen.needs_model() => self.pool.step(seen, remind).await.map(drop),
            _ if may_work => self.run(seen, cancel).await,
            _ => self.pool.put_off(seen).await,
        }
    }
}

fn finish(intention: &mut Intention, effects: &mut Effects) {
    intention.move_on(effects.now, &effects.pool.zone, Status::Done);
}

fn remind(intention: &mut Intention, effects: &mut Effects) {
    let pool = &effects.pool;
    let (heading, text) = (pool.heading(intention, effects.now), &intention.what.text);
    let text = say!(pool.language, "{heading}: {text}", "{heading}：{text}");
    effects.announce(text, intention.what.source.is_owners() || intention.what.origin == Origin::Owner);
    // What a person must do stays open until they close it.
    if intention.what.work == Work::Reminder || intention.repeats() {
        finish(intention, effects);
    } else {
        intention.run.wake_at = None;
    }
}

impl Pool {
    /// Applies `step` unless another process has got there first, and then returns the result.
    async fn step(
        &self,
        seen: &Intention,
        step: impl FnOnce(&mut Intention, &mut Effects) + Send + 'static,
    ) -> Result<Option<Intention>> {
        let seen = seen.clone();
        let stepped = self.change(seen.id, Origin::Agent, move |it, effects| {
            Ok((*it == seen).then(|| step(it, effects)).is_some())
        });
        let (intention, has_won) = stepped.await?;
        Ok(has_won.then_some(intention))
    }

    /// Has it looked at again in a few minutes.
    pub async fn put_off(&self, seen: &Intention) -> Result<()> {
        self.step(seen, |it, effects| it.run.wake_at = Some(effects.now + WHILE_HELD)).await.map(drop)
    }

    /// Its title, and that it is late if it is.
    fn heading(&self, intention: &Intention, began: Timestamp) -> String {
        let title = self.title(intention);
        match intention.due_at.filter(|due| began.duration_since(*due) > ON_TIME).map(|due| self.exact(due)) {
            Some(due) => {
                say!(self.language, "{title} (late; it was due on {due})", "{title}（已延误，原定 {due}）")
            }
            None => title,
        }
    }

    /// Schedules the briefing and the rounds of curiosity, unless they are there.
    pub async fn start_routines(&self) -> Result<()> {
        for (work, name, cron) in ROUTINES {
            let (schedule, key) = (Some(Schedule::cron(cron, None)?), Some(format!("routine:{name}")));
            self.add(NewIntention { work, schedule, key, ..NewIntention::new(Source::Curiosity, name) })
                .await?;
        }
        Ok(())
    }

    /// Sends `briefing` as the run of the routine that was `seen`, if it holds any news.
    pub async fn send_briefing(&self, seen: &Intention, briefing: Briefing) -> Result<()> {
        let sent = self.step(seen, move |it, effects| {
            if let Some(text) = briefing.text.filter(|_| briefing.has_news) {
                effects.announce(text, false);
                effects.record(Origin::Agent, &Briefed { upto: briefing.upto });
            }
            finish(it, effects);
        });
        sent.await.map(drop)
    }
}
