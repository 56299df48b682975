//! Reading the log a page at a time, at a cost that does not grow with its length.

use std::ops::Range;

use ingrain_agent::RequestError;
use ingrain_store::{Recorded, StoreError};
use ingrain_text::{Origin, complain, preview};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use sqlx::AssertSqlSafe;

use super::import::Seams;
use super::{EventType, Log, LogId, SharedEvent};
use crate::Result;

const USUAL_PAGE: usize = 100;
pub(super) const LARGEST_PAGE: usize = 1000;
/// An event is dated before it queues for its commit, so it may follow a slightly later one.
const DISORDER_MILLISECONDS: i64 = 1000;

/// Which events to read.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub agent: Option<String>,
    /// Empty for all six.
    pub types: Vec<EventType>,
    pub after: Option<LogId>,
    pub before: Option<LogId>,
    /// Events of this time or later.
    pub since: Option<Timestamp>,
    pub newest_first: bool,
    pub limit: usize,
}

impl Default for Selection {
    fn default() -> Self {
        let (agent, types, after, before, since, newest_first) = Default::default();
        Self { agent, types, after, before, since, newest_first, limit: USUAL_PAGE }
    }
}

impl Selection {
    pub(crate) fn latest(agent: Option<&str>, types: &[EventType], limit: usize) -> Self {
        let (agent, types) = (agent.map(str::to_owned), types.to_vec());
        Self { agent, types, newest_first: true, limit, ..Self::default() }
    }

    /// Keeps the events after a `log_id`, a Unix time or an RFC 3339 time.
    pub fn start_after(&mut self, typed: &str) -> Result<()> {
        if let Ok(id) = typed.parse() {
            self.after = Some(id);
            return Ok(());
        }
        // A whole number is compared with `ts`, which is in whole seconds.
        let next_second = typed.trim().parse::<i64>().ok().map(|second| second.saturating_add(1).to_string());
        self.since = Some(time_of(next_second.as_deref().unwrap_or(typed)).ok_or_else(|| {
            let typed = preview(typed, 60);
            RequestError::Invalid(complain!("`after` is `{typed}`; give a `log_id` such as evt_42, a Unix time in seconds or an RFC 3339 time", "`after` 是 `{typed}`；请给出 evt_42 这样的 `log_id`、以秒计的 Unix 时间或 RFC 3339 时间"
            ))
        })?);
        Ok(())
    }
}

