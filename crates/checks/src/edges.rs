//! How a reply opens and closes.

use ingrain_text::{Language, is_han};

use crate::case::{capitalised, decapitalised};
use crate::fault::{Fault, Span, after, apply, before};
use crate::length::count_words;
use crate::line::{Line, LineKind};
use crate::pattern::regex;
use crate::prose::INLINE;
use crate::sentence::STOPS;
use crate::term::Folded;
use crate::words::{GREETINGS, INTERJECTIONS, PLEASANTRIES, SIGN_OFFS};
use crate::{Reply, Term};

const MAX_PLEASANTRY_WORDS: usize = 30;
const MAX_SALUTATION_WORDS: usize = 5;

/// Whether `text` is only the markup, punctuation or emoji that may surround an opening or ending.
fn is_trimming(text: &str, term: &Term) -> bool {
    text.chars().all(|c| {
        if term.is_mark() { c.is_whitespace() || "*_\"”)）".contains(c) } else { !c.is_alphanumeric() }
    })
}

pub(crate) fn opening(reply: &Reply, term: &Term) -> Option<Span> {
    reply
        .folded()
        .find(term.folded())
        .next()
        .filter(|span| is_trimming(before(reply.text(), span.start), term))
}

pub(crate) fn ending(reply: &Reply, term: &Term) -> Option<Span> {
    let last = reply.folded().find(term.folded()).last()?;
    let rest = after(reply.text(), last.end);
    // A run such as "!!!" may leave part of itself after the last whole match.
    (is_trimming(rest, term) || is_trimming(rest.trim_start_matches(|c| term.as_str().contains(c)), term))
        .then_some(last)
}

/// As `ending`, or words that begin the sign-off or lie in the last sentence: "let me know if…".
pub(crate) fn closing(reply: &Reply, term: &Term) -> Option<Span> {
    // A reply that is one question does not trail off into it.
    if term.folded() == "?" && reply.sentences().len() < 2 {
        return None;
    }
    ending(reply, term).or_else(|| {
        let last = reply.sentences().last().filter(|_| !term.is_mark())?;
        let sign_off = sign_off(reply).map(|span| span.start);
        let is_phrase = count_words(term.as_str()) > 1;
        reply.folded().find(term.folded()).find(|span| {
            span.start == last.start || Some(span.start) == sign_off || is_phrase && span.start > last.start
        })
    })
}

/// Whether a sentence is courtesy alone: each clause is a stock phrase, or it is an offer of more.
pub(crate) fn is_pleasantry(reply: &Reply, sentence: &Span) -> bool {
    let text = reply.prose_at(sentence);
    if text.contains(|c: char| c.is_ascii_digit() || c == INLINE) || count_words(text) > MAX_PLEASANTRY_WORDS
    {
        return false;
    }
    let is_stock = |clause: &str| {
        let bare = Term::new(clause.trim_matches(|c: char| !c.is_alphanumeric()));
        bare.is_mark()
            || INTERJECTIONS.contains(&bare.folded())
            || GREETINGS.contains(&bare.folded())
            || Folded::new(clause).has_any(PLEASANTRIES)
    };
    text.split([',', '，', ':', '：', ';', '—']).all(is_stock) && !text.contains(" but ")
}

pub(crate) fn without_pleasantries(reply: &Reply) -> String {
    let sentences = reply.sentences();
    let is_content = |sentence: &Span| !is_pleasantry(reply, sentence);
    let Some((first, last)) =
        sentences.iter().position(is_content).zip(sentences.iter().rposition(is_content))
    else {
        return reply.text().to_owned();
    };
    let outer = sentences.iter().take(first).chain(sentences.iter().skip(last + 1));
    apply(reply.text(), outer.filter_map(|sentence| drop_sentence(reply, sentence)).collect())
        .trim()
        .to_owned()
}

pub(crate) fn drop_sentence(reply: &Reply, sentence: &Span) -> Option<Fault> {
    let line = reply.lines().get(reply.lines().partition_point(|line| line.span.end < sentence.end))?;
    let prose = reply.prose();
    let start = if *sentence == line.content { line.span.start } else { sentence.start };
    let rest = after(prose, sentence.end).trim_start();
    let span = if rest.is_empty() || sentence.end == line.span.end && start > line.span.start {
        before(prose, start).trim_end().len()..sentence.end
    } else {
        start..prose.len() - rest.len()
    };
    Some(Fault::fixed(span, ""))
}

