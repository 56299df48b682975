//! Reading rows.

use ingrain_store::StoreError;
use ingrain_text::Origin;
use jiff::Timestamp;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyExecutor, AnyPool, AssertSqlSafe, Row as _};

use super::item::{Item, Kind};
use super::segment::{Embedding, Row, SEGMENT_SLOTS};
use crate::sql::{LIST, LIST_LENGTH, filled};

/// The agent is `$1`. Limits are written into `condition`, as SQLite plans anew for each bound one.
fn select<'q>(agent: &str, condition: &str) -> Query<'q, Any, AnyArguments> {
    let sql = format!(
        "SELECT slot, version, item_key, item_id, kind, source, project, speaker, origin, at, content, model, codes
         FROM search_items WHERE agent = $1 AND {condition}"
    );
    sqlx::query(AssertSqlSafe(sql)).bind(agent)
}

/// In the order of their slots.
async fn rows(
    query: Query<'_, Any, AnyArguments>,
    database: impl AnyExecutor<'_>,
) -> Result<Vec<Row>, StoreError> {
    let mut rows = query.fetch_all(database).await?.iter().map(decode).collect::<Result<Vec<_>, _>>()?;
    rows.sort_unstable_by_key(|row| row.slot);
    Ok(rows)
}

fn decode(row: &AnyRow) -> Result<Row, StoreError> {
    let damaged = || StoreError::Damaged("an item of the search index cannot be read".into());
    let item = |key| {
        Ok::<_, StoreError>(Item {
            key,
            id: row.try_get(3)?,
            kind: Kind::parse(row.try_get(4)?).ok_or_else(damaged)?,
            source: row.try_get(5)?,
            project: row.try_get(6)?,
            speaker: row.try_get(7)?,
            origin: Origin::parse(row.try_get(8)?).ok_or_else(damaged)?,
            at: Timestamp::from_millisecond(row.try_get(9)?).map_err(|_| damaged())?,
            text: row.try_get(10)?,
        })
    };
    Ok(Row {
        slot: row.try_get::<i64, _>(0)?.try_into().map_err(|_| damaged())?,
        version: row.try_get(1)?,
        item: row.try_get::<Option<String>, _>(2)?.map(item).transpose()?,
        embedding: Embedding { model: row.try_get(11)?, codes: row.try_get(12)? },
    })
}

/// The columns by which items are looked up.
#[derive(Clone, Copy)]
pub(super) enum By {
    Key,
    Id,
    Source,
}

pub(super) async fn by(
    database: impl AnyExecutor<'_>,
    agent: &str,
    by: By,
    value: &str,
) -> Result<Vec<Row>, StoreError> {
    let condition = match by {
        By::Key => "item_key = $2",
        By::Id => "item_id = $2 AND item_key IS NOT NULL",
        By::Source => "source = $2 AND item_key IS NOT NULL",
    };
    rows(select(agent, condition).bind(super::write::without_nul(value)), database).await
}

pub(super) async fn in_slots(pool: &AnyPool, agent: &str, slots: &[usize]) -> Result<Vec<Row>, StoreError> {
    let mut found = Vec::new();
    for slots in slots.chunks(LIST_LENGTH) {
        let query = select(agent, &format!("slot IN {LIST}"));
        found.extend(rows(filled(slots).fold(query, |query, &slot| query.bind(slot as i64)), pool).await?);
    }
    Ok(found)
}

pub(super) async fn in_segment(
    database: impl AnyExecutor<'_>,
    agent: &str,
    number: usize,
) -> Result<Vec<Row>, StoreError> {
    let [start, end] = [number, number + 1].map(|number| (number * SEGMENT_SLOTS) as i64);
    rows(select(agent, "slot >= $2 AND slot < $3").bind(start).bind(end), database).await
}

pub(super) async fn changed_since(
    pool: &AnyPool,
    agent: &str,
    version: i64,
    limit: usize,
) -> Result<Vec<Row>, StoreError> {
    rows(select(agent, &format!("version > $2 ORDER BY version LIMIT {limit}")).bind(version), pool).await
}

/// `model <> $2` could use no index.
const OTHER_MODELS: [&str; 2] =
    ["item_key IS NOT NULL AND model < $2", "item_key IS NOT NULL AND model > $2"];

/// Items with no vector from `model`; first those with no vector at all.
pub(super) async fn pending(
    pool: &AnyPool,
    agent: &str,
    model: &str,
    limit: usize,
) -> Result<Vec<Row>, StoreError> {
    for condition in OTHER_MODELS {
        let rows =
            rows(select(agent, &format!("{condition} ORDER BY model, slot LIMIT {limit}")).bind(model), pool)
                .await?;
        if !rows.is_empty() {
            return Ok(rows);
        }
    }
    Ok(Vec::new())
}

pub(super) async fn count_pending(pool: &AnyPool, agent: &str, model: &str) -> Result<usize, StoreError> {
    let counts =
        OTHER_MODELS.map(|other| format!("(SELECT COUNT(*) FROM search_items WHERE agent = $1 AND {other})"));
    let query = sqlx::query_scalar::<_, i64>(AssertSqlSafe(format!("SELECT {}", counts.join(" + "))));
    Ok(query.bind(agent).bind(model).fetch_one(pool).await? as usize)
}

/// The agent's newest version, and how many slots it has used.
pub(super) async fn extent(database: impl AnyExecutor<'_>, agent: &str) -> Result<(i64, usize), StoreError> {
    let sql = "SELECT (SELECT COALESCE(MAX(version), 0) FROM search_items WHERE agent = $1),
                      (SELECT COALESCE(MAX(slot), -1) + 1 FROM search_items WHERE agent = $1)";
    let (version, slots): (i64, i64) = sqlx::query_as(sql).bind(agent).fetch_one(database).await?;
    Ok((version, slots as usize))
}
