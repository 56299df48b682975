use ingrain_intentions::{NewIntention, Work, read_request, read_time};
use ingrain_text::Language;
use jiff::ZonedDateTime;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() }
}

/// A Wednesday.
fn now() -> ZonedDateTime {
    "2030-03-06T10:00[Asia/Shanghai]".parse().unwrap()
}

fn read(message: &str) -> Option<NewIntention> {
    read_request(message, &now(), Language::En)
        .map(|read| read.unwrap_or_else(|error| panic!("{message}: {error}")))
}

fn summary(new: &NewIntention) -> String {
    let (schedule, now) = (new.schedule.as_ref().unwrap(), now());
    let first = now.time_zone().to_datetime(schedule.first(now.timestamp(), now.time_zone()).unwrap());
    let rhythm = schedule.rhythm(Language::En).map(|rhythm| format!(" {rhythm}")).unwrap_or_default();
    let kind = if new.work == Work::Task { "do" } else { "remind" };
    format!("{}{rhythm} {kind} {}", first.strftime("%m-%d %H:%M"), new.text)
}

#[test]
fn requests_are_read_with_their_exact_time() {
    let cases = "
        remind me in 20 minutes to stretch => 03-06 10:20 remind stretch
        Please remind me to call Dr. Wu in an hour and a half. => 03-06 11:30 remind call Dr. Wu
        REMIND ME AT 3 TO EAT => 03-06 15:00 remind EAT
        remind me at 8 to leave => 03-06 20:00 remind leave
        remind me at 8:15 a.m. to leave => 03-07 08:15 remind leave
        remind me tomorrow at 6 to wake up => 03-07 06:00 remind wake up
        Tomorrow morning, remind me that the bins go out => 03-07 09:00 remind the bins go out
        remind me tonight at 12 to sleep => 03-07 00:00 remind sleep
        remind me on Friday at noon about lunch => 03-08 12:00 remind lunch
        remind me next Friday at 17:30 to file => 03-15 17:30 remind file
        remind me to pay rent on April 1st at 10am => 04-01 10:00 remind pay rent
        remind me tomorrow to book the table for 7pm => 03-07 09:00 remind book the table for 7pm
        remind me tomorrow to call Ann at 5pm => 03-07 17:00 remind call Ann at 5pm
        remind me in 2 days at half past 4 to vote => 03-08 16:30 remind vote
        remind me on 2030-05-01 at 14:00 to fly => 05-01 14:00 remind fly
        remind me to drink water every 90 minutes => 03-06 11:30 every 90 min remind drink water
        remind me every Monday and Thursday at 7pm to run => 03-07 19:00 every Monday, Thursday at 19:00 remind run
        remind me every 2 weeks on Monday at 9 to invoice => 03-11 09:00 every 14 days at 09:00 remind invoice
        remind me every month on the 31st to save => 03-31 09:00 on the last day of every month at 09:00 remind save
        remind me next week to renew it => 03-11 09:00 remind renew it
        remind me next week on Tuesday at 3 to call => 03-12 15:00 remind call
        remind me to call on Tuesday next week => 03-12 09:00 remind call
        Remind me to call mum this weekend => 03-09 09:00 remind call mum
        remind me next weekend to rest => 03-16 09:00 remind rest
        remind me next month to cancel => 04-01 09:00 remind cancel
        remind me to cancel on the 5th of next month => 04-05 09:00 remind cancel
        remind me in twenty-five minutes to leave => 03-06 10:25 remind leave
        remind me in a couple of hours to move => 03-06 12:00 remind move
        Can you please remind me at 5 to call Ann? => 03-06 17:00 remind call Ann
        你能明天三点提醒我开会吗？ => 03-07 15:00 remind 开会
        工作日早上七点半叫我起床 => 03-07 07:30 every weekday at 07:30 remind 起床
        下周提醒我续签 => 03-11 09:00 remind 续签
        提醒我下周周三交报告 => 03-13 09:00 remind 交报告
        周末上午十点提醒我买菜 => 03-09 10:00 remind 买菜
        下个月5号提醒我交费 => 04-05 09:00 remind 交费
        下个月底提醒我报销 => 04-30 09:00 remind 报销
        every weekday at 8 summarise my inbox => 03-07 08:00 every weekday at 08:00 do summarise my inbox
        In 2 hours, check whether the site is up => 03-06 12:00 do check whether the site is up
        明天三点提醒我和老王开会 => 03-07 15:00 remind 和老王开会
        每周五下午三点提醒我写周报 => 03-08 15:00 every Friday at 15:00 remind 写周报
        ２０分钟后提醒我：关火。 => 03-06 10:20 remind 关火
        请在一个半小时后提醒我取快递 => 03-06 11:30 remind 取快递
        提醒我明天早上八点半开会 => 03-07 08:30 remind 开会
        明天提醒我下午三点一起吃饭 => 03-07 15:00 remind 一起吃饭
        今晚提醒我明天带伞 => 03-06 20:00 remind 明天带伞
        明天六点叫我起床 => 03-07 06:00 remind 起床
        下周一十点零五提醒我交表 => 03-11 10:05 remind 交表
        三月十五号晚上9点提醒我还信用卡 => 03-15 21:00 remind 还信用卡
        每周一三五晚上七点提醒我跑步 => 03-06 19:00 every Monday, Wednesday, Friday at 19:00 remind 跑步
        每周一三点提醒我开会 => 03-11 15:00 every Monday at 15:00 remind 开会
        每周一到周五早上8点帮我整理新闻 => 03-07 08:00 every weekday at 08:00 do 整理新闻
        每月1号提醒我交房租 => 04-01 09:00 on day 1 of every month at 09:00 remind 交房租
        每隔两小时提醒我喝水 => 03-06 12:00 every 2 hours remind 喝水
        每晚十点总结今天的笔记 => 03-06 22:00 every day at 22:00 do 总结今天的笔记";
    assert_read(cases);
}

