//! Folding the journal into days. The sums and their cursor are committed together, so no event
//! counts twice, whichever process gets to it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use ingrain_agent::{Corrected, TurnRecord};
use ingrain_rules::Firing;
use ingrain_store::{Event, FilesChanged, Job, JobError, Recorded, State, StoreError};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::CONSOLE;
use super::progress::{Day, Marks, counts, ended_badly};
use crate::{Feedback, Service};

const KINDS: [&str; 5] =
    [TurnRecord::KIND, Corrected::KIND, Feedback::KIND, Firing::KIND, FilesChanged::KIND];
const EVENTS_AT_ONCE: usize = 1000;
const CHATS_KEPT: usize = 40;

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

/// What some events add.
struct Batch {
    zone: TimeZone,
    tallied: Tallied,
    days: BTreeMap<String, Day>,
}

impl Batch {
    fn day(&mut self, at: Timestamp) -> &mut Day {
        self.days.entry(self.zone.to_datetime(at).date().to_string()).or_default()
    }

    fn take(&mut self, event: &Recorded<Value>) -> Result<(), StoreError> {
        if let Some(record) = event.parse::<TurnRecord>()? {
            self.take_turn(event, &record);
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

    fn take_turn(&mut self, event: &Recorded<Value>, record: &TurnRecord) {
        if let Some(id) = event.conversation.clone().filter(|_| record.channel == CONSOLE) {
            let chats = &mut self.tallied.chats;
            chats.retain(|(known, _)| *known != id);
            chats.insert(0, (id, event.at));
            chats.truncate(CHATS_KEPT);
        }
        if counts(record) {
            let (faulted, tokens) = (ended_badly(record).into(), record.usage.total());
            self.day(event.at).add(Day { turns: 1, faulted, tokens, ..Day::default() });
        }
    }

    /// `story` is a turn's events, and ends with the owner's latest word on it.
    fn take_judgement(&mut self, story: &[Recorded<Value>]) -> Result<(), StoreError> {
        let Some((_, earlier)) = story.split_last() else { return Ok(()) };
        let Some(turn) = earlier.iter().rfind(|event| event.kind == TurnRecord::KIND) else { return Ok(()) };
        if turn.parse()?.as_ref().is_some_and(counts) {
            let (before, after) = (Marks::of(earlier)?, Marks::of(story)?);
            let day = self.day(turn.at);
            day.corrected += u64::from(after.corrected && !before.corrected);
            day.faulted += u64::from(after.faulted && !before.faulted);
        }
        Ok(())
    }
}

impl Service {
    /// Counts whatever is not yet counted.
    pub(super) async fn tally(&self, agent: &str) -> Result<Tallied, StoreError> {
        let events = || self.store().events().agent(agent);
        loop {
            let tallied: Tallied = self.store().state(agent, "").await?.unwrap_or_default();
            let from = tallied.through;
            let new = events().kinds(&KINDS).after(from).limit(EVENTS_AT_ONCE).fetch_raw().await?;
            let Some(last) = new.last() else { return Ok(tallied) };
            let tallied = Tallied { through: last.id, ..tallied };
            let mut batch = Batch { zone: self.timezone(), tallied, days: BTreeMap::new() };
            for event in &new {
                match (event.kind.as_str(), &event.subject) {
                    (Corrected::KIND | Feedback::KIND, Some(turn)) => batch
                        .take_judgement(&events().subject(turn).before(event.id + 1).fetch_raw().await?)?,
                    _ => batch.take(event)?,
                }
            }
            let tallied = batch.tallied.clone();
            if self.commit_batch(agent.to_owned(), from, batch).await? && new.len() < EVENTS_AT_ONCE {
                return Ok(tallied);
            }
        }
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

    fn kinds(&self) -> &[&'static str] {
        &KINDS
    }

    async fn catch_up(&self, _: &[Recorded<Value>]) -> Result<(), JobError> {
        self.service.tally(&self.agent).await?;
        Ok(())
    }
}
