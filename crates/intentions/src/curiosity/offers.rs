//! Offers to prepare ahead: for a request that keeps coming at one time, and for a deadline.

use std::collections::BTreeSet;

use ingrain_text::{fold, preview, say, truncate};
use jiff::{SignedDuration, Timestamp};

use super::asks::Ask;
use crate::wording::day_named;
use crate::{Choice, NewIntention, Pool, Question, Schedule, Sequel, Source};

const DAYS_THAT_MAKE_A_HABIT: usize = 3;
const SPREAD_MINUTES: i32 = 150;
const MINUTES_AHEAD: i32 = 15;
const DAYS_OF_NOTICE: i64 = 3;
const OFFER_STANDS: SignedDuration = SignedDuration::from_hours(3 * 24);
const DEADLINE_WORDS: [&str; 8] =
    ["deadline", "is due", "are due", "due on", "due by", "截止", "前交", "前提交"];

impl Pool {
    fn offer(&self, text: &str, task: String, schedule: Schedule) -> NewIntention {
        let option = |english, chinese| Choice {
            label: self.language.pick::<&str>(english, chinese).to_owned(),
            merit: String::new(),
        };
        let question = Question {
            options: vec![option("Yes", "好"), option("No", "不用")],
            deadline: Some(self.store.now() + OFFER_STANDS),
            ..Question::new(text)
        };
        NewIntention::question(Source::Curiosity, question, Sequel::Offer { task, schedule })
    }

    /// `asks` are one request, oldest first.
    pub(super) fn offer_for_habit(&self, asks: &[&Ask]) -> Option<NewIntention> {
        let times: Vec<_> = asks.iter().map(|ask| self.zone.to_datetime(ask.at)).collect();
        let days = times.iter().map(|time| time.date()).collect::<BTreeSet<_>>().len();
        let minutes = || times.iter().map(|time| i32::from(time.hour()) * 60 + i32::from(time.minute()));
        let (earliest, latest) = (minutes().min()?, minutes().max()?);
        if days < DAYS_THAT_MAKE_A_HABIT || latest - earliest > SPREAD_MINUTES {
            return None;
        }
        let weekdays: BTreeSet<i8> =
            times.iter().map(|time| time.weekday().to_sunday_zero_offset()).collect();
        let on = match weekdays.first() {
            Some(only) if weekdays.len() == 1 => only.to_string(),
            _ if weekdays.contains(&0) || weekdays.contains(&6) => "*".to_owned(),
            _ => "1-5".to_owned(),
        };
        let ready = (earliest - MINUTES_AHEAD).max(0) / 5 * 5;
        let schedule = Schedule::cron(&format!("{} {} * * {on}", ready % 60, ready / 60), None).ok()?;
        let (task, rhythm) = (asks.last()?.text.clone(), schedule.rhythm(self.language)?);
        let text = say!(
            self.language,
            "You have asked “{}” on {days} days, at about the same time. Shall I have it ready {rhythm}?",
            "你有 {days} 天在差不多的时间问过“{}”。要不要我{rhythm} 提前准备好？",
            preview(&task, 200)
        );
        Some(self.offer(&text, task, schedule))
    }

    /// If the owner's `words`, said `at` that time, name a deadline that is now near.
    pub(super) fn offer_for_deadline(&self, words: &str, at: Timestamp) -> Option<NewIntention> {
        let (words, now) = (truncate(words, 300), self.store.now());
        let folded = fold(words);
        if !DEADLINE_WORDS.iter().any(|word| folded.contains(word)) || words.contains(['?', '？']) {
            return None;
        }
        let day = day_named(words, &at.to_zoned_datetime(self.zone.clone()))?;
        let days_left = day.duration_since(self.zone.to_datetime(now).date()).as_hours() / 24;
        let (language, words) = (self.language, preview(words, 300));
        let text = say!(
            language,
            "A deadline is coming on {day}: “{words}” Shall I prepare for it?",
            "{day} 有一项截止日期：“{words}”要不要我提前准备？"
        );
        let task = say!(
            language,
            "Prepare for the deadline on {day}: “{words}” Gather what is known, list what is left, and draft what you can.",
            "为 {day} 的截止日期做准备：“{words}”汇总已知信息，列出剩余事项，能起草的先起草。"
        );
        let offer = self.offer(&text, task, Schedule::Once { at: now });
        (1..=DAYS_OF_NOTICE)
            .contains(&days_left)
            .then(|| NewIntention { key: Some(format!("deadline:{day}")), ..offer })
    }
}
