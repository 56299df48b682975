//! Folding the journal into days. The sums and their cursor are committed together, so no event
//! counts twice, whichever process gets to it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use ingrain_agent::{Corrected, TurnRecord};
use ingrain_evolve::Reception;
use ingrain_rules::Firing;
use ingrain_store::{Event, Events, FilesChanged, Job, JobError, Recorded, State, StoreError};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::CONSOLE;
use super::progress::{Day, Marks, counts};
use crate::{Feedback, Service};

const KINDS: [&str; 5] =
    [TurnRecord::KIND, Corrected::KIND, Feedback::KIND, Firing::KIND, FilesChanged::KIND];
const EVENTS_AT_ONCE: usize = 1000;
/// Of a history that no server has seen, a page counts this much, and leaves the rest to the job.
pub(super) const BATCHES_FOR_A_PAGE: usize = 5;
const CHATS_KEPT: usize = 40;
/// Of a conversation, in the search for the owner's turn before or after one.
const TURNS_LOOKED_THROUGH: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tallied {
    /// The last event counted.
    through: i64,
    /// The console's latest conversations, newest first, each with the time of its last turn.
    pub chats: Vec<(String, Timestamp)>,
}

impl State for Tallied {
    const TOPIC: &'static str = "progress_cursor";
}

/// The owner's latest turn in a conversation.
struct Latest {
    at: Timestamp,
    /// Its success as it stands, and once the owner has carried on.
    succeeded: [Option<bool>; 2],
}

/// What some events add.
struct Batch {
    journal: Events,
    /// By conversation, so that most turns need not read the one before them.
    latest: HashMap<String, Latest>,
    zone: TimeZone,
    tallied: Tallied,
    days: BTreeMap<String, Day>,
}

impl Batch {
    fn new(service: &Service, agent: &str, tallied: Tallied) -> Self {
        let (journal, zone) = (service.store().events().agent(agent), service.timezone());
        Self { journal, zone, tallied, latest: HashMap::new(), days: BTreeMap::new() }
    }

    fn day(&mut self, at: Timestamp) -> &mut Day {
        self.days.entry(self.zone.to_datetime(at).date().to_string()).or_default()
    }

    async fn take(&mut self, event: &Recorded<Value>) -> Result<(), StoreError> {
        if let (Corrected::KIND | Feedback::KIND, Some(turn)) = (event.kind.as_str(), &event.subject) {
            self.take_judgement(turn, event.id).await?;
        } else if let Some(record) = event.parse::<TurnRecord>()? {
            self.take_turn(event, &record).await?;
        } else if let Some((firing, rule)) = event.parse::<Firing>()?.zip(event.subject.clone()) {
            self.day(event.at).firings.entry(rule).or_default().count(firing.result);
        } else if let Some(FilesChanged { paths, .. }) = event.parse()? {
            for path in paths.iter().filter(|path| path.starts_with("rules/")) {
                self.day(event.at)
                    .changed
                    .extend(Path::new(path).file_stem().map(|id| id.display().to_string()));
            }
        }
        Ok(())
    }

    async fn take_turn(&mut self, event: &Recorded<Value>, record: &TurnRecord) -> Result<(), StoreError> {
        if let Some(id) = event.conversation.clone().filter(|_| record.channel == CONSOLE) {
            let chats = &mut self.tallied.chats;
            chats.retain(|(known, _)| *known != id);
            chats.insert(0, (id, event.at));
            chats.truncate(CHATS_KEPT);
        }
        if !counts(record) {
            return Ok(());
        }
        let succeeded = [false, true]
            .map(|carried_on| Reception { carried_on, ..Reception::default() }.succeeded(record));
        let day = self.day(event.at);
        day.add(Day { turns: 1, tokens: record.usage.total(), ..Day::default() });
        day.recount(None, succeeded[0]);
        let Some(conversation) = &event.conversation else { return Ok(()) };
        let previous = match self.latest.insert(conversation.clone(), Latest { at: event.at, succeeded }) {
            None => self.latest_before(conversation, event.id).await?,
            known => known,
        };
        if let Some(Latest { at, succeeded: [before, now] }) = previous {
            self.day(at).recount(before, now);
        }
        Ok(())
    }

    async fn latest_before(&self, conversation: &str, id: i64) -> Result<Option<Latest>, StoreError> {
        let earlier = self.journal.clone().conversation(conversation).before(id).newest_first();
        let Some(Recorded { at, subject: Some(turn), .. }) = first_of_owners(earlier).await? else {
            return Ok(None);
        };
        let story = self.journal.clone().subject(&turn).before(id).fetch_raw().await?;
        Ok(Some(Latest {
            at,
            succeeded: [Marks::of(&story, false)?.succeeded, Marks::of(&story, true)?.succeeded],
        }))
    }