/// Drops the words that open a sentence, where a comma sets them off or they are mere filler.
pub(crate) fn drop_phrase(reply: &Reply, phrase: &Span, is_filler: bool) -> Option<Fault> {
    let rest = after(reply.prose(), phrase.end);
    let set_off = rest.trim_start_matches(' ').strip_prefix([',', '，', ':', '：', '—', '!', '！']);
    let rest = set_off.or(is_filler.then_some(rest))?.trim_start();
    let word: String = rest.chars().take_while(|c| c.is_alphabetic() && !is_han(*c)).collect();
    let goes_on = !word.eq_ignore_ascii_case("but") && !rest.starts_with(STOPS);
    let end = reply.prose().len() - rest.len() + word.len();
    let is_capital = reply.at(phrase).starts_with(char::is_uppercase);
    goes_on.then(|| Fault::fixed(phrase.start..end, if is_capital { capitalised(&word) } else { word }))
}

pub(crate) fn drop_opening(reply: &Reply, term: &Term) -> Option<Fault> {
    let span = opening(reply, term)?;
    let sentence = reply.sentences().first()?;
    if is_pleasantry(reply, sentence) || is_only(reply, sentence, term) || is_lead_in(reply, sentence) {
        return drop_sentence(reply, sentence);
    }
    drop_phrase(reply, &span, term.is_mark())
}

pub(crate) fn drop_closing(reply: &Reply, term: &Term) -> Option<Fault> {
    let span = closing(reply, term)?;
    if term.is_mark() && term.folded() != "?" {
        return Some(Fault::fixed(span, ""));
    }
    if let Some(sign_off) = sign_off(reply).filter(|sign_off| sign_off.start <= span.start) {
        return Some(Fault::fixed(before(reply.text(), sign_off.start).trim_end().len()..sign_off.end, ""));
    }
    let sentence = reply.sentences().last()?;
    let text = reply.prose_at(sentence);
    let has_values = text.contains(|c: char| c.is_ascii_digit() || c == INLINE);
    let is_the_closing = term.is_mark() || span.start == sentence.start && !has_values;
    let can_go = is_the_closing || is_pleasantry(reply, sentence) || is_only(reply, sentence, term);
    can_go.then(|| drop_sentence(reply, sentence)).flatten()
}

fn is_only(reply: &Reply, sentence: &Span, term: &Term) -> bool {
    count_words(reply.prose_at(sentence)) <= count_words(term.as_str())
}

/// "Here is the list:", with the list to follow.
fn is_lead_in(reply: &Reply, sentence: &Span) -> bool {
    let text = reply.prose_at(sentence);
    text.ends_with([':', '：']) && regex!(r"(?i)\bhere\b|\bbelow\b|以下|下面|如下").is_match(text)
}

fn starts_with_any(text: &str, phrases: &[&str]) -> bool {
    let text = Folded::new(text.trim_start_matches(|c: char| !c.is_alphanumeric()));
    phrases.iter().any(|phrase| text.find(phrase).next().is_some_and(|span| span.start == 0))
}

fn is_salutation(reply: &Reply, line: &Line) -> bool {
    line.kind == LineKind::Text && count_words(reply.at(&line.span)) <= MAX_SALUTATION_WORDS
}

/// A short greeting that opens the reply, as "Dear [Name]," does.
fn greeting(reply: &Reply) -> Option<Span> {
    let first = reply.sentences().first()?;
    let text = reply.at(first);
    let is_short = count_words(text) <= MAX_SALUTATION_WORDS && !text.contains(", ");
    (is_short && starts_with_any(text, GREETINGS)).then(|| first.clone())
}

/// The closing lines of a letter, from "Best regards," or a bracketed placeholder on.
pub(crate) fn sign_off(reply: &Reply) -> Option<Span> {
    let mut lines =
        reply.lines().iter().filter(|line| line.kind != LineKind::Blank).skip(1).collect::<Vec<_>>();
    lines.reverse();
    let end = lines.first()?.span.end;
    let opens = |line: &&&Line| {
        let text = reply.prose_at(&line.span);
        let farewell = Term::new(
            text.split([',', '，']).next().unwrap_or_default().trim_matches(|c: char| !c.is_alphanumeric()),
        );
        SIGN_OFFS.contains(&farewell.folded()) || is_placeholder(text)
    };
    let first = lines.iter().take(5).take_while(|line| is_salutation(reply, line)).filter(opens).last()?;
    Some(first.span.start..end)
}

