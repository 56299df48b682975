//! needs-state.json and followups.jsonl.

use std::collections::BTreeMap;

use ingrain_drive::{CEILING, FLOOR, NeedState, Needs};
use ingrain_intentions::NewIntention;
use ingrain_text::{Origin, Problem, complain, fold};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::tuning::{entries, number, slug};
use crate::import::fields::{Fault, Fields};

pub struct Imported {
    pub need: String,
    state: NeedState,
    chosen: Vec<(String, Timestamp)>,
}

impl Imported {
    pub fn apply(self, needs: &mut Needs) {
        needs.each.insert(self.need, self.state);
        needs.chosen.extend(self.chosen);
    }
}

/// Flat, or nested under `needs`. Where a need has both, each flat field wins.
pub fn needs(file: &Value, text: &str, zone: &TimeZone, now: Timestamp) -> Result<Vec<Imported>, Problem> {
    let mut merged: BTreeMap<String, serde_json::Map<String, Value>> = BTreeMap::new();
    for (name, entry) in entries(&file["needs"])
        .chain(entries(file))
        .filter(|(name, _)| !name.starts_with('_') && *name != "needs")
    {
        if let Some(fields) = entry.as_object() {
            merged
                .entry(fold(name.trim()))
                .or_default()
                .extend(fields.clone().into_iter().filter(|(_, value)| !value.is_null()));
        }
    }
    if merged.is_empty() {
        return Err(Problem::new(complain!(
            "this holds no needs, tuning or triggers of Turing Pyramid's",
            "其中没有 Turing Pyramid 的需求、调参或触发器"
        )));
    }
    let read = |(name, entry): (String, _)| {
        need(&name, &Value::Object(entry), zone, now).map_err(|fault| fault.within(&name, text))
    };
    merged.into_iter().map(read).collect()
}

fn need(name: &str, entry: &Value, zone: &TimeZone, now: Timestamp) -> Result<Imported, Fault> {
    let (fields, fresh) = (Fields::of("", entry)?, NeedState::new(now));
    let past = |field| Ok::<_, Fault>(fields.time(field, zone)?.map(|at| at.min(now)));
    let times = |field: &str| {
        entries(&entry[field])
            .filter_map(|(key, at)| Some((key.clone(), now.min(at.as_str()?.parse().ok()?))))
            .collect::<BTreeMap<_, _>>()
    };
    let state = NeedState {
        satisfaction: number(&fields, "satisfaction")?
            .map_or(fresh.satisfaction, |it| it.clamp(FLOOR, CEILING)),
        at: past("lastdecaycheck")?.unwrap_or(now),
        served_at: past("lastactionat")?.max(past("lastsatisfied")?).unwrap_or(now),
        high_action_at: past("lasthighactionat")?.unwrap_or(now),
        spontaneous_at: past("lastspontaneousat")?,
        surplus: number(&fields, "surplus")?.unwrap_or_default().max(0.0),
        dragged: times("deprivation_applied"),
    };
    let chosen = times("action_history").into_iter().map(|(action, at)| (slug(name, &action), at)).collect();
    Ok(Imported { need: name.to_owned(), state, chosen })
}

/// Those that are still pending.
pub fn follow_ups(text: &str, zone: &TimeZone, now: Timestamp) -> Result<Vec<NewIntention>, Problem> {
    let mut pending = Vec::new();
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let read = super::json(line)
            .and_then(|value| follow_up(&value, zone, now).map_err(|fault| fault.within("follow-up", "")));
        pending.extend(read.map_err(|problem| problem.at_line(index + 1))?);
    }
    Ok(pending)
}

fn follow_up(value: &Value, zone: &TimeZone, now: Timestamp) -> Result<Option<NewIntention>, Fault> {
    let fields = Fields::of("", value)?;
    let is_pending = fields.text("status")?.is_none_or(|status| fold(&status) == "pending");
    let Some(what) = fields.text("what")?.filter(|_| is_pending) else { return Ok(None) };
    let epoch =
        number(&fields, "checkatepoch")?.and_then(|seconds| Timestamp::from_second(seconds as i64).ok());
    let due = fields.time("checkat", zone)?.or(epoch).unwrap_or(now);
    let by = if fields.text("source")?.is_some_and(|source| fold(&source) == "steward") {
        Origin::Owner
    } else {
        Origin::Agent
    };
    let need = fields.text("need")?.map_or_else(|| "closure".to_owned(), |need| fold(&need));
    let key = format!(
        "turing-pyramid {} {}",
        ingrain_text::preview(&fields.text("id")?.unwrap_or_default(), 60),
        ingrain_text::preview(&what, 120)
    );
    Ok(Some(NewIntention {
        key: Some(key),
        ..NewIntention::followup(ingrain_text::truncate(&what, 2000), &need, due, by)
    }))
}
