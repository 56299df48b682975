//! Follow-ups: things to come back to, which weigh on a need once they are due.

use ingrain_text::Origin;
use jiff::{SignedDuration, Timestamp};

use crate::{Intention, NewIntention, Pool, Result, Schedule, Source, Status, Work};

const GRACE: SignedDuration = SignedDuration::from_hours(7 * 24);

impl NewIntention {
    /// One set `by` the owner never expires, and is told to them when it falls due.
    pub fn followup(text: &str, need: &str, at: Timestamp, by: Origin) -> Self {
        Self {
            work: Work::FollowUp { need: need.to_owned(), is_charged: false },
            schedule: Some(Schedule::Once { at }),
            origin: by,
            ..Self::new(Source::FollowUp, text)
        }
    }
}

impl Intention {
    pub(crate) fn may_expire(&self) -> bool {
        self.need().is_some() && self.what.origin != Origin::Owner
    }

    pub(crate) fn expiry(&self) -> Option<Timestamp> {
        self.due_at.filter(|_| self.may_expire())?.checked_add(GRACE).ok()
    }
}

impl Pool {
    /// The follow-ups that have fallen due since the last call, in any process. They stay open until
    /// closed. Those too late expire here, and are not returned.
    pub async fn take_due_followups(&self) -> Result<Vec<Intention>> {
        let (now, mut taken) = (self.store.now(), Vec::new());
        let is_stale = move |it: &Intention| it.expiry().is_some_and(|expiry| expiry <= now);
        for followup in self.list(false).await? {
            let is_new = matches!(followup.what.work, Work::FollowUp { is_charged: false, .. });
            if !followup.is_due(now) || !(is_new || is_stale(&followup)) {
                continue;
            }
            let charge = self.change(followup.id, Origin::Agent, move |it, _| {
                if is_stale(it) {
                    it.close(Status::Expired);
                }
                Ok(match (it.status, &mut it.what.work) {
                    (Status::Open, Work::FollowUp { is_charged, .. }) => !std::mem::replace(is_charged, true),
                    _ => false,
                })
            });
            if let (followup, true) = charge.await? {
                taken.push(followup);
            }
        }
        Ok(taken)
    }
}
