//! Which events are wanted, as SQL that an index can answer.

use jiff::Timestamp;
use sqlx::any::AnyArguments;
use sqlx::{Any, Arguments, Encode, Type};

use crate::{Location, StoreError};

/// How many events may stand out of the order of their times, as when the clocks of nodes differ.
const STRAGGLERS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub agent: Option<String>,
    pub conversation: Option<String>,
    pub subject: Option<String>,
    pub kinds: Option<Vec<String>>,
    pub other_than: Vec<&'static str>,
    pub after: Option<i64>,
    pub before: Option<i64>,
    pub since: Option<Timestamp>,
    pub unseen_by: Option<String>,
    pub newest_first: bool,
    pub limit: Option<usize>,
}

pub struct Conditions {
    pub sql: String,
    pub arguments: AnyArguments,
}

impl Filter {
    pub fn conditions(self, location: &Location) -> Result<Conditions, StoreError> {
        // SQLite has no statistics here, and would take any index that starts with the agent, even where
        // the subject or the order of ids is far narrower. `|| ''` hides the agent from it.
        let is_broad = self.subject.is_some() || (self.kinds.is_none() && self.conversation.is_none());
        let agent = if is_broad && location.is_sqlite() { "agent || '' =" } else { "agent =" };
        let mut all = Conditions { sql: "1 = 1".to_owned(), arguments: AnyArguments::default() };
        if let Some(job) = self.unseen_by {
            let (agent, job) = (all.bind(self.agent.clone())?, all.bind(job)?);
            let cursor = format!("SELECT last_event FROM job_cursors WHERE agent = {agent} AND job = {job}");
            all.sql += &format!(" AND id > COALESCE(({cursor}), 0)");
        }
        all.require(agent, self.agent)?;
        all.require("conversation =", self.conversation)?;
        all.require("subject =", self.subject)?;
        all.require("id <", self.before)?;
        if let Some(kinds) = self.kinds {
            let slots = kinds.into_iter().map(|kind| all.bind(kind)).collect::<Result<Vec<_>, _>>()?;
            let list = if slots.is_empty() { "NULL".to_owned() } else { slots.join(", ") };
            all.sql += &format!(" AND kind IN ({list})");
        }
        for kind in self.other_than {
            all.require("kind <>", Some(kind.to_owned()))?;
        }
        match self.since {
            Some(since) => all.require_since(since, self.after, self.limit.filter(|_| self.newest_first))?,
            None => all.require("id >", self.after)?,
        }
        Ok(all)
    }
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

    /// No index holds the time, which would cost every write. So this walks back from the newest match until
    /// it is well past `since`, or past the `newest` that are wanted, and reads nothing before that.
    fn require_since(
        &mut self,
        since: Timestamp,
        after: Option<i64>,
        newest: Option<usize>,
    ) -> Result<(), StoreError> {
        let (since, after) = (self.bind(since.as_millisecond())?, self.bind(after.unwrap_or(0))?);
        let too_old = if newest.is_some() { String::new() } else { format!(" AND at < {since}") };
        let passed = i64::try_from(STRAGGLERS.saturating_add(newest.unwrap_or(0))).unwrap_or(i64::MAX);
        let floor = format!(
            "SELECT id FROM journal WHERE {} AND id > {after}{too_old} ORDER BY id DESC LIMIT 1 OFFSET {passed}",
            self.sql
        );
        self.sql += &format!(" AND at >= {since} AND id > COALESCE(({floor}), {after})");
        Ok(())
    }
}