    /// The event `id` is the owner's latest word on `turn`.
    async fn take_judgement(&mut self, turn: &str, id: i64) -> Result<(), StoreError> {
        let story = self.journal.clone().subject(turn).before(id + 1).fetch_raw().await?;
        let Some((_, earlier)) = story.split_last() else { return Ok(()) };
        let Some(turn) = earlier.iter().rfind(|event| event.kind == TurnRecord::KIND) else { return Ok(()) };
        if turn.parse()?.as_ref().is_some_and(counts) {
            let conversation = turn.conversation.as_deref().unwrap_or_default();
            self.latest.remove(conversation);
            let later = self.journal.clone().conversation(conversation).after(turn.id).before(id);
            let carried_on = first_of_owners(later).await?.is_some();
            let (before, now) = (Marks::of(earlier, carried_on)?, Marks::of(&story, carried_on)?);
            let day = self.day(turn.at);
            day.corrected += u64::from(now.corrected && !before.corrected);
            day.recount(before.succeeded, now.succeeded);
        }
        Ok(())
    }
}

async fn first_of_owners(events: Events) -> Result<Option<Recorded<TurnRecord>>, StoreError> {
    let turns = events.limit(TURNS_LOOKED_THROUGH).fetch::<TurnRecord>().await?;
    Ok(turns.into_iter().find(|turn| counts(&turn.event)))
}

impl Service {
    /// Whether more waits to be counted than a page will count.
    pub async fn is_counting(&self, agent: &str) -> Result<bool, StoreError> {
        let most = BATCHES_FOR_A_PAGE * EVENTS_AT_ONCE;
        let uncounted = self.uncounted(agent, &self.tallied(agent).await?);
        Ok(uncounted.limit(most + 1).count().await? > most as u64)
    }

    pub(super) async fn tallied(&self, agent: &str) -> Result<Tallied, StoreError> {
        Ok(self.store().state(agent, "").await?.unwrap_or_default())
    }

    fn uncounted(&self, agent: &str, tallied: &Tallied) -> Events {
        self.store().events().agent(agent).kinds(&KINDS).after(tallied.through)
    }

    /// Counts what is not yet counted, in `batches` at most.
    pub(super) async fn tally(&self, agent: &str, batches: usize) -> Result<(), StoreError> {
        for _ in 0..batches {
            let tallied = self.tallied(agent).await?;
            let new = self.uncounted(agent, &tallied).limit(EVENTS_AT_ONCE).fetch_raw().await?;
            let Some(last) = new.last() else { break };
            let from = tallied.through;
            let mut batch = Batch::new(self, agent, Tallied { through: last.id, ..tallied });
            for event in &new {
                batch.take(event).await?;
            }
            if self.commit_batch(agent.to_owned(), from, batch).await? && new.len() < EVENTS_AT_ONCE {
                break;
            }
        }
        Ok(())
    }

    /// Returns false if another process was quicker.
    async fn commit_batch(&self, agent: String, from: i64, batch: Batch) -> Result<bool, StoreError> {
        let committed = self.store().write(move |tx| {
            Box::pin(async move {
                if tx.state::<Tallied>(&agent, "").await?.unwrap_or_default().through != from {
                    return Ok(false);
                }
                for (date, added) in batch.days {
                    let mut day: Day = tx.state(&agent, &date).await?.unwrap_or_default();
                    day.add(added);
                    tx.put_state(&agent, &date, &day).await?;
                }
                tx.put_state(&agent, "", &batch.tallied).await?;
                Ok(true)
            })
        });
        committed.await
    }

    /// Keeps the days up to date, so that no page has to.
    pub fn progress_job(&self, agent: &str) -> Arc<dyn Job> {
        Arc::new(KeepTally { service: self.clone(), agent: agent.to_owned() })
    }
}

struct KeepTally {
    service: Service,
    agent: String,
}

#[async_trait]
impl Job for KeepTally {
    fn name(&self) -> &str {
        "progress"
    }

    /// These only wake it, and firings come with their turns.
    fn kinds(&self) -> &[&'static str] {
        &[TurnRecord::KIND, Corrected::KIND, Feedback::KIND, FilesChanged::KIND]
    }

    async fn catch_up(&self, _: &[Recorded<Value>]) -> Result<(), JobError> {
        self.service.tally(&self.agent, usize::MAX).await?;
        Ok(())
    }
}
