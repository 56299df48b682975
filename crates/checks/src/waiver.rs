//! What the owner asks for in this very message comes before a standing rule.

use std::mem::discriminant;

use ingrain_text::truncate;

use crate::fault::{Span, after, is_within, just_after, just_before};
use crate::format::{measures, spelled, whole_number};
use crate::pattern::regex;
use crate::term::Folded;
use crate::wish::{Mention, examples, figures, lengths, quotations, topic_mentions, unit_mentions};
use crate::wording::in_both_numbers;
use crate::words::{FILLERS, GREETINGS, INTERJECTIONS, PLEASANTRIES, SIGN_OFFS, is_common};
use crate::{Case, Check, Layout, Term, Units};

/// What a long message asks stands at its start or its end, around what was pasted.
const END_CHARS: usize = 4_000;

impl Check {
    /// Whether `request` asks for, or is about, the very thing that this check rules out. Naming a
    /// thing in order to avoid it waives nothing, and nothing waives a condition on tools.
    pub fn is_waived_by(&self, request: &str) -> bool {
        let text = ends_of(request);
        let request = Request { text: &text, folded: Folded::new(&text) };
        let is_named = match self {
            Self::Tool(_) | Self::Judge(_) => return false,
            Self::Forbid(terms)
            | Self::ForbidPunctuation(terms)
            | Self::NotStartsWith(terms)
            | Self::NotEndsWith(terms) => terms.iter().any(|term| request.is_about(term)),
            Self::Replace(pairs) => {
                // In a question of fact the word is part of a name, or has another sense. A table of
                // spellings holds everyday words, which any question may have.
                let is_of_fact = pairs.len() == 1 && request.asks_for_a_fact();
                in_both_numbers(pairs).iter().any(|(from, to)| {
                    request.asks_about_word(from)
                        || request.asks_about_word(to)
                        || is_of_fact && request.is_about(from)
                })
            }
            Self::MaxItems(limit) => request.counts_above(*limit),
            Self::ForbidPattern(patterns) => patterns
                .iter()
                .filter_map(|pattern| pattern.find(request.text))
                .any(|found| found.trim().chars().count() > 2 && request.is_about(&Term::new(found))),
            Self::Require(terms)
            | Self::RequireAny(terms)
            | Self::StartsWith(terms)
            | Self::EndsWith(terms) => {
                terms.iter().any(|term| request.folded.find(term.folded()).any(|span| request.avoids(&span)))
            }
            Self::Language(_) => regex!(r"(?i)\btranslat|how (?:do|would) (?:you|i) say|翻译|译成|怎么说")
                .find_iter(request.text)
                .any(|found| !request.avoids(&found.range())),
            Self::Units(units) => request.converts(*units),
            _ => false,
        };
        is_named || request.mentions(self).iter().any(|mention| request.overrides(mention, self))
    }

    /// Whether meeting `asked` means breaking this check.
    fn clashes_with(&self, asked: &Self) -> bool {
        let any_pair = |a: &[Layout], b: &[Layout]| a.iter().any(|a| b.iter().any(|b| a.includes(*b)));
        match (self, asked) {
            (Self::ForbidLayout(forbidden), Self::RequireLayout(wanted)) => any_pair(forbidden, wanted),
            (Self::RequireLayout(required), Self::ForbidLayout(refused)) => any_pair(refused, required),
            (Self::RequireLayout(required), Self::RequireLayout(wanted)) => {
                let is_structure = |layouts: &[Layout]| any_pair(&[Layout::Lists, Layout::Tables], layouts);
                is_structure(required)
                    && is_structure(wanted)
                    && !any_pair(required, wanted)
                    && !any_pair(wanted, required)
            }
            (Self::Units(own), Self::Units(Units::Only(unit))) => own.rejects(unit),
            (Self::Units(Units::Only(unit)), Self::Units(system)) => system.rejects(unit),
            (Self::Case(Case::NoAllCaps), Self::Case(case)) => *case == Case::Upper,
            (Self::MaxItems(_), _) | (_, Self::MaxItems(_)) => false,
            (Self::MinWords(least), _) if asked.is_upper_limit() => asked.in_words() < Some(*least),
            (_, Self::MinWords(_)) => self.is_upper_limit(),
            _ if self.is_upper_limit() && asked.is_upper_limit() => asked.in_words() > self.in_words(),
            (
                Self::Json | Self::JsonSchema(_),
                Self::ForbidLayout(layouts) | Self::RequireLayout(layouts),
            ) => any_pair(&[Layout::Markdown, Layout::Lists], layouts),
            (
                Self::StartsWith(_) | Self::EndsWith(_) | Self::AddressAs(_) | Self::RequireLayout(_),
                Self::Json,
            ) => true,
            (Self::Json | Self::JsonSchema(_) | Self::StartsWith(_), Self::NotStartsWith(terms)) => {
                terms.contains(&"{".into()) != matches!(self, Self::StartsWith(_))
            }
            (Self::EndsWith(_), Self::NotEndsWith(terms)) => {
                terms.iter().any(|term| SIGN_OFFS.contains(&term.folded()))
            }
            _ if self.is_format() || matches!(self, Self::Language(_) | Self::Case(_)) => {
                discriminant(self) == discriminant(asked) && self != asked
            }
            _ => false,
        }
    }

