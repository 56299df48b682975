//! The events of the shared log, and their form in the journal.

use std::fmt;
use std::str::FromStr;

use ingrain_agent::RequestError;
use ingrain_store::{Entry, Event, Recorded};
use ingrain_text::{Origin, complain, fold, preview};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use crate::Result;

const MAX_DATA_BYTES: usize = 256 * 1024;
/// Each is also a kind of event in the journal.
const TYPE_NAMES: [&str; 6] =
    ["prediction", "prediction_error", "uncertainty", "new_insight", "reaction", "identity_shift"];
/// The subject of the shift that a change of an anchor makes.
pub(crate) const ANCHOR_SUBJECT: &str = "anchor";
pub(crate) const PROPOSALS_TOPIC: &str = "proposals";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EventType {
    Prediction,
    PredictionError,
    Uncertainty,
    NewInsight,
    Reaction,
    IdentityShift,
}

impl EventType {
    pub const ALL: [Self; 6] = [
        Self::Prediction,
        Self::PredictionError,
        Self::Uncertainty,
        Self::NewInsight,
        Self::Reaction,
        Self::IdentityShift,
    ];
    /// What one agent learns and all may use.
    pub const LESSONS: [Self; 2] = [Self::NewInsight, Self::PredictionError];

    pub const fn as_str(self) -> &'static str {
        TYPE_NAMES[self as usize]
    }

    pub(crate) fn entry(self, agent: &str, origin: Origin, data: &Value) -> Entry {
        #[derive(Serialize, Deserialize)]
        struct Data<const TYPE: usize>(Value);

        impl<const TYPE: usize> Event for Data<TYPE> {
            const KIND: &'static str = TYPE_NAMES[TYPE];
        }

        let data = data.clone();
        match self {
            Self::Prediction => Entry::new(agent, origin, &Data::<0>(data)),
            Self::PredictionError => Entry::new(agent, origin, &Data::<1>(data)),
            Self::Uncertainty => Entry::new(agent, origin, &Data::<2>(data)),
            Self::NewInsight => Entry::new(agent, origin, &Data::<3>(data)),
            Self::Reaction => Entry::new(agent, origin, &Data::<4>(data)),
            Self::IdentityShift => Entry::new(agent, origin, &Data::<5>(data)),
        }
    }
}

impl FromStr for EventType {
    type Err = RequestError;

    fn from_str(typed: &str) -> Result<Self> {
        let name = fold(typed.trim()).replace(['-', ' '], "_");
        Self::ALL.into_iter().find(|known| known.as_str() == name).ok_or_else(|| {
            let (typed, valid) = (preview(typed, 60), TYPE_NAMES.join(", "));
            RequestError::Invalid(complain!(
                "`{typed}` is not a type of event; use one of {valid}",
                "`{typed}` 不是事件类型；可用的有 {valid}"
            ))
        })
    }
}

/// An event's place in the journal, written `evt_42`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LogId(pub i64);

impl fmt::Display for LogId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "evt_{}", self.0)
    }
}

impl Serialize for LogId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for LogId {
    type Err = RequestError;

    fn from_str(typed: &str) -> Result<Self> {
        let number = fold(typed.trim()).strip_prefix("evt_").and_then(|digits| digits.parse().ok());
        number.filter(|number| (0..i64::MAX).contains(number)).map(Self).ok_or_else(|| {
            RequestError::Invalid(complain!(
                "`{}` is not a `log_id`, such as evt_42",
                "`{}` 不是 evt_42 这样的 `log_id`",
                preview(typed, 60)
            ))
        })
    }
}

/// An event that is fit for the log.
#[derive(Clone, Debug, PartialEq)]
pub struct NewEvent {
    pub(crate) kind: EventType,
    pub(crate) data: Value,
}

impl NewEvent {
    pub fn new(kind: EventType, data: Value) -> Result<Self> {
        let data = if data.is_null() { json!({}) } else { data };
        if !data.is_object() {
            return Err(RequestError::Invalid(complain!(
                "`data` must be an object, such as {}",
                "`data` 须为对象，如 {}",
                r#"{"text": "..."}"#
            )));
        }
        check_size(&data)?;
        Ok(Self { kind, data })
    }

    pub fn kind(&self) -> EventType {
        self.kind
    }
}

pub(crate) fn check_size(data: &Value) -> Result<()> {
    if data.to_string().len() > MAX_DATA_BYTES {
        return Err(RequestError::TooLarge(complain!(
            "an event's data may hold 256 KiB at most; send less",
            "事件的数据最多 256 KiB，请缩短"
        )));
    }
    Ok(())
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SharedEvent {
    pub log_id: LogId,
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    pub ts: Timestamp,
    pub agent_id: String,
    #[serde(rename = "type")]
    pub kind: EventType,
    pub data: Value,
    #[serde(skip)]
    pub(crate) subject: Option<String>,
    #[serde(skip)]
    pub(crate) origin: Origin,
}

impl SharedEvent {
    /// None for any other event of the journal.
    pub(crate) fn of(recorded: Recorded<Value>) -> Option<Self> {
        let Recorded { id, at, agent, subject, kind, origin, event, .. } = recorded;
        let kind = kind.parse().ok()?;
        Some(Self { log_id: LogId(id), ts: at, agent_id: agent, kind, data: event, subject, origin })
    }

    /// The proposal whose expected effect this is about.
    pub(crate) fn proposal(&self) -> Option<&str> {
        self.subject.as_deref().filter(|subject| subject.starts_with("proposal_"))
    }

    /// A proposal's wording comes from the owner's conversations, so the log only names the proposal.
    pub(crate) fn made_public(mut self) -> Self {
        if let Some(proposal) = self.proposal().filter(|_| self.kind == EventType::Prediction) {
            self.data = json!({"context": proposal, "predicted": "it helps", "topic": PROPOSALS_TOPIC});
        }
        self
    }

    /// Anchors are each agent's own: others learn that one changed, and no more.
    pub fn hide_anchor(&mut self) {
        if self.subject.as_deref() == Some(ANCHOR_SUBJECT) {
            self.data = json!({"layer": self.data["layer"]});
        }
    }

    pub fn gist(&self, max_chars: usize) -> String {
        gist(&self.data, max_chars)
    }
}

/// An event's data on one line. Its fields are the poster's own, so all count.
pub(crate) fn gist(data: &Value, max_chars: usize) -> String {
    let Value::Object(fields) = data else { return preview(&plain(data), max_chars) };
    let is_bookkeeping = |name: &str| name.ends_with("_id") || name == "model";
    let telling: Vec<_> =
        fields.iter().filter(|(name, it)| !plain(it).is_empty() && !is_bookkeeping(name)).collect();
    let line = match telling.as_slice() {
        [(_, Value::String(text))] => text.clone(),
        many => many.iter().map(|(name, it)| format!("{name}: {}", plain(it))).collect::<Vec<_>>().join("; "),
    };
    preview(&line, max_chars)
}

/// A value as a person would write it: text without its quotes.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        // JSON would write a small or a large one with an exponent.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}
