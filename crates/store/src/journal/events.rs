//! Reading the journal.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Any, Arguments, AssertSqlSafe, Encode, Row, Type};

use crate::{Event, Recorded, Store, StoreError, column};

/// A query of the journal. Events come in the order in which they were committed.
#[derive(Clone, Debug)]
#[must_use]
pub struct Events {
    store: Store,
    filter: Filter,
    newest_first: bool,
    limit: Option<usize>,
}

#[derive(Clone, Debug, Default)]
struct Filter {
    agent: Option<String>,
    conversation: Option<String>,
    subject: Option<String>,
    kinds: Option<Vec<String>>,
    after: Option<i64>,
    before: Option<i64>,
    since: Option<Timestamp>,
    unseen_by: Option<String>,
}

impl Store {
    pub fn events(&self) -> Events {
        Events { store: self.clone(), filter: Filter::default(), newest_first: false, limit: None }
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

    /// Events that happened at this time or later.
    pub fn since(mut self, at: Timestamp) -> Self {
        self.filter.since = Some(at);
        self
    }

    /// Events past the cursor that this job has for the chosen agent.
    pub(crate) fn unseen_by(mut self, job: &str) -> Self {
        self.filter.unseen_by = Some(job.to_owned());
        self
    }

    pub fn newest_first(self) -> Self {
        Self { newest_first: true, ..self }
    }

    pub fn limit(self, events: usize) -> Self {
        Self { limit: Some(events), ..self }
    }

    /// The matching events of `E`'s kind.
    pub async fn fetch<E: Event>(self) -> Result<Vec<Recorded<E>>, StoreError> {
        self.kinds(&[E::KIND]).fetch_as().await
    }

    pub async fn fetch_raw(self) -> Result<Vec<Recorded<Value>>, StoreError> {
        self.fetch_as().await
    }

    /// How many events match, up to the limit if there is one.
    pub async fn count(self) -> Result<u64, StoreError> {
        let Conditions { sql, arguments } = self.filter.conditions()?;
        let limit = self.limit.map(column::limit).unwrap_or_default();
        let sql = format!("SELECT COUNT(*) FROM (SELECT 1 FROM journal WHERE {sql}{limit}) AS matching");
        let count: i64 =
            sqlx::query_scalar_with(AssertSqlSafe(sql), arguments).fetch_one(self.store.reader()).await?;
        Ok(count.unsigned_abs())
    }

    /// How many of the matching events have each of `values` in `field`, without reading them out.
    /// Both are names from the code, never a user's words.
    pub async fn tally<const N: usize>(
        self,
        field: &'static str,
        values: [&'static str; N],
    ) -> Result<[usize; N], StoreError> {
        let Conditions { sql, arguments } = self.filter.conditions()?;
        let counts =
            values.map(|value| format!(r#"COUNT(CASE WHEN data LIKE '%"{field}":%"{value}"%' THEN 1 END)"#));
        let sql = format!("SELECT {} FROM journal WHERE {sql}", counts.join(", "));
        let row = sqlx::query_with(AssertSqlSafe(sql), arguments).fetch_one(self.store.reader()).await?;
        let mut counts = [0; N];
        for (column, count) in counts.iter_mut().enumerate() {
            *count = row.try_get::<i64, _>(column)?.unsigned_abs() as usize;
        }
        Ok(counts)
    }

    async fn fetch_as<E: DeserializeOwned>(self) -> Result<Vec<Recorded<E>>, StoreError> {
        let Conditions { sql, arguments } = self.filter.conditions()?;
        let order = if self.newest_first { "DESC" } else { "ASC" };
        let limit = self.limit.map(column::limit).unwrap_or_default();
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

impl Filter {
    fn conditions(self) -> Result<Conditions, StoreError> {
        // SQLite has no statistics here, and would take any index that starts with the agent or the
        // kind, even where the subject or the order of ids is far narrower. `|| ''` hides them from it.
        let is_broad = self.subject.is_some() || (self.kinds.is_none() && self.conversation.is_none());
        let unindexed = if is_broad { " || ''" } else { "" };
        let mut all = Conditions { sql: "1 = 1".to_owned(), arguments: AnyArguments::default() };
        if let Some(job) = self.unseen_by {
            let (agent, job) = (all.bind(self.agent.clone())?, all.bind(job)?);
            let cursor = format!("SELECT last_event FROM job_cursors WHERE agent = {agent} AND job = {job}");
            all.sql += &format!(" AND id > COALESCE(({cursor}), 0)");
        }
        all.require(&format!("agent{unindexed} ="), self.agent)?;
        all.require("conversation =", self.conversation)?;
        all.require("subject =", self.subject)?;
        all.require("id >", self.after)?;
        all.require("id <", self.before)?;
        all.require("at >=", self.since.map(|at| at.as_millisecond()))?;
        if let Some(kinds) = self.kinds {
            let slots = kinds.into_iter().map(|kind| all.bind(kind)).collect::<Result<Vec<_>, _>>()?;
            let list = if slots.is_empty() { "NULL".to_owned() } else { slots.join(", ") };
            all.sql += &format!(" AND kind{unindexed} IN ({list})");
        }
        Ok(all)
    }
}

struct Conditions {
    sql: String,
    arguments: AnyArguments,
}

impl Conditions {
    /// Returns the placeholder that stands for `value`.
    fn bind<'v>(&mut self, value: impl Encode<'v, Any> + Type<Any>) -> Result<String, StoreError> {
        self.arguments.add(value).map_err(sqlx::Error::Encode)?;
        Ok(format!("${}", self.arguments.len()))
    }

    fn require<'v>(
        &mut self,
        test: &str,
        value: Option<impl Encode<'v, Any> + Type<Any>>,
    ) -> Result<(), StoreError> {
        if let Some(value) = value {
            let slot = self.bind(value)?;
            self.sql += &format!(" AND {test} {slot}");
        }
        Ok(())
    }
}
