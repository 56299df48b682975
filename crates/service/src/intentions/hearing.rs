//! The owner's messages that the runtime answers itself: a request with a time, and `#ID answer`.

use std::sync::Arc;

use async_trait::async_trait;
use ingrain_agent::{Agent, AgentError, Extension, Moment, RequestError};
use ingrain_identity::AgentName;
use ingrain_intentions::{Pool, Status, Work, may_be_request, read_request};
use ingrain_store::Snapshot;
use ingrain_text::say;
use ingrain_tools::Tool;

use super::command::numbered;
use super::tool::ScheduleTool;
use crate::Service;

struct Hearing(Arc<dyn Tool>);

impl Service {
    pub(crate) fn intentions_extension(&self, _: &AgentName) -> Option<Arc<dyn Extension>> {
        Some(Arc::new(Hearing(Arc::new(ScheduleTool::new(self)))))
    }
}

#[async_trait]
impl Extension for Hearing {
    async fn tools(&self, _: &Agent, _: &Snapshot, small_model: bool) -> (Vec<Arc<dyn Tool>>, Vec<String>) {
        ((!small_model).then(|| self.0.clone()).into_iter().collect(), Vec::new())
    }

    async fn hear(&self, moment: Moment<'_>) -> Result<Option<String>, AgentError> {
        if answer_in(moment.message).is_none() && !may_be_request(moment.message) {
            return Ok(None);
        }
        Ok(match Box::pin(reply_to(moment)).await {
            Ok(reply) => reply,
            Err(RequestError::Agent(error)) => return Err(error),
            Err(RequestError::Unknown(_)) => None,
            Err(refusal) => {
                Some(say!(moment.language, "Nothing was set: {refusal}.", "未作设置：{refusal}。"))
            }
        })
    }
}

fn answer_in(message: &str) -> Option<(i64, &str)> {
    Some(message.trim_start()).filter(|text| text.starts_with(['#', '＃'])).and_then(numbered)
}

async fn reply_to(
    Moment { agent, message, language, channel, small_model, opens_conversation, .. }: Moment<'_>,
) -> Result<Option<String>, RequestError> {
    let pool = Pool::of(agent).await.in_language(language);
    if let Some((id, words)) = answer_in(message) {
        // "#12 is fixed" may be about anything, unless question 12 is waiting.
        let asked = pool.get(id).await?;
        if asked.status != Status::Waiting || !matches!(asked.what.work, Work::Question { .. }) {
            return Ok(None);
        }
        return Ok(Some(pool.thanks(&super::answer(agent, &pool, id, words).await?)));
    }
    let Some(new) = read_request(message, &pool.local_now(), language) else { return Ok(None) };
    let new = new?;
    // "Remind me at five" is its own text. What it is about may have been said before, which a model can read.
    if may_be_request(&new.text) && !opens_conversation && !small_model {
        return Ok(None);
    }
    let receipt = pool.receipt(&pool.add(new).await?);
    Ok(Some(if channel == "terminal" { format!("{receipt}\n{}", pool.what_it_takes()) } else { receipt }))
}
