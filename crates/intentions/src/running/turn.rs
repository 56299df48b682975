//! Claiming a run, holding it while its turn goes on, and reading from the journal how it ended.

use std::time::Duration;

use ingrain_agent::{AgentError, NoticeKind, Outcome, TurnRecord};
use ingrain_memory::{Note, Said};
use ingrain_model::ModelError;
use ingrain_store::{ApprovalStatus, Recorded, new_id};
use ingrain_text::{Origin, fill, preview, say};
use jiff::SignedDuration;
use tokio_util::sync::CancellationToken;

use super::Runner;
use super::asking::MAX_QUESTIONS;
use super::ending::{Ending, Finished, MAX_ATTEMPTS, has_no_news};
use crate::{Errand, Intention, Proof, Result, Status, Work, carry_out, proofs_of};

const TASK: &str = include_str!("../../prompts/task.md");
const RESEARCH: &str = include_str!("../../prompts/research.md");
const TRACKING: &str = include_str!("../../prompts/tracking.md");
const ASKING: &str = include_str!("../../prompts/asking.md");

/// How long a run stays blocked after its process was killed.
const CLAIM: SignedDuration = SignedDuration::from_secs(60);
const BETWEEN_RENEWALS: Duration = Duration::from_secs(5);
const NOTE_CHARS: usize = 2000;

