//! What the owner is told of an estimate.

use ingrain_text::{Language, say};
use serde::{Deserialize, Serialize};

use crate::{Author, Claim, Estimate, Outcome, Signals};

const CONFIDENT: f64 = 0.8;
const DOUBTFUL: f64 = 0.5;
const UNCERTAIN: [&str; 2] = ["[🤔 uncertain]", "[🤔 不确定]"];
const HIGHLY_UNCERTAIN: [&str; 2] = ["[🤔 highly uncertain]", "[🤔 高度不确定]"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assessment {
    /// None where the estimate failed.
    pub confidence: Option<f64>,
    /// Empty when confident.
    pub flag: String,
    /// What to verify, or why there is no estimate.
    pub suggestion: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<String>,
    pub method: String,
    pub calibrated: bool,
    /// The one that gave the signals.
    pub model: String,
    pub author: Author,
    pub signals: Signals,
}

impl Assessment {
    /// In a chat an uncalibrated estimate flags only under a half: a flag on every answer is a flag on none.
    pub(crate) fn flagged(
        self,
        estimate: Estimate,
        claim: &Claim,
        language: Language,
        in_chat: bool,
    ) -> Self {
        let confidence = (estimate.probability * 1000.0).round() / 1000.0;
        let [english, chinese] = match confidence {
            ..DOUBTFUL => HIGHLY_UNCERTAIN,
            ..CONFIDENT if estimate.calibrated || !in_chat => UNCERTAIN,
            _ => [""; 2],
        };
        let flag = language.pick(english, chinese);
        Self {
            confidence: Some(confidence),
            flag: flag.to_owned(),
            suggestion: if flag.is_empty() { String::new() } else { claim.suggestion(language) },
            correction: self.correction.filter(|_| !flag.is_empty()),
            method: self.signals.method(),
            calibrated: estimate.calibrated,
            ..self
        }
    }

    pub(crate) fn failed(self, cause: &str, language: Language) -> Self {
        let suggestion =
            say!(language, "Confidence could not be estimated: {cause}", "无法估计置信度：{cause}");
        Self { suggestion, method: "none".to_owned(), ..self }
    }

    /// The suggestion and the correction, as one line.
    pub fn advice(&self, language: Language) -> String {
        let suggestion = &self.suggestion;
        self.correction.as_ref().map_or_else(
            || suggestion.clone(),
            |correction| {
                say!(language, "{suggestion} Possibly: {correction}", "{suggestion}可能是：{correction}")
            },
        )
    }

    /// None if there was no estimate to learn from.
    pub fn outcome(&self, right: bool, volunteered: bool) -> Option<Outcome> {
        let Self { model, author, signals, .. } = self.clone();
        self.confidence.map(|_| Outcome { model, author, signals, right, volunteered })
    }
}

/// A client sends a flagged reply back as history, where a model would learn to imitate the flag.
pub fn without_flag(reply: &str) -> &str {
    let mut flags = UNCERTAIN.iter().chain(&HIGHLY_UNCERTAIN);
    flags.find_map(|flag| reply.strip_prefix(flag)).map_or(reply, str::trim_start)
}
