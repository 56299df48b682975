//! Keys, from wherever OpenClaw keeps them, to secrets.env.

use ingrain_text::{Problem, REDACTED, redact, say};

use super::node::Node;
use super::plan::{Plan, first_suitable};
use super::report::{Fate, Part};
use crate::import::json5;
use crate::setup::is_key;

/// A shorter value, or one with no digit, is a placeholder or a setting, and would match ordinary words.
const SHORTEST_KEY: usize = 8;

pub struct Key {
    pub variable: String,
    /// Absent where OpenClaw gets it from its process's environment, a command or a vault.
    pub value: Option<String>,
}

/// A variable's name, made from any words.
pub fn variable_for(words: &str) -> String {
    let name = words.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    // secrets.env must not come to set our own token or database.
    let is_usable = name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.starts_with("INGRAIN_");
    if is_usable { name } else { format!("OPENCLAW_{}", name.trim_start_matches('_')) }
}

pub fn is_variable(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

impl Plan<'_> {
    pub fn read_variables(&mut self, settings: &Node) -> Result<(), Problem> {
        let inline = [settings.at("env")?.entries()?, settings.at("env.vars")?.entries()?].concat();
        let texts = inline.iter().filter_map(|(name, node)| Some(((*name).to_owned(), node.text().ok()??)));
        self.variables.extend(texts);
        // Node's reader passes over the lines that it cannot read.
        let file = self.source.text(&self.source.root.join(".env"))?.unwrap_or_default();
        self.variables.extend(dotenvy::from_read_iter(file.as_bytes()).flatten());
        Ok(())
    }

    /// A setting's text, with each `${NAME}` that has a value filled in.
    pub fn filled(&self, node: &Node) -> Result<Option<String>, Problem> {
        let fill = |text: String| {
            let mut pieces = text.split("${");
            let start = pieces.next().unwrap_or_default().to_owned();
            pieces.fold(start, |done, piece| {
                let known =
                    piece.split_once('}').and_then(|(name, rest)| Some((self.variables.get(name)?, rest)));
                known.map_or_else(
                    || format!("{done}${{{piece}"),
                    |(value, rest)| format!("{done}{value}{rest}"),
                )
            })
        };
        Ok(node.text()?.map(fill))
    }

    pub fn key_in(&self, variable: &str) -> Key {
        Key { variable: variable_for(variable), value: self.variables.get(variable).cloned() }
    }

    /// The key itself, `${NAME}`, or a reference such as `{source: "env", id: "NAME"}`.
    pub fn key_at(&self, node: &Node, usual_variable: &str) -> Result<Option<Key>, Problem> {
        let usual = |value| Key { variable: variable_for(usual_variable), value };
        if node.value.is_object() {
            return Ok(Some(match (node.value["source"].as_str(), node.text_at("id")?) {
                (Some("env"), Some(name)) => self.key_in(&name),
                (Some("store"), Some(name)) => {
                    Key { variable: variable_for(&name), value: self.stored.secrets.get(&name).cloned() }
                }
                _ => usual(None),
            }));
        }
        let Some(text) = node.text()? else { return Ok(None) };
        let braced = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        let bare = Some(text.as_str()).filter(|text| text.ends_with("_API_KEY"));
        Ok(Some(match braced.or(bare).filter(|name| is_variable(name)) {
            Some(name) => self.key_in(name),
            None => usual(self.filled(node)?.filter(|key| !key.contains("${"))),
        }))
    }

    /// Older versions kept them in files.
    pub fn read_sign_ins(&mut self) -> Result<(), Problem> {
        let agents = self.source.root.join("agents");
        for agent in self.source.names(&agents)? {
            let file = agents.join(agent).join("agent/auth-profiles.json");
            let Some(text) = self.source.text(&file)? else { continue };
            let filed = json5::parse(&text, 0, self.language).map_err(|it| it.in_file(file.display()))?;
            self.stored.sign_ins.push(filed);
        }
        Ok(())
    }

    /// A provider's `apiKey` may also be absent, or the id of a saved profile, as in `work:manual`.
    pub fn provider_key(&self, provider: &str, written: &Node, usual: &str) -> Result<Option<Key>, Problem> {
        let saved = self.stored.sign_ins.iter().filter_map(|it| it["profiles"].as_object()).flatten();
        let is_profile =
            |id: &&str| id.starts_with(&format!("{provider}:")) || saved.clone().any(|(it, _)| it == id);
        let named = written.value.as_str().filter(is_profile);
        if written.is_set() && named.is_none() {
            return self.key_at(written, usual);
        }
        let meant = saved.filter(|(id, it)| named.map_or(it["provider"] == provider, |named| named == *id));
        match meant.flat_map(|(_, it)| [&it["keyRef"], &it["key"]]).find(|key| !key.is_null()) {
            Some(key) => self.key_at(&Node::root(key, self.language), usual),
            None => Ok(named.map(|_| self.key_in(usual))),
        }
    }

    pub fn secret(&self, variable: &str) -> Option<String> {
        self.new_secrets.get(variable).cloned().or_else(|| self.service.secret(variable))
    }

    /// Gives the variable that will hold the key: another, if the owner's has another value.
    pub fn keep_key(&mut self, Key { variable, value }: Key) -> String {
        let Some(value) = value.filter(|value| is_key(value)) else {
            if self.secret(&variable).is_none() {
                let why = say!(
                    self.language,
                    "no usable value is in OpenClaw's files; add it to secrets.env",
                    "OpenClaw 的文件中没有可用的值；请添加到 secrets.env"
                );
                self.tell(Fate::Left, Part::Key, None, &variable, why);
            }
            return variable;
        };
        let is_free = |name: &str| {
            self.secret(name).iter().chain(self.old_secrets.get(name)).all(|known| *known == value)
        };
        let variable = first_suitable(&variable, '_', is_free);
        if !self.old_secrets.contains_key(&variable)
            && self.new_secrets.insert(variable.clone(), value).is_none()
        {
            self.tell(Fate::Taken, Part::Key, None, &variable, "secrets.env");
        }
        variable
    }

    /// Agents paste keys into their notes, which would then reach every prompt.
    pub fn without_keys(&self, text: &str) -> String {
        self.without_known_keys(&redact(text))
    }

    /// For code, where guessing at keys would break it.
    pub fn without_known_keys(&self, text: &str) -> String {
        let known = self.new_secrets.values().chain(self.old_secrets.values());
        let long = known.filter(|key| {
            key.len() >= SHORTEST_KEY && key.contains(|c: char| c.is_ascii_digit()) && !key.contains("://")
        });
        long.fold(text.to_owned(), |text, key| text.replace(key, REDACTED))
    }
}
