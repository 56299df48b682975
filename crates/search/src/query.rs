use std::collections::{HashSet, VecDeque};

use crate::terms::{find_terms, fingerprint, is_stop};
use crate::vector::Vector;

/// A pasted document is searched by its two ends, where the request usually stands.
const TERMS_AT_EACH_END: usize = 256;

/// A text made ready for searching, once for all the places that it is searched in.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub text: String,
    pub terms: QueryTerms,
    pub vector: Option<Vector>,
}

impl Query {
    /// A query with no vector.
    pub fn words(text: &str) -> Self {
        Self { text: text.to_owned(), terms: QueryTerms::of(text), vector: None }
    }
}

/// The distinct [`terms`](crate::terms) of a query. Only those that are searched for are kept as words.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryTerms {
    searched: Vec<String>,
    fingerprints: HashSet<u64>,
}

impl QueryTerms {
    fn of(text: &str) -> Self {
        let (mut searched, mut last, mut fingerprints) = (Vec::new(), VecDeque::new(), HashSet::new());
        find_terms(text, &mut |term| {
            if !fingerprints.insert(fingerprint(&term)) {
                return;
            }
            if searched.len() < TERMS_AT_EACH_END {
                return searched.push(term);
            }
            if last.len() == TERMS_AT_EACH_END {
                last.pop_front();
            }
            last.push_back(term);
        });
        searched.extend(last);
        Self { searched, fingerprints }
    }

    /// Whether `term` is anywhere in the text, searched for or not.
    pub fn contains(&self, term: &str) -> bool {
        self.fingerprints.contains(&fingerprint(term))
    }

    /// Those that are searched for, in order.
    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.searched.iter()
    }

    /// The content terms; or all of them, when there are only stop words ("to be or not to be").
    pub(crate) fn telling(&self) -> impl Iterator<Item = &String> {
        let has_content = self.iter().any(|term| !is_stop(term));
        self.iter().filter(move |term| !(has_content && is_stop(term)))
    }
}
