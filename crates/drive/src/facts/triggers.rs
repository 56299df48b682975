//! Changes in the workspace that make a larger action likelier for one cycle.

use std::collections::BTreeMap;
use std::path::Path;

use cap_std::fs::Dir;
use ingrain_text::fold;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Facts, Listed};
use crate::Drive;
use crate::ledger::Edit;
use crate::needs::hours_between;
use crate::tuning::Change;

const BOOST: f64 = 0.04;
const COOLDOWN_HOURS: f64 = 6.0;
const FILES_SEARCHED: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Watch {
    measure: i64,
    fired_at: Option<Timestamp>,
}

impl Drive {
    pub(super) fn measure_triggers(&self, workspace: &Dir, listing: &[Listed]) -> BTreeMap<String, i64> {
        let measured = self.tuning.triggers.iter().map(|(id, trigger)| {
            let place = trigger.path.trim_start_matches("./");
            let mut files =
                listing.iter().filter(|file| place == "." || Path::new(&file.path).starts_with(place));
            let measure = match trigger.on {
                Change::NewFiles => files.count() as i64,
                Change::ChangedFile => files.next().map_or(0, |file| file.changed_at.as_millisecond()),
                Change::Keyword => {
                    let texts = files.take(FILES_SEARCHED).filter_map(|file| file.text(workspace));
                    texts.map(|text| occurrences(&fold(&text), &fold(trigger.keyword.trim())) as i64).sum()
                }
            };
            (id.clone(), measure)
        });
        measured.collect()
    }
}

/// As a whole word, so that "unresolved" is not "resolved".
fn occurrences(text: &str, word: &str) -> usize {
    let is_letter = |byte: Option<&u8>| word.is_ascii() && byte.is_some_and(u8::is_ascii_alphanumeric);
    let stands_alone = |at: usize| {
        !is_letter(at.checked_sub(1).and_then(|at| text.as_bytes().get(at)))
            && !is_letter(text.as_bytes().get(at + word.len()))
    };
    text.match_indices(word).filter(|(at, _)| stands_alone(*at)).count()
}

impl Edit {
    /// The triggers that fire, and what they add for each need. A first sight fires none.
    pub(crate) fn pull_triggers(&mut self, facts: &Facts) -> (Vec<String>, BTreeMap<String, f64>) {
        let (mut fired, mut boosts) = (Vec::new(), BTreeMap::new());
        let before = std::mem::take(&mut self.ledger.triggers);
        for (id, trigger) in &self.drive.tuning.triggers {
            let measure = facts.measures.get(id).copied().unwrap_or_default();
            let mut watch = before.get(id).cloned().unwrap_or(Watch { measure, fired_at: None });
            let cooldown = trigger.cooldown_hours.map_or(COOLDOWN_HOURS, |hours| hours.0);
            let is_cool = watch.fired_at.is_none_or(|at| hours_between(at, self.now) >= cooldown);
            if is_cool && measure - watch.measure >= trigger.at_least.max(1).into() {
                watch.fired_at = Some(self.now);
                fired.push(id.clone());
                for need in &trigger.needs {
                    *boosts.entry(need.clone()).or_default() += trigger.boost.map_or(BOOST, |boost| boost.0);
                }
            }
            self.ledger.triggers.insert(id.clone(), Watch { measure, ..watch });
        }
        (fired, boosts)
    }
}
