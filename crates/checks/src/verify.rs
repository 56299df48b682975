use crate::fault::{Fault, Span};
use crate::{Check, Reply, Term, Violation, case, edges, format, json, punctuation, wording};

impl Check {
    /// How the reply breaks this check, if it does.
    pub fn verify(&self, reply: &Reply) -> Option<Violation> {
        let unless = |holds: bool| (!holds).then(|| Violation::of(self.clone()));
        let found = |text: &str| Violation::of(self.clone()).finding(text);
        let has = |term: &Term| reply.folded().has(term);
        let first_of =
            |terms: &[Term], narrow: fn(Vec<Term>) -> Self, at: fn(&Reply, &Term) -> Option<Span>| {
                let span = terms.iter().find_map(|term| at(reply, term))?;
                let present = terms.iter().filter(|term| at(reply, term).is_some()).cloned().collect();
                Some(Violation::of(narrow(present)).finding(reply.at(&span)))
            };
        match self {
            Self::Forbid(terms) => {
                first_of(terms, Self::Forbid, |reply, term| reply.folded().find(term.folded()).next())
            }
            Self::NotStartsWith(terms) => first_of(terms, Self::NotStartsWith, edges::opening),
            Self::NotEndsWith(terms) => first_of(terms, Self::NotEndsWith, edges::closing),
            Self::Require(terms) => lacking(terms, has).map(|missing| Violation::of(Self::Require(missing))),
            Self::RequireAny(terms) => unless(terms.iter().any(has)),
            Self::AddressAs(name) => unless(has(name)),
            Self::StartsWith(terms) => unless(terms.iter().any(|term| edges::opening(reply, term).is_some())),
            Self::EndsWith(terms) => unless(terms.iter().any(|term| edges::ending(reply, term).is_some())),
            Self::ForbidPattern(patterns) => {
                patterns.iter().find_map(|pattern| pattern.find(reply.text())).map(found)
            }
            Self::RequirePattern(patterns) => {
                lacking(patterns, |pattern| pattern.find(reply.text()).is_some())
                    .map(|missing| Violation::of(Self::RequirePattern(missing)))
            }
            Self::MaxWords(_)
            | Self::MinWords(_)
            | Self::MaxChars(_)
            | Self::MaxSentences(_)
            | Self::MaxLines(_)
            | Self::MaxParagraphs(_)
            | Self::MaxItems(_) => {
                let (size, limit) = self.measure(reply)?;
                let holds = if matches!(self, Self::MinWords(_)) { size >= limit } else { size <= limit };
                (!holds).then(|| found(&size.to_string()))
            }
            Self::RequireLayout(layouts) => lacking(layouts, |layout| !layout.faults(reply).is_empty())
                .map(|missing| Violation::of(Self::RequireLayout(missing))),
            Self::Language(wanted) => {
                unless(reply.language() == *wanted || !reply.prose().contains(char::is_alphabetic))
            }
            Self::Json => json::problem(reply.text(), None).as_deref().map(found),
            Self::JsonSchema(schema) => json::problem(reply.text(), Some(schema)).as_deref().map(found),
            _ => {
                let fault = self.faults(reply).into_iter().min_by_key(|fault| fault.span.start)?;
                Some(Violation { wanted: fault.fix, ..found(reply.at(&fault.span)) })
            }
        }
    }

    /// Each place in the prose that breaks a check which is about particular places.
    pub(crate) fn faults(&self, reply: &Reply) -> Vec<Fault> {
        match self {
            Self::Forbid(terms) => terms.iter().flat_map(|term| wording::removals(reply, term)).collect(),
            Self::Replace(pairs) => wording::in_both_numbers(pairs)
                .iter()
                .flat_map(|(from, to)| wording::substitutions(reply, from, to))
                .collect(),
            Self::Rewrite(rewrites) => rewrites.iter().flat_map(|rewrite| rewrite.faults(reply)).collect(),
            Self::ExactCase(terms) => {
                terms.iter().flat_map(|term| wording::substitutions(reply, term, term)).collect()
            }
            Self::ForbidPunctuation(marks) => {
                marks.iter().flat_map(|mark| punctuation::faults(reply, mark)).collect()
            }
            Self::NotStartsWith(terms) => {
                terms.iter().filter_map(|term| edges::drop_opening(reply, term)).collect()
            }
            Self::NotEndsWith(terms) => {
                terms.iter().filter_map(|term| edges::drop_closing(reply, term)).collect()
            }
            Self::ForbidLayout(layouts) => layouts.iter().flat_map(|layout| layout.faults(reply)).collect(),
            Self::Case(wanted) => case::faults(reply, *wanted),
            Self::DateFormat(wanted) => wanted.faults(reply),
            Self::Clock(wanted) => wanted.faults(reply),
            Self::Units(wanted) => wanted.faults(reply),
            Self::ThousandsSeparator(wanted) => wanted.faults(reply),
            Self::DecimalPlaces(places) => format::decimal_faults(reply, usize::from(*places)),
            _ => Vec::new(),
        }
    }
}

fn lacking<T: Clone>(wanted: &[T], is_there: impl Fn(&T) -> bool) -> Option<Vec<T>> {
    let missing: Vec<T> = wanted.iter().filter(|item| !is_there(item)).cloned().collect();
    (!missing.is_empty()).then_some(missing)
}
