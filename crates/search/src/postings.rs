/// A text that holds a term (the upper 24 bits), and how many times (the lower 8).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Posting(pub u32);

impl Posting {
    pub fn text(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub fn count(self) -> f32 {
        f32::from(self.0 as u8)
    }
}

/// For each term, the texts that hold it: three flat arrays, which are stored and loaded as they are.
#[derive(Debug, Default)]
pub(crate) struct Postings {
    /// Fingerprints, sorted.
    pub terms: Vec<u64>,
    /// Where each term's postings end.
    pub ends: Vec<u32>,
    pub postings: Vec<Posting>,
}

/// The postings of text number `text`, for [`Postings::extend`].
pub(crate) fn postings_of(text: usize, mut fingerprints: Vec<u64>) -> Vec<(u64, Posting)> {
    fingerprints.sort_unstable();
    let repeats = fingerprints.chunk_by(|left, right| left == right);
    repeats.map(|same| (same[0], Posting((text << 8 | same.len().min(255)) as u32))).collect()
}

impl Postings {
    pub fn of(&self, term: u64) -> &[Posting] {
        self.terms.binary_search(&term).map_or(&[], |at| self.at(at))
    }

    pub fn extend(&mut self, mut added: Vec<(u64, Posting)>) {
        if added.is_empty() {
            return;
        }
        added.sort_unstable();
        let old = std::mem::take(self);
        self.postings.reserve_exact(old.postings.len() + added.len());
        let mut copied = 0;
        for same in added.chunk_by(|left, right| left.0 == right.0) {
            let term = same[0].0;
            let through = old.terms.partition_point(|&other| other <= term);
            self.copy(&old, copied, through);
            copied = through;
            self.push(term, same.iter().map(|&(_, posting)| posting));
        }
        self.copy(&old, copied, old.terms.len());
        self.terms.shrink_to_fit();
        self.ends.shrink_to_fit();
    }

    /// Drops the postings of the texts that fail `keep`, and the terms that only they held.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let old = std::mem::take(self);
        for (at, &term) in old.terms.iter().enumerate() {
            let mut kept = old.at(at).iter().copied().filter(|posting| keep(posting.text())).peekable();
            if kept.peek().is_some() {
                self.push(term, kept);
            }
        }
    }

    /// Whether arrays read from storage fit together, and speak only of the first `texts` texts.
    pub fn is_sound(&self, texts: usize) -> bool {
        self.terms.len() == self.ends.len()
            && self.ends.is_sorted()
            && self.start(self.ends.len()) == self.postings.len()
            && self.postings.iter().all(|posting| posting.text() < texts)
    }

    fn start(&self, at: usize) -> usize {
        at.checked_sub(1).map_or(0, |previous| self.ends[previous] as usize)
    }

    fn at(&self, at: usize) -> &[Posting] {
        &self.postings[self.start(at)..self.start(at + 1)]
    }

    /// Appends to the last term, or starts a later one.
    fn push(&mut self, term: u64, postings: impl Iterator<Item = Posting>) {
        if self.terms.last() == Some(&term) {
            self.ends.pop();
        } else {
            self.terms.push(term);
        }
        self.postings.extend(postings);
        self.ends.push(self.postings.len() as u32);
    }

    fn copy(&mut self, old: &Self, from: usize, to: usize) {
        let shift = (self.postings.len() - old.start(from)) as u32;
        self.terms.extend_from_slice(&old.terms[from..to]);
        self.ends.extend(old.ends[from..to].iter().map(|end| end + shift));
        self.postings.extend_from_slice(&old.postings[old.start(from)..old.start(to)]);
    }
}
