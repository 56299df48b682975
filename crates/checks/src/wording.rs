//! Swapping one word for another, and dropping words that carry nothing.

use std::collections::BTreeMap;

use crate::case::capitalised;
use crate::edges::{drop_phrase, drop_sentence, is_pleasantry};
use crate::fault::{Fault, Span, is_within, just_after, just_before};
use crate::pattern::regex;
use crate::sentence::is_at_start;
use crate::words::{FILLERS, INTERJECTIONS};
use crate::{Reply, Term, punctuation};

/// The pairs, each plain noun in both of its numbers: "customers" for "clients" covers "customer".
pub(crate) fn in_both_numbers(pairs: &BTreeMap<Term, Term>) -> Vec<(Term, Term)> {
    let singular = |term: &Term| {
        let noun = regex!(r"^([a-z][a-z -]{2,}[a-gi-rt-w])s?$").captures(term.as_str())?;
        Some(noun.get(1)?.as_str().to_owned())
    };
    let mut all = pairs.clone();
    for (from, to) in
        pairs.iter().filter_map(|(from, to)| singular(from).zip(singular(to))).filter(|(from, to)| from != to)
    {
        for ending in ["", "s"] {
            all.entry(Term::new(&format!("{from}{ending}")))
                .or_insert_with(|| Term::new(&format!("{to}{ending}")));
        }
    }
    all.into_iter().collect()
}

pub(crate) fn substitutions(reply: &Reply, from: &Term, to: &Term) -> Vec<Fault> {
    let prose = reply.folded_prose();
    let only_case_differs = from.folded() == to.folded();
    // "Ann" within "Ann Lee" is already right.
    let right: Vec<Span> =
        prose.find(to.folded()).filter(|span| !only_case_differs || reply.at(span) == to.as_str()).collect();
    let wrong = prose.find(from.folded()).filter(|span| !is_within(span, &right) && !is_in_path(reply, span));
    wrong
        .map(|span| {
            let found = reply.at(&span);
            if only_case_differs {
                return Fault::fixed(span, to.as_str());
            }
            let opens = is_at_start(just_before(reply.prose(), span.start));
            let is_capital = found.starts_with(char::is_uppercase) && (opens || found != from.as_str());
            with_article(reply, span, if is_capital { capitalised(to.as_str()) } else { to.to_string() })
        })
        .collect()
}

/// As "github" is in `github.com`, even with no backticks.
fn is_in_path(reply: &Reply, span: &Span) -> bool {
    let joins = |mut outwards: std::vec::IntoIter<char>| {
        outwards.next() == Some('.') && outwards.next().is_some_and(|c| c.is_ascii_alphanumeric())
    };
    joins(just_after(reply.prose(), span.end).chars().take(2).collect::<Vec<_>>().into_iter())
        || joins(just_before(reply.prose(), span.start).chars().rev().take(2).collect::<Vec<_>>().into_iter())
}

/// Puts `word` at `span`, and makes an "a" or "an" before it agree.
fn with_article(reply: &Reply, span: Span, word: String) -> Fault {
    let lead = just_before(reply.prose(), span.start).strip_suffix(' ').unwrap_or_default();
    let article = lead.rsplit(char::is_whitespace).next().unwrap_or_default();
    let lower = word.to_lowercase();
    let sounds_like_vowel = lower.starts_with(['a', 'e', 'i', 'o', 'u'])
        && !["us", "uni", "ut", "eu", "one"].iter().any(|start| lower.starts_with(start));
    let agreed = match (article, sounds_like_vowel) {
        ("a", true) => "an",
        ("A", true) => "An",
        ("an", false) => "a",
        ("An", false) => "A",
        _ => return Fault::fixed(span, word),
    };
    Fault::fixed(span.start - article.len() - 1..span.end, format!("{agreed} {word}"))
}

/// Where a forbidden term can go without taking content with it.
pub(crate) fn removals(reply: &Reply, term: &Term) -> Vec<Fault> {
    if term.is_mark() {
        return punctuation::faults(reply, term);
    }
    let sentences = reply.sentences();
    let mut last_sentence = None;
    let remove = |span: Span| {
        let index = sentences.partition_point(|sentence| sentence.end < span.end);
        let sentence = sentences.get(index)?;
        let is_new = last_sentence.replace(index) != Some(index);
        let is_filler = FILLERS.contains(&term.folded());
        if is_new && !is_filler && is_pleasantry(reply, sentence) {
            return drop_sentence(reply, sentence);
        }
        if span.start == sentence.start && (is_filler || INTERJECTIONS.contains(&term.folded())) {
            return drop_phrase(reply, &span, is_filler);
        }
        is_filler.then(|| drop_filler(reply, span)).flatten()
    };
    reply.folded_prose().find(term.folded()).filter_map(remove).collect()
}

fn drop_filler(reply: &Reply, span: Span) -> Option<Fault> {
    let (lead, rest) = (just_before(reply.prose(), span.start), just_after(reply.prose(), span.end));
    // "Not very good" is not "not good".
    if ["not ", "n't ", "不"].iter().any(|negation| lead.ends_with(negation)) {
        return None;
    }
    if lead.ends_with(", ") && rest.starts_with([',', '.']) {
        return Some(Fault::fixed(span.start - 2..span.end + usize::from(rest.starts_with(',')), ""));
    }
    match rest.strip_prefix(' ') {
        Some(next) => {
            let word: String = next.chars().take_while(|c| c.is_alphabetic()).collect();
            Some(with_article(reply, span.start..span.end + 1 + word.len(), word))
        }
        None => rest.starts_with(ingrain_text::is_han).then(|| Fault::fixed(span, "")),
    }
}
