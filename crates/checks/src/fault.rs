//! Places in a reply that break a check, and the editing of text by byte spans.

use std::ops::Range;

pub(crate) type Span = Range<usize>;

#[derive(Debug)]
pub(crate) struct Fault {
    pub span: Span,
    /// What to put there instead, where code knows exactly.
    pub fix: Option<String>,
}

impl Fault {
    pub fn fixed(span: Span, fix: impl Into<String>) -> Self {
        Self { span, fix: Some(fix.into()) }
    }

    pub fn unfixable(span: Span) -> Self {
        Self { span, fix: None }
    }
}

/// Makes every known fix. Of two that overlap, the first and longest wins.
pub(crate) fn apply(text: &str, mut faults: Vec<Fault>) -> String {
    faults.sort_by_key(|fault| (fault.span.start, std::cmp::Reverse(fault.span.end)));
    let mut edited = String::with_capacity(text.len());
    let mut done = 0;
    for Fault { span, fix } in faults {
        if let Some(fix) = fix.filter(|_| span.start >= done) {
            edited.push_str(part(text, &(done..span.start)));
            edited.push_str(&fix);
            done = span.end;
        }
    }
    edited + after(text, done)
}

pub(crate) fn part<'t>(text: &'t str, span: &Span) -> &'t str {
    text.get(span.clone()).unwrap_or_default()
}

pub(crate) fn before(text: &str, at: usize) -> &str {
    text.get(..at).unwrap_or_default()
}

pub(crate) fn after(text: &str, at: usize) -> &str {
    text.get(at..).unwrap_or_default()
}

/// How far a figure's or a mark's context reaches, so that reading it takes constant time.
const CONTEXT_BYTES: usize = 48;

pub(crate) fn just_before(text: &str, at: usize) -> &str {
    part(text, &(text.ceil_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at))
}

pub(crate) fn just_after(text: &str, at: usize) -> &str {
    part(text, &(at..text.floor_char_boundary(at + CONTEXT_BYTES)))
}

/// `span` without the white space at its ends.
pub(crate) fn trimmed(text: &str, span: &Span) -> Span {
    let inside = part(text, span);
    let start = span.end - inside.trim_start().len();
    start..start + inside.trim().len()
}

/// `span` with the spaces on both sides of it.
pub(crate) fn padded(text: &str, span: &Span) -> Span {
    before(text, span.start).trim_end_matches(' ').len()
        ..text.len() - after(text, span.end).trim_start_matches(' ').len()
}

pub(crate) fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
}

/// Whether `span` overlaps one of `sorted`, which do not overlap each other.
pub(crate) fn overlaps_any(span: &Span, sorted: &[Span]) -> bool {
    let candidate = sorted.partition_point(|other| other.end <= span.start);
    sorted.get(candidate).is_some_and(|other| overlap(other, span))
}

/// Puts `found` in order, keeping the first and longest of those that overlap.
pub(crate) fn keep_longest<T>(found: &mut Vec<T>, span: impl Fn(&T) -> &Span) {
    found.sort_by_key(|item| (span(item).start, std::cmp::Reverse(span(item).end)));
    found.dedup_by(|later, earlier| span(later).start < span(earlier).end);
}

/// Whether one of `sorted`, which do not overlap, holds all of `span`.
pub(crate) fn is_within(span: &Span, sorted: &[Span]) -> bool {
    let candidate = sorted.partition_point(|outer| outer.end < span.end);
    sorted.get(candidate).is_some_and(|outer| outer.start <= span.start)
}
