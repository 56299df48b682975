//! Anyone can add a bot to a group, so guests are answered only where an owner is a member.

use std::collections::HashMap;

use ingrain_store::StoreError;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use super::bot::Bot;
use super::inbox::Taken;
use super::{Chat, Membership};

const VERDICT_LASTS: SignedDuration = SignedDuration::from_mins(10);
const OWNERS_WORD_LASTS: SignedDuration = SignedDuration::from_hours(24);
/// For all the guests of a group together. It bounds what they can cost.
const MESSAGES_A_MINUTE: usize = 20;

#[derive(Default)]
pub(super) struct Groups(Mutex<HashMap<String, Group>>);

struct Group {
    has_owner: bool,
    known_until: Timestamp,
    answered: Vec<Timestamp>,
}

impl Groups {
    fn note(&self, group: &Chat, has_owner: bool, known_until: Timestamp) {
        let mut groups = self.0.lock();
        let answered = groups.remove(&group.id).map(|known| known.answered).unwrap_or_default();
        groups.insert(group.id.clone(), Group { has_owner, known_until, answered });
    }

    /// `None` while it is not known whether an owner is there.
    fn admits(&self, group: &Chat, now: Timestamp) -> Option<bool> {
        let mut groups = self.0.lock();
        groups.retain(|_, group| group.known_until > now);
        let group = groups.get_mut(&group.id)?;
        group.answered.retain(|at| now.duration_since(*at) < SignedDuration::from_mins(1));
        let admits = group.has_owner && group.answered.len() < MESSAGES_A_MINUTE;
        group.answered.extend(admits.then_some(now));
        Some(admits)
    }
}

impl Bot {
    pub(super) async fn admits_to_group(&self, taken: &Taken) -> Result<bool, StoreError> {
        let (group, now) = (&taken.update.chat, self.store().now());
        if taken.is_owner {
            self.groups.note(group, true, now + OWNERS_WORD_LASTS);
            return Ok(true);
        }
        if let Some(admits) = self.groups.admits(group, now) {
            return Ok(admits);
        }
        // A stranger can bring a failure about, by flooding the bot. So it admits nobody, and is not kept.
        if let Some(has_owner) = self.has_owner_in(group).await? {
            self.groups.note(group, has_owner, now + VERDICT_LASTS);
        }
        Ok(self.groups.admits(group, now).unwrap_or_default())
    }

    /// `None` if a question failed, and no other found an owner.
    async fn has_owner_in(&self, group: &Chat) -> Result<Option<bool>, StoreError> {
        let mut verdict = Some(false);
        for owner in self.owners().await? {
            match self.post.channel.membership(group, &owner).await {
                Membership::Member | Membership::Unsupported => return Ok(Some(true)),
                Membership::Unanswered => verdict = None,
                Membership::Absent => {}
            }
        }
        Ok(verdict)
    }
}
