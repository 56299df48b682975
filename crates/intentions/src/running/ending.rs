//! What follows from the way that a run ended.

use ingrain_agent::Announcement;
use ingrain_store::{Approval, Entry, State};
use ingrain_text::{Origin, preview, say};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{WHILE_HELD, asking, finish};
use crate::pool::Effects;
use crate::{Intention, Pool, Proof, Result, Status, Work, WorkItem, WorkResult};

const MINUTES_BEFORE_RETRY: [i64; 3] = [1, 5, 25];
pub(super) const MAX_ATTEMPTS: u32 = MINUTES_BEFORE_RETRY.len() as u32 + 1;
/// A schedule that keeps failing rests an hour for each run given up, up to this many.
const MAX_HOURS_OF_REST: u32 = 6;
const RESEARCH_ROUNDS: u32 = 3;
const BETWEEN_ROUNDS: SignedDuration = SignedDuration::from_hours(7 * 24);
const RESULT_CHARS: usize = 600;

pub(super) struct Finished {
    pub reply: String,
    pub evidence: Vec<Proof>,
    pub warnings: Vec<String>,
    /// The turn's place in the journal.
    pub event: i64,
}

pub(super) enum Ending {
    Finished(Finished),
    Approval(Box<Approval>),
    /// Trying again would end the same way.
    Unfinished(String),
    /// The model or the database failed, which may pass.
    Trouble(String),
    OverBudget {
        cause: String,
        until: Timestamp,
    },
    /// This process is stopping.
    Stopped,
}

/// The owner has been told that this agent's runs fail, and none has succeeded since.
#[derive(Serialize, Deserialize)]
struct Outage {}

impl State for Outage {
    const TOPIC: &'static str = "intention_outage";
}

/// The word by which the prompts let a model say nothing.
pub(super) fn has_no_news(reply: &str) -> bool {
    reply.trim_matches(|c: char| !c.is_alphanumeric()) == "NOTHING_NEW"
}

impl Pool {
    pub(super) async fn settle(&self, held: &Intention, ending: Ending, began: Timestamp) -> Result<()> {
        let (status, claim) = (held.status, held.run.claim.clone());
        let has_recovered = matches!(ending, Ending::Finished(_));
        let settled = self.change(held.id, Origin::Agent, move |it, effects| {
            let is_ours = it.status == status && it.run.claim == claim;
            Ok(is_ours.then(|| end(it, ending, began, effects)).flatten())
        });
        let outage = settled.await?.1;
        if outage.is_none() && !has_recovered {
            return Ok(());
        }
        let agent = self.agent.clone();
        let told = self.store.write(move |tx| {
            Box::pin(async move {
                let Some(text) = outage else { return tx.remove_state::<Outage>(&agent, "").await };
                if tx.state::<Outage>(&agent, "").await?.is_none() {
                    tx.put_state(&agent, "", &Outage {}).await?;
                    let notice = Announcement { text, is_timed: false };
                    tx.append(vec![Entry::new(&agent, Origin::Agent, &notice)]).await?;
                }
                Ok(())
            })
        });
        Ok(told.await?)
    }
}

/// Returns a notice that the owner is to get once for the whole outage.
fn end(it: &mut Intention, ending: Ending, began: Timestamp, effects: &mut Effects) -> Option<String> {
    let (language, title) = (effects.pool.language, effects.pool.title(it));
    match ending {
        Ending::Finished(finished) => deliver(it, finished, began, effects),
        Ending::Approval(approval) => await_approval(it, &approval, effects),
        Ending::Unfinished(cause) => {
            if it.is_awaited_by_owner() && it.run.approval.is_none() {
                effects.announce(
                    say!(language, "{title} was not finished: {cause}", "{title} 未能完成：{cause}"),
                    false,
                );
            }
            give_up(it, cause, effects);
        }
        Ending::Stopped => retry(it, effects.now, false),
        Ending::OverBudget { cause, until } => {
            retry(it, until, false);
            return it
                .is_awaited_by_owner()
                .then(|| say!(language, "{title} is put off: {cause}", "{title} 已推迟：{cause}"));
        }
        Ending::Trouble(cause) => return trouble(it, cause, effects),
    }
    None
}

fn retry(it: &mut Intention, at: Timestamp, counts: bool) {
    (it.status, it.run.claim, it.run.wake_at) = (Status::Open, None, Some(at));
    it.run.attempts = it.run.attempts.saturating_sub(u32::from(!counts));
}

