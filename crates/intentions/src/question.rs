//! Asking the owner: to choose a direction, to do what only a person can, or to accept an offer.

use ingrain_agent::RequestError;
use ingrain_corrections::listed::is_among;
use ingrain_text::{Origin, fill, fold, non_blank, preview, say};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::pool::{Effects, MAX_TEXT_CHARS};
use crate::{Intention, NewIntention, Pool, Result, Schedule, Source, Status, Work};

const ANSWERED: &str = include_str!("../prompts/answered.md");
const UNANSWERED: &str = include_str!("../prompts/unanswered.md");
const YES: &str = "a|1|y|yes|yes please|ok|okay|sure|please do|好|好的|好啊|是|是的|要|可以|行|需要";
const NO: &str = "b|2|n|no|no thanks|nope|skip|不|不用|不用了|不要|不需要|否|跳过|算了";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Question {
    /// What is asked, or what the owner is asked to do.
    pub text: String,
    pub options: Vec<Choice>,
    pub plan: Option<String>,
    pub reason: Option<String>,
    /// The result that is needed from the owner.
    pub expected: Option<String>,
    pub deadline: Option<Timestamp>,
    /// What the agent does if the deadline passes. Without one, the question expires.
    pub fallback: Option<String>,
}

impl Question {
    pub fn new(text: &str) -> Self {
        Self { text: text.trim().to_owned(), ..Self::default() }
    }

