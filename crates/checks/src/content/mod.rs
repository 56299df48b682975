//! Whether a model's rewrite kept the names, numbers and code of the draft.

mod facts;

use std::collections::HashSet;

use ingrain_text::preview;

use self::facts::{Facts, names};
use crate::fault::{Span, is_within, keep_longest, overlaps_any};
use crate::format::{Measure, WrittenNumber, is_close};
use crate::term::Folded;
use crate::{Check, Layout, Pattern, Reply, Term};

const MAX_REPORTED_CHARS: usize = 80;

/// The names, numbers and code of `draft` that `repaired` lost or changed, beyond what `checks`
/// asked to change. A shortened reply may drop things; what it alters or invents is listed instead.
pub fn lost_content(draft: &str, repaired: &str, checks: &[&Check]) -> Vec<String> {
    let (draft, repaired) = (Reply::new(draft), Reply::new(repaired));
    let licence = Licence::of(&draft, checks);
    let mut lost = if licence.may_drop {
        missing(&repaired, &draft, &licence)
    } else {
        missing(&draft, &repaired, &licence)
    };
    let mut seen = HashSet::new();
    lost.retain(|item| seen.insert(*item));
    lost.into_iter().map(|item| preview(item, MAX_REPORTED_CHARS)).collect()
}

/// What the checks allow a rewrite to do.
#[derive(Default)]
struct Licence<'a> {
    checks: &'a [&'a Check],
    may_drop: bool,
    may_translate: bool,
    /// Terms that may come or go.
    terms: Vec<Term>,
    decimal_places: Option<usize>,
}

impl<'a> Licence<'a> {
    fn of(draft: &Reply, checks: &'a [&'a Check]) -> Self {
        let mut licence = Self { checks, ..Self::default() };
        for check in checks {
            match check {
                Check::Forbid(terms)
                | Check::Require(terms)
                | Check::RequireAny(terms)
                | Check::StartsWith(terms)
                | Check::EndsWith(terms)
                | Check::NotStartsWith(terms)
                | Check::NotEndsWith(terms) => licence.terms.extend(terms.iter().cloned()),
                Check::AddressAs(name) => licence.terms.push(name.clone()),
                Check::Replace(pairs) => licence.terms.extend(pairs.keys().chain(pairs.values()).cloned()),
                Check::DecimalPlaces(places) => licence.decimal_places = Some(usize::from(*places)),
                Check::Language(_) => licence.may_translate |= check.verify(draft).is_some(),
                _ => licence.may_drop |= check.is_upper_limit() && check.verify(draft).is_some(),
            }
        }
        licence
    }

    /// Whether `text` is, holds or is part of something that a check is about.
    fn covers(&self, text: &str) -> bool {
        let (inside, whole) = (Folded::new(text), Term::new(text));
        let is_matched = |check: &&Check| matches!(check, Check::ForbidPattern(patterns) if patterns.iter().any(|pattern| pattern.find(text).is_some()));
        self.terms.iter().any(|term| inside.has(term) || Folded::new(term.as_str()).has(&whole))
            || self.checks.iter().any(is_matched)
    }

    /// What forbidden patterns match, in order: a price has to change along with its currency.
    fn forbidden_in(&self, text: &str) -> Vec<Span> {
        let patterns = self.checks.iter().flat_map(|check| match check {
            Check::ForbidPattern(patterns) => patterns.as_slice(),
            _ => &[],
        });
        let matches = patterns.filter_map(Pattern::regex).flat_map(|regex| regex.find_iter(text));
        let mut spans: Vec<Span> = matches.map(|found| found.range()).collect();
        keep_longest(&mut spans, |span| span);
        spans
    }

    fn forbids(&self, layout: Layout) -> bool {
        self.checks
            .iter()
            .any(|check| matches!(check, Check::ForbidLayout(layouts) if layouts.contains(&layout)))
    }
}

