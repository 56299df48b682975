//! What a correction repeats from the reply. People seldom say "forbid X": they bring X up, and
//! the reply shows which of their words it is.

use std::collections::BTreeMap;

use ingrain_text::is_han;

use super::Reading;
use crate::fault::{Span, just_before, part};
use crate::pattern::regex;
use crate::term::Folded;
use crate::wish::Stance;
use crate::words::{FILLERS, INTERJECTIONS, PLEASANTRIES, is_common, topics};
use crate::{Check, Term};

const MAX_ECHO_UNITS: usize = 8;
const ADDRESSES: [&str; 2] = ["您", "亲"];

impl Reading<'_> {
    /// The stance on something that the reply `has`. Unless the owner asks for it or praises it,
    /// they bring it up to be rid of it.
    pub(super) fn stance_given(&self, span: &Span, has: bool) -> Stance {
        match self.wish.stance(span) {
            Stance::Wanted if has && !self.wish.asks_for(span) && !self.wish.approves() => Stance::Unwanted,
            stance => stance,
        }
    }

    /// The same for the very words at `span`.
    pub(super) fn stance_on_words(&self, span: &Span) -> Stance {
        let has = self.reply_has(part(self.wish.text, span));
        let is_seen = regex!(r#"(?i)(?:\b(?:see|hear|read)|看[到见]) ?["'“‘「`]?$"#)
            .is_match(just_before(self.wish.text, span.start));
        if has && is_seen && self.wish.disapproves() {
            Stance::Unwanted
        } else {
            self.stance_given(span, has)
        }
    }

    pub(super) fn reply_has(&self, words: &str) -> bool {
        self.rejected.as_ref().is_some_and(|reply| reply.folded().has(&Term::new(words)))
    }

    pub(super) fn is_in_code_alone(&self, term: &Term) -> bool {
        self.rejected
            .as_ref()
            .is_some_and(|reply| reply.folded().has(term) && !reply.folded_prose().has(term))
    }

    /// The unquoted words of the reply that the owner finds fault with as words or as code. Its
    /// subject, which they may dislike too, is not that.
    pub(super) fn faulted_echoes(&self, has_alternative: bool) -> Vec<Span> {
        let is_about_words = self.wish.is_about_words();
        if !self.wish.disapproves() && !has_alternative {
            return Vec::new();
        }
        let rank = |span: &Span| {
            let term = Term::new(part(self.wish.text, span));
            let is_tic = FILLERS.contains(&term.folded())
                || INTERJECTIONS.contains(&term.folded())
                || Folded::new(term.as_str()).has_any(PLEASANTRIES);
            let is_specific = is_specific(term.as_str());
            match () {
                () if self.is_explained(span) || self.stance_on_words(span) != Stance::Unwanted => None,
                () if is_specific && self.is_in_code_alone(&term) => Some((2, span.len())),
                () if ADDRESSES.contains(&term.as_str()) => Some((1, 0)),
                () if is_about_words && is_tic => Some((1, 1)),
                () => (is_about_words && is_specific).then_some((0, span.len())),
            }
        };
        let mut ranked: Vec<_> =
            self.echoes().into_iter().filter_map(|span| Some((rank(&span)?, span))).collect();
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        ranked.retain(|(rank, _)| Some(*rank) == best);
        // Several tics may be named in one breath; of other words, one is meant.
        let passed_over = if best == Some((1, 1)) { 0 } else { ranked.len().saturating_sub(1) };
        ranked.into_iter().skip(passed_over).map(|(_, span)| span).collect()
    }

    /// The longest runs of the owner's words that the reply has too.
    pub(super) fn echoes(&self) -> Vec<Span> {
        let text = self.wish.text;
        let units: Vec<Span> = regex!(r"\p{Han}|[A-Za-z](?:[A-Za-z0-9_'.-]*[A-Za-z0-9])?|\*")
            .find_iter(text)
            .map(|unit| unit.range())
            .collect();
        let (mut echoes, mut rest) = (Vec::new(), units.as_slice());
        while let Some(first) = rest.first() {
            let run = |last: &Span| first.start..last.end;
            let length = rest
                .iter()
                .take(MAX_ECHO_UNITS)
                .take_while(|last| self.reply_has(part(text, &run(last))))
                .count();
            let (echoed, later) = rest.split_at(length.max(1));
            echoes.extend(echoed.last().map(run).filter(|span| {
                length > 0 && (part(text, span).chars().count() > 1 || ADDRESSES.contains(&part(text, span)))
            }));
            rest = later;
        }
        echoes
    }

    /// "Colour", or "website", of a reply that has "color" or "web site"; and "old -> new".
    pub(super) fn find_respellings(&mut self) {
        let text = self.wish.text;
        let marked = regex!(
            r#"(?x) ^ ["“]? ([^\s"“”,，]+(?:\x20[^\s"“”,，]+)?) ["”]? \x20? (?:->|=>|→) \x20? ["“]? ([^\s"“”,，。]+) ["”]? (?:$|[,，。]|\x20[-—])
            | \bs/([^/\n]+)/([^/\n]+)/
            | 管 “? ([^，。,“”]{1,8}?) ”? [都就]? 叫[做作]? “? ([^，。,“”的啊呀]{1,8})"#
        );
        let mut found: Vec<(Term, Span)> = Vec::new();
        for groups in marked.captures_iter(text) {
            if let [from, to] = groups.iter().skip(1).flatten().collect::<Vec<_>>().as_slice()
                && (self.rejected.is_none() || self.reply_has(from.as_str()))
            {
                self.explained.push(from.range());
                found.push((
                    Term::new(from.as_str()),
                    to.range().start..to.start() + to.as_str().trim_end_matches('.').len(),
                ));
            }
        }
        // "One word" and "no hyphen" may be said of a spelling.
        let may_describe_it = |check: &Check| {
            matches!(check, Check::MaxWords(1 | 2))
                || *check == Check::ForbidPunctuation(vec![Term::new("-")])
        };
        if found.is_empty()
            && self.checks.iter().all(|check| may_describe_it(check) || !self.fails_rejected(check))
        {
            let words = regex!(r"[A-Za-z][A-Za-z-]{3,}").find_iter(text).take(60);
            found.extend(words.filter_map(|word| Some((self.other_spelling(&word.range())?, word.range()))));
            self.checks.retain(|check| found.is_empty() || !may_describe_it(check));
            let named = found.iter().flat_map(|(from, _)| self.wish.folded.find(from.folded()));
            self.explained.extend(named.collect::<Vec<_>>());
        }
        let pairs: BTreeMap<Term, Term> =
            found.iter().map(|(from, to)| (from.clone(), Term::new(part(text, to)))).collect();
        self.explained.extend(found.into_iter().map(|(_, to)| to));
        // Whoever wants "colour" wants "favourite" too.
        let is_wider = |check: &&Check| matches!(check, Check::Replace(all) if pairs.iter().all(|(from, to)| all.get(from) == Some(to)));
        if !pairs.is_empty() {
            let wider = topics().iter().flat_map(|topic| &topic.wanted).find(is_wider).cloned();
            self.checks.push(wider.unwrap_or(Check::Replace(pairs)));
        }
    }

    /// How the reply spells the word at `span`, if otherwise.
    fn other_spelling(&self, span: &Span) -> Option<Term> {
        let word = part(self.wish.text, span);
        if self.reply_has(word) || self.wish.stance(span) != Stance::Wanted || !self.wish.is_about_spelling()
        {
            return None;
        }
        let prose = self.rejected.as_ref()?.prose();
        let words: Vec<Span> =
            regex!("[A-Za-z]+").find_iter(prose).take(600).map(|word| word.range()).collect();
        let pairs = words
            .iter()
            .zip(words.iter().skip(1))
            .filter(|(a, b)| b.start == a.end + 1)
            .map(|(a, b)| a.start..b.end);
        let wanted = skeleton(word);
        let mut spellings = pairs.chain(words.iter().cloned()).map(|span| part(prose, &span));
        spellings.find(|other| skeleton(other) == wanted).map(Term::new)
    }
}

/// Whether an echo is more than everyday words, which any two texts share.
pub(super) fn is_specific(echo: &str) -> bool {
    !echo.split(' ').all(is_common)
        && !echo.contains(['的', '了', '么'])
        && (echo.chars().count() > 2 || echo.chars().all(is_han))
}

/// What two spellings of one word share, whatever its hyphens and its side of the Atlantic.
fn skeleton(word: &str) -> String {
    let word = word.to_lowercase().replace([' ', '-'], "").replace('z', "s").replace("grey", "gray");
    let word = regex!(r"(\w{3})our").replace(&word, "${1}or");
    regex!(r"([tb])re(s?)$").replace(&word, "${1}er$2").replace("elle", "ele").replace("elli", "eli")
}
