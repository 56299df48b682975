//! Vectors for texts, each computed as seldom as possible.

mod guarded;
mod stored;

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use ingrain_model::{Embedder, ModelError};
use ingrain_store::{Store, StoreError, Tx};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::chunks::{chunks, embeddable};
use crate::query::Query;
use crate::vector::Vector;
use guarded::Guarded;

const RECENT_QUERIES: usize = 128;
/// Texts in one call: few enough that a waiting query soon gets its turn.
const BATCH: usize = 32;

/// The embedder, if there is one, with its caches. Clones share them.
#[derive(Clone)]
pub struct Embeddings {
    store: Store,
    model: Option<Arc<Model>>,
}

struct Model {
    store: Store,
    embedder: Guarded,
    /// By the hash of their text, the newest last.
    recent: Mutex<VecDeque<(String, Vector)>>,
    unrelated_cosine: OnceCell<f32>,
}

impl Embeddings {
    /// With no embedder, everything is searched by words alone.
    pub fn new(store: Store, embedder: Option<Arc<dyn Embedder>>) -> Self {
        let model = embedder.map(|embedder| {
            let embedder = Guarded::new(embedder, store.clock());
            Arc::new(Model {
                store: store.clone(),
                embedder,
                recent: Mutex::default(),
                unrelated_cosine: OnceCell::new(),
            })
        });
        Self { store, model }
    }

    /// Stores nothing. The query has no vector while the embedder is failing.
    pub async fn query(&self, text: &str) -> Query {
        Query { vector: self.query_vector(text).await, ..Query::words(text) }
    }

    /// One vector for each text, kept in the database for the next process.
    pub async fn vectors(&self, texts: &[String]) -> Option<Vec<Vector>> {
        self.model.as_ref()?.vectors(texts, Keep::InDatabase).await.ok()
    }

    /// The embedder behind its caches.
    pub fn embedder(&self) -> Option<Arc<dyn Embedder>> {
        self.model.clone().map(|model| model as Arc<dyn Embedder>)
    }

    /// Why the embedder is failing, once for each outage.
    pub fn take_problem(&self) -> Option<String> {
        self.model.as_ref()?.embedder.take_problem()
    }

    /// Erases the cached vectors of `texts`, whichever model made them.
    pub async fn forget(&self, texts: Vec<String>) -> Result<(), StoreError> {
        let this = self.clone();
        self.store.write(|tx| Box::pin(async move { this.forget_within(tx, &texts).await })).await
    }

    pub(crate) async fn forget_within(&self, tx: &mut Tx, texts: &[String]) -> Result<(), StoreError> {
        let pieces =
            texts.iter().flat_map(|text| chunks(text).into_iter().chain([embeddable(text).to_owned()]));
        let mut hashes: Vec<String> = pieces.map(|piece| stored::hash(&piece)).collect();
        hashes.sort_unstable();
        hashes.dedup();
        if let Some(model) = &self.model {
            model.recent.lock().retain(|(hash, _)| hashes.binary_search(hash).is_err());
        }
        stored::erase(tx, &hashes).await
    }

    pub(crate) fn model_name(&self) -> Option<&str> {
        self.model.as_ref().map(|model| model.embedder.name())
    }

    pub(crate) async fn query_vector(&self, text: &str) -> Option<Vector> {
        let model = self.model.as_ref().filter(|_| !text.trim().is_empty())?;
        model.vectors(&[embeddable(text).to_owned()], Keep::InMemory).await.ok()?.pop()
    }

    /// What this model gives two texts that have nothing in common: near 0 for some, 0.7 for others.
    pub(crate) async fn unrelated_cosine(&self) -> f32 {
        let Some(model) = &self.model else { return 0.0 };
        let measured = model.unrelated_cosine.get_or_try_init(async || {
            let texts: Vec<String> = include_str!("unrelated.txt").lines().map(str::to_owned).collect();
            let vectors = model.vectors(&texts, Keep::InDatabase).await?;
            let pairs = (0..vectors.len()).flat_map(|first| (0..first).map(move |second| (first, second)));
            let cosines: Vec<f32> =
                pairs.map(|(first, second)| vectors[first].cosine(&vectors[second])).collect();
            Ok::<_, ModelError>((cosines.iter().sum::<f32>() / cosines.len() as f32).clamp(0.0, 0.9))
        });
        measured.await.copied().unwrap_or(0.0)
    }

