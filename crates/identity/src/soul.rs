use std::collections::HashSet;

use ingrain_text::{Document, MAX_FILE_BYTES, Problem, fold, preview};
use jiff::tz::TimeZone;

use crate::constraint::enforce;
use crate::entry::{Entry, entries};
use crate::label::{Key, is_technical};
use crate::outline::{Kind, Line, outline};
use crate::value::{bare, has_gap, hooked_model, is_placeholder, list, timezone, unwrapped};
use crate::{Constraint, ReplyLimit, ToolLimits, front_matter};

/// An agent's identity. Every field is optional.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Soul {
    pub name: Option<String>,
    pub role: Option<String>,
    pub purpose: Option<String>,
    pub personality: Option<String>,
    pub creator: Option<String>,
    pub platform: Option<String>,
    /// `provider/model` or an alias, not yet checked against the configuration.
    pub model: Option<Field>,
    pub timezone: Option<TimeZone>,
    pub constraints: Vec<Constraint>,
    pub values: Vec<String>,
    pub limits: ToolLimits,
    pub reply_limits: Vec<ReplyLimit>,
    /// The file without its technical bindings.
    pub prompt: String,
}

/// A value and the line that gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub value: String,
    pub line: usize,
}

impl Soul {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        if text.len() > MAX_FILE_BYTES {
            return Err(Problem::new(
                "a SOUL.md may hold at most 256 KiB; move the details into skills or memory",
            ));
        }
        let document = Document::split(text)?;
        let front = document.front_matter.map(|yaml| front_matter::entries(yaml, document.lines_before));
        let front = front.transpose()?.flatten();
        let body = if front.is_some() { document.body } else { text };
        let body_start = text.lines().count() - body.lines().count();
        let lines = outline(body, body_start);

        let mut soul = Self::default();
        let mut left_out: HashSet<usize> =
            front.iter().flat_map(|_| [document.lines_before, body_start]).collect();
        for entry in front.into_iter().flatten().chain(entries(&lines)) {
            let is_binding =
                soul.take(&entry).map_err(|cause| Problem::new(cause).at_line(*entry.lines.start()))?;
            if is_binding {
                left_out.extend(entry.lines);
            }
        }
        left_out.extend(emptied_headings(&lines, &left_out));
        soul.prompt = prompt(text, &left_out);
        Ok(soul)
    }

    /// Says whether the entry is a technical binding, which the model need not read.
    fn take(&mut self, entry: &Entry) -> Result<bool, String> {
        let joined = entry.values.join(" ");
        let value = Some(unwrapped(&joined)).filter(|value| !is_placeholder(value));
        let filled = value.filter(|value| !has_gap(value));
        let keep_first = |field: &mut Option<String>| *field = field.take().or(filled.map(str::to_owned));
        match entry.key {
            Some(Key::Name) => keep_first(&mut self.name),
            Some(Key::Role) => keep_first(&mut self.role),
            Some(Key::Purpose) => keep_first(&mut self.purpose),
            Some(Key::Personality) => keep_first(&mut self.personality),
            Some(Key::Creator) => keep_first(&mut self.creator),
            Some(Key::Platform) => keep_first(&mut self.platform),
            Some(Key::Model) => return self.bind_model(value.map(bare), entry).map(|()| true),
            Some(Key::StartupHook) => {
                let model = hooked_model(&joined);
                return self.bind_model(model, entry).map(|()| model.is_some());
            }
            Some(Key::Timezone) => {
                return value.map_or(Ok(()), |zone| self.bind_timezone(zone)).map(|()| true);
            }
            Some(Key::Values) => self.values.extend(sentences(entry)),
            Some(Key::Constraints) => {
                for text in sentences(entry) {
                    let enforced = enforce(&text, self) == Some(true);
                    self.constraints.push(Constraint { text, enforced });
                }
            }
            Some(_) if is_unfilled_list(&joined) => {}
            Some(key) => {
                let enforced = self.limits.bind(key, &entry.values)?;
                self.constraints.push(Constraint {
                    text: format!("{}: {}", entry.label, entry.values.join(", ")),
                    enforced,
                });
            }
            None => self.take_stray_constraint(&joined),
        }
        if entry.key == Some(Key::Values) {
            entry.values.iter().for_each(|text| self.take_stray_constraint(text));
        }
        Ok(false)
    }

    /// An enforceable sentence counts under any heading.
    fn take_stray_constraint(&mut self, text: &str) {
        let found = enforce(text, self);
        self.constraints.extend(found.map(|enforced| Constraint { text: text.to_owned(), enforced }));
    }

    fn bind_model(&mut self, model: Option<&str>, entry: &Entry) -> Result<(), String> {
        let Some(model) = model.filter(|model| !is_placeholder(model)) else { return Ok(()) };
        let model = model.trim_end_matches('.');
        let first =
            self.model.get_or_insert_with(|| Field { value: model.to_owned(), line: *entry.lines.start() });
        if fold(&first.value) == fold(model) {
            return Ok(());
        }
        let (here, there) = (preview(model, 60), preview(&first.value, 60));
        Err(format!("the model is `{here}` here but `{there}` on line {}; keep one of them", first.line))
    }

    fn bind_timezone(&mut self, text: &str) -> Result<(), String> {
        let zone = timezone(text)?;
        if *self.timezone.get_or_insert_with(|| zone.clone()) == zone {
            return Ok(());
        }
        Err("this time zone differs from the one given above; keep one of them".into())
    }
}

/// Brackets around tools and paths make a list, unless they hold a template's words.
fn is_unfilled_list(text: &str) -> bool {
    text.is_empty() || (is_placeholder(text) && text.contains(' ') && !text.contains([',', '，', '、']))
}

/// The items of a list. Written on its label's line, values are parted by commas.
fn sentences(entry: &Entry) -> Vec<String> {
    let items = match entry.values.as_slice() {
        [inline] if !entry.label.is_empty() && entry.key == Some(Key::Values) && !is_placeholder(inline) => {
            list(inline)
        }
        items => items.to_vec(),
    };
    items.into_iter().filter(|item| !is_placeholder(item) && !item.ends_with([':', '：'])).collect()
}

/// "Technical Bindings" headings with nothing left beneath them.
fn emptied_headings(lines: &[Line], left_out: &HashSet<usize>) -> Vec<usize> {
    let kept: Vec<&Line> =
        lines.iter().filter(|line| line.kind != Kind::Blank && !left_out.contains(&line.number)).collect();
    let is_empty =
        |index: usize| kept.get(index + 1).is_none_or(|next| matches!(next.kind, Kind::Heading(_)));
    let headings = kept.iter().enumerate().filter(|(_, line)| matches!(line.kind, Kind::Heading(_)));
    headings
        .filter(|(index, line)| is_empty(*index) && is_technical(line.text))
        .map(|(_, line)| line.number)
        .collect()
}

fn prompt(text: &str, left_out: &HashSet<usize>) -> String {
    let mut kept: Vec<&str> = (1..)
        .zip(text.lines())
        .filter(|(number, _)| !left_out.contains(number))
        .map(|(_, line)| line.trim_end())
        .collect();
    kept.dedup_by(|line, before| line.is_empty() && before.is_empty());
    kept.join("\n").trim().to_owned()
}
