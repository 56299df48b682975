//! Finding things to learn, to ask and to offer, from the journal and with no model call.

mod asks;
mod offers;

use std::collections::BTreeSet;

use ingrain_agent::Agent;
use ingrain_store::State;
use ingrain_text::{Origin, fold};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{NewIntention, Pool, Question, Result, Sequel, Source, Work};
use asks::{Ask, groups};

const ASKS_THAT_MAKE_A_TOPIC: usize = 3;
const BAD_ANSWERS_THAT_MAKE_A_GAP: usize = 2;
const IDLE: SignedDuration = SignedDuration::from_mins(30);
const BETWEEN_QUESTIONS: SignedDuration = SignedDuration::from_hours(24);
const QUESTION_STANDS: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Each field with its question, in English and in Chinese.
const PROFILE: [[(&str, &str); 2]; 5] = [
    [("Name", "What would you like me to call you?"), ("称呼", "你希望我怎么称呼你？")],
    [("Work", "What kind of work do you do?"), ("工作", "你从事什么工作？")],
    [("Goal", "What matters most for you to get done this month?"), ("目标", "这个月你最想完成的事是什么？")],
    [("Location", "Which city are you in?"), ("所在地", "你在哪个城市？")],
    [
        ("Interests", "Which subjects should I keep an eye on for you?"),
        ("兴趣", "你希望我替你留意哪些话题？"),
    ],
];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Noticed {
    /// The turns whose topic has been researched, and those whose request has had its offer.
    researched: BTreeSet<String>,
    offered: BTreeSet<String>,
    asked_at: Option<Timestamp>,
}

impl State for Noticed {
    const TOPIC: &'static str = "curiosity";
}

/// What `propose` makes of the first group that has not had its turn. `known` becomes the asks of
/// all that have, so that a group stays known after its first asks have aged out.
fn first_new(
    groups: Vec<Vec<&Ask>>,
    known: &mut BTreeSet<String>,
    propose: impl Fn(&[&Ask]) -> Option<NewIntention>,
) -> Option<NewIntention> {
    let (old, new): (Vec<_>, Vec<_>) =
        groups.into_iter().partition(|group| group.iter().any(|ask| known.contains(&ask.turn)));
    let (group, proposal) = new.into_iter().find_map(|group| propose(&group).map(|it| (group, it))).unzip();
    *known = old.into_iter().chain(group).flatten().map(|ask| ask.turn.clone()).collect();
    proposal
}

impl Pool {
    /// One round: at most one topic to research, and one thing to ask.
    pub(crate) async fn wonder(&self, agent: &Agent) -> Result<()> {
        let (now, asks) = (self.store.now(), self.recent_asks().await?);
        let mut noticed: Noticed = self.store.state(&self.agent, "").await?.unwrap_or_default();
        let research = first_new(groups(&asks, Ask::shares_topic), &mut noticed.researched, |group| {
            let bad: Vec<_> = group.iter().filter(|ask| ask.went_badly).collect();
            let is_gap = group.len() >= ASKS_THAT_MAKE_A_TOPIC && bad.len() >= BAD_ANSWERS_THAT_MAKE_A_GAP;
            Some(NewIntention::research(Source::Curiosity, &bad.last().filter(|_| is_gap)?.text, now))
        });
        if let Some(research) = research {
            self.add(research).await?;
        }
        if self.may_ask(&noticed).await? && self.ask_something(agent, &asks, &mut noticed).await? {
            noticed.asked_at = Some(now);
        }
        let agent = self.agent.clone();
        Ok(self
            .store
            .write(move |tx| Box::pin(async move { tx.put_state(&agent, "", &noticed).await }))
            .await?)
    }

    /// Once a day, when the owner is known and not busy with the agent.
    async fn may_ask(&self, noticed: &Noticed) -> Result<bool> {
        let now = self.store.now();
        Ok(noticed.asked_at.is_none_or(|at| now.duration_since(at) >= BETWEEN_QUESTIONS)
            && self.last_heard().await?.is_some_and(|(_, at)| now.duration_since(at) >= IDLE))
    }

    async fn ask_something(&self, agent: &Agent, asks: &[Ask], noticed: &mut Noticed) -> Result<bool> {
        let facts = if agent.settings.memory { agent.memory.facts(None).await? } else { Vec::new() };
        let owners = facts.iter().filter(|fact| fact.origin == Origin::Owner && !fact.superseded);
        let remembered = owners.filter_map(|fact| Some((&fact.text, fact.at?)));
        let words = asks.iter().map(|ask| (&ask.text, ask.at)).chain(remembered);
        if self
            .add_first(words.filter_map(|(words, at)| self.offer_for_deadline(words, at)).collect())
            .await?
        {
            return Ok(true);
        }
        let habits = groups(asks, Ask::is_same_request);
        let habit = first_new(habits, &mut noticed.offered, |group| self.offer_for_habit(group));
        Ok(self.add_first(habit.into_iter().collect()).await?
            || self.add_first(self.profile_gaps(agent).await?).await?)
    }

    /// Adds the first of `questions` that was never asked, if there is one.
    async fn add_first(&self, questions: Vec<NewIntention>) -> Result<bool> {
        for question in questions {
            if self.add(question).await?.is_new {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// None while an earlier one is unanswered.
    async fn profile_gaps(&self, agent: &Agent) -> Result<Vec<NewIntention>> {
        let is_asked = |work: &Work| matches!(work, Work::Question { sequel: Sequel::Profile { .. }, .. });
        if !agent.settings.memory || self.list(false).await?.iter().any(|it| is_asked(&it.what.work)) {
            return Ok(Vec::new());
        }
        let profile = fold(&agent.memory.profile(&*agent.files.snapshot().await?).join("\n"));
        let gaps =
            PROFILE.iter().filter(|names| !names.iter().any(|(field, _)| profile.contains(&fold(field))));
        let question = |[english, chinese]: &[(&str, &str); 2]| {
            let (field, text) = self.language.pick(*english, *chinese);
            let question =
                Question { deadline: Some(self.store.now() + QUESTION_STANDS), ..Question::new(text) };
            let asked = NewIntention::question(
                Source::Curiosity,
                question,
                Sequel::Profile { field: field.to_owned() },
            );
            NewIntention { key: Some(format!("profile:{}", english.0)), ..asked }
        };
        Ok(gaps.map(question).collect())
    }
}