/// The phrasings are model-written.
#[test]
fn everyday_ways_of_asking_for_a_reminder_are_read() {
    assert_read(include_str!("reminders.txt"));
}

/// Each line is a message, ` => ` and its summary.
fn assert_read(cases: &str) {
    let wrong: Vec<String> = cases
        .trim()
        .lines()
        .map(|case| case.trim().split_once(" => ").unwrap())
        .map(|(message, expected)| (message, expected, read(message).as_ref().map(summary)))
        .filter(|(_, expected, found)| found.as_deref() != Some(*expected))
        .map(|(message, _, found)| format!("{message} => {found:?}"))
        .collect();
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn questions_quotations_and_talk_of_time_set_nothing() {
    let messages = [
        "Can you remind me what is on at 5?",
        "Can you at 5 check the oven?",
        "remind me at 5 to call Ann?",
        "Remind me how closures work",
        "Remind me what we decided on Friday",
        "Remind me about the meeting on Friday",
        "remind me to call Ann",
        "\"remind me in 20 minutes to stretch\"",
        "> remind me in 20 minutes to stretch",
        "Translate: remind me in 20 minutes to stretch",
        "She said remind me tomorrow to pay",
        "Don't remind me tomorrow to pay",
        "remind me at 3pm EST to join",
        "remind me to water the plants every day except on Sunday",
        "remind me to leave ten minutes before the train at 5pm",
        "remind me to book a table for tomorrow",
        "Remind me at 5 to call Bob. And explain monads",
        "remind me at 5 to call\nthe rest of this pasted page",
        "Every day at 8 I check my mail",
        "Every Monday review meetings run long",
        "Write a cron job that runs every day at 8",
        "This morning, summarise the notes",
        "能提醒我明天有什么安排吗",
        "提醒我下周的会议",
        "周五提醒我们组的人交周报",
        "每天早上总结是个好习惯",
        "三点总结一下这篇文章",
        "每周汇报怎么写",
        "每日总结模板",
        "明天三点提醒我开会好不好",
        "“每周五下午三点提醒我写周报”",
        "他让我明天三点提醒他",
        "提醒我明天的会议",
        "提醒我一点注意事项",
        "提醒我三点：先备份，再升级，后验证",
        "每天八点检查邮件很烦",
        "明天叫我小王",
        "下午三点叫我去开会的",
        "Create a 5 minute timer",
        "Create a reminder app in 2 days",
        "Set a timer for 5 minutes in JavaScript",
        "remind me tomorrow",
        "Remind me that the shop shuts at 5",
        "ping me in 10 minutes if the build fails",
        "remind me to look for deals on Black Friday",
        "提醒一下，明天下午三点停电",
        "提醒我在3号楼开会",
        "设置提醒的方法",
        "明天三点开会，他会提醒我",
    ];
    assert_set_nothing(&messages);
}

fn assert_set_nothing(messages: &[&str]) {
    let fired: Vec<_> =
        messages.iter().filter(|it| read_request(it, &now(), Language::En).is_some()).collect();
    assert!(fired.is_empty(), "{fired:?}");
}

#[test]
fn only_the_owners_waking_moves_an_hour_to_the_morning() {
    assert_read(
        "remind me at 5 to get up-to-date figures => 03-06 17:00 remind get up-to-date figures
        Remind me at 3 to wake up the baby => 03-06 15:00 remind wake up the baby
        明天6点叫我 => 03-07 06:00 remind 明天6点叫我
        明天两点叫我 => 03-07 14:00 remind 明天两点叫我",
    );
}

#[test]
fn names_recollections_and_talk_of_alarms_set_nothing() {
    assert_set_nothing(&[
        "下午叫我小王就行",
        "每天早上叫我老板",
        "今天下午三点叫我去面试，好紧张",
        "每天早上设置闹钟很麻烦",
        "明天早上定闹钟也没用",
        "Remind me about the meeting I had on Monday at 3pm",
        "Remind me of what we decided on Friday at 10am",
    ]);
}

#[test]
fn a_time_that_is_not_the_reminders_is_left_to_the_model() {
    assert_set_nothing(&[
        "Set a timer for 1:30",
        "Remind me tomorrow I have the dentist at 8am",
        "Remind me this evening about 7 to call Mum",
        "明天三点开会，提前半小时，提醒我一下",
        "明天下午三点的飞机，记得提醒我",
        "今晚设个闹钟",
    ]);
}

#[test]
fn this_weekend_never_means_the_next() {
    let first = |now: &str| {
        let now: ZonedDateTime = now.parse().unwrap();
        let schedule = read_time("this weekend", &now, Language::En).ok()?;
        Some(schedule.first(now.timestamp(), now.time_zone())?.to_string())
    };
    assert_eq!(first("2030-03-09T12:00[UTC]").unwrap(), "2030-03-10T09:00:00Z");
    assert_eq!(first("2030-03-10T12:00[UTC]"), None);
}

#[test]
fn a_time_that_cannot_be_kept_is_refused_with_its_cause() {
    for (time, cause) in [
        ("today at 9am", "has passed"),
        ("2020-01-01T00:00:00Z", "has passed"),
        ("February 30", "no such time"),
        ("at 25:00", "no such time"),
        ("every 0 minutes", "no such time"),
        ("99999 years", "no such time"),
        ("* * * * * *", "more than once a minute"),
        ("61 * * * *", "cron pattern"),
        ("whenever", "write a time such as"),
        ("", "write a time such as"),
    ] {
        let error = read_time(time, &now(), Language::En).unwrap_err().to_string();
        assert!(error.contains(cause), "{time}: {error}");
    }
}

#[test]
fn a_time_alone_may_be_a_length_iso_or_cron() {
    for time in
        ["4h", "in 4 hours", "2030-03-06T14:00", "2030-03-06 14:00", "2030-03-06T06:00:00Z", "0 14 * * *"]
    {
        let first =
            read_time(time, &now(), Language::En).unwrap().first(now().timestamp(), now().time_zone());
        assert_eq!(first.unwrap().to_string(), "2030-03-06T06:00:00Z", "{time}");
    }
}

fn pieces() -> impl Strategy<Value = String> {
    let words = "remind me|to|every|in|at|on|0|7|24|31|99999|:30|pm|minutes|days|years|friday|next|week|month|weekend|feb|tomorrow|night|and|,|\
        提醒我|下|底|每|周|五|十|点|半|后|月|号|晚上|到|İ|㍿|\u{feff}|x";
    let word = proptest::sample::select(words.split('|').collect::<Vec<_>>());
    proptest::collection::vec(word, 0..7).prop_map(|words| words.join(" "))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, ..seeded() })]

    #[test]
    fn whatever_is_read_lies_ahead_and_nothing_panics(time in pieces(), noise in "\\PC{0,20}") {
        let now = now();
        read_time(&noise, &now, Language::En).ok();
        for message in [format!("remind me {time} to go"), format!("{time}提醒我{noise}")] {
            if let Some(Ok(new)) = read_request(&message, &now, Language::En) {
                let first = new.schedule.unwrap().first(now.timestamp(), now.time_zone());
                prop_assert!(first.is_none_or(|first| first > now.timestamp()) && !new.text.is_empty());
            }
            for doubtful in [format!("{message}?"), format!("“{message}”")] {
                prop_assert!(read_request(&doubtful, &now, Language::En).is_none());
            }
        }
    }

    #[test]
    fn both_languages_agree(day in 0..7_usize, hour in 1..12, minute in 0..60) {
        let english = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"][day];
        let chinese = ["日", "一", "二", "三", "四", "五", "六"][day];
        let one = read(&format!("remind me every {english} at {hour}:{minute:02}pm to go")).unwrap();
        let other = read(&format!("每周{chinese}下午{hour}点{minute}分提醒我go")).unwrap();
        prop_assert_eq!(one, other);
    }
}