fn trouble(it: &mut Intention, cause: String, effects: &mut Effects) -> Option<String> {
    if let Some(minutes) = MINUTES_BEFORE_RETRY.get(it.run.attempts.saturating_sub(1) as usize) {
        retry(it, effects.now + SignedDuration::from_mins(*minutes), true);
        it.result = Some(cause);
        return None;
    }
    let (language, title, id) = (effects.pool.language, effects.pool.title(it), it.id);
    let text = preview(&it.what.text, 80);
    let notice = say!(
        language,
        "{title} ({text}) failed {MAX_ATTEMPTS} times: {cause}",
        "{title}（{text}）失败了 {MAX_ATTEMPTS} 次：{cause}"
    );
    give_up(it, cause, effects);
    if it.status != Status::Failed || !it.is_awaited_by_owner() {
        return Some(say!(
            language,
            "{notice}\nSchedules go on, and /tasks shows which of them fail.",
            "{notice}\n定时任务会继续，可用 /tasks 查看哪些仍在失败。"
        ));
    }
    // Nothing will bring this one back, so it is told whatever else has been.
    effects.announce(
        say!(language, "{notice}\nTo try again: /tasks enable {id}", "{notice}\n重试：/tasks enable {id}"),
        false,
    );
    None
}

fn item(it: &Intention, result: WorkResult, effects: &Effects) -> WorkItem {
    let text = format!("{} · {}", effects.pool.title(it), preview(&it.what.text, 120));
    WorkItem { text, result, evidence: Vec::new(), learned: None }
}

fn give_up(it: &mut Intention, cause: String, effects: &mut Effects) {
    effects.record(Origin::Agent, &item(it, WorkResult::Failed { cause: cause.clone() }, effects));
    (it.result, it.run.misses) = (Some(cause), it.run.misses.saturating_add(1));
    let rest = SignedDuration::from_hours((it.run.misses - 1).min(MAX_HOURS_OF_REST).into());
    it.move_on(effects.now + rest, &effects.pool.zone, Status::Failed);
}

fn await_approval(it: &mut Intention, Approval { id, question, .. }: &Approval, effects: &mut Effects) {
    let title = effects.pool.title(it);
    let text = say!(
        effects.pool.language,
        "{title} waits for your approval: {question}\nAnswer with /allow {id} or /deny {id}.",
        "{title} 等待你批准：{question}\n请回复 /allow {id} 或 /deny {id}。"
    );
    effects.announce(text, it.is_awaited_by_owner());
    if it.repeats() {
        return finish(it, effects);
    }
    (it.status, it.run.claim, it.run.approval) = (Status::Waiting, None, Some(*id));
    it.run.wake_at = Some(effects.now + WHILE_HELD);
}

fn deliver(it: &mut Intention, finished: Finished, began: Timestamp, effects: &mut Effects) {
    let Finished { reply, evidence, warnings, event } = finished;
    it.run.misses = 0;
    if let Some(question) = asking::question_in(&reply, it, effects.now) {
        return asking::ask(it, question, event, effects);
    }
    let (is_research, has_news) = (matches!(it.what.work, Work::Research { .. }), !has_no_news(&reply));
    // A run that was asked for once is always answered.
    if it.is_awaited_by_owner() && it.run.approval.is_none() && (has_news || !(it.repeats() || is_research)) {
        let pool = &effects.pool;
        let heading = format!("{} · {}", pool.heading(it, began), preview(&it.what.text, 80));
        let body = if has_news { &reply } else { pool.language.pick("Nothing new.", "没有新情况。") };
        let text =
            [heading, body.to_owned()].into_iter().chain(warnings.clone()).collect::<Vec<_>>().join("\n");
        effects.announce(text, it.run.resumption.is_none());
    }
    it.result = has_news.then(|| preview(&reply, RESULT_CHARS));
    if has_news {
        let result = if warnings.is_empty() { WorkResult::Done } else { WorkResult::Unverified };
        let learned = it.result.clone().filter(|_| is_research);
        let origin = if is_research { Origin::Outside } else { Origin::Agent };
        effects.record(origin, &WorkItem { evidence, learned, ..item(it, result, effects) });
    }
    match it.what.work {
        Work::Research { rounds } if has_news && rounds + 1 < RESEARCH_ROUNDS && !it.repeats() => {
            it.what.work = Work::Research { rounds: rounds + 1 };
            it.open_for(Some(effects.now + BETWEEN_ROUNDS));
        }
        _ => finish(it, effects),
    }
}
