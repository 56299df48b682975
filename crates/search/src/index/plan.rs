//! What a query asks for: its topic, the people that it names, and the days.

use std::collections::BTreeSet;
use std::ops::Range;

use ingrain_text::is_han;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::item::{Filter, Mode};
use super::segment::Segment;
use crate::dates::days_named;
use crate::query::Query;
use crate::terms::{content_terms, terms};

/// As speakers these are parts in a conversation; in a query they are ordinary words.
const ROLES: [&str; 9] = ["user", "owner", "guest", "assistant", "agent", "main", "tool", "用户", "助手"];
const MOST_SPEAKERS: usize = 4;
const MOST_PERIODS: usize = 16;
/// People tell of a day for a while afterwards.
const TOLD_WITHIN_SECONDS: f32 = 14.0 * 86_400.0;

pub(super) struct Plan {
    /// The terms to look for, without the speakers' names.
    pub topic: Vec<String>,
    pub speakers: Vec<Speaker>,
    /// In seconds.
    periods: Vec<Range<i64>>,
}

pub(super) struct Speaker {
    pub name: String,
    /// The terms by which the query names them.
    pub terms: Vec<String>,
}

impl Plan {
    pub fn new(query: &Query, segments: &[Segment], filter: &Filter, zone: Option<&TimeZone>) -> Self {
        if filter.mode == Mode::WordsOnly {
            return Self {
                topic: query.terms.iter().cloned().collect(),
                speakers: Vec::new(),
                periods: Vec::new(),
            };
        }
        let speakers = speakers_named(query, segments);
        let mut topic: Vec<String> = query.terms.telling().cloned().collect();
        topic.retain(|term| !speakers.iter().any(|speaker| speaker.terms.contains(term)));
        Self { topic, speakers, periods: periods_named(&query.text, filter.now, zone) }
    }

    /// 1 on the days that the query names, then fading from a half to 0.
    pub fn timeliness(&self, second: i64) -> f32 {
        let begun = self.periods.iter().filter(|period| period.start <= second);
        let timeliness = begun.map(|period| match second.saturating_sub(period.end) {
            ..0 => 1.0,
            late => 0.5 * (1.0 - late as f32 / TOLD_WITHIN_SECONDS),
        });
        timeliness.fold(0.0, f32::max)
    }
}

fn speakers_named(query: &Query, segments: &[Segment]) -> Vec<Speaker> {
    let names: BTreeSet<&String> = segments.iter().flat_map(|segment| &segment.speakers).collect();
    let people = names.into_iter().filter(|name| !ROLES.iter().any(|role| role.eq_ignore_ascii_case(name)));
    let named = people.filter_map(|name| {
        // A given name is enough where spaces mark it off.
        let called = if name.contains(is_han) { name } else { name.split_whitespace().next()? };
        let needed = content_terms(called);
        let is_named = !needed.is_empty() && needed.iter().all(|term| query.terms.contains(term));
        is_named.then(|| Speaker {
            name: name.clone(),
            terms: terms(name).into_iter().filter(|term| query.terms.contains(term)).collect(),
        })
    });
    named.take(MOST_SPEAKERS).collect()
}

fn periods_named(text: &str, now: Timestamp, zone: Option<&TimeZone>) -> Vec<Range<i64>> {
    // Finding the system's zone reads files, so it waits until a query names a day.
    if zone.is_none() && days_named(text, TimeZone::UTC.to_datetime(now).date()).is_empty() {
        return Vec::new();
    }
    let zone = zone.cloned().unwrap_or_else(TimeZone::system);
    let second = |date: Date| Some(date.to_zoned_datetime(zone.clone()).ok()?.timestamp().as_second());
    let days = days_named(text, zone.to_datetime(now).date()).into_iter().take(MOST_PERIODS);
    days.filter_map(|days| Some(second(days.start)?..second(days.end)?)).collect()
}
