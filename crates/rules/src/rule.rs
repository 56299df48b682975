use std::fmt;

use ingrain_checks::Check;
use ingrain_text::{estimate_tokens, fold, truncate};
use serde::{Deserialize, Serialize};

use crate::subject::without_opening;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    /// The file's stem.
    pub id: String,
    pub tier: Tier,
    pub text: String,
    /// The observable signal. A rule without one always applies.
    pub when: Option<String>,
    pub context: Option<Context>,
    /// The boundary.
    pub unless: Option<String>,
    pub category: Option<Category>,
    pub checks: Vec<Check>,
    /// Raised each time that the owner has to repeat the rule. The highest keeps its place when room is short.
    pub priority: i32,
    /// The owner handed this rule to the automatic lifecycle.
    pub managed: bool,
    /// The owner's own words, and the turn that they were said in.
    pub said: Option<String>,
    pub turn: Option<String>,
    pub example: Option<Example>,
    /// Further requests that the rule is known to cover.
    pub covers: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    #[default]
    Experience,
    Constitution,
}

impl Tier {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Experience => "experience",
            Self::Constitution => "constitution",
        }
    }

    pub fn folder(self) -> &'static str {
        match self {
            Self::Experience => "rules/experience/",
            Self::Constitution => "rules/constitution/",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Data,
    Cognitive,
    Principle,
}

/// One exchange that follows the rule, and perhaps the reply that did not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub ask: String,
    pub reply: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rejected: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Context {
    Project(String),
    Channel(String),
    /// The rule's checks apply to calls of this tool, and not to replies.
    Tool(String),
}

impl Context {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (kind, name) = text.trim().split_once([' ', ':', '：', '\u{3000}']).unwrap_or((text, ""));
        let name = name.trim().to_owned();
        match fold(kind).as_str() {
            "project" | "项目" if !name.is_empty() => Ok(Self::Project(name)),
            "channel" | "渠道" if !name.is_empty() => Ok(Self::Channel(name)),
            "tool" | "工具" if !name.is_empty() => Ok(Self::Tool(name)),
            _ => Err(format!("`context: {text}` must be `project NAME`, `channel NAME` or `tool NAME`")),
        }
    }
}

impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Project(name) => write!(f, "project {name}"),
            Self::Channel(name) => write!(f, "channel {name}"),
            Self::Tool(name) => write!(f, "tool {name}"),
        }
    }
}

impl Rule {
    /// How narrow the rule's scope is: in a conflict the narrower wins.
    pub(crate) fn specificity(&self) -> usize {
        2 * usize::from(self.context.is_some()) + usize::from(self.when.is_some())
    }

    /// The rule with its scope, as one entry of a prompt.
    pub fn wording(&self) -> String {
        let tool = self.context.as_ref().filter(|context| matches!(context, Context::Tool(_)));
        let scope: Vec<String> = [
            tool.map(|tool| format!("for {tool}")),
            self.when.as_ref().map(|when| format!("when: {when}")),
            self.unless.as_ref().map(|unless| format!("unless: {unless}")),
        ]
        .into_iter()
        .flatten()
        .collect();
        if scope.is_empty() { self.text.clone() } else { format!("{} ({})", self.text, scope.join("; ")) }
    }

    /// A matter of tone, for every reply, that no check can hold.
    pub fn is_ambient(&self) -> bool {
        self.when.is_none() && self.checks.is_empty()
    }

    /// A small model needs the example, unless it would meet it before every request.
    /// A capable one gets it only while it is short.
    pub fn shown_example(&self, small_model: bool) -> Option<&Example> {
        let limit = if small_model { 600 } else { 150 };
        self.example
            .as_ref()
            .filter(|_| !(small_model && self.is_ambient()))
            .filter(|example| estimate_tokens(&example.ask) + estimate_tokens(&example.reply) <= limit)
    }

    /// The texts by which a request is matched to this rule.
    pub(crate) fn descriptions(&self) -> Vec<String> {
        let ask = self.example.as_ref().map(|example| &example.ask);
        let when = self.when.as_deref().map(without_opening).filter(|when| !when.is_empty());
        let texts = [Some(&self.text), when.as_ref(), ask].into_iter().flatten().chain(&self.covers);
        texts.filter(|text| !text.is_empty()).map(|text| truncate(text, 500).to_owned()).collect()
    }
}

/// A readable file stem from a rule's first words, in any script.
pub(crate) fn slug(text: &str) -> String {
    let folded = fold(text).replace(['\'', '’'], "");
    let words: Vec<&str> =
        folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(5).collect();
    let joined = words.join("-");
    let slug = truncate(&joined, if joined.is_ascii() { 40 } else { 20 }).trim_end_matches('-');
    if slug.is_empty() { "rule".to_owned() } else { slug.to_owned() }
}
