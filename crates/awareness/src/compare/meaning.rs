//! Free text, by meaning.

use ingrain_agent::Agent;
use ingrain_model::{Call, Message, Priority, Request};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::stance::Stance;
use super::{Comparison, Measured, Method, Question, answer};

/// The share of a prediction's terms that an outcome must have, and the likeness that stands in for it.
const SAME_TERMS: f64 = 0.75;
const SAME_MEANING: f32 = 0.75;

#[derive(Deserialize, JsonSchema)]
struct Judgement {
    came_true: bool,
}

impl Question<'_> {
    pub(crate) async fn settle(&self, agent: &Agent, priority: Priority) -> Comparison {
        if let Some(comparison) = self.by_code() {
            return comparison;
        }
        if let Some(is_match) = self.by_model(agent, priority).await {
            return Comparison::by(Method::Model, is_match);
        }
        let embeddings = &agent.foundation.embeddings;
        let stances = [self.claim().0, self.actual].map(Stance::of);
        let (predicted, actual) = stances[0].swap_to(&stances[1]).unwrap_or((self.claim().0, self.actual));
        let (predicted, actual) = (embeddings.query(predicted).await, embeddings.query(actual).await);
        self.by_words(predicted.vector.zip(actual.vector).map(|(one, other)| one.cosine(&other)))
    }

    /// None from a model that is small, or fails: the comparison's method then says that none judged.
    async fn by_model(&self, agent: &Agent, priority: Priority) -> Option<bool> {
        let (gateway, model) = (&agent.foundation.gateway, agent.light_model().await.ok()?);
        if gateway.info(&model).ok()?.small {
            return None;
        }
        let case = json!({"context": self.context, "predicted": self.predicted, "actual": self.actual});
        let request = Request {
            system: include_str!("../../prompts/judge.md").to_owned(),
            messages: vec![Message::user(case.to_string())],
            priority,
            ..Request::default()
        };
        let call = Call { agent: agent.name.as_str(), model: &model, purpose: "verification" };
        Some(gateway.structured::<Judgement>(call, request).await.ok()?.came_true)
    }

    /// The best guess without a model. `likeness` is the cosine between the two texts or, where they
    /// differ in one word alone, between those words.
    pub fn by_words(&self, likeness: Option<f32>) -> Comparison {
        let is_alike = likeness.is_some_and(|cosine| cosine >= SAME_MEANING);
        if let Some(Measured { comparison, around: [predicted, actual] }) = self.measured() {
            let is_of_the_same = predicted.beyond(self.context).share_in(&actual) > 0.0
                || actual.is_within(&Stance::of(self.context))
                || is_alike;
            return Comparison { is_match: comparison.is_match && is_of_the_same, ..comparison };
        }
        let (claim, is_affirmed) = self.claim();
        let (predicted, actual) = (Stance::of(claim), Stance::of(self.actual));
        let gist = predicted.beyond(self.context);
        let shares_words = (gist.share_in(&actual) >= SAME_TERMS && predicted.swap_to(&actual).is_none())
            || (gist.share_in(&actual) > 0.0 && actual.beyond(self.context).is_within(&predicted));
        let is_of_the_same = !predicted.differs_in_detail(&actual) && (shares_words || is_alike);
        let agrees = predicted.agrees(&predicted.counterpart_in(self.actual));
        Comparison::by(Method::Words, (is_of_the_same && agrees) == is_affirmed)
    }

    /// What was said to come about, or not to: a yes or a no speaks of its context.
    fn claim(&self) -> (&str, bool) {
        answer(self.predicted).map_or((self.predicted, true), |is_yes| (self.context, is_yes))
    }
}
