//! A host's settings file. What is added can be taken out again, and all else stays byte for byte.

mod splice;
mod syntax;

use std::fmt;

use ingrain_text::{Language, Problem, say};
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
pub struct Settings {
    text: String,
    /// Of its faults.
    language: Language,
}

impl Settings {
    /// JSON or JSON5. A blank file holds no settings.
    pub fn parse(bytes: Vec<u8>, language: Language) -> Result<Self, Problem> {
        if bytes.len() > MAX_BYTES {
            return Err(Problem::new(
                language.pick("a settings file may hold 4 MiB at most", "设置文件最大为 4 MiB"),
            ));
        }
        let text =
            String::from_utf8(bytes).map_err(|_| {
                Problem::new(language.pick(
                    "this is not UTF-8 text; save it again as UTF-8",
                    "这不是 UTF-8 文本；请另存为 UTF-8",
                ))
            })?;
        let settings =
            Self { text: if text.chars().all(is_space) { EMPTY.to_owned() } else { text }, language };
        settings.expect(&settings.root()?, '{', &[])?;
        Ok(settings)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text == EMPTY
    }

    pub fn value(&self) -> Value {
        json5::from_str(&self.text).unwrap_or_default()
    }

    /// `None` if it holds already.
    pub fn add(&mut self, setting: Setting) -> Result<Option<Made>, Problem> {
        let root = self.root()?;
        let Setting { path, value, is_listed } = &setting;
        let (node, existed) = root.descend(path);
        let mut replaced = None;
        if let Some((key, deeper)) = path[existed..].split_first() {
            self.expect(node, '{', &path[..existed])?;
            let innermost = if *is_listed { json!([value]) } else { value.clone() };
            let nested = deeper.iter().rev().fold(innermost, |inner, key| json!({key: inner}));
            splice::append(&mut self.text, node, Some(key), &nested);
        } else if *is_listed {
            self.expect(node, '[', path)?;
            if self.position_in(node, &setting).is_some() {
                return Ok(None);
            }
            splice::append(&mut self.text, node, None, value);
        } else if self.value_of(node) == *value {
            return Ok(None);
        } else {
            replaced = Some(part(&self.text, node.span.clone()).to_owned());
            self.text.replace_range(node.span.clone(), &value.to_string());
        }
        Ok(Some(Made { setting, existed, replaced }))
    }

    /// What the user has removed since is passed over, and what they have added stays.
    pub fn take_back(&mut self, made: &[Made]) -> Result<(), Problem> {
        for Made { setting, existed, replaced } in made.iter().rev() {
            let (root, path) = (self.root()?, &setting.path);
            match (root.descend(path), replaced) {
                ((_, depth), _) if depth < path.len() => {}
                ((node, _), Some(earlier)) => self.text.replace_range(node.span.clone(), earlier),
                ((node, _), None) if setting.is_listed => {
                    if let Some(index) = self.position_in(node, setting) {
                        splice::remove(&mut self.text, node, index);
                    }
                }
                _ => self.remove_key(path, |_| true)?,
            }
            for depth in (existed + 1..=path.len()).rev() {
                self.remove_key(&path[..depth], |text| matches!(text, "{}" | "[]"))?;
            }
        }
        self.root().map(drop)
    }

    fn root(&self) -> Result<Node, Problem> {
        Node::parse(&self.text, self.language)
    }

    fn remove_key(&mut self, path: &[String], may_go: impl Fn(&str) -> bool) -> Result<(), Problem> {
        let (root, Some((key, above))) = (self.root()?, path.split_last()) else { return Ok(()) };
        let (parent, depth) = root.descend(above);
        if let Some(index) = parent.position(key).filter(|_| depth == above.len())
            && may_go(part(&self.text, parent.items[index].value.span.clone()))
        {
            splice::remove(&mut self.text, parent, index);
        }
        Ok(())
    }

    fn value_of(&self, node: &Node) -> Value {
        json5::from_str(part(&self.text, node.span.clone())).unwrap_or_default()
    }

    fn position_in(&self, list: &Node, setting: &Setting) -> Option<usize> {
        list.items.iter().rposition(|item| setting.is(&self.value_of(&item.value)))
    }

    fn expect(&self, node: &Node, opening: char, path: &[String]) -> Result<(), Problem> {
        if part(&self.text, node.span.clone()).starts_with(opening) {
            return Ok(());
        }
        let name = if path.is_empty() {
            say!(self.language, "the settings", "设置")
        } else {
            format!("`{}`", path.join("."))
        };
        let message = match opening {
            '{' => {
                say!(self.language, "{name} must be an object, in {{ }}", "{name} 必须是写在 {{ }} 中的对象")
            }
            _ => say!(self.language, "{name} must be a list, in [ ]", "{name} 必须是写在 [ ] 中的列表"),
        };
        Err(Problem::new(message).at_line(line_at(&self.text, node.span.start)))
    }
}
