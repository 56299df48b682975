use ingrain_store::Event;
use ingrain_text::{Language, Origin};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::{Question, Schedule, Sequel};

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Owner,
    /// The owner's too, and it repeats.
    Schedule,
    FollowUp,
    Need,
    Curiosity,
}

impl Source {
    pub fn is_owners(self) -> bool {
        self <= Self::Schedule
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[schema(as = IntentionPriority)]
pub enum Priority {
    Low,
    #[default]
    Normal,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Running,
    /// For the owner's answer or approval.
    Waiting,
    Paused,
    Done,
    Failed,
    Cancelled,
    Expired,
}

impl Status {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Cancelled | Self::Expired)
    }

    pub fn name(self, language: Language) -> &'static str {
        match self {
            Self::Open => language.pick("open", "待办"),
            Self::Running => language.pick("running", "进行中"),
            Self::Waiting => language.pick("waiting", "等你回复"),
            Self::Paused => language.pick("paused", "已暂停"),
            Self::Done => language.pick("done", "已完成"),
            Self::Failed => language.pick("failed", "已失败"),
            Self::Cancelled => language.pick("cancelled", "已取消"),
            Self::Expired => language.pick("expired", "已过期"),
        }
    }
}

/// What happens when an intention falls due.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Work {
    /// Its text is told to the owner.
    Reminder,
    /// Its text is carried out in a background turn.
    Task,
    FollowUp {
        need: String,
        /// It has cost its need.
        is_charged: bool,
    },
    Question {
        question: Box<Question>,
        sequel: Sequel,
    },
    Research {
        /// How often the topic has been looked into.
        rounds: u32,
    },
    /// The runtime's own, like the next, and never listed.
    Briefing,
    Curiosity,
}

impl Work {
    pub(crate) fn is_routine(&self) -> bool {
        matches!(self, Self::Briefing | Self::Curiosity)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewIntention {
    pub text: String,
    #[serde(flatten)]
    pub work: Work,
    pub source: Source,
    pub priority: Priority,
    /// Whether the agent can do it without a person. If not, its time brings a reminder.
    pub alone: bool,
    /// Without one it stays in the pool until somebody closes it.
    pub schedule: Option<Schedule>,
    /// Whose words the text is.
    pub origin: Origin,
    /// Of what the owner reads about it. The agent's, when absent.
    pub language: Option<Language>,
    /// Adding the same key again adds nothing, even after the first has been closed.
    pub key: Option<String>,
    pub starts_paused: bool,
}

impl NewIntention {
    /// A task of normal priority that the agent can do alone, with no time.
    pub fn new(source: Source, text: &str) -> Self {
        Self {
            text: text.trim().to_owned(),
            work: Work::Task,
            source,
            priority: Priority::Normal,
            alone: true,
            schedule: None,
            origin: if source.is_owners() { Origin::Owner } else { Origin::Agent },
            language: None,
            key: None,
            starts_paused: false,
        }
    }

    /// Looks into `topic` from `at`, keeps a note as outside text, and then tracks it.
    pub fn research(source: Source, topic: &str, at: Timestamp) -> Self {
        let (work, schedule) = (Work::Research { rounds: 0 }, Some(Schedule::Once { at }));
        Self { work, schedule, priority: Priority::Low, ..Self::new(source, topic) }
    }

    /// The owner's reminder or task, for a time.
    pub fn scheduled(work: Work, text: &str, schedule: Schedule) -> Self {
        let source = if schedule.repeats() { Source::Schedule } else { Source::Owner };
        Self { work, schedule: Some(schedule), ..Self::new(source, text) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Intention {
    pub id: i64,
    /// `open`, `running`, `waiting`, `paused`, `done`, `failed`, `cancelled` or `expired`.
    #[schema(value_type = String)]
    pub status: Status,
    /// `text`, `kind`, `source`, `priority`, `alone` and `schedule`.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    pub what: NewIntention,
    #[schema(value_type = String)]
    pub created_at: Timestamp,
    /// The time of its next run, or of the one in hand; for a question, the deadline.
    #[schema(value_type = Option<String>)]
    pub due_at: Option<Timestamp>,
    /// How its latest run ended, or why it was closed.
    pub result: Option<String>,
    /// The owner's, to a question.
    pub answer: Option<String>,
    #[schema(value_type = Object)]
    pub(crate) run: Run,
}

/// The runtime's notes on carrying an intention out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Run {
    /// When the runtime must next look at it. While it runs, when its runner counts as dead.
    pub wake_at: Option<Timestamp>,
    /// Names the attempt in hand, so that one which was taken over changes nothing.
    pub claim: Option<String>,
    pub attempts: u32,
    /// Runs in a row that were given up.
    pub misses: u32,
    /// All attempts at one run share it, and so see which calls have been made.
    pub conversation: Option<String>,
    /// Turns up to this event belong to the time before a question.
    pub after_event: i64,
    /// What to tell the model in place of the task, when it goes on after a question.
    pub resumption: Option<String>,
    pub questions: u32,
    /// The approval that the owner has been told of.
    pub approval: Option<i64>,
}

impl Intention {
    pub fn is_due(&self, now: Timestamp) -> bool {
        self.status == Status::Open && self.due_at.is_some_and(|due| due <= now)
    }

    /// The need that a follow-up belongs to.
    pub fn need(&self) -> Option<&str> {
        if let Work::FollowUp { need, .. } = &self.what.work { Some(need) } else { None }
    }

    pub(crate) fn close(&mut self, status: Status) {
        (self.status, self.due_at) = (status, None);
        // The owner's answer still holds if this is enabled again.
        self.run = Run { resumption: self.run.resumption.take(), ..Run::default() };
    }

    pub(crate) fn open_for(&mut self, due: Option<Timestamp>) {
        (self.status, self.due_at) = (Status::Open, due);
        let wake_at = if self.may_expire() { self.expiry() } else { due };
        self.run = Run {
            wake_at,
            misses: self.run.misses,
            resumption: self.run.resumption.take(),
            ..Run::default()
        };
    }

    /// Ends the run in hand: a schedule goes on to its first time past `after`, and all else closes.
    pub(crate) fn move_on(&mut self, after: Timestamp, zone: &TimeZone, otherwise: Status) {
        let repeating = self.what.schedule.as_ref().filter(|schedule| schedule.repeats());
        match repeating.and_then(|schedule| schedule.next_after(after, zone)) {
            Some(next) => self.open_for(Some(next)),
            None => self.close(otherwise),
        }
    }

    /// They set it, or gave the answer that it goes on from.
    pub(crate) fn is_awaited_by_owner(&self) -> bool {
        self.what.source.is_owners() || self.answer.is_some()
    }

    pub(crate) fn repeats(&self) -> bool {
        self.what.schedule.as_ref().is_some_and(Schedule::repeats)
    }

    /// Whether its next step is a background turn.
    pub fn needs_model(&self) -> bool {
        let is_work = matches!(self.what.work, Work::Task | Work::Research { .. });
        is_work && self.what.alone && self.status != Status::Waiting
    }

    /// The owner's come first, then the more urgent, then the earlier.
    pub(crate) fn precedence(&self) -> impl Ord + use<> {
        let due = self.due_at.unwrap_or(Timestamp::MAX);
        (!self.what.source.is_owners(), std::cmp::Reverse(self.what.priority), due, self.id)
    }
}

/// An intention was added, or its status changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IntentionChanged {
    pub intention: i64,
    pub status: Status,
    pub text: String,
}

impl Event for IntentionChanged {
    const KIND: &'static str = "intention";
}