/// What `source` states that `target` does not.
fn missing<'t>(source: &Reply<'t>, target: &Reply, licence: &Licence) -> Vec<&'t str> {
    let (stated, kept) = (Facts::of(source.prose()), Facts::of(target.text()));
    let mut spans: Vec<Span> = Vec::new();

    let dates = kept.date_readings(licence.checks);
    let is_written = |date| {
        licence.checks.iter().any(|check| matches!(check, Check::DateFormat(format) if format.write(date).is_some_and(|text| target.text().contains(&text))))
    };
    let lost_dates = stated
        .dates
        .iter()
        .filter(|date| !date.readings.iter().any(|reading| dates.contains(reading) || is_written(*reading)));
    spans.extend(lost_dates.map(|date| date.span.clone()));

    // 9:30 may be morning or evening.
    let times: HashSet<_> =
        kept.times.iter().map(|found| (found.time.hour, found.time.minute, found.clock.is_some())).collect();
    let has_time = |hour: u32, minute, is_certain: bool| {
        [(hour, true), (hour, false), (hour % 12, false)]
            .into_iter()
            .chain((!is_certain).then_some((hour + 12, true)))
            .any(|(hour, is_certain)| times.contains(&(hour, minute, is_certain)))
    };
    spans.extend(
        stated
            .times
            .iter()
            .filter(|found| !has_time(found.time.hour, found.time.minute, found.clock.is_some()))
            .map(|found| found.span.clone()),
    );

    let quantities = kept.quantities();
    let has_measure = |measure: &Measure| {
        let may_convert =
            licence.checks.iter().any(|check| matches!(check, Check::Units(_) | Check::DecimalPlaces(_)));
        measure.in_base().all(|size| {
            let same_kind = quantities.get(&measure.unit.dimension).map_or(&[][..], Vec::as_slice);
            let place = same_kind.partition_point(|(other, _)| *other < size);
            same_kind.iter().skip(place.saturating_sub(1)).take(2).any(|(other, unit)| {
                let is_restated = *unit != measure.unit || licence.decimal_places.is_some();
                (other - size).abs() < 1e-9
                    || may_convert && is_restated && is_close(unit.dimension, *other, size)
            })
        })
    };
    spans.extend(
        stated.measures.iter().filter(|measure| !has_measure(measure)).map(|measure| measure.span.clone()),
    );

    let value = |number: &WrittenNumber| facts::value(number, licence.decimal_places);
    let values = kept.values(value);
    let markers: Vec<Span> =
        source.lines().iter().map(|line| line.marker()).filter(|span| !span.is_empty()).collect();
    let lost_numbers = stated
        .numbers
        .iter()
        .filter(|number| !values.contains(&value(number)) && !is_within(&number.span, &markers));
    spans.extend(lost_numbers.map(|number| number.span.clone()));

    if !licence.may_translate {
        let words = facts::words(target.text());
        spans.extend(
            names(source, &stated)
                .into_iter()
                .filter(|span| !words.contains(&source.at(span).to_lowercase())),
        );
    }
    let forbidden = licence.forbidden_in(source.text());
    spans.retain(|span| !overlaps_any(span, &forbidden));
    spans.sort_by_key(|span| span.start);
    let texts = spans.iter().map(|span| source.at(span)).chain(missing_code(source, target, licence));
    texts.filter(|text| !licence.covers(text)).collect()
}

/// Code is compared line by line, so that changing a forbidden command does not excuse the rest.
fn missing_code<'t>(source: &Reply<'t>, target: &Reply, licence: &Licence) -> Vec<&'t str> {
    let parts = source.parts();
    let urls = parts.urls.iter().filter(|_| !licence.forbids(Layout::Links)).map(|span| source.at(span));
    let lines = parts
        .code(source.text())
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| !line.trim().starts_with("```") || line.trim().ends_with("```"));
    let pieces =
        lines.map(|line| line.trim().trim_matches(['`', '~'])).chain(urls).filter(|piece| !piece.is_empty());
    let kept: HashSet<&str> = target.text().split(['\n', '`']).map(str::trim).collect();
    let mut lost = Vec::new();
    for piece in pieces
        .filter(|piece| !kept.contains(piece))
        .take(MAX_COMPARED)
        .filter(|piece| !target.text().contains(piece))
    {
        if licence.covers(piece) {
            // The command may change; what it acts on may not.
            let operands = piece.split_whitespace().skip(1).filter(|word| facts::is_operand(word));
            lost.extend(operands.take(MAX_COMPARED).filter(|word| !target.text().contains(word)));
        } else {
            lost.push(piece);
        }
    }
    lost
}

/// Each piece that moved costs a search of the whole reply.
const MAX_COMPARED: usize = 200;
