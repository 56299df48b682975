//! Whether a message bears on the form of the reply that it follows.

use super::Reading;
use crate::fault::part;
use crate::pattern::regex;
use crate::{Check, Term, Trigger};

/// What a message has against a reply, the weaker first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grounds {
    /// It names a form that the reply lacks, as most replies do.
    Lack,
    /// It names a form that the reply has, or breaks.
    Form,
    /// It finds fault with the reply's very words or code, or gives the words to use.
    Words,
}

/// `None` where `words` name nothing in `reply` that code could put right. Disputing a fact, as in
/// "Canberra, not Sydney", is no grounds.
pub fn grounds(words: &str, reply: &str) -> Option<Grounds> {
    let reading = Reading::of(words, Some(reply));
    let of_form = reading.checks.len() - reading.term_checks;
    let failed = reading.checks.iter().enumerate().filter(|(_, check)| reading.fails_rejected(check));
    failed
        .filter_map(
            |(index, check)| {
                if index < of_form { Some(reading.of_form(check)) } else { reading.of_term(check) }
            },
        )
        .max()
}

impl Reading<'_> {
    fn of_form(&self, check: &Check) -> Grounds {
        let is_foreign = |language| ingrain_text::Language::of(self.wish.text) == language;
        match check {
            Check::StartsWith(terms) | Check::EndsWith(terms) if terms.len() == 1 => Grounds::Words,
            Check::AddressAs(_) | Check::ExactCase(_) | Check::Replace(_) => Grounds::Words,
            Check::Language(language) if is_foreign(*language) => Grounds::Form,
            // A currency comes up for many reasons.
            Check::ForbidPattern(_) if self.names_a_currency_in_passing() => Grounds::Lack,
            _ if check.trigger() == Trigger::Presence || check.is_upper_limit() => Grounds::Form,
            _ => Grounds::Lack,
        }
    }

    fn names_a_currency_in_passing(&self) -> bool {
        self.checks.iter().any(|check| matches!(check, Check::RequireAny(_) | Check::RequirePattern(_)))
            && !regex!(r"(?i)\b(?:prices|costs|amounts)\b|价格|报价|金额").is_match(self.wish.text)
    }

    fn of_term(&self, check: &Check) -> Option<Grounds> {
        let wish = &self.wish;
        let is_quoted =
            |term: &Term| wish.quotations.iter().any(|span| part(wish.text, span).contains(term.as_str()));
        match check {
            Check::Forbid(terms) | Check::ForbidPunctuation(terms) => {
                let is_literal = terms.iter().any(|term| is_quoted(term) || self.is_in_code_alone(term));
                let is_replaced =
                    self.checks.iter().any(|check| matches!(check, Check::Require(_) | Check::Replace(_)));
                let has_rival = terms.iter().any(|term| self.names_rival_of(term));
                let is_faulted = has_rival
                    || (wish.disapproves() && (is_literal || wish.is_about_words()))
                    || (is_replaced && wish.is_about_words());
                is_faulted.then_some(Grounds::Words)
            }
            Check::Require(terms) => {
                let is_wanted = regex!(
                    r"(?i)\b(?:includes?|add|put|mention|needs?|missing|left out)\b|[带加留附漏少]|写上|注明"
                )
                .is_match(wish.text);
                (is_wanted && terms.iter().any(is_quoted)).then_some(Grounds::Lack)
            }
            _ => None,
        }
    }
}
