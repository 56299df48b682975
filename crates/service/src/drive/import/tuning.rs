//! The skill's configuration files, as edits of needs.toml that keep the owner's comments.

use std::collections::BTreeSet;

use ingrain_drive::Tuning;
use ingrain_text::{Problem, fold, truncate};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, Value as Toml};

use crate::import::fields::{Fault, Fields};

/// Where a setting is in one of the skill's files, and where it goes.
const SETTINGS: [(&str, &str, &str); 19] = [
    ("/settings/max_actions_per_cycle", "cycle", "slots"),
    ("/settings/starvation_guard/threshold_hours", "starvation", "after_hours"),
    ("/settings/starvation_guard/sat_threshold", "starvation", "level"),
    ("/settings/starvation_guard/max_forced_per_cycle", "starvation", "slots"),
    ("/settings/action_staleness/window_hours", "repetition", "stale_hours"),
    ("/settings/action_staleness/penalty", "repetition", "stale_weight"),
    ("/settings/spontaneity/enabled", "spontaneity", "enabled"),
    ("/settings/spontaneity/baseline", "spontaneity", "baseline"),
    ("/settings/spontaneity/gate_min_satisfaction", "spontaneity", "gate"),
    ("/settings/spontaneity/default_cap", "spontaneity", "cap"),
    ("/settings/spontaneity/max_spend_ratio", "spontaneity", "most_spend"),
    ("/settings/spontaneity/spend_on_miss_ratio", "spontaneity", "miss_cost"),
    ("/settings/spontaneity/noise/base_noise", "spontaneity", "boredom"),
    ("/settings/spontaneity/noise/max_multiplier", "spontaneity", "boredom_days"),
    ("/settings/spontaneity/noise/noise_cap", "spontaneity", "lift_cap"),
    ("/settings/spontaneity/echo/echo_base", "spontaneity", "echo"),
    ("/settings/spontaneity/echo/echo_duration_hours", "spontaneity", "echo_hours"),
    ("/settings/deprivation_threshold", "deprivation", "level"),
    ("/night_decay_multiplier", "night", "speed"),
];
/// What `"enabled": false` at each place comes to.
const SWITCHES: [(&str, &str, &str, i64); 5] = [
    ("/settings/starvation_guard/enabled", "starvation", "slots", 0),
    ("/settings/action_staleness/enabled", "repetition", "stale_weight", 1),
    ("/settings/spontaneity/noise/enabled", "spontaneity", "boredom", 0),
    ("/settings/spontaneity/echo/enabled", "spontaneity", "echo", 0),
    ("/day_night_mode", "night", "speed", 1),
];

pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

pub fn number(fields: &Fields, name: &'static str) -> Result<Option<f64>, Fault> {
    let parse = |text: String| text.parse().ok().filter(|number: &f64| number.is_finite());
    fields.text(name)?.map(|text| parse(text).ok_or_else(|| Fault::new(name, "must be a number"))).transpose()
}

/// An imported action's name in needs.toml.
pub fn slug(need: &str, action: &str) -> String {
    let action = fold(action);
    let words: Vec<&str> =
        action.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{need}-{}", truncate(&words.join("-"), 60))
}

/// A quoted number is a number.
fn scalar(value: &Value) -> Option<Toml> {
    match value {
        Value::Bool(flag) => Some((*flag).into()),
        Value::Number(number) => number.as_i64().map(Toml::from).or(number.as_f64().map(Toml::from)),
        Value::String(text) => {
            Some(serde_json::from_str(text).ok().as_ref().and_then(scalar).unwrap_or_else(|| text.into()))
        }
        _ => None,
    }
}

fn odds(matrix: &Value) -> Option<Toml> {
    ["low", "mid", "high"].iter().map(|band| scalar(&matrix[band])).collect::<Option<Array>>().map(Toml::from)
}

pub struct Overrides {
    document: DocumentMut,
    needs: BTreeSet<String>,
    pub count: usize,
    pub skipped: Vec<String>,
}

impl Overrides {
    pub fn of(text: &str, tuning: &Tuning) -> Result<Self, Problem> {
        let document = text.parse().map_err(|error: toml_edit::TomlError| Problem::new(error.message()))?;
        Ok(Self { document, needs: tuning.needs.keys().cloned().collect(), count: 0, skipped: Vec::new() })
    }

    pub fn text(&self) -> String {
        self.document.to_string()
    }

    fn set(&mut self, tables: &[&str], key: &str, value: Option<Toml>) {
        let Some(value) = value else { return };
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let place = tables.iter().try_fold(self.document.as_item_mut(), |item, name| {
            Some(item.as_table_like_mut()?.entry(name).or_insert(Item::Table(implicit.clone())))
        });
        if let Some(table) = place.and_then(Item::as_table_like_mut) {
            table.insert(key, Item::Value(value));
            self.count += 1;
        }
    }

    /// Returns false if the file holds no tuning.
    pub fn take(&mut self, file: &Value, text: &str) -> Result<bool, Problem> {
        let is_need = |need: &Value| {
            ["importance", "decay_rate_hours", "actions"].iter().any(|key| need.get(key).is_some())
        };
        let before = self.count;
        for (name, need) in entries(&file["needs"]).filter(|(_, need)| is_need(need)) {
            self.take_need(&fold(name.trim()), need).map_err(|fault| fault.within(name, text))?;
        }
        self.take_settings(file);
        items(&file["impacts"]).for_each(|impact| self.take_impact(impact));
        items(&file["triggers"]).for_each(|trigger| self.take_trigger(trigger, file));
        Ok(self.count > before
            || ["impacts", "triggers", "day_night_mode"].iter().any(|key| file.get(key).is_some()))
    }

