//! Answers whose process ended before their turn did. A call that had not started is run, and one
//! that had is never run again. Either way the owner is told.

use std::time::Duration;

use ingrain_agent::{Announcement, Held, Outcome, TurnRecord};
use ingrain_memory::Said;
use ingrain_model::{Message, ToolCall};
use ingrain_store::{Approval, ApprovalStatus, Entry, Resumption};
use ingrain_text::{Language, Origin, preview, say};
use tokio_util::sync::CancellationToken;

use super::{LEASE, held_by, is_outage, lease_name};
use crate::{Service, ServiceError};

const BETWEEN_LOOKS: Duration = Duration::from_secs(5);
const RESULT_CHARS: usize = 600;

impl Service {
    /// Runs until `stop`. No commit tells of a lease that has run out, so it looks by the clock.
    pub(crate) async fn watch_for_orphaned_answers(&self, stop: CancellationToken) {
        while !stop.is_cancelled() {
            // A terminal drops its background work at each message, which must not cut a call short.
            let (service, cancel) = (self.clone(), stop.clone());
            let round = tokio::spawn(async move { service.finish_orphaned_answers(&cancel).await });
            if let Ok(Err(error)) = round.await {
                tracing::warn!("an answered approval must wait: {error}");
            }
            stop.run_until_cancelled(tokio::time::sleep(BETWEEN_LOOKS)).await;
        }
    }

    /// Carries through each answer that no living process is acting on.
    pub async fn finish_orphaned_answers(&self, cancel: &CancellationToken) -> Result<(), ServiceError> {
        let open = self.store().states::<Resumption>("").await?;
        let ids = open.iter().filter_map(|(key, _)| key.parse().ok());
        let finishing = ids.map(|id| Box::pin(self.finish_if_orphaned(id, cancel)));
        futures::future::join_all(finishing).await.into_iter().collect()
    }

    async fn finish_if_orphaned(&self, id: i64, cancel: &CancellationToken) -> Result<(), ServiceError> {
        let (store, name, language) = (self.store(), lease_name(id), self.language());
        if store.is_leased(&name).await? {
            return Ok(());
        }
        let lease = store.queue_for(&name, LEASE).await?;
        let Some(Resumption { started }) = store.state("", &id.to_string()).await? else { return Ok(()) };
        let approval = store.approval(id).await?;
        let (outcome, mut entries) = match started {
            Some(started) => self.cut_short(&approval, started).await?,
            None => match self.go_on(&approval, cancel).await {
                Ok(Some(words)) => (words, Vec::new()),
                Ok(None) => return Ok(()),
                Err(error) if is_outage(&error) => return Err(error),
                Err(error) => {
                    (say!(language, "Its turn failed: {error}", "这一轮未能完成：{error}"), Vec::new())
                }
            },
        };
        let question = &approval.question;
        let text = say!(
            language,
            "I was interrupted after you answered approval {id}: {question}\n\n{outcome}",
            "你答复第 {id} 项审批后，我被中断了：{question}\n\n{outcome}"
        );
        entries.push(Entry::new(&approval.agent, Origin::Agent, &Announcement { text, is_timed: true }));
        Ok(self.end_resumption(id, &lease, entries).await?)
    }

    /// All that the turn says, or `None` if this process is stopping too.
    async fn go_on(
        &self,
        approval: &Approval,
        cancel: &CancellationToken,
    ) -> Result<Option<String>, ServiceError> {
        let (agent, request) = self.continuation(approval).await?;
        let report = agent.turn(&request, &|_| {}, cancel).await?;
        let notices = report.notices.iter().map(|notice| notice.text.as_str());
        let words: Vec<&str> = [report.reply.as_str()].into_iter().chain(notices).collect();
        Ok((report.record.outcome != Outcome::Cancelled).then(|| words.join("\n").trim().to_owned()))
    }

    /// What the journal shows after the event `started`, and the turn's record if it lacks one.
    async fn cut_short(
        &self,
        approval: &Approval,
        started: i64,
    ) -> Result<(String, Vec<Entry>), ServiceError> {
        let Held { turn, calls, .. } = held_by(approval)?;
        let events = || self.store().events().subject(&turn);
        let said = events().after(started).fetch::<Said>().await?;
        let messages: Vec<Message> = said.into_iter().map(|said| said.event.message).collect();
        let allowed = calls.first().filter(|_| approval.status == ApprovalStatus::Allowed);
        let outcome = account(allowed, &messages, self.language());
        let earlier = match events().newest_first().limit(1).fetch::<TurnRecord>().await?.pop() {
            Some(record) if record.id > started => return Ok((outcome, Vec::new())),
            record => record.map(|record| record.event).unwrap_or_default(),
        };
        // A task that waits for this approval goes by the record.
        let TurnRecord { model, channel, speaker, project, .. } = earlier;
        let ended = Outcome::Incomplete { cause: "Ingrain was interrupted".to_owned() };
        let record = TurnRecord { outcome: ended, model, channel, speaker, project, ..TurnRecord::default() };
        let entry = Entry::new(&approval.agent, Origin::Agent, &record).subject(&turn);
        Ok((outcome, vec![entry.conversation(approval.conversation.as_deref().unwrap_or_default())]))
    }
}

/// `messages` are those that the turn added once the call had been started, or refused.
fn account(allowed: Option<&ToolCall>, messages: &[Message], language: Language) -> String {
    // After a refusal, the first result is that of the next call.
    let is_allowed = |id: &str| allowed.is_some_and(|call| call.id == id);
    let result =
        messages.first().filter(|it| matches!(it, Message::Tool { call_id, .. } if is_allowed(call_id)));
    let reply = messages.last().filter(|it| matches!(it, Message::Assistant { .. }) && it.calls().is_empty());
    match (result, reply) {
        (None, _) if allowed.is_some() => say!(
            language,
            "The call had started, and may or may not have taken effect. I have not run it again; please check.",
            "该调用已经开始，可能已生效，也可能没有。我没有重新执行，请你核实。"
        ),
        (_, Some(reply)) => reply.text().to_owned(),
        (None, None) => say!(language, "The call was not run.", "该调用没有执行。"),
        (Some(result), None) => say!(
            language,
            "The call ran, but I did not finish what was to follow. Its result: {}",
            "该调用已执行，但后续步骤没有完成。其结果：{}",
            preview(result.text(), RESULT_CHARS)
        ),
    }
}