/// From Unix seconds or RFC 3339.
pub(super) fn time_of(typed: &str) -> Option<Timestamp> {
    match typed.trim().parse() {
        Ok(seconds) => {
            Timestamp::UNIX_EPOCH.checked_add(SignedDuration::try_from_secs_f64(seconds).ok()?).ok()
        }
        // In a query, the `+` of an offset that was not escaped arrives as a space.
        Err(_) => typed.trim().parse().or_else(|_| typed.trim().replace(' ', "+").parse()).ok(),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Page {
    pub events: Vec<SharedEvent>,
    /// The `after` of the next page, or its `before` if the newest come first. None on the last.
    pub next: Option<LogId>,
}

impl Log {
    pub async fn page(&self, selection: &Selection) -> Result<Page> {
        if !(1..=LARGEST_PAGE).contains(&selection.limit) {
            return Err(RequestError::Invalid(complain!(
                "`limit` must be from 1 to {LARGEST_PAGE}",
                "`limit` 须在 1 到 {LARGEST_PAGE} 之间"
            )));
        }
        let mut events = self.read(&Selection { limit: selection.limit + 1, ..selection.clone() }).await?;
        let has_more = events.len() > selection.limit;
        events.truncate(selection.limit);
        let next = events.last().filter(|_| has_more).map(|last| last.log_id);
        Ok(Page { events: events.into_iter().map(SharedEvent::made_public).collect(), next })
    }

    /// Visits every selected event, oldest first, whatever the limit.
    pub async fn each<E: From<RequestError>>(
        &self,
        selection: &Selection,
        mut visit: impl FnMut(SharedEvent) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rest = Selection { newest_first: false, limit: LARGEST_PAGE, ..selection.clone() };
        loop {
            let Page { events, next } = self.page(&rest).await?;
            events.into_iter().try_for_each(&mut visit)?;
            if next.is_none() {
                return Ok(());
            }
            rest.after = next;
        }
    }

    /// As journalled, with what the public log leaves out.
    pub(crate) async fn read(&self, selection: &Selection) -> Result<Vec<SharedEvent>> {
        let first = selection.after.map_or(0, |after| after.0.saturating_add(1));
        let ids = first..selection.before.map_or(i64::MAX, |before| before.0);
        let Some(since) = selection.since else { return self.fetch(selection, ids).await };
        // Fixing the end keeps what is written meanwhile from hiding between two runs.
        let end = self.newest_id().await?.0 + 1;
        let mut runs = Seams::of(&self.store).await?.runs(ids.start..ids.end.min(end));
        if selection.newest_first {
            runs.reverse();
        }
        let mut events = Vec::new();
        for run in runs {
            let rest = Selection { limit: selection.limit - events.len(), ..selection.clone() };
            if rest.limit == 0 {
                break;
            }
            let start = self.first_near(since, run.clone()).await?;
            events.extend(self.fetch(&rest, start..run.end).await?);
        }
        Ok(events)
    }

    pub(crate) async fn get(&self, id: LogId) -> Result<Option<SharedEvent>> {
        let found = self.store.events().after(id.0 - 1).before(id.0.saturating_add(1)).fetch_raw().await?;
        Ok(found.into_iter().find_map(SharedEvent::of))
    }

    /// Of the whole journal.
    pub(super) async fn newest_id(&self) -> Result<LogId> {
        let newest = sqlx::query_scalar("SELECT COALESCE(MAX(id), 0) FROM journal");
        Ok(LogId(newest.fetch_one(self.store.reader()).await.map_err(StoreError::from)?))
    }

    /// No index holds the time, but within a run it rises with the id, so steps that halve find it. A step
    /// is taken if an event at its end is still too early. The database takes them all in one statement.
    async fn first_near(&self, time: Timestamp, run: Range<i64>) -> Result<i64> {
        let next_of = |kind: EventType| {
            format!(
                "(SELECT at FROM journal WHERE kind IN ('{kind}', '{kind}') AND id >= low + step AND id < $2
                  ORDER BY kind, id LIMIT 1) < $3",
                kind = kind.as_str()
            )
        };
        let is_early = EventType::ALL.map(next_of).join(" OR ");
        let sql = format!(
            "WITH RECURSIVE halving (low, step) AS (
                 SELECT CAST($1 AS BIGINT), CAST($4 AS BIGINT)
                 UNION ALL
                 SELECT CASE WHEN {is_early} THEN low + step ELSE low END, step / 2 FROM halving WHERE step > 0
             ) SELECT MAX(low) FROM halving"
        );
        let first_step = 1_i64 << (run.end - run.start).max(1).ilog2();
        let query = sqlx::query_scalar(AssertSqlSafe(sql)).bind(run.start).bind(run.end);
        let query = query.bind(time.as_millisecond() - DISORDER_MILLISECONDS).bind(first_step);
        Ok(query.fetch_one(self.store.reader()).await.map_err(StoreError::from)?)
    }

    /// An index gives one kind in the order of ids, so each kind is read up to the limit, and those
    /// are merged. One statement sees one moment, and so skips no event of a slower kind.
    async fn fetch(&self, selection: &Selection, ids: Range<i64>) -> Result<Vec<SharedEvent>> {
        let Selection { agent, types, since, newest_first, limit, .. } = selection;
        let order = if *newest_first { "DESC" } else { "ASC" };
        let ending = format!("ORDER BY id {order} LIMIT {limit}");
        let of_time = if since.is_some() { "at >= $4" } else { "$4 = 0" };
        let kinds = EventType::ALL.into_iter().filter(|kind| types.is_empty() || types.contains(kind));
        let of_kind = |kind: EventType| {
            // Given `=`, PostgreSQL would walk the ids instead, through any amount of chat. An `IN` on
            // the index's first column, with an order by that column, leaves it only the index.
            let (chosen, first_column) = match (agent, kind.as_str()) {
                (Some(_), kind) => (format!("agent IN ($3, $3) AND kind = '{kind}'"), "agent"),
                (None, kind) => (format!("kind IN ('{kind}', '{kind}') AND $3 = ''"), "kind"),
            };
            format!(
                "SELECT id FROM (SELECT id FROM journal WHERE {chosen} AND id >= $1 AND id < $2 AND {of_time}
                 ORDER BY {first_column} {order}, id {order} LIMIT {limit}) AS of_kind"
            )
        };
        let merged = kinds.map(of_kind).collect::<Vec<_>>().join(" UNION ALL ");
        let sql = format!(
            "SELECT id, at, agent, subject, kind, origin, data FROM journal WHERE id IN ({merged} {ending}) {ending}"
        );
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(ids.start).bind(ids.end);
        let query =
            query.bind(agent.clone().unwrap_or_default()).bind(since.map_or(0, |at| at.as_millisecond()));
        let rows: Vec<Row> = query.fetch_all(self.store.reader()).await.map_err(StoreError::from)?;
        let shared = |row: Row| {
            let id = row.0;
            event_of(row).ok_or_else(|| StoreError::Damaged(format!("event {id} cannot be read")).into())
        };
        rows.into_iter().map(shared).collect()
    }
}

type Row = (i64, i64, String, Option<String>, String, String, String);

fn event_of((id, at, agent, subject, kind, origin, data): Row) -> Option<SharedEvent> {
    let (at, origin) = (Timestamp::from_millisecond(at).ok()?, Origin::parse(&origin)?);
    let event = serde_json::from_str(&data).ok()?;
    SharedEvent::of(Recorded { id, at, agent, conversation: None, subject, kind, origin, event })
}