    /// Whether this check and `other` rule out something in common.
    fn shares_target(&self, other: &Self) -> bool {
        let terms = |check: &Self| match check {
            Self::Forbid(terms)
            | Self::ForbidPunctuation(terms)
            | Self::NotStartsWith(terms)
            | Self::NotEndsWith(terms) => terms.clone(),
            Self::Replace(pairs) => pairs.keys().cloned().collect(),
            _ => Vec::new(),
        };
        if let (Self::ForbidPattern(own), Self::ForbidPattern(others)) = (self, other) {
            return own.iter().any(|pattern| others.contains(pattern));
        }
        let others = terms(other);
        matches!(self, Self::Rewrite(_)) && self == other
            || terms(self).iter().any(|term| others.iter().any(|other| other.folded() == term.folded()))
    }
}

impl Layout {
    fn includes(self, other: Self) -> bool {
        match self {
            Self::Lists => matches!(other, Self::Lists | Self::Bullets | Self::Numbered),
            Self::Markdown => !matches!(other, Self::Emoji | Self::Numbered | Self::CodeBlocks | Self::Links),
            _ => self == other,
        }
    }
}

fn ends_of(request: &str) -> String {
    let head = truncate(request, END_CHARS);
    let rest = after(request, head.len());
    match rest.char_indices().nth_back(END_CHARS) {
        Some((tail, _)) => format!("{head}\n{}", after(rest, tail)),
        None => request.to_owned(),
    }
}

struct Request<'a> {
    text: &'a str,
    folded: Folded,
}

