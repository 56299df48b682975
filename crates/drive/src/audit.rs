//! What the drive journals, and the owner's view of it.

use std::net::IpAddr;
use std::sync::LazyLock;

use ingrain_intentions::{Briefed, IntentionChanged, WorkItem};
use ingrain_store::Event;
use ingrain_text::{Origin, pattern, redact};
use jiff::Timestamp;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Drive, Matter, Resolved, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Happened {
    Cycle {
        seed: u64,
        drags: Vec<(String, String)>,
        sensed: Vec<Matter>,
        triggers: Vec<String>,
        proposed: usize,
    },
    Proposed {
        id: u64,
        need: String,
        title: String,
    },
    Approved {
        id: u64,
    },
    ChoreDone {
        id: u64,
        receipt: String,
    },
    Satisfied {
        need: String,
        impact: f64,
        reason: String,
    },
    FollowUpDue {
        intention: i64,
        need: String,
    },
    Resting {
        until: Timestamp,
        cause: String,
    },
    Watchdog {
        findings: Vec<String>,
    },
    Imported {
        source: String,
    },
}

impl Event for Happened {
    const KIND: &'static str = "drive";
}

#[derive(Clone, Debug, Serialize)]
pub struct AuditLine {
    pub at: Timestamp,
    pub by: Origin,
    pub event: String,
    #[serde(flatten)]
    pub detail: serde_json::Map<String, Value>,
}

/// A variant's name as files and JSON write it.
pub(crate) fn name_of(variant: &impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        (?<email> [A-Za-z0-9._%+-]+ @ [A-Za-z0-9-]+ (?: \.[A-Za-z0-9-]+ )* \.[A-Za-z]{2,} )
      | (?<home> (?-u:\B) (?: /(?:home|Users)/[^/\s'`]+ | /root(?-u:\b) ) )
      | (?<card> (?-u:\b) (?: [0-9]{13,19} | [0-9]{4} (?: [\ -][0-9]{4,6} ){2,3} ) (?-u:\b) )
      | (?<address> (?-u:\b) (?: [0-9]{1,3} (?: \.[0-9]{1,3} ){3} | [0-9A-Fa-f]{1,4} (?: :[0-9A-Fa-f]{0,4} ){2,7} ) (?-u:\b) )",
    )
});

/// Luhn's check digit, which tells a card from most other long numbers.
fn is_card(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|c| c.to_digit(10));
    let sum: u32 = digits
        .zip([1, 2].into_iter().cycle())
        .map(|(digit, factor)| digit * factor)
        .map(|it| it / 10 + it % 10)
        .sum();
    sum.is_multiple_of(10)
}

/// Hides credentials, e-mail addresses, card numbers, IP addresses and home folders.
pub fn redact_personal(text: &str) -> String {
    let mask = |found: &Captures| {
        let (whole, is) = (&found[0], |group| found.name(group).is_some());
        let mask = match () {
            () if is("email") => "[EMAIL]",
            () if is("home") => "~",
            () if is("card") && is_card(whole) => "[CARD]",
            () if is("address") && whole.parse::<IpAddr>().is_ok() => "[IP]",
            () => whole,
        };
        mask.to_owned()
    };
    PERSONAL.replace_all(&redact(text), mask).into_owned()
}

fn redact_within(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact_personal(text),
        Value::Array(items) => items.iter_mut().for_each(redact_within),
        Value::Object(fields) => fields.values_mut().for_each(redact_within),
        _ => {}
    }
}

impl Drive {
    /// The latest `limit` changes, oldest first, redacted.
    pub async fn audit(&self, limit: usize) -> Result<Vec<AuditLine>> {
        let kinds = [
            Happened::KIND,
            Resolved::KIND,
            crate::work::Concluded::KIND,
            IntentionChanged::KIND,
            WorkItem::KIND,
            Briefed::KIND,
        ];
        let events = self.events().kinds(&kinds).newest_first().limit(limit).fetch_raw().await?;
        let lines = events.into_iter().rev().map(|mut recorded| {
            redact_within(&mut recorded.event);
            let mut detail = recorded.event.as_object().cloned().unwrap_or_default();
            let event = detail.shift_remove("event").map(|name| name_of(&name));
            let event = event.unwrap_or_else(|| recorded.kind.trim_start_matches("drive_").to_owned());
            AuditLine { at: recorded.at, by: recorded.origin, event, detail }
        });
        Ok(lines.collect())
    }
}
