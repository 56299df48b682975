//! The insights and prediction errors of all agents, recalled where they bear on a message.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};

use ingrain_agent::Foundation;
use ingrain_search::{Match, Query, Shelf, content_terms};
use ingrain_text::fill;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;

use super::quoted;
use crate::{EventType, Log, LogId, Result, Selection};

/// Of each of the two types, so that a run of errors does not push the insights out.
const KEPT: usize = 200;
const SHOWN: usize = 3;
const TEXT_CHARS: usize = 300;
/// How long another process's lesson may go unseen.
const FRESH: SignedDuration = SignedDuration::from_secs(30);
const LIKE_IN_MEANING: f32 = 0.5;
const LIKE_IN_WORDS: f32 = 0.5;

/// One serves all the agents of a process.
#[derive(Default)]
pub struct Lessons {
    changes: AtomicU64,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// The number of changes that it has seen, and when.
    read: Option<(u64, Timestamp)>,
    lessons: Vec<Lesson>,
    shelf: Shelf,
}

#[derive(PartialEq)]
struct Lesson {
    id: LogId,
    agent: String,
    kind: EventType,
    text: String,
}

impl Lessons {
    /// Has the next turn read them again.
    pub fn outdate(&self) {
        self.changes.fetch_add(1, Ordering::SeqCst);
    }

    pub(super) async fn bearing_on(
        &self,
        query: &Query,
        foundation: &Foundation,
        shown: &[LogId],
    ) -> Result<Option<String>> {
        let mut known = self.known.lock().await;
        let (changes, now) = (self.changes.load(Ordering::SeqCst), foundation.store.now());
        if known.read.is_none_or(|(seen, at)| seen != changes || now.duration_since(at) >= FRESH) {
            known.refresh(foundation).await?;
            known.read = Some((changes, now));
        }
        let found = known
            .shelf
            .rank(query)
            .into_iter()
            .filter_map(|found| Some((found, known.lessons.get(found.item)?)));
        let relevant = found
            .take(4 * SHOWN)
            .filter(|(found, it)| !shown.contains(&it.id) && it.is_relevant(found, query));
        let line = |(_, it): (Match, &Lesson)| {
            format!("- {} of the agent {}: {}", it.kind.as_str(), it.agent, quoted(&it.text))
        };
        let lines: Vec<String> = relevant.take(SHOWN).map(line).collect();
        Ok((!lines.is_empty())
            .then(|| fill(include_str!("../../prompts/lessons.md"), &[("lines", &lines.join("\n"))])))
    }
}

impl Known {
    async fn refresh(&mut self, foundation: &Foundation) -> Result<()> {
        let (mut lessons, mut texts) = (Vec::new(), HashSet::new());
        let logged = foundation.store.events().kinds(&EventType::LESSONS.map(EventType::as_str));
        let has_any = logged.limit(1).count().await? > 0;
        for kind in EventType::LESSONS.into_iter().filter(|_| has_any) {
            for event in Log::new(&foundation.store).read(&Selection::latest(None, &[kind], KEPT)).await? {
                let text = event.gist(TEXT_CHARS);
                if event.suits_a_prompt() && !text.is_empty() && texts.insert(text.clone()) {
                    lessons.push(Lesson { id: event.log_id, agent: event.agent_id, kind, text });
                }
            }
        }
        if lessons != self.lessons {
            self.shelf = Shelf::build(
                &foundation.embeddings,
                lessons.iter().map(|it| vec![it.text.clone()]).collect(),
            )
            .await;
            self.lessons = lessons;
        }
        Ok(())
    }
}

impl Lesson {
    fn is_relevant(&self, found: &Match, query: &Query) -> bool {
        // A long message covers more than any one lesson does, so two whole words in common count too.
        let is_shared_word = |term: &String| term.chars().count() > 1 && query.terms.contains(term);
        found.cosine.is_some_and(|cosine| cosine >= LIKE_IN_MEANING)
            || found.overlap >= LIKE_IN_WORDS
            || content_terms(&self.text).into_iter().filter(is_shared_word).collect::<HashSet<_>>().len() >= 2
    }
}
