//! The owner's messages that the runtime answers itself: a request with a time, and `#ID answer`.

use std::sync::Arc;

use async_trait::async_trait;
use ingrain_agent::{Agent, AgentError, Extension, Moment};
use ingrain_identity::AgentName;
use ingrain_intentions::{IntentionError, Pool, Status, Work, may_be_request, read_request};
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
        Ok(match Box::pin(reply_to(moment)).await {
            Ok(reply) => reply,
            Err(IntentionError::Agent(error)) => return Err(error),
            Err(IntentionError::Unknown(_)) => None,
            Err(refusal) => {
                Some(say!(moment.language, "Nothing was set: {refusal}.", "未作设置：{refusal}。"))
            }
        })
    }
}

async fn reply_to(
    Moment { agent, message, language, channel, .. }: Moment<'_>,
) -> Result<Option<String>, IntentionError> {
    let answer = Some(message.trim_start()).filter(|text| text.starts_with(['#', '＃'])).and_then(numbered);
    if answer.is_none() && !may_be_request(message) {
        return Ok(None);
    }
    let pool = Pool::of(agent).await.in_language(language);
    if let Some((id, words)) = answer {
        // "#12 is fixed" may be about anything, unless question 12 is waiting.
        let asked = pool.get(id).await?;
        if asked.status != Status::Waiting || !matches!(asked.what.work, Work::Question { .. }) {
            return Ok(None);
        }
        return Ok(Some(pool.thanks(&super::answer(agent, &pool, id, words).await?)));
    }
    let Some(new) = read_request(message, &pool.local_now(), language) else { return Ok(None) };
    let receipt = pool.receipt(&pool.add(new?).await?);
    Ok(Some(if channel == "terminal" { format!("{receipt}\n{}", pool.what_it_takes()) } else { receipt }))
}
