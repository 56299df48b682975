//! The letter case of particular words.

use super::Reading;
use crate::case::capitalised;
use crate::fault::{Span, just_before, part};
use crate::pattern::regex;
use crate::sentence::is_at_start;
use crate::wish::Stance;
use crate::words::{CASED, is_common};
use crate::{Case, Check, Pattern, Term};

impl Reading<'_> {
    /// Narrows "in capitals" from the whole reply to the words meant, where there are such.
    pub(super) fn find_cased_words(&mut self) {
        let text = self.wish.text;
        let case = self
            .checks
            .iter()
            .find_map(|check| if let Check::Case(case) = check { Some(*case) } else { None });
        if matches!(case, Some(Case::TitleHeadings | Case::SentenceHeadings)) {
            return;
        }
        let words: Vec<Span> = regex!(r"[A-Za-z][A-Za-z0-9]*(?:[.-][A-Za-z0-9]+)*")
            .find_iter(text)
            .map(|word| word.range())
            .collect();
        let mut meant: Vec<Term> = Vec::new();
        for span in words.iter().filter(|span| !self.is_explained(span)) {
            let term = self.as_meant(span, &words, case);
            meant.extend(term.filter(|term| !meant.iter().any(|known| known.folded() == term.folded())));
        }
        if case.is_some_and(|case| case != Case::Lower) && regex!(r"(?i)\b(?:names|nouns|acronyms|brands|days|weekdays|months|abbreviations)\b|名词|名称|缩写|品牌").is_match(text) {
            let known = CASED.split_whitespace().map(Term::new);
            meant.extend(known.filter(|term| self.fails_rejected(&Check::ExactCase(vec![term.clone()]))));
        }
        let particular = match case {
            Some(case)
                if regex!(r"(?i)\bsql\b").is_match(text)
                    && regex!(r"(?i)keyword|关键[字词]").is_match(text) =>
            {
                sql_keywords(case)
            }
            _ => (!meant.is_empty()).then(|| Check::ExactCase(meant.clone())),
        };
        if let Some(check) = particular {
            self.checks.retain(|check| !matches!(check, Check::Case(_)));
            self.checks.push(check);
            self.explained.extend(meant.iter().flat_map(|term| self.wish.folded.find(term.folded())));
        }
    }

    /// The word at `span` in the case that the owner wants, if it is its case that they correct.
    fn as_meant(&self, span: &Span, words: &[Span], case: Option<Case>) -> Option<Term> {
        let text = self.wish.text;
        let word = part(text, span);
        let is_contrasted = words.iter().any(|other| {
            let other_word = part(text, other);
            other_word != word
                && other_word.eq_ignore_ascii_case(word)
                && self.wish.stance(other) == Stance::Unwanted
        });
        let is_wrong_in_rejected = |word: &str| self.fails_rejected(&Check::ExactCase(vec![Term::new(word)]));
        let opens_sentence = is_at_start(just_before(text, span.start));
        if is_contrasted
            && (!opens_sentence || !is_common(word))
            && word.len() > 1
            && self.wish.stance(span) == Stance::Wanted
        {
            return Some(Term::new(word));
        }
        let is_quoted = self.wish.quotations.contains(span);
        let is_pointed_at = is_quoted
            || regex!(r"(?i)\b(?:word|name|capitali[sz]e) $").is_match(just_before(text, span.start))
                && word.starts_with(char::is_uppercase);
        if is_common(word) && !is_pointed_at {
            return None;
        }
        let is_plain = !word.contains(char::is_uppercase);
        let recased = match case {
            Some(Case::Lower) => word.to_lowercase(),
            Some(Case::Upper) => word.to_uppercase(),
            Some(Case::Sentence) if is_plain => capitalised(word),
            _ if is_plain || self.wish.stance(span) != Stance::Wanted => return None,
            _ => word.to_owned(),
        };
        let is_about_writing =
            case.is_some() || regex!(r"(?i)\b(?:spell\w*|writ\w+|it's|its|case)\b|写").is_match(text);
        let is_name = is_pointed_at || !is_plain && !opens_sentence && word != word.to_uppercase();
        let is_meant =
            if self.rejected.is_some() { is_wrong_in_rejected(&recased) } else { is_name && case.is_some() };
        // A capital that only opens a sentence says nothing of the word.
        let is_chosen = case.is_some()
            || is_pointed_at
            || !opens_sentence
            || word.chars().skip(1).any(char::is_uppercase);
        (is_about_writing && is_meant && is_chosen).then(|| Term::new(&recased))
    }
}

/// Keywords stand in code, where case is checked by pattern and never mended.
fn sql_keywords(case: Case) -> Option<Check> {
    let lower = "select|from|where|join|group by|order by|insert into|update|delete|values|limit";
    let wrong = if case == Case::Lower { lower.to_uppercase() } else { lower.to_owned() };
    let pattern = Pattern::new(&format!(r"```(?:sql|SQL)\s(?:[^`]*\s)?(?:{wrong})\s")).ok()?;
    Some(Check::ForbidPattern(vec![pattern]))
}
