use std::collections::BTreeMap;
use std::ops::Range;

use crate::chunks::chunks;
use crate::embeddings::Embeddings;
use crate::postings::{Postings, postings_of};
use crate::query::Query;
use crate::score::{USUAL_LENGTH_PENALTY, WordScores, fuse, fuse_pooled};
use crate::terms::{fingerprint, fingerprints};
use crate::vector::Vector;

/// A small set held in memory, such as an agent's rules or skills.
#[derive(Debug, Default)]
pub struct Shelf {
    /// The texts of each item.
    items: Vec<Range<usize>>,
    texts: Vec<Text>,
    lengths: Vec<u32>,
    postings: Postings,
}

#[derive(Debug)]
struct Text {
    item: usize,
    vectors: Vec<Vector>,
}

/// How well an item of a [`Shelf`] fits a query. Each figure is the best among the item's texts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    /// The item's place in the list that the shelf was built from.
    pub item: usize,
    /// Orders the matches of one query. For a threshold use `cosine` or `overlap`.
    pub score: f32,
    pub cosine: Option<f32>,
    /// From 0 to 1: the rarity-weighted share of the query's content terms that the item holds.
    pub overlap: f32,
}

impl Shelf {
    /// Each item is known by several texts, such as a rule and the requests that it applies to.
    pub async fn build(embeddings: &Embeddings, items: Vec<Vec<String>>) -> Self {
        let mut shelf = Self::default();
        shelf.extend(embeddings, items).await;
        shelf
    }

    /// Adds items, numbered after those already here. Returns whether they got vectors.
    pub async fn extend(&mut self, embeddings: &Embeddings, items: Vec<Vec<String>>) -> bool {
        let chunked: Vec<Vec<String>> = items.iter().flatten().map(|text| chunks(text)).collect();
        let vectors = embeddings.vectors(&chunked.concat()).await;
        let has_vectors = vectors.is_some();
        let (mut vectors, mut chunked) = (vectors.unwrap_or_default().into_iter(), chunked.into_iter());
        let mut postings = Vec::new();
        for texts in items {
            let (item, first) = (self.items.len(), self.texts.len());
            for (text, chunks) in texts.iter().zip(chunked.by_ref()) {
                let terms = fingerprints(text);
                self.lengths.push(terms.len() as u32);
                postings.extend(postings_of(self.texts.len(), terms));
                self.texts.push(Text { item, vectors: vectors.by_ref().take(chunks.len()).collect() });
            }
            self.items.push(first..self.texts.len());
        }
        self.postings.extend(postings);
        has_vectors
    }

    /// False when the shelf was built while the embedder was failing, and is worth building again.
    pub fn has_vectors(&self) -> bool {
        self.texts.iter().any(|text| !text.vectors.is_empty())
    }

    /// The items that share a term with the query or have a cosine to it, best first.
    pub fn rank(&self, query: &Query) -> Vec<Match> {
        let mut words = WordScores::new(&self.lengths, USUAL_LENGTH_PENALTY);
        for term in query.terms.telling() {
            let postings = self.postings.of(fingerprint(term)).iter();
            words.add(term, &postings.map(|posting| (posting.text(), posting.count())).collect::<Vec<_>>());
        }
        let mut matches: Vec<Match> = Vec::new();
        for (number, text) in self.texts.iter().enumerate() {
            let cosine = (query.vector.as_ref())
                .and_then(|query| text.vectors.iter().map(|vector| vector.cosine(query)).reduce(f32::max));
            let (score, overlap) = (fuse(words.relative(number), cosine), words.overlap(number));
            match matches.last_mut() {
                Some(best) if best.item == text.item => {
                    best.score = best.score.max(score);
                    best.cosine = best.cosine.into_iter().chain(cosine).reduce(f32::max);
                    best.overlap = best.overlap.max(overlap);
                }
                _ if score > 0.0 || cosine.is_some() => {
                    matches.push(Match { item: text.item, score, cosine, overlap })
                }
                _ => {}
            }
        }
        matches.sort_by(|left, right| right.score.total_cmp(&left.score));
        matches
    }

    /// Ranks pools of items, best first, each as if it were one text: all of their words, and the mean
    /// of their vectors. An item belongs to one pool at most, and counts as often as it is listed.
    pub fn rank_pools(&self, query: &Query, pools: &[Vec<usize>]) -> Vec<usize> {
        let texts_of =
            |pool: usize| pools[pool].iter().filter_map(|&item| self.items.get(item)).cloned().flatten();
        let (mut places, mut lengths) = (vec![(0, 0.0); self.texts.len()], vec![0; pools.len()]);
        for (pool, length) in lengths.iter_mut().enumerate() {
            for text in texts_of(pool) {
                places[text] = (pool, places[text].1 + 1.0);
                *length += self.lengths[text];
            }
        }
        let mut words = WordScores::new(&lengths, USUAL_LENGTH_PENALTY);
        for term in query.terms.telling() {
            let mut counts = BTreeMap::new();
            for posting in self.postings.of(fingerprint(term)) {
                let (pool, weight) = places[posting.text()];
                *counts.entry(pool).or_insert(0.0) += weight * posting.count();
            }
            words.add(term, &counts.into_iter().filter(|&(_, count)| count > 0.0).collect::<Vec<_>>());
        }
        let score = |pool| {
            let mean = || Vector::mean(texts_of(pool).flat_map(|text| &self.texts[text].vectors));
            fuse_pooled(words.relative(pool), query.vector.as_ref().map(|query| query.cosine(&mean())))
        };
        let mut scored: Vec<(usize, f32)> = (0..pools.len()).map(|pool| (pool, score(pool))).collect();
        scored.sort_by(|left, right| right.1.total_cmp(&left.1));
        scored.into_iter().map(|(pool, _)| pool).collect()
    }
}
