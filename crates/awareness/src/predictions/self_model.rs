//! What the verified predictions add up to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ingrain_store::Recorded;
use ingrain_text::{Language, Origin, fold, say};
use serde::Serialize;

use super::{Predictions, Settled};
use crate::{Comparison, Direction, Result};

/// Older outcomes are of an agent that has since changed.
const REMEMBERED: usize = 500;
/// Errors show a bias when there are this many, and three in four point one way.
const ERRORS_FOR_A_BIAS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SelfModel {
    pub overall: TopicRecord,
    /// The most verified first.
    pub topics: Vec<TopicRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TopicRecord {
    pub topic: String,
    pub verified: usize,
    pub right: usize,
    pub hit_rate: Option<f64>,
    /// The way in which its numbers or dates are usually off.
    pub bias: Option<Direction>,
    /// The stated confidence less the hit rate, over the predictions that stated one.
    pub overconfidence: Option<f64>,
    /// A topic's name that came from outside text stays out of prompts.
    #[serde(skip)]
    pub(crate) origin: Origin,
}

struct Score<'a> {
    topic: &'a str,
    comparison: Comparison,
    confidence: Option<f64>,
    origin: Origin,
}

impl Predictions<'_> {
    pub async fn self_model(&self) -> Result<SelfModel> {
        let latest = self.agent.foundation.store.events().agent(self.name()).newest_first().limit(REMEMBERED);
        let settled = latest.fetch::<Settled>().await?;
        let scores: Vec<Score> = settled.iter().filter_map(Score::of).collect();
        let mut by_topic: BTreeMap<String, Vec<&Score>> = BTreeMap::new();
        scores.iter().for_each(|score| by_topic.entry(fold(score.topic)).or_default().push(score));
        let mut topics: Vec<_> =
            by_topic.values().map(|scores| TopicRecord::of(scores[0].topic, scores)).collect();
        topics.sort_by_key(|record| Reverse(record.verified));
        Ok(SelfModel { overall: TopicRecord::of("", &scores.iter().collect::<Vec<_>>()), topics })
    }
}

impl<'a> Score<'a> {
    fn of(Recorded { event, origin, .. }: &'a Recorded<Settled>) -> Option<Self> {
        let comparison = event.verification.as_ref()?.comparison;
        Some(Self { topic: &event.topic, comparison, confidence: event.confidence, origin: *origin })
    }
}

impl TopicRecord {
    fn of(topic: &str, scores: &[&Score]) -> Self {
        let mean =
            |values: Vec<f64>| (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64);
        let hit = |score: &Score| f64::from(score.comparison.is_match);
        let errors: Vec<Direction> =
            scores.iter().filter_map(|it| Some(it.comparison.error?.direction)).collect();
        let is_usual =
            |one: &Direction| errors.iter().filter(|it| *it == one).count() * 4 >= errors.len() * 3;
        Self {
            topic: topic.to_owned(),
            verified: scores.len(),
            right: scores.iter().filter(|score| score.comparison.is_match).count(),
            hit_rate: mean(scores.iter().map(|score| hit(score)).collect()),
            bias: errors.iter().copied().find(is_usual).filter(|_| errors.len() >= ERRORS_FOR_A_BIAS),
            overconfidence: mean(scores.iter().filter_map(|it| Some(it.confidence? - hit(it))).collect()),
            origin: scores.iter().map(|score| score.origin).fold(Origin::Agent, Origin::min),
        }
    }

    /// The bias and the misplaced confidence, where they are marked enough to act on.
    pub fn tendency(&self, language: Language) -> String {
        let bias = self.bias.map(|bias| say!(language, "usually {}", "通常{}", bias.wording(language)));
        let gap = self.overconfidence.filter(|gap| gap.abs() >= 0.2 && self.verified >= ERRORS_FOR_A_BIAS);
        let confidence = gap.map(|gap| match gap > 0.0 {
            true => say!(language, "overconfident", "过于自信"),
            false => say!(language, "underconfident", "信心不足"),
        });
        bias.into_iter().chain(confidence).collect::<Vec<_>>().join(language.pick(", ", "，"))
    }
}