impl Runner<'_> {
    pub(super) async fn run(&self, seen: &Intention, cancel: &CancellationToken) -> Result<()> {
        let claim = self.pool.step(seen, |it, effects| {
            (it.status, it.run.claim) = (Status::Running, Some(new_id("run")));
            (it.run.wake_at, it.run.attempts) = (Some(effects.now + CLAIM), it.run.attempts + 1);
            it.run.conversation.get_or_insert_with(|| new_id("task"));
        });
        let Some(claimed) = claim.await? else { return Ok(()) };
        let (began, cancel) = (self.pool.store.now(), cancel.child_token());
        let mut attempt = std::pin::pin!(self.attempt(&claimed, &cancel));
        let ending = tokio::select! {
            ending = &mut attempt => ending,
            () = self.hold(&claimed) => {
                cancel.cancel();
                attempt.await
            }
        };
        let ending = ending.unwrap_or_else(|error| Ending::Trouble(error.to_string()));
        self.pool.settle(&claimed, ending, began).await
    }

    /// Renews the claim, and returns once it is lost: the owner cancelled, or another process took over.
    async fn hold(&self, claimed: &Intention) {
        loop {
            tokio::time::sleep(BETWEEN_RENEWALS).await;
            let claim = claimed.run.claim.clone();
            let renewed = self.pool.change(claimed.id, Origin::Agent, move |it, effects| {
                Ok((it.run.claim == claim).then(|| it.run.wake_at = Some(effects.now + CLAIM)))
            });
            if let Ok((_, None)) = renewed.await {
                return;
            }
        }
    }

    async fn attempt(&self, claimed: &Intention, cancel: &CancellationToken) -> Result<Ending> {
        // A process may have died between the end of the turn and the telling.
        if let Some(turn) = self.latest_turn(claimed).await?
            && !matches!(turn.event.outcome, Outcome::Failed { .. } | Outcome::Cancelled)
        {
            return self.ending_of(claimed, turn, Vec::new()).await;
        }
        if claimed.run.attempts > MAX_ATTEMPTS {
            let cause = self
                .pool
                .language
                .pick("Ingrain was stopped in every attempt", "每次尝试时 Ingrain 都被中止");
            return Ok(Ending::Trouble(cause.to_owned()));
        }
        let errand = Errand {
            prompt: &self.prompt(claimed).await?,
            conversation: claimed.run.conversation.as_deref(),
            holds_outside_text: claimed.what.origin < Origin::Agent,
        };
        let report = match carry_out(self.agent, errand, cancel).await {
            Err(AgentError::Model(ModelError::OverBudget(cause))) => return Ok(self.until_tomorrow(cause)),
            report => report?,
        };
        let warnings = report.notices.into_iter().filter(|notice| notice.kind == NoticeKind::Warning);
        match self.latest_turn(claimed).await? {
            Some(turn) => self.ending_of(claimed, turn, warnings.map(|notice| notice.text).collect()).await,
            None => Ok(Ending::Stopped),
        }
    }

    /// The cap is counted in the configured zone, which need not be the agent's own.
    fn until_tomorrow(&self, cause: String) -> Ending {
        let zone = self.agent.settings.timezone.clone().unwrap_or_else(jiff::tz::TimeZone::system);
        let tomorrow =
            self.pool.store.now().to_zoned_datetime(zone).tomorrow().and_then(|day| day.start_of_day());
        match tomorrow {
            Ok(midnight) => Ending::OverBudget { cause, until: midnight.timestamp() },
            Err(_) => Ending::Trouble(cause),
        }
    }

    async fn prompt(&self, intention: &Intention) -> Result<String> {
        let model = self.agent.persona().await?.model.clone();
        let is_small = self.agent.foundation.gateway.info(&model)?.small;
        let text = &intention.what.text;
        let task = match (&intention.what.work, &intention.run.resumption) {
            (Work::Research { rounds: 0 }, _) => return Ok(fill(RESEARCH, &[("topic", text)])),
            (Work::Research { .. }, _) => return Ok(fill(TRACKING, &[("topic", text)])),
            (_, Some(resumption)) => resumption.clone(),
            // A small model answers the framing in place of the task.
            _ if is_small => text.clone(),
            _ => fill(TASK, &[("task", text)]),
        };
        let may_ask = !is_small && intention.run.questions < MAX_QUESTIONS;
        Ok(if may_ask { format!("{task}\n\n{}", ASKING.trim_end()) } else { task })
    }

    fn events(&self, intention: &Intention) -> ingrain_store::Events {
        let conversation = intention.run.conversation.as_deref().unwrap_or_default();
        let events = self.pool.store.events().agent(&self.pool.agent).conversation(conversation);
        events.after(intention.run.after_event).newest_first().limit(1)
    }

    async fn latest_turn(&self, intention: &Intention) -> Result<Option<Recorded<TurnRecord>>> {
        Ok(self.events(intention).fetch().await?.pop())
    }

    async fn ending_of(
        &self,
        it: &Intention,
        turn: Recorded<TurnRecord>,
        warnings: Vec<String>,
    ) -> Result<Ending> {
        match turn.event.outcome {
            Outcome::Completed => {}
            Outcome::Waiting { approval } => {
                return Ok(Ending::Approval(Box::new(self.pool.store.approval(approval).await?)));
            }
            Outcome::Incomplete { cause } => return Ok(Ending::Unfinished(cause)),
            Outcome::Failed { cause } => return Ok(Ending::Trouble(cause)),
            Outcome::Cancelled | Outcome::HandedBack => return Ok(Ending::Stopped),
        }
        let said = self.events(it).fetch::<Said>().await?.pop();
        let reply = said.map(|said| said.event.message.text().trim().to_owned()).unwrap_or_default();
        let mut evidence = proofs_of(self.agent, &turn.conversation.unwrap_or_default()).await?;
        if matches!(it.what.work, Work::Research { .. }) && !has_no_news(&reply) {
            let is_source = |proof: &Proof| matches!(proof, Proof::Receipt(call) if !["recall", "remember", "list_files"].iter().any(|tool| call.starts_with(tool)));
            if !evidence.iter().any(is_source) {
                return Ok(Ending::Unfinished(say!(
                    self.pool.language,
                    "no source was read, so no note was kept; `[search]` in config.toml lets the agent find some",
                    "没有读到任何资料，因此未保存笔记；在 config.toml 中设置 `[search]` 后即可搜索"
                )));
            }
            evidence.extend(self.keep_note(it, &reply, &turn.subject.unwrap_or_default()).await?);
        }
        Ok(Ending::Finished(Finished { reply, evidence, warnings, event: turn.id }))
    }

    /// Returns the file that took the note, unless memory is off or knew it all.
    async fn keep_note(&self, research: &Intention, note: &str, turn: &str) -> Result<Vec<Proof>> {
        if !self.agent.settings.memory {
            return Ok(Vec::new());
        }
        let text = format!("{} — {}", preview(&research.what.text, 200), preview(note, NOTE_CHARS));
        let note = Note { text: &text, owners_words: None, origin: Origin::Outside, turn, project: None };
        let Some(operation) = self.agent.memory.note(note).await?.operation else { return Ok(Vec::new()) };
        let paths = self.agent.files.operation(operation).await?.paths;
        Ok(paths
            .iter()
            .map(|path| Proof::File(self.agent.settings.folder.join(path).display().to_string()))
            .collect())
    }

    /// The owner's decision continues the turn, and they read its reply there; this only closes the books.
    pub(super) async fn check_approval(&self, seen: &Intention) -> Result<()> {
        let turn = self.latest_turn(seen).await?;
        let (Some(turn), Some(approval)) = (turn, seen.run.approval) else {
            return self.pool.put_off(seen).await;
        };
        if matches!(turn.event.outcome, Outcome::Waiting { .. }) {
            return self.pool.put_off(seen).await;
        }
        let ending = match self.pool.store.approval(approval).await?.status {
            ApprovalStatus::Denied => {
                Ending::Unfinished(say!(self.pool.language, "you denied it", "你拒绝了该操作"))
            }
            _ => self.ending_of(seen, turn, Vec::new()).await?,
        };
        self.pool.settle(seen, ending, self.pool.store.now()).await
    }
}
