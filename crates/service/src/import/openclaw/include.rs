//! openclaw.json, which is JSON5 and may be spread over files with `$include`.

use std::path::Path;

use ingrain_text::Problem;
use serde_json::{Map, Value};

use super::node::Node;
use super::source::Source;
use crate::import::json5;

const MAX_FILES: usize = 32;

pub fn read_settings(source: &Source, file: &Path) -> Result<Value, Problem> {
    Reader { source, files: 0 }.read(file, 0)
}

struct Reader<'a> {
    source: &'a Source,
    files: usize,
}

impl Reader<'_> {
    fn read(&mut self, file: &Path, depth: usize) -> Result<Value, Problem> {
        let language = self.source.language;
        let refusal = |english: &str, chinese: &str| {
            Problem::new(language.pick(english, chinese)).in_file(file.display())
        };
        self.files += 1;
        if self.files > MAX_FILES {
            return Err(refusal(
                "`$include` leads round in a circle, or to more than 32 files",
                "`$include` 形成了循环，或引入了超过 32 个文件",
            ));
        }
        let missing =
            || refusal("there is no such file within OpenClaw's folder", "OpenClaw 的文件夹中没有这个文件");
        let text = self.source.text(file)?.ok_or_else(missing)?;
        let mut value =
            json5::parse(&text, depth, language).map_err(|problem| problem.in_file(file.display()))?;
        self.include(&mut value, file, depth)?;
        Ok(value)
    }

    fn include(&mut self, value: &mut Value, file: &Path, depth: usize) -> Result<(), Problem> {
        let object = match value {
            Value::Array(items) => {
                return items.iter_mut().try_for_each(|it| self.include(it, file, depth + 1));
            }
            Value::Object(object) => object,
            _ => return Ok(()),
        };
        let named = object.shift_remove("$include");
        object.values_mut().try_for_each(|inner| self.include(inner, file, depth + 1))?;
        let Some(named) = named else { return Ok(()) };
        let named = if named.is_array() { named } else { Value::Array(vec![named]) };
        let language = self.source.language;
        let unusable = |_| {
            Problem::new(language.pick("`$include` must name files", "`$include` 必须写文件名"))
                .in_file(file.display())
        };
        let mut whole = Value::Object(Map::new());
        for name in Node::root(&named, language).texts().map_err(unusable)? {
            merge(&mut whole, self.read(&file.with_file_name("").join(name), depth)?);
        }
        if !object.is_empty() {
            merge(&mut whole, value.take());
        }
        *value = whole;
        Ok(())
    }
}

fn merge(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| merge(under.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(under), Value::Array(over)) => under.extend(over),
        (under, over) => *under = over,
    }
}
