//! The sentences that requests share whatever their answer, such as an instruction or a list of labels.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use ingrain_text::{estimate_tokens, pattern};
use regex::Regex;

use crate::answer::canonical;

/// A sentence is boilerplate once this many requests hold it, if their answers differ.
const HOLDERS: usize = 3;
/// With this many it is, even if nearly all have one answer.
const MANY_HOLDERS: usize = 20;
/// Less boilerplate than this is a courtesy, and names no task.
const TASK_TOKENS: usize = 10;

#[derive(Default)]
pub(crate) struct Boilerplate {
    holders: HashMap<u64, Holders>,
    known: HashSet<u64>,
}

struct Holders {
    count: usize,
    first_answer: usize,
    other_answers: usize,
}

/// A request, taken apart.
pub(crate) struct Parts {
    /// What is its own.
    pub gist: String,
    /// The tokens of each sentence of boilerplate, by its fingerprint.
    pub frame: HashMap<u64, usize>,
}

impl Boilerplate {
    pub fn observe(&mut self, request: &str, answer: usize) {
        for sentence in sentences(request).map(fingerprint).collect::<HashSet<_>>() {
            let first = Holders { count: 0, first_answer: answer, other_answers: 0 };
            let holders = self.holders.entry(sentence).or_insert(first);
            holders.count += 1;
            holders.other_answers += usize::from(answer != holders.first_answer);
            let tells_nothing = holders.count >= HOLDERS && holders.other_answers * 2 >= holders.count;
            if tells_nothing || holders.count >= MANY_HOLDERS {
                self.known.insert(sentence);
            }
        }
    }

    /// Changes whenever requests would be taken apart differently.
    pub fn edition(&self) -> usize {
        self.known.len()
    }

    pub fn take_apart(&self, request: &str) -> Parts {
        let (shared, own): (Vec<&str>, Vec<&str>) =
            sentences(request).partition(|sentence| self.known.contains(&fingerprint(sentence)));
        Parts {
            gist: if own.is_empty() { request.to_owned() } else { own.concat() }.trim().to_owned(),
            frame: shared.into_iter().map(|shared| (fingerprint(shared), estimate_tokens(shared))).collect(),
        }
    }
}

impl Parts {
    pub fn names_a_task(&self) -> bool {
        self.frame.values().sum::<usize>() >= TASK_TOKENS
    }

    /// Whether `other` holds most of this one's boilerplate.
    pub fn shares_task_with(&self, other: &Self) -> bool {
        let shared = self.frame.iter().filter(|(sentence, _)| other.frame.contains_key(sentence));
        shared.map(|(_, tokens)| tokens).sum::<usize>() * 2 > self.frame.values().sum()
    }

    /// Whether most of `others` hold a sentence that this one lacks.
    pub fn lacks_frame_of(&self, others: &[&Self]) -> bool {
        let holders = |sentence| others.iter().filter(|other| other.frame.contains_key(sentence)).count();
        let mut theirs = others.iter().flat_map(|other| other.frame.keys());
        theirs.any(|sentence| !self.frame.contains_key(sentence) && holders(sentence) * 2 > others.len())
    }
}

pub(crate) fn fingerprint(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    canonical(text).hash(&mut hasher);
    hasher.finish()
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[.!?:;]\s+|[\n。！？：；]\s*"));
    let mut start = 0;
    let ends = END.find_iter(text).map(|end| end.end()).chain([text.len()]);
    ends.filter_map(move |end| text.get(std::mem::replace(&mut start, end)..end))
        .filter(|sentence| !sentence.trim().is_empty())
}
