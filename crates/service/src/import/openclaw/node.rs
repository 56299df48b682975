//! A place in openclaw.json. A fault names the place and never the value, which may be a key.

use ingrain_text::{Language, Problem, preview};
use serde_json::Value;

#[derive(Clone)]
pub struct Node<'a> {
    pub value: &'a Value,
    pub language: Language,
    place: String,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value, language: Language) -> Self {
        Self { value, language, place: String::new() }
    }

    pub fn fault(&self, message: impl std::fmt::Display) -> Problem {
        let place = if self.place.is_empty() {
            self.language.pick("the file", "文件").to_owned()
        } else {
            format!("`{}`", self.place)
        };
        Problem::new(format!("{place} {message}"))
    }

    pub fn is_set(&self) -> bool {
        !self.value.is_null()
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_set() { self } else { other }
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        let dot = if self.place.is_empty() { "" } else { "." };
        Self { value, language: self.language, place: format!("{}{dot}{}", self.place, preview(key, 60)) }
    }

    /// Through the keys of a path such as `agents.defaults`. What is missing is unset.
    pub fn at(&self, path: &str) -> Result<Self, Problem> {
        path.split('.').try_fold(self.clone(), |node, key| node.get(key))
    }

    pub fn get(&self, key: &str) -> Result<Self, Problem> {
        match self.value {
            Value::Null | Value::Object(_) => Ok(self.child(key, &self.value[key])),
            _ => Err(self.fault(self.language.pick("must be an object", "必须是对象"))),
        }
    }

    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>, Problem> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(map) => {
                Ok(map.iter().map(|(key, it)| (key.as_str(), self.child(key, it))).collect())
            }
            _ => Err(self.fault(self.language.pick("must be an object", "必须是对象"))),
        }
    }

    pub fn items(&self) -> Result<Vec<Self>, Problem> {
        let item = |(index, value)| Self {
            value,
            language: self.language,
            place: format!("{}[{index}]", self.place),
        };
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => Ok(items.iter().enumerate().map(item).collect()),
            _ => Err(self.fault(self.language.pick("must be a list", "必须是列表"))),
        }
    }

    /// A number counts as text, and a blank as unset.
    pub fn text(&self) -> Result<Option<String>, Problem> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
            Value::Number(number) => Ok(Some(number.to_string())),
            _ => Err(self.fault(self.language.pick("must be a text", "必须是文本"))),
        }
    }

    pub fn text_at(&self, path: &str) -> Result<Option<String>, Problem> {
        self.at(path)?.text()
    }

    pub fn texts(&self) -> Result<Vec<String>, Problem> {
        self.items()?.iter().filter_map(|item| item.text().transpose()).collect()
    }
}
