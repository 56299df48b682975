//! The `intentions` table. Its `due_at` is when the runtime must next look at a row.

use ingrain_store::{Store, StoreError, Tx, stored_json};
use ingrain_text::Language;
use jiff::Timestamp;
use sqlx::AnyExecutor;

use crate::Intention;

type Result<T> = std::result::Result<T, StoreError>;

/// The statuses that are not closed.
macro_rules! live {
    () => {
        "agent = $1 AND status IN ('open', 'running', 'waiting', 'paused')"
    };
}

const CLOSED_LISTED: i64 = 200;

fn read((id, data): (i64, String)) -> Result<Intention> {
    Ok(Intention { id, ..serde_json::from_str(&data)? })
}

pub async fn find(from: impl AnyExecutor<'_>, agent: &str, id: i64) -> Result<Option<Intention>> {
    let query = sqlx::query_as("SELECT id, data FROM intentions WHERE id = $1 AND agent = $2");
    query.bind(id).bind(agent).fetch_optional(from).await?.map(read).transpose()
}

pub async fn live(from: impl AnyExecutor<'_>, agent: &str) -> Result<Vec<Intention>> {
    let query = sqlx::query_as(concat!("SELECT id, data FROM intentions WHERE ", live!()));
    query.bind(agent).fetch_all(from).await?.into_iter().map(read).collect()
}

/// The latest first.
pub async fn closed(store: &Store, agent: &str) -> Result<Vec<Intention>> {
    let query = sqlx::query_as(concat!(
        "SELECT id, data FROM intentions WHERE agent = $1 AND NOT (",
        live!(),
        ") ORDER BY id DESC LIMIT $2"
    ));
    query.bind(agent).bind(CLOSED_LISTED).fetch_all(store.reader()).await?.into_iter().map(read).collect()
}

/// Every agent's intentions that need the runtime now, in order of precedence. One indexed query.
pub async fn awake(store: &Store) -> Result<Vec<(String, Intention)>> {
    let query = sqlx::query_as("SELECT agent, id, data FROM intentions WHERE due_at <= $1");
    let rows: Vec<(String, i64, String)> =
        query.bind(store.now().as_millisecond()).fetch_all(store.reader()).await?;
    let rows = rows.into_iter().map(|(agent, id, data)| Ok((agent, read((id, data))?)));
    let mut awake = rows.collect::<Result<Vec<_>>>()?;
    awake.sort_by_key(|(_, intention)| intention.precedence());
    Ok(awake)
}

/// Takes an id for a row that [`save`] then fills.
pub async fn reserve(tx: &mut Tx, agent: &str) -> Result<i64> {
    let insert =
        sqlx::query_scalar("INSERT INTO intentions (agent, status, data) VALUES ($1, '', '') RETURNING id");
    Ok(insert.bind(agent).fetch_one(tx.connection()).await?)
}

pub async fn save(tx: &mut Tx, intention: &Intention) -> Result<()> {
    sqlx::query("UPDATE intentions SET status = $1, due_at = $2, data = $3 WHERE id = $4")
        .bind(intention.status.name(Language::En))
        .bind(intention.run.wake_at.map(|at| at.as_millisecond()))
        .bind(stored_json(intention)?)
        .bind(intention.id)
        .execute(tx.connection())
        .await?;
    Ok(())
}

/// The id and time of the latest event of this kind that came from the owner.
pub async fn owners_latest(store: &Store, agent: &str, kind: &str) -> Result<Option<(i64, Timestamp)>> {
    let query = sqlx::query_as(
        "SELECT id, at FROM journal WHERE agent = $1 AND kind = $2 AND origin = 'owner' ORDER BY id DESC LIMIT 1",
    );
    let row: Option<(i64, i64)> = query.bind(agent).bind(kind).fetch_optional(store.reader()).await?;
    Ok(row.and_then(|(id, at)| Some((id, Timestamp::from_millisecond(at).ok()?))))
}
