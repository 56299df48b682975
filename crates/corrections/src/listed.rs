//! Finding the phrases of an `a|b|c` list in a text.

use ingrain_text::fold;

use crate::word::is_letter;

/// The form in which phrases are looked for: case, width and spacing do not matter.
pub fn comparable(text: &str) -> String {
    fold(text).replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Where `phrase` stands in `text` and is no part of a longer word. Both are [`comparable`].
pub fn find(text: &str, phrase: &str) -> Option<usize> {
    let stands_alone = |&at: &usize| {
        let (before, after) = (text.split_at(at).0, text.split_at(at + phrase.len()).1);
        !(phrase.starts_with(is_letter) && before.ends_with(is_letter)
            || phrase.ends_with(is_letter) && after.starts_with(is_letter))
    };
    text.match_indices(phrase).map(|(at, _)| at).find(stands_alone)
}

pub fn has_any(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| find(text, phrase).is_some())
}

/// What follows the first of `phrases` that `text` opens with.
pub fn after_any<'a>(text: &'a str, phrases: &str) -> Option<&'a str> {
    phrases.split('|').find_map(|phrase| text.strip_prefix(phrase).filter(|_| find(text, phrase) == Some(0)))
}

pub fn starts_with_any(text: &str, phrases: &str) -> bool {
    after_any(text, phrases).is_some()
}

pub fn is_among(word: &str, words: &str) -> bool {
    words.split('|').any(|known| known == word)
}
