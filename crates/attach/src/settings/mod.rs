//! A host's settings file. What is added can be taken out again, and all else stays byte for byte.

mod splice;
mod syntax;

use std::fmt;

use ingrain_text::Problem;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use syntax::{Node, is_space, line_at, part};

const MAX_BYTES: usize = 4 * 1024 * 1024;
const EMPTY: &str = "{}\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    path: Vec<String>,
    value: Value,
    /// The value is one item of the list at `path`.
    is_listed: bool,
}

impl Setting {
    pub fn assigned(path: &[&str], value: Value) -> Self {
        Self { path: path.iter().map(|key| (*key).to_owned()).collect(), value, is_listed: false }
    }

    pub fn listed(path: &[&str], value: Value) -> Self {
        Self { is_listed: true, ..Self::assigned(path, value) }
    }

    /// A hook whose timeout the user has changed is still ours.
    fn is(&self, item: &Value) -> bool {
        let sole_command = |group: &Value| match group["hooks"].as_array()?.as_slice() {
            [hook] => hook.get("command").cloned(),
            _ => None,
        };
        *item == self.value
            || sole_command(item).is_some_and(|command| Some(command) == sole_command(&self.value))
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}: {}", self.path.join("."), if self.is_listed { "[]" } else { "" }, self.value)
    }
}

/// A setting that was added, with what it takes to remove it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Made {
    pub setting: Setting,
    /// How many keys of its path were there before.
    existed: usize,
    replaced: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings(String);

impl Settings {
    /// JSON or JSON5. A blank file holds no settings.
    pub fn parse(bytes: Vec<u8>) -> Result<Self, Problem> {
        if bytes.len() > MAX_BYTES {
            return Err(Problem::new("a settings file may hold 4 MiB at most"));
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| Problem::new("this is not UTF-8 text; save it again as UTF-8"))?;
        let settings = Self(if text.chars().all(is_space) { EMPTY.to_owned() } else { text });
        settings.expect(&Node::parse(&settings.0)?, '{', &[])?;
        Ok(settings)
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0 == EMPTY
    }

    pub fn value(&self) -> Value {
        json5::from_str(&self.0).unwrap_or_default()
    }

    /// `None` if it holds already.
    pub fn add(&mut self, setting: Setting) -> Result<Option<Made>, Problem> {
        let root = Node::parse(&self.0)?;
        let Setting { path, value, is_listed } = &setting;
        let (node, existed) = root.descend(path);
        let mut replaced = None;
        if let Some((key, deeper)) = path[existed..].split_first() {
            self.expect(node, '{', &path[..existed])?;
            let innermost = if *is_listed { json!([value]) } else { value.clone() };
            let nested = deeper.iter().rev().fold(innermost, |inner, key| json!({key: inner}));
            splice::append(&mut self.0, node, Some(key), &nested);
        } else if *is_listed {
            self.expect(node, '[', path)?;
            if self.position_in(node, &setting).is_some() {
                return Ok(None);
            }
            splice::append(&mut self.0, node, None, value);
        } else if self.value_of(node) == *value {
            return Ok(None);
        } else {
            replaced = Some(part(&self.0, node.span.clone()).to_owned());
            self.0.replace_range(node.span.clone(), &value.to_string());
        }
        Ok(Some(Made { setting, existed, replaced }))
    }

    /// What the user has removed since is passed over, and what they have added stays.
    pub fn take_back(&mut self, made: &[Made]) -> Result<(), Problem> {
        for Made { setting, existed, replaced } in made.iter().rev() {
            let (root, path) = (Node::parse(&self.0)?, &setting.path);
            match (root.descend(path), replaced) {
                ((_, depth), _) if depth < path.len() => {}
                ((node, _), Some(earlier)) => self.0.replace_range(node.span.clone(), earlier),
                ((node, _), None) if setting.is_listed => {
                    if let Some(index) = self.position_in(node, setting) {
                        splice::remove(&mut self.0, node, index);
                    }
                }
                _ => self.remove_key(path, |_| true)?,
            }
            for depth in (existed + 1..=path.len()).rev() {
                self.remove_key(&path[..depth], |text| matches!(text, "{}" | "[]"))?;
            }
        }
        Node::parse(&self.0).map(drop)
    }

    fn remove_key(&mut self, path: &[String], may_go: impl Fn(&str) -> bool) -> Result<(), Problem> {
        let (root, Some((key, above))) = (Node::parse(&self.0)?, path.split_last()) else { return Ok(()) };
        let (parent, depth) = root.descend(above);
        if let Some(index) = parent.position(key).filter(|_| depth == above.len())
            && may_go(part(&self.0, parent.items[index].value.span.clone()))
        {
            splice::remove(&mut self.0, parent, index);
        }
        Ok(())
    }

    fn value_of(&self, node: &Node) -> Value {
        json5::from_str(part(&self.0, node.span.clone())).unwrap_or_default()
    }

    fn position_in(&self, list: &Node, setting: &Setting) -> Option<usize> {
        list.items.iter().rposition(|item| setting.is(&self.value_of(&item.value)))
    }

    fn expect(&self, node: &Node, opening: char, path: &[String]) -> Result<(), Problem> {
        if part(&self.0, node.span.clone()).starts_with(opening) {
            return Ok(());
        }
        let name = if path.is_empty() { "the settings".to_owned() } else { format!("`{}`", path.join(".")) };
        let shape = if opening == '{' { "an object, in { }" } else { "a list, in [ ]" };
        Err(Problem::new(format!("{name} must be {shape}")).at_line(line_at(&self.0, node.span.start)))
    }
}
