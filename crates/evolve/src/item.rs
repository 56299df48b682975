//! A change as a model states it, field by field, and the files that code makes of it. No model
//! writes a file.

use ingrain_checks::{Check, Reply};
use ingrain_rules::{Category, Example, Rule, RuleSet};
use ingrain_store::Snapshot;
use ingrain_text::{Language, fill, non_blank, parse_yaml, preview, say};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::FileEdit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    #[default]
    Add,
    Edit,
    Merge,
    Remove,
    AddToSoul,
}

/// An empty field is none in a new rule, and unchanged in an edited one.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct Item {
    pub problem: String,
    pub action: Action,
    pub rules: Vec<String>,
    pub text: String,
    pub when: String,
    pub unless: String,
    pub checks: Vec<String>,
    pub example_request: String,
    pub example_reply: String,
    pub contradicts: String,
    pub expected_effect: String,
}

impl Item {
    /// `prompt`, with the description of an item's fields in its place.
    pub fn described_in(prompt: &str) -> String {
        fill(prompt, &[("item", include_str!("../prompts/item.md"))])
    }

    /// In the language that the model wrote it in, which is the owner's.
    pub fn summary(&self) -> String {
        let (rules, text) = (self.rules.join(", "), preview(&self.text, 120));
        let language = Language::of(if text.is_empty() { &self.problem } else { &text });
        match self.action {
            Action::Add => say!(language, "Add a rule: {text}", "新增规则：{text}"),
            Action::Edit if text.is_empty() => say!(language, "Revise {rules}", "修改 {rules}"),
            Action::Edit => say!(language, "Revise {rules}: {text}", "修改 {rules}：{text}"),
            Action::Merge => say!(language, "Merge {rules}: {text}", "合并 {rules}：{text}"),
            Action::Remove => say!(language, "Retire {rules}", "撤销 {rules}"),
            Action::AddToSoul => say!(language, "Add to SOUL.md: {text}", "在 SOUL.md 中添加：{text}"),
        }
    }

    /// Empty where it names no rule that exists, or changes nothing.
    pub fn edits(&self, snapshot: &Snapshot, set: &RuleSet) -> Vec<FileEdit> {
        let named = self.rules.iter().filter_map(|id| {
            let (id, path) = set.locate(id).ok()?;
            Some((set.iter().find(|(rule, _)| rule.id == id)?.0, path))
        });
        // A rule named twice would be merged into itself, and so removed.
        let mut paths = std::collections::HashSet::new();
        let named: Vec<_> = named.filter(|(_, path)| paths.insert(*path)).collect();
        let write = |path: &str, rule: &Rule| {
            self.revise(rule).to_file().ok().map(|file| FileEdit::of(snapshot, path, Some(file)))
        };
        let remove = |(_, path): &(_, &str)| FileEdit::of(snapshot, path, None);
        let is_known = set.iter().any(|(rule, _)| rule.text == self.text.trim());
        let mut edits: Vec<FileEdit> = match (self.action, named.split_first(), non_blank(&self.text)) {
            (Action::Add, _, Some(text)) if !is_known => {
                let rule = Rule {
                    id: set.free_id(&text),
                    managed: true,
                    category: Some(Category::Cognitive),
                    ..Rule::default()
                };
                Vec::from_iter(write(&rule.path(), &rule))
            }
            (Action::Edit, Some(((rule, path), _)), _) => Vec::from_iter(write(path, rule)),
            (Action::Merge, Some(((rule, path), others)), _) => {
                write(path, rule).into_iter().chain(others.iter().map(remove)).collect()
            }
            (Action::Remove, ..) => named.iter().map(remove).collect(),
            (Action::AddToSoul, _, Some(text)) => {
                let soul = snapshot.text("SOUL.md").filter(|soul| !soul.contains(&text));
                Vec::from_iter(soul.map(|soul| {
                    FileEdit::of(snapshot, "SOUL.md", Some(format!("{}\n\n{text}\n", soul.trim_end())))
                }))
            }
            _ => Vec::new(),
        };
        edits.retain(|edit| !edit.changes_nothing());
        edits
    }

    fn revise(&self, old: &Rule) -> Rule {
        let example = non_blank(&self.example_request)
            .zip(non_blank(&self.example_reply))
            .map(|(ask, reply)| Example { ask, reply, rejected: None });
        let mut rule = Rule {
            text: non_blank(&self.text).unwrap_or_else(|| old.text.clone()),
            when: non_blank(&self.when).or_else(|| old.when.clone()),
            unless: non_blank(&self.unless).or_else(|| old.unless.clone()),
            example: example.or_else(|| old.example.clone()),
            ..old.clone()
        };
        let good = rule.example.clone().map(|example| example.reply);
        let passes =
            |check: &Check| good.as_ref().is_some_and(|good| check.verify(&Reply::new(good)).is_none());
        let checks = self.checks.iter().filter_map(|check| parse_yaml::<Check>(check, 0).ok());
        rule.checks.extend(checks.filter(|check| passes(check) && !old.checks.contains(check)));
        rule
    }
}
