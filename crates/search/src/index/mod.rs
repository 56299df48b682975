//! An agent's durable index. The database holds the items; scores are computed here, so that both
//! kinds of database rank alike.

mod codes;
mod item;
mod loaded;
mod pack;
mod plan;
mod rank;
mod read;
mod relevance;
mod scope;
mod search;
mod segment;
mod write;

use std::fmt;
use std::sync::Arc;

use ingrain_store::{Store, StoreError};
use jiff::tz::TimeZone;

use crate::embeddings::Embeddings;
pub use item::{Filter, Item, Kind, Mode};
use loaded::Resident;
use read::By;
pub use relevance::{Hit, Relevance};
use segment::{Embedding, Row, SEGMENT_SLOTS};

/// Items embedded and committed together.
const EMBEDDING_BATCH: usize = 64;

/// Clones share what is loaded, so keep one for each agent rather than make one for each search.
#[derive(Clone)]
pub struct Index {
    store: Store,
    embeddings: Embeddings,
    agent: Arc<str>,
    zone: Option<TimeZone>,
    resident: Arc<Resident>,
}

impl Index {
    /// Reads nothing until the first search.
    pub fn new(store: Store, embeddings: Embeddings, agent: &str) -> Self {
        Self {
            store,
            embeddings,
            agent: write::without_nul(agent).into(),
            zone: None,
            resident: Arc::default(),
        }
    }

    /// The zone of the days that a query names; by default the system's.
    pub fn in_time_zone(self, zone: TimeZone) -> Self {
        Self { zone: Some(zone), ..self }
    }

    /// Skips items whose key is taken. Words find the others at once, and vectors after
    /// [`Self::embed_pending`]. Credentials in their text are redacted.
    pub async fn add(&self, items: Vec<Item>) -> Result<(), StoreError> {
        let mut items = storable(items)?.into_iter().peekable();
        // Several writes, so that a large import does not hold up turns.
        while items.peek().is_some() {
            let (agent, batch): (_, Vec<_>) =
                (self.agent.clone(), items.by_ref().take(SEGMENT_SLOTS).collect());
            self.store.write(|tx| Box::pin(async move { write::add(tx, &agent, &batch).await })).await?;
        }
        Ok(())
    }

    /// Makes `items` all that `source` holds, at once. Texts that it held before are not embedded again.
    pub async fn replace_source(&self, source: &str, items: Vec<Item>) -> Result<(), StoreError> {
        let items =
            storable(items.into_iter().map(|item| Item { source: source.to_owned(), ..item }).collect())?;
        if self.items_of(source).await? == items {
            return Ok(());
        }
        self.rewrite(By::Source, vec![source.to_owned()], items).await.map(drop)
    }

    /// Erases the items with these keys, their vectors and their terms. Returns how many there were.
    pub async fn remove(&self, keys: &[String]) -> Result<usize, StoreError> {
        self.rewrite(By::Key, keys.to_vec(), Vec::new()).await
    }

    /// The item with this id; of several, the last one added.
    pub async fn get(&self, id: &str) -> Result<Option<Item>, StoreError> {
        Ok(read::by(self.store.reader(), &self.agent, By::Id, id).await?.pop().and_then(|row| row.item))
    }

    /// In their order.
    pub async fn items_of(&self, source: &str) -> Result<Vec<Item>, StoreError> {
        let rows = read::by(self.store.reader(), &self.agent, By::Source, source).await?;
        Ok(rows.into_iter().filter_map(|row| row.item).collect())
    }

    /// Embeds up to `limit` items that have no vectors from the present model, and returns how many
    /// are left. Returns 0 while the embedder is failing, since calling again at once cannot help.
    pub async fn embed_pending(&self, limit: usize) -> Result<usize, StoreError> {
        let Some(model) = self.embeddings.model_name() else { return Ok(0) };
        let mut allowed = limit;
        while allowed > 0 {
            let mut rows =
                read::pending(self.store.reader(), &self.agent, model, allowed.min(EMBEDDING_BATCH)).await?;
            if rows.is_empty() {
                return Ok(0);
            }
            allowed -= rows.len();
            let texts: Vec<&str> =
                rows.iter().map(|row| row.item.as_ref().map_or("", |item| &item.text)).collect();
            let Some(vectors) = self.embeddings.chunk_vectors(&texts).await else { return Ok(0) };
            for (row, vectors) in rows.iter_mut().zip(vectors) {
                row.embedding = Embedding { model: model.to_owned(), codes: codes::encode(&vectors) };
            }
            let agent = self.agent.clone();
            self.store
                .write(|tx| Box::pin(async move { write::set_embeddings(tx, &agent, rows).await }))
                .await?;
        }
        read::count_pending(self.store.reader(), &self.agent, model).await
    }

    /// Puts `items` in the place of those that `values` name, and returns how many those were.
    async fn rewrite(&self, by: By, values: Vec<String>, items: Vec<Item>) -> Result<usize, StoreError> {
        let (agent, embeddings) = (self.agent.clone(), self.embeddings.clone());
        let count = self.store.write(move |tx| {
            Box::pin(async move {
                let mut old: Vec<Row> = Vec::new();
                for value in &values {
                    old.extend(read::by(tx.connection(), &agent, by, value).await?);
                }
                old.sort_by_key(|row| row.slot);
                old.dedup_by_key(|row| row.slot);
                let count = old.len();
                let gone = write::replace(tx, &agent, old, &items).await?;
                embeddings.forget_within(tx, &gone).await?;
                Ok(count)
            })
        });
        let count = count.await?;
        self.resident.refresh(&self.store, &self.agent).await?;
        Ok(count)
    }
}

fn storable(items: Vec<Item>) -> Result<Vec<Item>, StoreError> {
    items.into_iter().map(write::storable).collect()
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Index").field(&self.agent).finish()
    }
}