fn is_placeholder(line: &str) -> bool {
    regex!(r"^(?:\[[^\[\]]+\]|【[^【】]+】|<[A-Za-z ]+>)$").is_match(line)
}

/// Whether `term` can be written as it is. A "?" asks for a question, which code cannot supply.
fn is_literal(term: &Term) -> bool {
    !term.is_mark() || crate::layout::emoji().is_match(term.as_str())
}

pub(crate) fn would_regreet(reply: &Reply, term: &Term) -> bool {
    greeting(reply).is_some() && starts_with_any(term.as_str(), GREETINGS)
}

/// A tag, a reference or a set phrase, which can stand on a line of its own. A bare word cannot.
pub(crate) fn is_notice(term: &Term) -> bool {
    regex!(r"^[#【\[]\S|^[A-Z][^\n]*: \S|^[0-9-]{9,}$|^\p{Han}{5,}|^[A-Z][a-z]*(?: \S+){2,}")
        .is_match(term.as_str())
}

pub(crate) fn add_notices(reply: &Reply, terms: &[Term]) -> Option<String> {
    let missing: Vec<&Term> = terms.iter().filter(|term| !reply.folded().has(term)).collect();
    let lines: Vec<&str> = missing.iter().map(|term| term.as_str()).collect();
    (missing.iter().all(|term| is_notice(term)) && !reply.text().contains("```"))
        .then(|| format!("{}\n\n{}", reply.text().trim_end(), lines.join("\n")))
}

pub(crate) fn add_opening(reply: &Reply, term: &Term) -> Option<String> {
    let text = term.as_str();
    if let Some(old) = greeting(reply).filter(|_| starts_with_any(text, GREETINGS)) {
        let old_text = reply.at(&old);
        let kept = if text.ends_with(char::is_alphanumeric) {
            old_text.trim_end_matches([',', '，', '!', '！', '.', '。', ':', '：'])
        } else {
            old_text
        };
        return Some(apply(reply.text(), vec![Fault::fixed(old.start..old.start + kept.len(), text)]));
    }
    let runs_on = !text.ends_with(char::is_alphanumeric);
    is_literal(term).then(|| prepend(reply, text, runs_on))
}

fn prepend(reply: &Reply, opening: &str, runs_on: bool) -> String {
    let first = reply.lines().iter().find(|line| line.kind != LineKind::Blank);
    let Some(line) = first.filter(|line| runs_on && line.kind == LineKind::Text) else {
        return format!("{opening}\n\n{}", reply.text().trim_start_matches('\n'));
    };
    let body = after(reply.text(), line.span.start);
    let body = if opening.ends_with(',') { decapitalised(body) } else { body.to_owned() };
    format!("{opening}{}{body}", if opening.ends_with(['，', '：', '。', '！', '】']) { "" } else { " " })
}

pub(crate) fn address(reply: &Reply, name: &Term) -> String {
    let language = reply.language();
    let text = match greeting(reply) {
        Some(old) if language == Language::En => {
            let hello =
                regex!(r"^(?i:good )?[A-Za-z]+").find(reply.at(&old)).map_or("Hello", |word| word.as_str());
            let stop = if reply.at(&old).ends_with(',') { "," } else { "." };
            return apply(reply.text(), vec![Fault::fixed(old, format!("{hello} {name}{stop}"))]);
        }
        _ => format!("{}{}", capitalised(name.as_str()), language.pick(",", "，")),
    };
    prepend(reply, &text, true)
}

pub(crate) fn add_ending(reply: &Reply, term: &Term) -> Option<String> {
    let text = reply.text().trim_end();
    if [".", "。"].contains(&term.as_str()) {
        return Some(format!("{}{term}", text.trim_end_matches(['!', '！'])));
    }
    let Some(old) = sign_off(reply) else {
        return is_literal(term).then(|| format!("{text}\n\n{term}"));
    };
    // A bare name goes under the farewell that stands there; a whole sign-off replaces it.
    let farewell = reply.at(&old).lines().next().filter(|line| !is_placeholder(line.trim()));
    let kept = farewell.filter(|_| {
        !starts_with_any(term.as_str(), SIGN_OFFS) && term.as_str().starts_with(char::is_alphabetic)
    });
    let kept = kept.and_then(|line| line.split_inclusive([',', '，']).next()).map(|line| format!("{line}\n"));
    Some(format!("{}{}{term}", before(text, old.start), kept.unwrap_or_default()))
}
