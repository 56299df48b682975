//! A rule as a Markdown file.

use ingrain_checks::Check;
use ingrain_text::{Document, Problem, fold, nearest, non_blank, parse_yaml};
use serde::{Deserialize, Serialize};

use crate::{Category, Context, Example, Rule, Tier};

const KEYS: [&str; 11] = [
    "when", "context", "unless", "category", "checks", "priority", "managed", "said", "turn", "example",
    "covers",
];

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FrontMatter {
    #[serde(skip_serializing_if = "Option::is_none")]
    when: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unless: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    category: Option<Category>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checks: Option<Vec<Check>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    managed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    said: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<Example>,
    #[serde(skip_serializing_if = "Option::is_none")]
    covers: Option<Vec<String>>,
}

impl Rule {
    pub fn parse(id: &str, tier: Tier, file: &str) -> Result<Self, Problem> {
        Self::read(id, tier, file, false)
    }

    /// Also takes a managed rule that still lacks its text, as an imported gene does.
    pub(crate) fn parse_filed(id: &str, tier: Tier, file: &str) -> Result<Self, Problem> {
        Self::read(id, tier, file, tier == Tier::Experience)
    }

    fn read(id: &str, tier: Tier, file: &str, may_be_unfinished: bool) -> Result<Self, Problem> {
        let document = Document::split(file)?;
        let yaml = tidy(document.front_matter.unwrap_or_default(), document.lines_before)?;
        let front: FrontMatter = parse_yaml::<Option<_>>(&yaml, document.lines_before)?.unwrap_or_default();
        let text = document.body.trim();
        if text.is_empty() && !(may_be_unfinished && front.managed == Some(true)) {
            let problem = Problem::new("the rule has no text; write it below the front matter");
            return Err(problem.at_line(file.lines().count().max(1)));
        }
        let context =
            front.context.as_deref().and_then(non_blank).as_deref().map(Context::parse).transpose().map_err(
                |message| {
                    let line = yaml.lines().position(|line| line.starts_with("context:")).unwrap_or(0);
                    Problem::new(message).at_line(document.lines_before + line + 1)
                },
            )?;
        Ok(Self {
            id: id.to_owned(),
            tier,
            text: text.to_owned(),
            when: front
                .when
                .as_deref()
                .and_then(non_blank)
                .filter(|when| !matches!(fold(when).as_str(), "always" | "总是" | "始终")),
            context,
            unless: front.unless.as_deref().and_then(non_blank),
            category: front.category,
            checks: front.checks.unwrap_or_default(),
            priority: front.priority.unwrap_or_default(),
            managed: front.managed.unwrap_or_default(),
            said: front.said.as_deref().and_then(non_blank),
            turn: front.turn.as_deref().and_then(non_blank),
            example: front.example,
            covers: front.covers.unwrap_or_default(),
        })
    }

    pub fn to_file(&self) -> Result<String, Problem> {
        let front = FrontMatter {
            when: self.when.clone(),
            context: self.context.as_ref().map(Context::to_string),
            unless: self.unless.clone(),
            category: self.category,
            checks: Some(self.checks.clone()).filter(|checks| !checks.is_empty()),
            priority: Some(self.priority).filter(|&priority| priority != 0),
            managed: self.managed.then_some(true),
            said: self.said.clone(),
            turn: self.turn.clone(),
            example: self.example.clone(),
            covers: Some(self.covers.clone()).filter(|covers| !covers.is_empty()),
        };
        // Without front matter, a text that opens with a line of dashes would be read as some.
        if front == FrontMatter::default() && !self.text.starts_with("---") {
            return Ok(format!("{}\n", self.text));
        }
        let yaml = serde_saphyr::to_string(&front).map_err(|error| Problem::new(error.to_string()))?;
        Ok(format!("---\n{}\n---\n{}\n", yaml.trim_end_matches('\n'), self.text))
    }
}

/// Makes keys as people type them (`When：…`, `when:…`) into YAML, line for line.
fn tidy(front_matter: &str, lines_before: usize) -> Result<String, Problem> {
    let mut yaml = String::new();
    let mut in_checks = false;
    for (index, line) in front_matter.lines().enumerate() {
        let (indent, entry) = line.split_at(line.len() - line.trim_start_matches([' ', '-']).len());
        let field =
            entry.split_once([':', '：']).map(|(key, value)| (fold(key.trim_end()), value.trim_start()));
        match field.filter(|(key, _)| !key.is_empty() && key.chars().all(|c| c.is_alphabetic() || c == '_')) {
            Some((key, value)) if indent.is_empty() => {
                if !KEYS.contains(&key.as_str()) {
                    let known = nearest(&key, KEYS).unwrap_or_default();
                    let problem =
                        Problem::new(format!("unknown key `{key}`; the nearest known one is `{known}`"));
                    return Err(problem.at_line(lines_before + index + 1));
                }
                in_checks = key == "checks";
                let value = if matches!(key.as_str(), "category" | "managed") {
                    fold(value)
                } else {
                    value.to_owned()
                };
                yaml += &format!("{key}: {value}\n");
            }
            // Any other item is a value, whose colon is its own.
            Some((key, value))
                if in_checks && indent.contains('-') && Check::NAMES.contains(&key.as_str()) =>
            {
                yaml += &format!("{indent}{key}: {value}\n")
            }
            _ => yaml += &format!("{line}\n"),
        }
    }
    Ok(yaml)
}
