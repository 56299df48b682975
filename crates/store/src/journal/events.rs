//! Reading the journal.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::filter::{Conditions, Filter};
use crate::{Event, Recorded, Store, StoreError, column};

const PAGE: usize = 1000;

/// A query of the journal. Events come in the order in which they were committed.
#[derive(Clone, Debug)]
#[must_use]
pub struct Events {
    store: Store,
    filter: Filter,
}

impl Store {
    pub fn events(&self) -> Events {
        Events { store: self.clone(), filter: Filter::default() }
    }
}

impl Events {
    pub fn agent(mut self, agent: &str) -> Self {
        self.filter.agent = Some(column::text(agent));
        self
    }

    pub fn conversation(mut self, conversation: &str) -> Self {
        self.filter.conversation = Some(column::text(conversation));
        self
    }

    pub fn subject(mut self, subject: &str) -> Self {
        self.filter.subject = Some(column::text(subject));
        self
    }

    /// Events of any of these kinds; an empty list matches none.
    pub fn kinds(mut self, kinds: &[&str]) -> Self {
        self.filter.kinds = Some(kinds.iter().map(|kind| column::text(kind)).collect());
        self
    }

    /// Events of any kind but these.
    pub fn other_than(mut self, kinds: &[&'static str]) -> Self {
        self.filter.other_than.extend(kinds);
        self
    }

    /// Events with a greater id.
    pub fn after(mut self, id: i64) -> Self {
        self.filter.after = Some(id);
        self
    }

    /// Events with a smaller id.
    pub fn before(mut self, id: i64) -> Self {
        self.filter.before = Some(id);
        self
    }

    /// Events that happened at this time or later. It reads no further back than that, so it is not
    /// for kinds that are journalled long after they happen, as imported ones are.
    pub fn since(mut self, at: Timestamp) -> Self {
        self.filter.since = Some(at);
        self
    }

    /// Events past the cursor that this job has for the chosen agent.
    pub(crate) fn unseen_by(mut self, job: &str) -> Self {
        self.filter.unseen_by = Some(job.to_owned());
        self
    }

    pub fn newest_first(mut self) -> Self {
        self.filter.newest_first = true;
        self
    }

    pub fn limit(mut self, events: usize) -> Self {
        self.filter.limit = Some(events);
        self
    }

    /// The matching events of `E`'s kind.
    pub async fn fetch<E: Event>(self) -> Result<Vec<Recorded<E>>, StoreError> {
        self.kinds(&[E::KIND]).fetch_as().await
    }

    pub async fn fetch_raw(self) -> Result<Vec<Recorded<Value>>, StoreError> {
        self.fetch_as().await
    }

    /// The oldest matches that no earlier call has returned, and at last `None`: for reading more
    /// than should be held at once.
    pub async fn next_page<E: DeserializeOwned>(&mut self) -> Result<Option<Vec<Recorded<E>>>, StoreError> {
        let page = self.clone().limit(PAGE).fetch_as().await?;
        let Some(last) = page.last() else { return Ok(None) };
        self.filter.after = Some(last.id);
        Ok(Some(page))
    }

    /// How many events match, up to the limit if there is one.
    pub async fn count(self) -> Result<u64, StoreError> {
        let limit = self.filter.limit.map(column::limit).unwrap_or_default();
        let Conditions { sql, arguments } = self.filter.conditions(self.store.location())?;
        let sql = format!("SELECT COUNT(*) FROM (SELECT 1 FROM journal WHERE {sql}{limit}) AS matching");
        let count: i64 =
            sqlx::query_scalar_with(AssertSqlSafe(sql), arguments).fetch_one(self.store.reader()).await?;
        Ok(count.unsigned_abs())
    }

    /// Adds up `numbers` for each agent and each choice of `labels`, without reading the events out.
    /// Both name fields that every match has, and are never a user's words.
    pub async fn totals<const L: usize, const N: usize>(
        self,
        labels: [&'static str; L],
        numbers: [&'static str; N],
    ) -> Result<Vec<Total<L, N>>, StoreError> {
        let data = if self.store.location().is_sqlite() { "data" } else { "data::json" };
        let groups: String = labels.map(|label| format!(", {data} ->> '{label}'")).concat();
        // Whole numbers could overflow, and would then fail the query.
        let sums = numbers.map(|number| format!(", SUM(CAST({data} ->> '{number}' AS DOUBLE PRECISION))"));
        let Conditions { sql, arguments } = self.filter.conditions(self.store.location())?;
        let sql = format!(
            "SELECT COUNT(*), agent{groups}{} FROM journal WHERE {sql} GROUP BY agent{groups}",
            sums.concat()
        );
        let rows = sqlx::query_with(AssertSqlSafe(sql), arguments).fetch_all(self.store.reader()).await?;
        rows.iter().map(Total::read).collect()
    }

    async fn fetch_as<E: DeserializeOwned>(self) -> Result<Vec<Recorded<E>>, StoreError> {
        let order = if self.filter.newest_first { "DESC" } else { "ASC" };
        let limit = self.filter.limit.map(column::limit).unwrap_or_default();
        let Conditions { sql, arguments } = self.filter.conditions(self.store.location())?;
        let sql = format!(
            "SELECT id, at, agent, conversation, subject, kind, origin, data FROM journal
             WHERE {sql} ORDER BY id {order}{limit}"
        );
        let rows = sqlx::query_with(AssertSqlSafe(sql), arguments).fetch_all(self.store.reader()).await?;
        rows.into_iter().map(|row| recorded(&row)).collect()
    }
}

fn recorded<E: DeserializeOwned>(row: &AnyRow) -> Result<Recorded<E>, StoreError> {
    let id = row.try_get(0)?;
    Ok(Recorded {
        id,
        at: column::time(row.try_get(1)?)?,
        agent: row.try_get(2)?,
        conversation: row.try_get(3)?,
        subject: row.try_get(4)?,
        kind: row.try_get(5)?,
        origin: column::origin(row.try_get(6)?)?,
        event: serde_json::from_str(row.try_get(7)?)
            .map_err(|error| StoreError::Json(format!("event {id}: {error}")))?,
    })
}

/// What some events of one agent add up to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Total<const L: usize, const N: usize> {
    pub agent: String,
    pub labels: [String; L],
    pub events: u64,
    pub sums: [u64; N],
}

impl<const L: usize, const N: usize> Total<L, N> {
    fn read(row: &AnyRow) -> Result<Self, StoreError> {
        let (mut labels, mut sums) = ([const { String::new() }; L], [0; N]);
        for (label, column) in labels.iter_mut().zip(2..) {
            *label = row.try_get::<_, usize>(column)?;
        }
        for (sum, column) in sums.iter_mut().zip(2 + L..) {
            *sum = row.try_get::<f64, _>(column)? as u64;
        }
        Ok(Self { agent: row.try_get(1)?, labels, events: row.try_get::<i64, _>(0)?.unsigned_abs(), sums })
    }
}
