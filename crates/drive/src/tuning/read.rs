//! Laying the owner's needs.toml over a preset. Values keep their places, so errors have lines.

use std::ops::Range;

use ingrain_text::{MAX_FILE_BYTES, Problem, complain, nearest};
use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};

use super::{Change, Preset, Tuning};

const FIGURES: &str = include_str!("../../presets/figures.toml");
const ACTIONS: &str = include_str!("../../presets/actions.toml");

impl Preset {
    fn needs(self) -> &'static str {
        match self {
            Self::Default => include_str!("../../presets/default.toml"),
            Self::Assistant => include_str!("../../presets/assistant.toml"),
        }
    }

    /// All that applies where needs.toml is silent.
    pub fn text(self) -> String {
        [FIGURES, self.needs(), ACTIONS].join("\n")
    }
}

#[derive(Deserialize)]
struct Choice {
    #[serde(default)]
    preset: Preset,
}

impl Tuning {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        if text.len() > MAX_FILE_BYTES {
            return Err(Problem::new(complain!(
                "this is larger than 256 KiB; shorten it",
                "文件超过 256 KiB，请缩短"
            )));
        }
        let located = |error: toml::de::Error| at(text, error.span(), explain(error.message()));
        let own = DeTable::parse(text).map_err(located)?;
        let preset = Choice::deserialize(Deserializer::from(own.clone())).map_err(located)?.preset.text();
        let mut whole = DeTable::parse(&preset).map_err(located)?;
        lay_over(whole.get_mut(), own.get_ref().clone());
        let mut tuning = Self::deserialize(Deserializer::from(whole)).map_err(located)?;
        tuning.check(own.get_ref()).map_err(|(span, message)| at(text, Some(span), message))?;
        tuning.needs.retain(|_, need| need.enabled != Some(false));
        Ok(tuning)
    }

    /// What refers to something else, in the entries that the owner wrote.
    fn check(&self, own: &DeTable) -> Result<(), (Range<usize>, String)> {
        let unknown = |name: &String| {
            let known = nearest(name, self.needs.keys().map(String::as_str)).unwrap_or_default();
            let message = complain!(
                "there is no need `{name}`; the nearest is `{known}`",
                "没有 `{name}` 这项需求；最接近的是 `{known}`"
            );
            (!self.needs.contains_key(name)).then_some(message)
        };
        let fault = |section: &str, name: &str, entry: &DeValue| match section {
            "needs" => {
                let need = self.needs.get(name)?;
                need.effects.keys().chain(need.drags.keys()).find_map(unknown)
            }
            "actions" => {
                let action = self.actions.get(name)?;
                let named = entry.get("needs").and_then(|_| action.needs.iter().find_map(unknown));
                named.or(action.fault())
            }
            "triggers" => {
                let trigger = self.triggers.get(name)?;
                let lacks_keyword = trigger.on == Change::Keyword && trigger.keyword.trim().is_empty();
                let lack = lacks_keyword
                    .then(|| complain!("give the `keyword` to look for", "请给出要查找的 `keyword`"));
                lack.or_else(|| trigger.needs.iter().find_map(unknown))
            }
            _ => None,
        };
        for (section, entries) in own.iter() {
            for (name, entry) in entries.get_ref().as_table().into_iter().flat_map(DeTable::iter) {
                if let Some(message) = fault(section.get_ref(), name.get_ref(), entry.get_ref()) {
                    return Err((
                        name.span(),
                        format!("[{}.{}]: {message}", section.get_ref(), name.get_ref()),
                    ));
                }
            }
        }
        Ok(())
    }
}

fn lay_over<'i>(below: &mut DeTable<'i>, above: DeTable<'i>) {
    for (key, value) in above {
        match (below.get_mut(&key).map(|known| known.get_mut()), value.get_ref()) {
            (Some(DeValue::Table(below)), DeValue::Table(above)) => lay_over(below, above.clone()),
            _ => drop(below.insert(key, value)),
        }
    }
}

fn at(text: &str, span: Option<Range<usize>>, message: String) -> Problem {
    let line = span.and_then(|span| text.get(..span.start)).map(|before| before.matches('\n').count() + 1);
    Problem { line, ..Problem::new(message) }
}

fn explain(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(name) if message.starts_with("unknown ") => {
            complain!(
                "`{name}` is not known here; the nearest is `{}`",
                "此处不认识 `{name}`；最接近的是 `{}`",
                nearest(name, names).unwrap_or_default()
            )
        }
        Some(key) if message.starts_with("missing field") => {
            complain!(
                "the preset has no entry of this name, and a new one needs `{key}`",
                "预设中没有这个名称的条目，而新条目需要 `{key}`"
            )
        }
        _ => message.trim().to_owned(),
    }
}
