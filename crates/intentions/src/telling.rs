//! Intentions in the owner's words: receipts and lists.

use ingrain_text::{preview, say};
use jiff::Timestamp;

use crate::schedule::weekday_name;
use crate::{Added, Intention, Pool, Status, Work};

const QUOTED_CHARS: usize = 200;

impl Pool {
    /// With its weekday and zone, so that a misread time is plain to see.
    pub fn exact(&self, at: Timestamp) -> String {
        let at = at.to_zoned_datetime(self.zone.clone());
        let weekday = usize::from(at.weekday().to_sunday_zero_offset().unsigned_abs());
        let weekday = weekday_name(weekday, self.language);
        let (date, time) = (at.date(), at.strftime("%H:%M (%:Q)"));
        say!(self.language, "{weekday} {date} {time}", "{date} {weekday} {time}")
    }

    fn kind(&self, intention: &Intention) -> &'static str {
        let (english, chinese) = match intention.what.work {
            Work::Reminder => ("Reminder", "提醒"),
            Work::FollowUp { .. } => ("Follow-up", "跟进"),
            Work::Question { .. } => ("Question", "提问"),
            Work::Research { .. } => ("Research", "研究"),
            Work::Task | Work::Briefing | Work::Curiosity => ("Task", "任务"),
        };
        self.language.pick(english, chinese)
    }

    /// "Reminder #3".
    pub(crate) fn title(&self, intention: &Intention) -> String {
        format!("{} #{}", self.kind(intention), intention.id)
    }

    /// Its rhythm and its next time, as far as it has them.
    fn timing(&self, intention: &Intention) -> Option<String> {
        let rhythm = intention.what.schedule.as_ref().and_then(|schedule| schedule.rhythm(self.language));
        match (rhythm, intention.due_at.map(|at| self.exact(at))) {
            (Some(rhythm), Some(next)) => {
                Some(say!(self.language, "{rhythm}, next on {next}", "{rhythm}，下次：{next}"))
            }
            (rhythm, next) => rhythm.or(next),
        }
    }

    /// All that matters of it, on one line.
    pub fn line(&self, intention: &Intention) -> String {
        let status =
            (intention.status != Status::Open).then(|| intention.status.name(self.language).to_owned());
        let trouble = intention.result.as_deref().filter(|_| {
            intention.status == Status::Failed || intention.run.misses > 0 || intention.run.attempts > 0
        });
        let parts = [
            Some(self.title(intention)),
            status,
            intention.need().map(str::to_owned),
            Some(preview(&intention.what.text, QUOTED_CHARS)),
            self.timing(intention),
            trouble.map(|cause| preview(cause, QUOTED_CHARS)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    pub fn lines(&self, intentions: &[Intention]) -> String {
        if intentions.is_empty() {
            return say!(
                self.language,
                "No tasks or reminders. To set one, say “remind me in 20 minutes to stretch”.",
                "没有任务或提醒。可以这样设置：“20 分钟后提醒我活动一下”。"
            );
        }
        intentions.iter().map(|intention| self.line(intention)).collect::<Vec<_>>().join("\n")
    }

    /// [`Self::line`], or the whole of a question that waits, and then how it last ended.
    pub fn story(&self, intention: &Intention) -> String {
        match &intention.what.work {
            Work::Question { question, .. } if intention.status == Status::Waiting => {
                self.wording(intention.id, question)
            }
            _ => {
                let answer = intention
                    .answer
                    .iter()
                    .map(|it| say!(self.language, "Your answer: {it}", "你的回复：{it}"));
                let lines = [self.line(intention)].into_iter().chain(answer).chain(intention.result.clone());
                lines.collect::<Vec<_>>().join("\n")
            }
        }
    }

    pub fn receipt(&self, Added { intention, is_new }: &Added) -> String {
        let (language, id, line) = (self.language, intention.id, self.line(intention));
        let opening = if *is_new {
            language.pick("Set: ", "已设置：")
        } else {
            language.pick("Already set: ", "早已设置：")
        };
        say!(
            language,
            "{opening}{line}\nTo cancel: /tasks cancel {id}",
            "{opening}{line}\n取消：/tasks cancel {id}"
        )
    }

    /// For an owner at a terminal, whose process may be gone by the time.
    pub fn what_it_takes(&self) -> &'static str {
        self.language.pick(
            "It is on time only while `ingrain serve` or a chat is running.",
            "只有 `ingrain serve` 或聊天在运行时才会准时执行。",
        )
    }

    /// What became of the owner's answer.
    pub fn thanks(&self, answered: &Intention) -> String {
        let (language, id, answer) =
            (self.language, answered.id, answered.answer.as_deref().unwrap_or_default());
        let answer = preview(answer, QUOTED_CHARS);
        match (answered.status, &answered.run.resumption) {
            (Status::Open, Some(_)) => {
                say!(
                    language,
                    "I am going on with #{id} from your answer: {answer}",
                    "将按你的回复继续 #{id}：{answer}"
                )
            }
            (Status::Open, None) => self.receipt(&Added { intention: answered.clone(), is_new: true }),
            (Status::Cancelled, _) => say!(language, "#{id} is dropped.", "#{id} 已作罢。"),
            _ => {
                say!(language, "Your answer to #{id} is kept: {answer}", "已记下你对 #{id} 的回复：{answer}")
            }
        }
    }
}
