//! Text into terms. Needs no dictionary: scripts without spaces are cut into characters and pairs.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use ingrain_text::{fold, is_han};
use rust_stemmers::{Algorithm, Stemmer};

/// Anything longer is a hash or an address, not a word to stem.
const LONGEST_WORD: usize = 32;

static STOP_TERMS: LazyLock<HashSet<String>> =
    LazyLock::new(|| include_str!("stop_words.txt").split_whitespace().map(stem).collect());

/// Forms that no suffix rule brings back to their base, which starts each line.
static IRREGULAR: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("irregular_forms.txt").lines().filter_map(|line| line.split_once(' '));
    lines.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
});

/// The terms of `text` in order, with repeats: English stems, and Chinese characters and pairs.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    find_terms(text, &mut |term| terms.push(term));
    terms
}

/// The [`fingerprint`] of each of the [`terms`]. Held as words, a long Chinese text's take 40 times its size.
pub(crate) fn fingerprints(text: &str) -> Vec<u64> {
    let mut fingerprints = Vec::new();
    find_terms(text, &mut |term| fingerprints.push(fingerprint(&term)));
    fingerprints
}

pub(crate) fn find_terms(text: &str, found: &mut impl FnMut(String)) {
    let mut word = String::new();
    let mut previous_unspaced = None;
    let folded = fold(text);
    let mut chars = folded.chars().peekable();
    while let Some(c) = chars.next() {
        let before_letter = chars.peek().is_some_and(|&next| is_letter(next));
        match c {
            _ if is_letter(c) => word.push(c),
            '\'' | '’' if !word.is_empty() && before_letter => word.push('\''),
            // C++ and C# are not C.
            '+' | '#' if !before_letter && takes_sign(&word) => word.push(c),
            _ => end_word(&mut word, found),
        }
        if is_unspaced(c) {
            if let Some(previous) = previous_unspaced {
                found(String::from_iter([previous, c]));
            }
            found(c.to_string());
        }
        previous_unspaced = is_unspaced(c).then_some(c);
    }
    end_word(&mut word, found);
}

/// [`terms`] without the stop words of either language.
pub fn content_terms(text: &str) -> Vec<String> {
    let mut terms = terms(text);
    terms.retain(|term| !is_stop(term));
    terms
}

pub(crate) fn is_stop(term: &str) -> bool {
    let is_stop_char = |c: char| STOP_TERMS.contains(&*c.encode_utf8(&mut [0; 4]));
    STOP_TERMS.contains(term) || (is_pair(term) && term.chars().all(is_stop_char))
}

/// Two neighbouring characters, which may be a word or may straddle two.
pub(crate) fn is_pair(term: &str) -> bool {
    term.starts_with(is_unspaced) && term.chars().count() == 2
}

/// FNV-1a. These numbers are stored, so they must not depend on the platform or the release.
pub(crate) fn fingerprint(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Chinese, and the kana, Hangul and Thai that have the same need.
fn is_unspaced(c: char) -> bool {
    is_han(c) || matches!(c, '\u{3041}'..='\u{30FA}' | 'ー' | '\u{AC00}'..='\u{D7A3}' | '\u{E01}'..='\u{E4E}')
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

fn takes_sign(word: &str) -> bool {
    matches!(word.as_bytes(), [b'a'..=b'z'] | [b'a'..=b'z', b'+'])
}

fn end_word(word: &mut String, found: &mut impl FnMut(String)) {
    if !word.is_empty() {
        found(stem(word));
        word.clear();
    }
}

fn stem(word: &str) -> String {
    if !word.is_ascii() || word.len() > LONGEST_WORD {
        return word.strip_suffix("'s").unwrap_or(word).to_owned();
    }
    Stemmer::create(Algorithm::English).stem(IRREGULAR.get(word).unwrap_or(&word)).into_owned()
}
