//! A background turn that cannot go on alone ends with a question, in the form that `asking.md` gives.

use ingrain_text::{non_blank, truncate};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::finish;
use crate::intention::Run;
use crate::pool::Effects;
use crate::{Choice, Intention, NewIntention, Question, Sequel, Source, Status, Work};

/// For one run, so that a task cannot go on asking for ever.
pub(super) const MAX_QUESTIONS: u32 = 3;
const MAX_OPTIONS: usize = 6;
const PART_CHARS: usize = 2000;
const USUAL_HOURS: f64 = 72.0;
const MAX_HOURS: f64 = 30.0 * 24.0;

#[derive(Deserialize)]
struct Asked {
    question: String,
    options: Option<Vec<Choice>>,
    reason: Option<String>,
    expected: Option<String>,
    hours: Option<f64>,
    fallback: Option<String>,
}

pub(super) fn question_in(reply: &str, task: &Intention, now: Timestamp) -> Option<Question> {
    if task.what.work != Work::Task || task.run.questions >= MAX_QUESTIONS {
        return None;
    }
    let (plan, block) = reply.rsplit_once("```ask")?;
    let asked: Asked = serde_json::from_str(block.trim_end().trim_end_matches('`')).ok()?;
    let part = |text: &str| non_blank(truncate(text, PART_CHARS));
    let hours = asked.hours.unwrap_or(USUAL_HOURS).clamp(1.0, MAX_HOURS);
    Some(Question {
        text: part(&asked.question)?,
        options: asked.options.into_iter().flatten().take(MAX_OPTIONS).collect(),
        plan: part(plan),
        reason: asked.reason.as_deref().and_then(part),
        expected: asked.expected.as_deref().and_then(part),
        deadline: Some(now + SignedDuration::from_mins((hours * 60.0) as i64)),
        fallback: asked.fallback.as_deref().and_then(part),
    })
}

/// A single task becomes the question. A schedule goes on, and leaves this run to a question of its own.
pub(super) fn ask(task: &mut Intention, question: Question, event: i64, effects: &mut Effects) {
    let run = Run {
        wake_at: question.deadline,
        conversation: task.run.conversation.take(),
        after_event: event,
        questions: task.run.questions + 1,
        ..Run::default()
    };
    let source = if task.what.source.is_owners() { Source::Owner } else { task.what.source };
    let asked =
        NewIntention::question(source, question.clone(), Sequel::GoOn { task: task.what.text.clone() });
    let asked =
        NewIntention { language: task.what.language, origin: task.what.origin.min(asked.origin), ..asked };
    if task.repeats() {
        effects.added.push((asked, run));
        return finish(task, effects);
    }
    effects.announce(effects.pool.wording(task.id, &question), false);
    (task.what, task.status, task.due_at, task.run) = (asked, Status::Waiting, question.deadline, run);
}
