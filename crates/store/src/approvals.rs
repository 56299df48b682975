//! The inbox of questions for the owner.

use std::fmt;

use ingrain_text::Origin;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, AssertSqlSafe, Row};

use crate::{Entry, Event, State, Store, StoreError, Tx, column};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewApproval {
    pub agent: String,
    pub conversation: Option<String>,
    pub kind: String,
    pub question: String,
    pub detail: Value,
    /// What "allow always" allows from then on. Empty where a question is never settled for good.
    pub grant: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: i64,
    pub agent: String,
    pub conversation: Option<String>,
    pub kind: String,
    pub question: String,
    pub detail: Value,
    pub grant: String,
    pub status: ApprovalStatus,
    pub always: bool,
    pub asked_at: Timestamp,
    pub decided_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ApprovalStatus {
    Pending,
    Allowed,
    Denied,
}

impl fmt::Display for ApprovalStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    AllowOnce,
    AllowAlways,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovalAsked {
    pub approval: i64,
    pub kind: String,
    pub question: String,
}

impl Event for ApprovalAsked {
    const KIND: &'static str = "approval_asked";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovalDecided {
    pub approval: i64,
    pub kind: String,
    pub decision: Decision,
}

impl Event for ApprovalDecided {
    const KIND: &'static str = "approval_decided";
}

/// Kept from the answer to a call's approval until the turn that it continues has ended, so that any
/// process can tell what a crash has left undone. It belongs to no agent, and its key is the approval's id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resumption {
    /// The event by which the turn took the answer up. From then on, the call may have run.
    pub started: Option<i64>,
}

impl State for Resumption {
    const TOPIC: &'static str = "resumption";
}

impl Approval {
    fn entry(&self, origin: Origin, event: &impl Event) -> Entry {
        let entry = Entry::new(&self.agent, origin, event).subject(&format!("approval_{}", self.id));
        self.conversation.iter().fold(entry, |entry, conversation| entry.conversation(conversation))
    }

    fn read(row: &AnyRow) -> Result<Self, StoreError> {
        let decision: Option<&str> = row.try_get("decision")?;
        let decision = decision.map(serde_json::from_str).transpose()?;
        Ok(Self {
            id: row.try_get("id")?,
            agent: row.try_get("agent")?,
            conversation: row.try_get("conversation")?,
            kind: row.try_get("kind")?,
            question: row.try_get("question")?,
            detail: serde_json::from_str(row.try_get("detail")?)?,
            grant: row.try_get("grant_key")?,
            status: match decision {
                None => ApprovalStatus::Pending,
                Some(Decision::AllowOnce | Decision::AllowAlways) => ApprovalStatus::Allowed,
                Some(Decision::Deny) => ApprovalStatus::Denied,
            },
            always: decision == Some(Decision::AllowAlways),
            asked_at: column::time(row.try_get("asked_at")?)?,
            decided_at: row.try_get::<Option<i64>, _>("decided_at")?.map(column::time).transpose()?,
        })
    }
}

async fn find(database: impl AnyExecutor<'_>, id: i64) -> Result<Approval, StoreError> {
    let row = sqlx::query("SELECT * FROM approvals WHERE id = $1").bind(id).fetch_optional(database).await?;
    Approval::read(&row.ok_or(StoreError::UnknownApproval(id))?)
}

impl Tx {
    /// Puts a question in the inbox, with credentials redacted.
    pub async fn ask(&mut self, new: NewApproval) -> Result<Approval, StoreError> {
        let insert = sqlx::query(
            "INSERT INTO approvals (agent, conversation, kind, question, detail, grant_key, grant_hash, asked_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING *",
        );
        let row = insert
            .bind(column::text(&new.agent))
            .bind(new.conversation.as_deref().map(column::text))
            .bind(column::text(&new.kind))
            .bind(column::redacted(&new.question))
            .bind(column::json(&new.detail)?)
            .bind(column::redacted(&new.grant))
            .bind(crate::id::hash(&new.grant))
            .bind(self.now().as_millisecond())
            .fetch_one(self.connection())
            .await?;
        let approval = Approval::read(&row)?;
        let asked = ApprovalAsked { approval: approval.id, kind: new.kind, question: new.question };
        self.append(vec![approval.entry(Origin::Agent, &asked)]).await?;
        Ok(approval)
    }

    /// [`Store::decide`] as part of a larger write.
    pub async fn decide(&mut self, id: i64, decision: Decision) -> Result<Approval, StoreError> {
        let Approval { status, kind, .. } = find(self.connection(), id).await?;
        if status != ApprovalStatus::Pending {
            return Err(StoreError::AlreadyDecided { id, status });
        }
        let update = sqlx::query("UPDATE approvals SET decision = $1, decided_at = $2 WHERE id = $3");
        let update = update.bind(column::json(&decision)?).bind(self.now().as_millisecond()).bind(id);
        update.execute(self.connection()).await?;
        if decision == Decision::AllowAlways {
            self.grant(id).await?;
        }
        let approval = find(self.connection(), id).await?;
        let decided = ApprovalDecided { approval: id, kind, decision };
        self.append(vec![approval.entry(Origin::Owner, &decided)]).await?;
        Ok(approval)
    }
}

impl Store {
    /// One agent's approvals or everyone's, oldest first.
    pub async fn approvals(
        &self,
        agent: Option<&str>,
        pending_only: bool,
    ) -> Result<Vec<Approval>, StoreError> {
        let pending = if pending_only { "AND decision IS NULL" } else { "" };
        let sql = format!("SELECT * FROM approvals WHERE agent = COALESCE($1, agent) {pending} ORDER BY id");
        let rows =
            sqlx::query(AssertSqlSafe(sql)).bind(agent.map(column::text)).fetch_all(self.reader()).await?;
        rows.iter().map(Approval::read).collect()
    }

    pub async fn approval(&self, id: i64) -> Result<Approval, StoreError> {
        find(self.reader(), id).await
    }

    /// Answers a question. Of several callers one wins, and the others get `AlreadyDecided`.
    pub async fn decide(&self, id: i64, decision: Decision) -> Result<Approval, StoreError> {
        self.write(move |tx| Box::pin(tx.decide(id, decision))).await
    }
}
