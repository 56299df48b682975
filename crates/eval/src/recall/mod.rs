//! Whether search finds the evidence for a question, with no chat model.

mod sets;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use ingrain_search::{Embeddings, Filter, Index, Mode, Query};
use ingrain_service::{DEFAULT_AGENT, ErrorKind, Health, Service, ServiceError};
use ingrain_text::Origin;
use serde::Serialize;

use crate::Progress;
use crate::data::bad_data;
use crate::scratch::{Faculties, Scratch};
use sets::{Corpus, Set};

/// Conversations are ranked by their best message among this many.
const HITS: usize = 100;
const TOP: usize = 10;

#[derive(Debug, Serialize)]
pub struct Row {
    pub measure: &'static str,
    /// `first half`, `second half` or `all`: tune on the one, and report the other.
    pub part: &'static str,
    pub questions: usize,
    /// In percent, as is `bm25`.
    pub ingrain: f64,
    pub bm25: f64,
}

/// The share of one question's evidence that a ranking found, by each measure.
#[derive(Clone, Copy)]
struct Found {
    first: f64,
    messages: f64,
    conversations: f64,
}

type Measure = (&'static str, fn(&Found) -> f64);

const OF_DIALOGUES: &[Measure] =
    &[("turns at 10", |found| found.messages), ("sessions at 10", |found| found.conversations)];
const OF_PASSAGES: &[Measure] = &[("passage at 1", |found| found.first)];

pub async fn run(service: &Service, file: &Path, progress: Progress<'_>) -> Result<Vec<Row>, ServiceError> {
    let (corpora, measures) = match sets::read(file)? {
        Set::Dialogues(corpora) => (corpora, OF_DIALOGUES),
        Set::Passages(corpus) => (vec![corpus], OF_PASSAGES),
    };
    let total = corpora.iter().map(|corpus| corpus.conversations.len() + corpus.questions.len()).sum();
    let first_half = match corpora.as_slice() {
        [only] => only.questions.len() / 2,
        all => all.iter().take(all.len() / 2).map(|corpus| corpus.questions.len()).sum(),
    };
    let (mut results, mut done) = (Vec::new(), 0);
    let mut step = || {
        done += 1;
        progress("Searching", done, total);
    };
    for corpus in corpora {
        results.extend(ask_all(service, corpus, &mut step).await?);
    }
    if results.is_empty() {
        return Err(bad_data(file, "no question names evidence that the file holds"));
    }
    let parts = [
        ("first half", &results[..first_half]),
        ("second half", &results[first_half..]),
        ("all", &results[..]),
    ];
    let row = |&(measure, share): &Measure, (part, results): (_, &[[Found; 2]])| {
        let mean = |side: usize| {
            100.0 * results.iter().map(|pair| share(&pair[side])).sum::<f64>() / results.len().max(1) as f64
        };
        Row { measure, part, questions: results.len(), ingrain: mean(0), bm25: mean(1) }
    };
    Ok(measures.iter().flat_map(|measure| parts.map(|part| row(measure, part))).collect())
}

/// For each question, what Ingrain's search found and what plain BM25 did.
async fn ask_all(
    owners: &Service,
    corpus: Corpus,
    step: &mut dyn FnMut(),
) -> Result<Vec<[Found; 2]>, ServiceError> {
    let scratch =
        Scratch::open(owners, &owners.config().model, Faculties { learning: false, memory: true }, "")
            .await?;
    // Search goes on by words when its embedder fails, and that would be another measurement.
    let embeddings = scratch.service.examine_embeddings().await;
    if embeddings.health == Health::Failure {
        return Err(ServiceError::new(ErrorKind::Setup, embeddings.detail));
    }
    let (agent, store) = (scratch.service.agent(DEFAULT_AGENT).await?, scratch.service.store());
    let mut conversation_of = HashMap::new();
    for (conversation, episodes) in corpus.conversations {
        conversation_of.extend(episodes.iter().map(|episode| (episode.id.clone(), conversation.clone())));
        agent.memory.add_episodes(&conversation, episodes, Origin::Owner).await?;
        step();
    }
    let plain = Index::new(store.clone(), Embeddings::new(store.clone(), None), DEFAULT_AGENT);
    let words_only = Filter { limit: HITS, mode: Mode::WordsOnly, ..Filter::default() };
    let mut results = Vec::new();
    for question in corpus.questions {
        let ours = agent
            .memory
            .search(&question.text, None, HITS)
            .await?
            .into_iter()
            .map(|memory| memory.id)
            .collect();
        let bm25 = plain
            .search(&Query::words(&question.text), &words_only)
            .await?
            .into_iter()
            .map(|hit| hit.item.id)
            .collect();
        results.push(
            [ours, bm25].map(|ranking: Vec<String>| found(&ranking, &question.evidence, &conversation_of)),
        );
        step();
    }
    scratch.close().await?;
    Ok(results)
}

fn found(
    ranking: &[String],
    evidence: &BTreeSet<String>,
    conversation_of: &HashMap<String, String>,
) -> Found {
    fn share<'a>(ranked: impl Iterator<Item = &'a String>, top: usize, wanted: &BTreeSet<&'a String>) -> f64 {
        let mut seen = BTreeSet::new();
        ranked.filter(|id| seen.insert(*id)).take(top).filter(|id| wanted.contains(id)).count() as f64
            / wanted.len() as f64
    }
    let messages = evidence.iter().collect();
    let conversations = evidence.iter().filter_map(|id| conversation_of.get(id)).collect();
    Found {
        first: share(ranking.iter(), 1, &messages),
        messages: share(ranking.iter(), TOP, &messages),
        conversations: share(ranking.iter().filter_map(|id| conversation_of.get(id)), TOP, &conversations),
    }
}