    fn take_settings(&mut self, file: &Value) {
        for (place, table, key) in SETTINGS {
            self.set(&[table], key, file.pointer(place).and_then(scalar));
        }
        for (place, table, key, off) in SWITCHES {
            self.set(&[table], key, (file.pointer(place) == Some(&Value::Bool(false))).then(|| off.into()));
        }
        self.set(&["night"], "from", scalar(&file["day_end"]));
        self.set(&["night"], "until", scalar(&file["day_start"]));
        // The skill's threshold is the least spend, which must fit within the most.
        let spontaneity = &file["settings"]["spontaneity"];
        let (least, most) =
            (spontaneity["default_threshold"].as_f64(), spontaneity["max_spend_ratio"].as_f64());
        self.set(&["spontaneity"], "least_spend", least.map(Toml::from));
        self.set(
            &["spontaneity"],
            "threshold",
            least.map(|least| (least / most.unwrap_or(0.8).max(0.01)).into()),
        );
        for level in ["0.5", "1.0", "1.5", "2.0", "2.5", "3.0"] {
            let key = format!("sat_{level}");
            self.set(&["levels", level], "base", scalar(&file["action_probability"][&key]));
            self.set(&["levels", level], "bands", odds(&file["impact_matrix_default"][&key]));
        }
    }

    fn take_need(&mut self, name: &str, need: &Value) -> Result<(), Fault> {
        let (fields, place) = (Fields::of("", need)?, ["needs", name]);
        let is_new = self.needs.insert(name.to_owned());
        self.set(
            &place,
            "importance",
            number(&fields, "importance")?.or(is_new.then_some(1.0)).map(Toml::from),
        );
        self.set(
            &place,
            "decay_hours",
            number(&fields, "decayratehours")?.or(is_new.then_some(24.0)).map(Toml::from),
        );
        self.set(&place, "about", fields.text("description")?.filter(|_| is_new).map(Toml::from));
        let is_off = need.get("spontaneous").is_some_and(|it| it.is_null() || it["enabled"] == false);
        let wanted = if is_off {
            Some(Array::from_iter([0, 0, 0]).into())
        } else {
            odds(&need["spontaneous"]["target_matrix"])
        };
        self.set(&place, "spontaneous", wanted);
        for action in items(&need["actions"]) {
            let fields = Fields::of("actions", action)?;
            let Some(title) = fields.text("name")? else { continue };
            let id = slug(name, &title);
            let weight =
                if fields.flag("disabled")? == Some(true) { Some(0.0) } else { number(&fields, "weight")? };
            let is_external = fields.flag("external")?.max(fields.flag("requiresapproval")?) == Some(true);
            let values: [(&str, Option<Toml>); 8] = [
                ("title", Some(title.into())),
                ("needs", Some(Array::from_iter([name]).into())),
                ("impact", Some(number(&fields, "impact")?.unwrap_or(1.0).into())),
                ("weight", Some(weight.unwrap_or(30.0).into())),
                // They come with no precondition, so the heartbeat leaves them to an outside agent.
                ("when", Some("always".into())),
                ("work", Some("outside".into())),
                ("mode", fields.text("mode")?.map(|mode| fold(&mode).into())),
                ("external", is_external.then(|| true.into())),
            ];
            values.into_iter().for_each(|(key, value)| self.set(&["actions", &id], key, value));
        }
        Ok(())
    }

    fn take_impact(&mut self, impact: &Value) {
        let [source, target] =
            ["source", "target"].map(|key| fold(impact[key].as_str().unwrap_or_default().trim()));
        if !(self.needs.contains(&source) && self.needs.contains(&target)) {
            return self.skipped.push(format!("{source} → {target}"));
        }
        for (theirs, ours) in [("on_action", "effects"), ("on_deprivation", "drags")] {
            self.set(
                &["needs", &source, ours],
                &target,
                impact.get(theirs).map(|by| scalar(by).unwrap_or_else(|| 0.into())),
            );
        }
    }

    fn take_trigger(&mut self, trigger: &Value, file: &Value) {
        let (id, detector) = (trigger["id"].as_str().unwrap_or("trigger"), &trigger["detector"]);
        let keyword = detector["keyword"].as_str().or(detector["pattern"].as_str());
        let on = match detector["type"].as_str() {
            Some("file_count_delta") => "new_files",
            Some("file_modified") => "changed_file",
            _ if keyword.is_some() => "keyword",
            _ => return self.skipped.push(id.to_owned()),
        };
        let needs = items(&trigger["boost"]["needs"]).filter_map(Value::as_str).map(fold);
        let needs: Array = needs.filter(|need| self.needs.contains(need)).collect();
        let values: [(&str, Option<Toml>); 7] = [
            ("on", Some(on.into())),
            ("path", Some(detector["path"].as_str().unwrap_or(".").into())),
            ("keyword", keyword.map(Toml::from)),
            ("at_least", scalar(&trigger["threshold"])),
            ("needs", Some(needs.into())),
            ("boost", scalar(&trigger["boost"]["amount"])),
            (
                "cooldown_hours",
                scalar(&trigger["cooldown_hours"]).or_else(|| scalar(&file["default_cooldown_hours"])),
            ),
        ];
        values.into_iter().for_each(|(key, value)| self.set(&["triggers", id], key, value));
    }
}