    /// The vectors of each text's chunks, for the caller to keep: none for a text that the
    /// embedder refuses. None at all while it is failing.
    pub(crate) async fn chunk_vectors(&self, texts: &[&str]) -> Option<Vec<Vec<Vector>>> {
        let model = self.model.as_ref()?;
        let chunked: Vec<Vec<String>> = texts.iter().map(|text| chunks(text)).collect();
        if let Ok(vectors) = model.vectors(&chunked.concat(), Keep::Nowhere).await {
            let mut vectors = vectors.into_iter();
            return Some(
                chunked.iter().map(|chunks| vectors.by_ref().take(chunks.len()).collect()).collect(),
            );
        }
        let mut each = Vec::new();
        for chunks in &chunked {
            match model.vectors(chunks, Keep::Nowhere).await {
                Err(_) if model.embedder.is_down() => return None,
                vectors => each.push(vectors.unwrap_or_default()),
            }
        }
        Some(each)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Keep {
    InMemory,
    InDatabase,
    Nowhere,
}

impl Model {
    async fn vectors(&self, texts: &[String], keep: Keep) -> Result<Vec<Vector>, ModelError> {
        let hashes: Vec<String> = texts.iter().map(|text| stored::hash(embeddable(text))).collect();
        let mut missing: HashMap<&String, &str> =
            hashes.iter().zip(texts.iter().map(|text| embeddable(text))).collect();
        let mut known: HashMap<String, Vector> =
            self.recent.lock().iter().filter(|(hash, _)| missing.contains_key(hash)).cloned().collect();
        if keep == Keep::InDatabase && known.len() < missing.len() {
            known.extend(logged(stored::read(&self.store, self.embedder.name(), &hashes).await));
        }
        // Providers refuse a blank text, so it gets a vector that resembles nothing.
        let wanted = hashes.iter().filter_map(|hash| missing.remove_entry(hash));
        let wanted: Vec<_> =
            wanted.filter(|(hash, text)| !text.is_empty() && !known.contains_key(*hash)).collect();
        for batch in wanted.chunks(BATCH) {
            let (hashes, texts): (Vec<String>, Vec<String>) =
                batch.iter().map(|&(hash, text)| (hash.clone(), text.to_owned())).unzip();
            let made: Vec<_> = hashes.into_iter().zip(self.embedder.embed(&texts).await?).collect();
            known.extend(made.iter().cloned());
            self.keep(made, keep).await;
        }
        let dimensions = known.values().next().map_or(0, |vector| vector.as_slice().len());
        let blank = || Vector::new(vec![0.0; dimensions]);
        Ok(hashes.iter().map(|hash| known.get(hash).cloned().unwrap_or_else(blank)).collect())
    }

    async fn keep(&self, vectors: Vec<(String, Vector)>, keep: Keep) {
        match keep {
            Keep::InMemory => {
                let mut recent = self.recent.lock();
                recent.extend(vectors);
                let excess = recent.len().saturating_sub(RECENT_QUERIES);
                recent.drain(..excess);
            }
            Keep::InDatabase => {
                let model = self.embedder.name().to_owned();
                logged(self.store.write(|tx| Box::pin(stored::write(tx, model, vectors))).await);
            }
            Keep::Nowhere => {}
        }
    }
}

/// A cache that fails costs only time.
fn logged<T: Default>(outcome: Result<T, StoreError>) -> T {
    outcome
        .inspect_err(|error| tracing::warn!(%error, "the cache of vectors cannot be used"))
        .unwrap_or_default()
}

#[async_trait]
impl Embedder for Model {
    fn name(&self) -> &str {
        self.embedder.name()
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, ModelError> {
        // A few texts are a message: its turn's query finds it in memory, and it is not worth a write.
        let keep = if texts.len() < BATCH { Keep::InMemory } else { Keep::InDatabase };
        Ok(self.vectors(texts, keep).await?.iter().map(|vector| vector.as_slice().to_vec()).collect())
    }
}

impl fmt::Debug for Embeddings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Embeddings").field(&self.model_name()).finish()
    }
}
