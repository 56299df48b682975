//! What the owner has asked lately, and the groups of asks that are alike.

use std::collections::{BTreeSet, HashMap, HashSet};

use ingrain_agent::{Corrected, Outcome, TurnRecord};
use ingrain_corrections::listed::{comparable, has_any};
use ingrain_evolve::{Feedback, Rating};
use ingrain_memory::{FORGOTTEN, Said};
use ingrain_model::Message;
use ingrain_search::content_terms;
use ingrain_text::{Origin, truncate};
use jiff::{SignedDuration, Timestamp};

use crate::{Pool, Result};

const LOOKED_BACK: SignedDuration = SignedDuration::from_hours(28 * 24);
const TURNS: usize = 400;
/// A longer message is a piece of work, and no topic.
const MAX_ASK_BYTES: usize = 900;
const IGNORANCE: &str = "i don't know|i do not know|i'm not sure|i am not sure|i don't have enough|i have no information|\
    i don't have information|i couldn't find|i could not find|我不知道|我不确定|我不太确定|我不清楚|没有相关信息|没有找到";

pub struct Ask {
    pub turn: String,
    pub at: Timestamp,
    pub text: String,
    pub went_badly: bool,
    terms: BTreeSet<String>,
}

impl Ask {
    /// The share of the shorter one's terms that the other has too, and the longer one's likewise.
    fn overlap(&self, other: &Self) -> (f32, f32) {
        let shared = self.terms.intersection(&other.terms).count();
        let (one, two) = (self.terms.len(), other.terms.len());
        if shared < 2 {
            (0.0, 0.0)
        } else {
            (shared as f32 / one.min(two) as f32, shared as f32 / one.max(two) as f32)
        }
    }

    pub fn shares_topic(&self, other: &Self) -> bool {
        self.overlap(other).0 >= 0.5
    }

    pub fn is_same_request(&self, other: &Self) -> bool {
        self.overlap(other).1 >= 0.7
    }
}

/// Each ask joins the first group whose first ask it is like.
pub fn groups(asks: &[Ask], is_like: fn(&Ask, &Ask) -> bool) -> Vec<Vec<&Ask>> {
    let mut groups: Vec<Vec<&Ask>> = Vec::new();
    for ask in asks {
        match groups.iter_mut().find(|group| is_like(group[0], ask)) {
            Some(group) => group.push(ask),
            None => groups.push(vec![ask]),
        }
    }
    groups
}

fn admits_ignorance(reply: &str) -> bool {
    has_any(&comparable(truncate(reply, 200)), IGNORANCE)
}

impl Pool {
    /// Oldest first.
    pub(super) async fn recent_asks(&self) -> Result<Vec<Ask>> {
        let since = self.store.now() - LOOKED_BACK;
        let events = |limit| self.store.events().agent(&self.agent).since(since).newest_first().limit(limit);
        let mut faulted: HashSet<String> =
            events(TURNS).fetch::<Corrected>().await?.into_iter().filter_map(|event| event.subject).collect();
        let feedback = events(TURNS).fetch::<Feedback>().await?.into_iter();
        let given = feedback.filter(|given| given.origin == Origin::Owner).map(|given| given.event);
        faulted.extend(given.filter(|given| given.rating == Some(Rating::Down)).map(|given| given.turn));

        let mut texts = HashMap::new();
        for said in events(6 * TURNS).fetch::<Said>().await? {
            let turn = said.subject.unwrap_or_default();
            match said.event.message {
                Message::User { text } if said.origin == Origin::Owner => drop(texts.insert(turn, text)),
                Message::Assistant { text, .. } if admits_ignorance(&text) => drop(faulted.insert(turn)),
                _ => {}
            }
        }
        let turns = events(TURNS).fetch::<TurnRecord>().await?.into_iter().rev();
        let answered =
            turns.filter(|turn| turn.event.speaker.is_none() && turn.event.outcome == Outcome::Completed);
        let asks = answered.filter_map(|recorded| {
            let turn = recorded.subject?;
            let text = texts
                .remove(&turn)
                .filter(|text| text.len() <= MAX_ASK_BYTES && !text.contains(FORGOTTEN))?;
            // Single Chinese characters are shared by chance.
            let terms = content_terms(&text).into_iter().filter(|term| term.chars().count() > 1).collect();
            let is_for_model = !crate::may_be_request(&text) && !text.starts_with('#');
            is_for_model.then(|| Ask {
                went_badly: faulted.contains(&turn),
                turn,
                at: recorded.at,
                text,
                terms,
            })
        });
        Ok(asks.collect())
    }
}
