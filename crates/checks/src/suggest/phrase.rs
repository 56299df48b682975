//! The phrases of a correction that may be terms: what stands between one cue and the next.

use ingrain_text::is_han;

use crate::fault::{Span, after, overlap, part, trimmed};
use crate::pattern::regex;
use crate::term::{Folded, is_word_char};
use crate::wish::{Stance, Wish};
use crate::words::{Cue, GLUE, NAMING, SAYING, TAILS};

/// How a phrase was introduced, from the weakest sign that it is a term to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Frame {
    Bare,
    /// "Use X", "suggest X".
    Named,
    /// "Say X", "the word X".
    Said,
    Quoted,
}

#[derive(Clone, Debug)]
pub(super) struct Phrase {
    pub span: Span,
    pub frame: Frame,
    pub stance: Stance,
    /// The X of "change X to Y", which is a term only if Y is one: not in "convert prices to euros".
    pub needs_substitute: bool,
}

pub(super) fn phrases(wish: &Wish) -> Vec<Phrase> {
    let mut phrases = Vec::new();
    let edges = [(0..0, Cue::Break), (wish.text.len()..wish.text.len(), Cue::Break)];
    let cues: Vec<&(Span, Cue)> =
        edges.iter().take(1).chain(&wish.cues).chain(edges.iter().skip(1)).collect();
    let has_refusal = cues.iter().any(|(_, cue)| matches!(cue, Cue::Forbid | Cue::Not));
    let (mut frame, mut may_be_term) = (Frame::Bare, true);
    for (index, ((opener_span, opener), (closer_span, closer))) in
        cues.iter().zip(cues.iter().skip(1)).enumerate()
    {
        let stretch = opener_span.end..closer_span.start;
        let (opening, closing) = (part(wish.text, opener_span), part(wish.text, closer_span));
        let needs_substitute = *opener == Cue::Swap || closing.ends_with(['成', '为']);
        let phrase = |span: Span, frame| Phrase { stance: wish.stance(&span), span, frame, needs_substitute };
        let quoted: Vec<_> = wish.quotations.iter().filter(|quoted| overlap(quoted, &stretch)).collect();
        phrases.extend(quoted.iter().map(|quoted| phrase((*quoted).clone(), Frame::Quoted)));

        let span = object(wish.text, stretch, &mut frame);
        let was_empty = span.is_empty() && quoted.is_empty();
        // Words that no cue leads up to are a term only in "X, not Y" or "X is annoying".
        let is_contrasted = || {
            cues.iter()
                .skip(index + 1)
                .find(|(_, cue)| *cue != Cue::Comma)
                .is_some_and(|(_, cue)| matches!(cue, Cue::Not | Cue::Omit))
        };
        let is_led_up_to = !matches!(opener, Cue::Break | Cue::Comma)
            || wish.stance(&span) == Stance::Unwanted
            || is_contrasted();
        // In "refer to the firm as X, not Y", the firm is only the subject.
        let is_subject = has_refusal && opening.eq_ignore_ascii_case("refer to");
        // After a bare 不 comes a verb or an adjective.
        let is_predicate = ["不", "没", "太"].contains(&opening)
            && span.start == opener_span.end
            && part(wish.text, &span).starts_with(is_han);
        if may_be_term
            && is_led_up_to
            && !is_subject
            && !is_predicate
            && quoted.is_empty()
            && !span.is_empty()
        {
            phrases.push(phrase(span, frame));
        }

        let own = frame_of(&Folded::new(closing));
        frame = match closer {
            Cue::Break => Frame::Bare,
            Cue::Verb | Cue::Forbid | Cue::Want if !was_empty => own,
            _ => frame.max(own),
        };
        // After a preposition comes a circumstance, unless it is the "with" of "replace X with Y".
        may_be_term = *closer != Cue::Target || matches!(opener, Cue::Swap | Cue::Prefer) || was_empty;
    }
    phrases
}

fn frame_of(words: &Folded) -> Frame {
    match () {
        () if words.has_any(SAYING) => Frame::Said,
        () if words.has_any(NAMING) => Frame::Named,
        () => Frame::Bare,
    }
}

/// `stretch` without the words that lead up to its term, and without what trails after it.
fn object(text: &str, stretch: Span, frame: &mut Frame) -> Span {
    let mut span = trimmed(text, &stretch);
    // "不要在回答里提X": the place comes before the verb.
    if part(text, &span).starts_with('在')
        && let Some((at, mark)) = part(text, &span).match_indices(['里', '中']).next()
    {
        span.start += at + mark.len();
    }
    // "Jargon such as X": the instance is the term.
    if let Some(lead) = regex!(r"(?i)[a-z]s? (?:like|such as) |比如|例如").find(part(text, &span)) {
        span.start += lead.end();
    }
    while let Some(word) = [SAYING, NAMING, GLUE]
        .concat()
        .into_iter()
        .filter(|word| leads(part(text, &span), word))
        .max_by_key(|word| word.len())
    {
        *frame = (*frame).max(frame_of(&Folded::new(word)));
        let rest = trimmed(text, &(span.start + word.len()..span.end));
        // In "用您" and "别说你" the pronoun is the term.
        if rest.is_empty() && word == "你" && *frame > Frame::Bare {
            break;
        }
        span = rest;
    }
    let inside = Folded::new(part(text, &span));
    let tail = TAILS.iter().filter_map(|word| inside.find(word).next()).map(|tail| tail.start).min();
    if tail.is_some_and(|at| after(part(text, &span), at).starts_with("这个词")) {
        *frame = Frame::Said;
    }
    trimmed(text, &(span.start..tail.map_or(span.end, |at| span.start + at)))
}

fn leads(text: &str, word: &str) -> bool {
    let rest = text
        .get(..word.len())
        .filter(|start| start.eq_ignore_ascii_case(word))
        .map(|_| after(text, word.len()));
    // One character of a two-character word, as 老 is of 老板, is not glue.
    let splits_word = |rest: &str| {
        word.chars().count() == 1
            && rest.chars().count() == 1
            && rest.starts_with(is_han)
            && !"您你亲".contains(rest)
    };
    rest.is_some_and(|rest| {
        if word.is_ascii() {
            !rest.starts_with(|c| is_word_char(c) || "-.'_".contains(c))
        } else {
            !splits_word(rest)
        }
    })
}