    /// The option that a letter or a number stands for; any other answer as it is.
    fn spelled_out(&self, answer: &str) -> String {
        let short = bare(answer);
        let mut named = self.options.iter().zip('a'..='z').zip(1..);
        let chosen = named.find(|((_, letter), number): &(_, u8)| {
            short == letter.to_string() || short == number.to_string()
        });
        chosen.map_or(answer, |((choice, _), _)| &choice.label).to_owned()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice {
    pub label: String,
    pub merit: String,
}

/// What follows from the owner's answer, beyond its being kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "then", rename_all = "snake_case")]
pub enum Sequel {
    Nothing,
    /// The agent goes on with this task in the background.
    GoOn {
        task: String,
    },
    /// The answer becomes this field of the owner's profile.
    Profile {
        field: String,
    },
    /// A yes schedules this task.
    Offer {
        task: String,
        schedule: Schedule,
    },
}

fn bare(answer: &str) -> String {
    fold(answer).trim_matches(|c: char| !c.is_alphanumeric()).replace(',', "")
}

impl NewIntention {
    /// Adding it tells the owner, and it then waits for [`Pool::answer`].
    pub fn question(source: Source, question: Question, sequel: Sequel) -> Self {
        let base = Self::new(source, &question.text);
        Self {
            schedule: question.deadline.map(|at| Schedule::Once { at }),
            work: Work::Question { question: Box::new(question), sequel },
            alone: false,
            origin: Origin::Agent,
            ..base
        }
    }
}

impl Intention {
    /// Turns a question into the task that waited for it.
    fn go_on(&mut self, task: String, resumption: String, now: Timestamp) {
        (self.what.text, self.what.work, self.what.alone) = (task, Work::Task, true);
        self.what.schedule = Some(Schedule::Once { at: now });
        (self.status, self.due_at) = (Status::Open, Some(now));
        (self.run.wake_at, self.run.resumption) = (Some(now), Some(resumption));
    }

    pub(crate) fn pass_deadline(&mut self, effects: &mut Effects) {
        let Work::Question { question, sequel } = self.what.work.clone() else { return };
        let (Some(fallback), Sequel::GoOn { task }) = (&question.fallback, sequel) else {
            return self.close(Status::Expired);
        };
        let id = self.id;
        let text = say!(
            effects.pool.language,
            "#{id} had no answer by its deadline, so I am falling back: {fallback}",
            "#{id} 到期仍未收到回复，改用备选方案：{fallback}"
        );
        effects.announce(text, false);
        let words =
            fill(UNANSWERED, &[("task", &task), ("question", &question.text), ("fallback", fallback)]);
        self.go_on(task, words, effects.now);
    }
}

impl Pool {
    /// Takes the owner's answer, once. A profile field is for the caller to write: see [`Self::field_given`].
    pub async fn answer(&self, id: i64, answer: &str) -> Result<Intention> {
        let language = self.language;
        let invalid = move |english: &str, chinese: &str| {
            RequestError::Invalid(format!("#{id}{}", language.pick(english, chinese)))
        };
        let answer = non_blank(answer).filter(|answer| answer.chars().count() <= MAX_TEXT_CHARS);
        let answer = answer.ok_or_else(|| {
            invalid(" needs an answer of 1 to 8000 characters", " 的回复应为 1 到 8000 个字符")
        })?;
        self.get(id).await?;
        let answered = self.change(id, Origin::Owner, move |it, effects| {
            let (question, sequel) = match it.what.work.clone() {
                Work::Question { question, sequel } if it.status == Status::Waiting => (question, sequel),
                Work::Question { .. } => return Err(effects.pool.already(it)),
                _ if it.answer.is_some() => return Err(effects.pool.already(it)),
                _ => return Err(invalid(" is not a question", " 不是一个提问")),
            };
            let full = question.spelled_out(&answer);
            match sequel {
                Sequel::GoOn { task } => {
                    let words =
                        fill(ANSWERED, &[("task", &task), ("question", &question.text), ("answer", &full)]);
                    it.go_on(task, words, effects.now);
                }
                Sequel::Offer { task, schedule } if is_among(&bare(&answer), YES) => {
                    let due = schedule.first(effects.now, &effects.pool.zone);
                    let accepted = NewIntention::scheduled(Work::Task, &task, schedule);
                    it.what = NewIntention { language: it.what.language, ..accepted };
                    it.open_for(due);
                }
                Sequel::Offer { .. } | Sequel::Profile { .. } if is_among(&bare(&answer), NO) => {
                    it.close(Status::Cancelled);
                }
                Sequel::Offer { .. } => return Err(invalid(" takes yes or no", " 请回复“好”或“不用”")),
                Sequel::Nothing | Sequel::Profile { .. } => it.close(Status::Done),
            }
            it.answer = Some(full);
            Ok(())
        });
        Ok(answered.await?.0)
    }

    /// The profile field that an answer fills, and its value.
    pub fn field_given(intention: &Intention) -> Option<(&str, &str)> {
        match &intention.what.work {
            Work::Question { sequel: Sequel::Profile { field }, .. } if intention.status == Status::Done => {
                Some((field, intention.answer.as_deref()?))
            }
            _ => None,
        }
    }

    /// The whole question, as the owner reads it.
    pub(crate) fn wording(&self, id: i64, question: &Question) -> String {
        let language = self.language;
        let mut lines = vec![say!(language, "Question #{id}: {}", "提问 #{id}：{}", question.text)];
        for (Choice { label, merit }, letter) in question.options.iter().zip('A'..='Z') {
            let colon = if merit.is_empty() { "" } else { language.pick(": ", "：") };
            lines.push(format!("{letter}. {}{colon}{}", preview(label, 200), preview(merit, 400)));
        }
        let details = [
            ("Plan: ", "计划：", question.plan.clone()),
            ("Why: ", "原因：", question.reason.clone()),
            ("What I need: ", "需要的结果：", question.expected.clone()),
            ("By: ", "截止：", question.deadline.map(|at| self.exact(at))),
            ("Otherwise: ", "否则：", question.fallback.clone()),
        ];
        for (english, chinese, detail) in details {
            lines.extend(detail.map(|detail| format!("{}{detail}", language.pick(english, chinese))));
        }
        lines.push(say!(language, "To answer, start a message with #{id}", "回复时请以 #{id} 开头"));
        lines.join("\n")
    }
}