impl Request<'_> {
    /// Only the kinds of mention that can bear on `check` are looked for.
    fn mentions(&self, check: &Check) -> Vec<Mention> {
        let mut mentions = topic_mentions(&self.folded);
        match check {
            Check::Units(_) => mentions.extend(unit_mentions(self.text, &self.folded)),
            _ if check.is_format() => {
                let is_a_model = |example: &Mention| {
                    regex!(r"(?i)(?:\blike|format(?:ted)?(?: as)?:?|写成|格式如?) ?$")
                        .is_match(just_before(self.text, example.span.start))
                };
                mentions.extend(
                    figures(self.text).into_iter().chain(examples(self.text).into_iter().filter(is_a_model)),
                );
            }
            _ if check.in_words().is_some() => mentions.extend(lengths(self.text)),
            _ => {}
        }
        mentions
    }

    fn overrides(&self, mention: &Mention, check: &Check) -> bool {
        if mention.is_attribute(self.text) && !self.asks_for_long(mention) {
            return false;
        }
        if self.avoids(&mention.span) {
            // Refusing one format is not asking for another.
            let is_demand = matches!(
                check,
                Check::RequireLayout(_)
                    | Check::StartsWith(_)
                    | Check::EndsWith(_)
                    | Check::Json
                    | Check::JsonSchema(_)
                    | Check::MinWords(_)
            );
            return is_demand && mention.unwanted.iter().any(|asked| check.clashes_with(asked));
        }
        (!mention.is_doubtful || self.asks_for(&mention.span))
            && (mention.wanted.iter().any(|asked| check.clashes_with(asked))
                || mention.is_other_language && matches!(check, Check::Language(_))
                || mention.unwanted.iter().any(|ruled_out| check.shares_target(ruled_out)))
    }

    /// "A long story" asks for length, though "long" describes the next word.
    fn asks_for_long(&self, mention: &Mention) -> bool {
        mention.is_relative
            && regex!(r"^ (?:story|essay|article|explanation|post|letter|email|report|version)")
                .is_match(just_after(self.text, mention.span.end))
    }

    /// "As a table", unlike "drop a table".
    fn asks_for(&self, span: &Span) -> bool {
        let lead = regex!(
            r"(?xi) (?: \b(?:in|into|as|to|use|using|with|make(?:\x20it)?|(?:give|show|make|write)\x20me|add|include|draw|write|want|need|speak|many|which|answer|reply|respond|return|output) \x20 (?:(?:an?|some|one)\x20(?:[a-z]+\x20)?)?
            | (?:用|成|说|以|加上?|带上?|[做列画]一?个|给我一?个|多少|几|哪个|什么) \x20? ) $"
        );
        let rest = just_after(self.text, span.end);
        let is_data = regex!(r"(?i)^ (?:in|of) (?:python|sql|java|rust|postgres|mysql|excel|html|contents)")
            .is_match(rest);
        !is_data
            && (lead.is_match(just_before(self.text, span.start))
                || regex!(r"(?i)^(?:,? please|,? only| format|回答|回复|形式|版)").is_match(rest))
    }

    /// "Without npm", unlike "npm won't start".
    fn avoids(&self, span: &Span) -> bool {
        let lead = regex!(
            r#"(?xi) (?: \b(?:without|w/o|no|not|never|avoid|avoiding|skip|except|besides|instead\x20of|rather\x20than|other\x20than|don['’]?t|do\x20not|stop|can['’]?t\x20use)
                (?:\x20(?:use|using|want|need|say|saying|mention|mentioning|suggest|include|including|add|give|put|write|make|go|answer|reply|to|me|it|in|into|as|with|via|any|an?|the|word|too|be))* \x20
                (?:[a-z]+(?:,\x20[a-z]+)*,?\x20n?or\x20)?
              | (?:不要|不用|别|不使用|不带|不加|不含|不需要|无需|避免|除了|不是|不想|不能) (?:再|用|使用|给我|加|带|说|提|写|太|任何)* \x20? (?:[^，。\x20]{1,6}[或和、])? ) ["'“‘`]? $"#
        );
        lead.is_match(just_before(self.text, span.start))
            || regex!(r"^(?:-free\b| ?(?:以外|之外|就不用))").is_match(just_after(self.text, span.end))
    }

    /// A user who writes "please" or "!" is not asking about it; one who writes "npm" is.
    fn is_about(&self, term: &Term) -> bool {
        let is_everyday = term.is_mark()
            || term.folded().split(' ').all(is_common)
            || [FILLERS, INTERJECTIONS, GREETINGS, SIGN_OFFS, PLEASANTRIES]
                .iter()
                .any(|list| list.contains(&term.folded()));
        if is_everyday {
            return self.asks_about_word(term);
        }
        // The tool is the subject of "npm install".
        let subject = term
            .folded()
            .split_once(' ')
            .filter(|(first, rest)| !is_common(first) && is_common(rest))
            .map(|(first, _)| first);
        self.folded.find(subject.unwrap_or(term.folded())).any(|span| !self.avoids(&span))
    }

    /// Whether the word itself is the subject: quoted, or introduced as a word.
    fn asks_about_word(&self, term: &Term) -> bool {
        let mut hits = self.folded.find(term.folded()).filter(|span| !self.avoids(span)).peekable();
        let quotations = if hits.peek().is_some() { quotations(self.text) } else { Vec::new() };
        hits.any(|span| {
            let is_quoted = is_within(&span, &quotations)
                && (!term.is_mark()
                    || quotations
                        .binary_search_by_key(&(span.start, span.end), |quoted| (quoted.start, quoted.end))
                        .is_ok());
            is_quoted
                || regex!(r"(?i)\b(?:word|phrase|term|say|spell|define|between|with the) $")
                    .is_match(just_before(self.text, span.start))
                || regex!(r"^(?: means?\b|这个词|是什么意思)").is_match(just_after(self.text, span.end))
        })
    }

    fn asks_for_a_fact(&self) -> bool {
        regex!(r"(?i)^(?:who|(?:what|when|where) (?:was|were|did))\b|是谁|谁是|哪一?[年天]|什么时候")
            .is_match(self.text)
    }

    /// "Name the five senses" wants five items.
    fn counts_above(&self, limit: usize) -> bool {
        let counts = regex!(format!(r"(?i)\b\d{{1,2}}\b|{}", spelled())).find_iter(self.text);
        counts
            .filter_map(|count| whole_number(&count.as_str().to_lowercase()))
            .any(|count| count as usize > limit)
    }

    /// "What is 5 miles in km?" needs both units in its answer.
    fn converts(&self, units: Units) -> bool {
        let given: Vec<_> =
            measures(self.text).into_iter().filter(|measure| units.rejects(measure.unit)).take(8).collect();
        let is_target = |check: &Check| matches!(check, Check::Units(Units::Only(unit)) if given.iter().any(|measure| measure.unit.dimension == unit.dimension));
        !given.is_empty()
            && unit_mentions(self.text, &self.folded)
                .iter()
                .filter(|mention| self.asks_for(&mention.span))
                .flat_map(|mention| &mention.wanted)
                .any(is_target)
    }
}
