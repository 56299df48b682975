//! Words to open with, to sign off with, or to be called by.

use super::Reading;
use crate::fault::{Span, after, before, part, trimmed};
use crate::layout::emoji;
use crate::length::count_words;
use crate::pattern::regex;
use crate::term::Folded;
use crate::wish::Stance;
use crate::words::{GREETINGS, INTERJECTIONS, PLEASANTRIES, SIGN_OFFS, is_common};
use crate::{Check, Term};

const MAX_LITERAL_WORDS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Opening,
    Ending,
    Address,
}

impl Reading<'_> {
    pub(super) fn find_literals(&mut self) {
        let quoted =
            self.wish.quotations.iter().filter_map(|span| Some((span.clone(), self.place_of(span)?)));
        let found: Vec<(Span, Place)> = quoted.chain(self.unquoted()).collect();
        for (span, place) in found {
            let term = Term::new(part(self.wish.text, &span).trim_end_matches("...").trim_end_matches('…'));
            if self.is_explained(&span) || term.as_str().is_empty() {
                continue;
            }
            match (self.stance_on_words(&span), place) {
                (Stance::Wanted, Place::Opening) => self.checks.push(Check::StartsWith(vec![term])),
                (Stance::Wanted, Place::Ending) => self.checks.push(Check::EndsWith(vec![term])),
                (Stance::Wanted, Place::Address) => self.checks.push(Check::AddressAs(term)),
                (Stance::Unwanted, Place::Address) => self.checks.push(Check::Forbid(vec![term])),
                (Stance::Unwanted, _) => {
                    let at_edge =
                        if place == Place::Opening { Check::NotStartsWith } else { Check::NotEndsWith };
                    // "Sure!" is as unwanted before a comma.
                    let bare = Term::new(term.as_str().trim_end_matches(['!', ',', '.', '！', '，', '。']));
                    let term = if bare.is_mark() { term } else { bare };
                    let (at_edge, anywhere) = (at_edge(vec![term.clone()]), Check::Forbid(vec![term]));
                    let is_further_in = !self.fails_rejected(&at_edge) && self.fails_rejected(&anywhere);
                    self.checks.push(if is_further_in { anywhere } else { at_edge });
                }
                (Stance::Aside, _) => {}
            }
            self.explained.push(span);
        }
    }

    /// Where the words around a quotation say that it goes.
    fn place_of(&self, quoted: &Span) -> Option<Place> {
        let text = self.wish.text;
        let cue = regex!(
            r"(?xi) (?<address> \b(?:call(?:ing)?|address(?:ing)?|refer\x20to)\x20me\b | \bmy\x20name\b | \bgo\x20by\b | 叫我 | 称呼我 | 喊我 )
            | (?<opening> \b(?:start|begin|beginning|open|prefix|preface|lead|greet|top|in\x20front)(?:s|ing)?\b | 打头 | 起头 | 前面 | 开头 | 开场 | 开始 | 句首 | 前先 | 最前面 | 前缀 )
            | \b(?:end|clos(?:e|ing)|finish|sign|signature|signoff|append|conclude|bottom)(?:s|ing)?\b | 结尾 | 末尾 | 最后 | 结束 | 落款 | 署名 | 收尾 | 句[末尾] | 文末 | 说完 | 答完"
        );
        let is_unquoted = |found: &::regex::Captures, offset: usize| {
            !self.wish.quotations.iter().any(|other| other.contains(&(offset + found.get_match().start())))
        };
        let clause = self.wish.clause_around(quoted);
        let sentence_start = before(text, clause.start).rfind(['.', '。', '!', '！', '\n']).unwrap_or(0);
        let last_from = |start: usize| {
            cue.captures_iter(part(text, &(start..quoted.start)))
                .filter(|found| is_unquoted(found, start))
                .last()
        };
        let following = || {
            cue.captures_iter(part(text, &(quoted.end..clause.end)))
                .find(|found| is_unquoted(found, quoted.end))
        };
        let adjoining = following().filter(|found| {
            found.get_match().start() <= '”'.len_utf8() && !found.get_match().as_str().is_ascii()
        });
        let found = adjoining
            .or_else(|| last_from(clause.start))
            .or_else(following)
            .or_else(|| last_from(sentence_start))?;
        Some(match () {
            () if found.name("address").is_some() => Place::Address,
            () if found.name("opening").is_some() => Place::Opening,
            () => Place::Ending,
        })
    }

    fn unquoted(&self) -> Vec<(Span, Place)> {
        let text = self.wish.text;
        let frames = [
            (
                Place::Address,
                regex!(
                    r"(?i:\b(?:call(?:ing)? me|(?:address(?:ing)?|refer(?:ring)? to) me as|my name is|my name's|i go by) )(.+?)(?:$|[,!?;\n]|\.$|\. [a-z]| (?i:from|not|and|or|please|pls|instead|in|when|going|anymore|again|at|every|always|ok)\b)"
                ),
            ),
            (
                Place::Address,
                regex!(r"(?:叫我|称呼我为?|喊我|我叫) ?(.+?)(?:$|[，。！,.!\s]|就[行好可]|吧|了|即可|别|不)"),
            ),
            (
                Place::Opening,
                regex!(
                    r"(?i:\b(?:start|begin|beginning|open|prefix|preface|greet)(?:ing)?\b[a-zA-Z ]{0,30}? with:? (?:(?:the (?:words?|phrase|line)|my name)[:,]? )?)(.+?)(?:$|[,;\n]|\.(?: |$)| (?i:from now|please|and then|and end|instead|every time|all the time|anymore|or)\b)"
                ),
            ),
            (
                Place::Ending,
                regex!(
                    r"(?i:\b(?:(?:end|close|closing|finish|sign)(?:ing)?\b[a-zA-Z -]{0,30}? (?:with|as)|sign off):? (?:(?:the (?:words?|phrase|line)|my name)[:,]? )?)(.+?)(?:$|[;\n]|, [a-z]|\.(?: |$)| (?i:from now|please|instead|every time|all the time|anymore|or)\b)"
                ),
            ),
            (
                Place::Opening,
                regex!(
                    r"(?i)\b(?:put|add|include|write|say) (?:an? )?(.+?) at the (?:very )?(?:top|start|beginning)"
                ),
            ),
            (
                Place::Ending,
                regex!(r"(?i)\b(?:put|add|include|write|say) (?:an? )?(.+?) at the (?:very )?(?:end|bottom)"),
            ),
            // The 以 of 以后 and 可以 introduces nothing.
            (
                Place::Opening,
                regex!(r"(?:^|[^可所])[以用]([^后前及户，。以用][^，。以用]*?)(?:来|作为|做)?[开打]头"),
            ),
            (
                Place::Ending,
                regex!(
                    r"(?:^|[^可所])[以用]([^后前及户，。以用][^，。以用]*?)(?:来|作为|做)?(?:结尾|结束|收尾)"
                ),
            ),
            (
                Place::Opening,
                regex!(
                    r"开头[都要请先不别再总是]*(?:加上?|写上?|说|用|来|带上?)(?:一句)?[:：]? ?([^，。！了]+)"
                ),
            ),
            (
                Place::Ending,
                regex!(
                    r"(?:(?:结尾|末尾|最后)[都要请不别再总是]*(?:(?:加上?|写上?|说|用|带上?|附上)(?:一句)?|[有来]一句)|(?:落款|署名)[都要请统一]*(?:写上?|用|是|为))[:：]? ?([^，。！了]+)"
                ),
            ),
        ];
        let mut found = Vec::new();
        for (place, frame) in frames {
            let spans = frame
                .captures_iter(text)
                .filter_map(|found| found.get(1))
                .map(|literal| self.without_sequel(literal.range()));
            found.extend(spans.filter(|span| self.is_literal(span, place)).map(|span| (span, place)));
        }
        found
    }

    /// Cuts a name at the end of its sentence, which the stop of "Dr." is not.
    fn without_sequel(&self, span: Span) -> Span {
        let sentence = crate::Reply::new(part(self.wish.text, &span))
            .sentences()
            .first()
            .map_or(span.len(), |first| first.end);
        let kept = part(self.wish.text, &(span.start..span.start + sentence)).trim_end_matches('.');
        trimmed(self.wish.text, &(span.start..span.start + kept.len()))
    }

    /// "End with Cheers" gives the words; "end with a question" only describes them.
    fn is_literal(&self, span: &Span, place: Place) -> bool {
        let text = part(self.wish.text, span);
        let is_quoted = self.wish.quotations.iter().any(|quoted| crate::fault::overlap(quoted, span));
        if is_quoted || text.is_empty() || count_words(text) > MAX_LITERAL_WORDS {
            return false;
        }
        let term = Term::new(text);
        let first_word = text.split(' ').next().unwrap_or_default();
        let is_stock = [GREETINGS, INTERJECTIONS, SIGN_OFFS].iter().any(|list| list.contains(&term.folded()))
            || Folded::new(text).has_any(PLEASANTRIES);
        let is_description = regex!(r"^(?:an?|the|some|any|my|your|that|this|by) |^(?:一[个句段些]|那|这|全名|名字)|总结|问题|问句|结论|表情|号$|客套|废话").is_match(text);
        let is_in_rejected = self.rejected.as_ref().is_some_and(|reply| reply.folded().has(&term));
        match place {
            _ if is_description => false,
            Place::Address => {
                count_words(text) <= 4 && (!is_common(first_word) || text.starts_with(char::is_uppercase))
            }
            _ if is_stock
                || emoji().is_match(text)
                || !text.starts_with(|c: char| c.is_ascii_lowercase()) =>
            {
                !after(self.wish.text, span.start).starts_with(|c: char| c.is_ascii_digit())
            }
            _ => is_in_rejected && self.wish.stance(span) == Stance::Unwanted,
        }
    }
}
