//! The ways of asking to be reminded, and where in them the time and the matter stand.

use ingrain_corrections::listed::{comparable, has_any, is_among};
use ingrain_text::fold;

use super::cursor::Cursor;
use super::day::Day;
use super::grammar::{length, when};
use super::request::{skip_courtesies, tidied};
use super::when::{Period, When};

const REMIND_ME: &str = "remind me|ping me|nudge me|don't let me forget|wake me up|wake me|\
    提醒一下我|提醒下我|提醒我一下|提醒我|提醒一下|叫醒我";
/// These also mean "call me by this name", so they need an hour.
const CALL_ME: &str = "叫我一下|叫我|喊我一下|喊我";
/// Each verb with what it sets. "Create a timer" asks for code.
const SETTINGS: [(&str, &str); 2] = [
    ("set me|set up|set|设置|设定|设|定|订", "reminder|alarm|timer|提醒|闹钟"),
    ("create|add|schedule|i need|i'd like|添加|加|创建|建", "reminder|提醒"),
];
/// After the verb, these show that the sentence is about reminding, and asks for none.
const NO_OPENING: &str = "的|了|过|是|们|翻译";
/// After a time, these make it another time, or none.
const QUALIFIES_TIME: &str = "初|上旬|中旬|下旬|前|之前|以前|到期|至|和|或|除|楼|线|:";
/// A time that opens with one of these is no part of the matter, as that of "book room 3 pm" may be.
const OPENS_TIME: &str = "at|around|in|on|over the|every|each|next|this|today|tonight|tomorrow|tmr|tmrw|\
    the day after|first thing|hourly|daily|nightly|weekly|monday|tuesday|wednesday|thursday|friday|saturday|sunday";
/// A time after one of these belongs to the thing to be done.
const BINDS_TIME: &str = "for|by|until|till|from|to|of|than|since|except|not|but|and|or|is|are|was|it's|starts|about|\
    the|a|my|last|black|good";
const OTHER_TIMES: &str = "every|each|before|after|when|if|unless|tomorrow|tonight|today|next";
/// With one of these, "remind me of" asks to be told now about something past.
const RECALLS: &str = "what|how|why|who|where|which|had|was|were|did|said|discussed|decided|agreed";

/// The matter, where one is named, and the time.
type Reading<'a> = (Option<&'a str>, When);

/// `cursor` stands in `statement` after its `leading` time. With no matter named, the statement is told back.
pub fn read<'a>(statement: &'a str, cursor: Cursor<'a>, leading: When) -> Option<(&'a str, When)> {
    let (matter, mut when) = asked_first(cursor, leading).or_else(|| asked_last(cursor.rest, leading))?;
    if when.clock.is_some() && is_waking(statement, matter, when) {
        when.period = when.period.or(Some(Period::Morning));
    }
    let is_whole = if matter.is_some() { !when.is_empty() } else { when.has_time_of_day() };
    is_whole.then_some((matter.unwrap_or(statement), when))
}

fn is_waking(statement: &str, matter: Option<&str>, when: When) -> bool {
    if let Some(mut matter) = matter.map(Cursor::new) {
        return matter.skip("wake up|get up|起床") && !matter.sees("-|the|my|our|to date|to speed");
    }
    // 明天六点叫我 means the morning, and 明天两点叫我 the afternoon.
    let may_be_dawn = when.day.is_some_and(|day| day != Day::FromToday(0))
        && when.clock.is_some_and(|clock| clock.hour >= 5);
    let statement = comparable(statement);
    has_any(&statement, "wake me|alarm|叫醒|闹钟") || (may_be_dawn && has_any(&statement, CALL_ME))
}

fn asked_first(mut cursor: Cursor<'_>, leading: When) -> Option<Reading<'_>> {
    let is_chinese = cursor.sees_han();
    // A mere "in the morning" also opens talk of names and of alarms.
    let has_hour = When { period: None, ..leading }.has_time_of_day();
    let is_report = cursor.rest.ends_with(['了', '的']) || cursor.rest.contains([',', '，']);
    let is_call = (has_hour && !is_report) || cursor.sees("叫我起床");
    let said = match cursor.skip(REMIND_ME) || (is_call && cursor.skip(CALL_ME)) {
        true => leading,
        false if has_hour || leading.is_empty() => leading.and(cursor.attempt(setting)?)?,
        false => return None,
    };
    if is_chinese { in_chinese(cursor, said) } else { in_english(cursor, said) }
}

/// "明天三点开会，提醒我一下".
fn asked_last(text: &str, leading: When) -> Option<Reading<'_>> {
    let (matter, last) = text.rsplit_once([',', '，']).filter(|_| leading.has_time_of_day())?;
    // The hour of 三点的飞机 is too late to be told, and 提前 asks for an earlier one.
    if Cursor::new(matter).sees("的") || matter.contains("提前") {
        return None;
    }
    let mut cursor = Cursor::new(last);
    skip_courtesies(&mut cursor);
    (cursor.skip(REMIND_ME) && tidied(cursor.rest).is_none()).then_some((Some(tidied(matter)?), leading))
}

/// "Set a timer for ten minutes", "定个七点的闹钟", with the time that stands in it.
fn setting(cursor: &mut Cursor) -> Option<When> {
    let time = |cursor: &mut Cursor| match when(cursor) {
        none if none.is_empty() => When { delay: length(cursor), ..none },
        time => time,
    };
    let things = cursor.pick(&SETTINGS)?;
    cursor.skip("an|a|一个|个");
    let before = time(cursor);
    cursor.skip("的");
    let is_timer = cursor.sees("timer");
    cursor.take(things)?;
    cursor.skip(",");
    let said = if cursor.skip("for") { before.and(time(cursor))? } else { before };
    // A timer's 1:30 is a length.
    (!is_timer || said.clock.is_none()).then_some(said)
}

fn in_english(mut cursor: Cursor<'_>, leading: When) -> Option<Reading<'_>> {
    let said = leading.and(when(&mut cursor))?;
    if tidied(cursor.rest).is_none() {
        return Some((None, said));
    }
    cursor.skip(",");
    // In "tonight about 7 to call", what follows "about" is the hour.
    let mut hour = cursor;
    if said.clock.is_none() && hour.skip("about") && hour.number().is_some() {
        return None;
    }
    let is_action = cursor.skip("to") || cursor.sees("not to");
    if !(is_action || cursor.skip("that|about|of|:|-") || cursor.sees("i|i'm|i've")) {
        return None;
    }
    let text = tidied(cursor.rest)?;
    // "Remind me about the call on Friday" may ask to be told now, and in "that we meet at 5" the hour is the meeting's.
    let is_ours = |time: &When| {
        let is_dated = time.day.and(time.clock).is_some() && !has_any(&comparable(text), RECALLS);
        is_action || (said.is_empty() && (time.delay.is_some() || is_dated))
    };
    let ending = trailing(text).filter(|_| !said.has_time_of_day());
    // Told at the usual hour of a day, "that I fly at 8am" would come too late.
    let is_early = |time: &When| time.clock.is_some_and(|clock| clock.is_exact && clock.hour < 12);
    if ending.is_some_and(|(_, time)| !is_ours(&time) && is_early(&time)) {
        return None;
    }
    Some(match ending.filter(|(_, time)| is_ours(time)) {
        Some((matter, time)) if said.is_empty() => (Some(matter), time),
        Some((_, time)) => (Some(text), said.and(time).unwrap_or(said)),
        None => (Some(text), said),
    })
}

/// The matter, and the time that ends `text` or comes just before its reason.
fn trailing(text: &str) -> Option<(&str, When)> {
    let (before, time, is_last) = text.match_indices(' ').find_map(|(at, _)| {
        let (before, after) = text.split_at(at);
        let mut cursor = Cursor::new(after);
        let opens = cursor.sees(OPENS_TIME);
        let time = when(&mut cursor);
        let is_time = !time.is_empty() && (opens || time.day.and(time.clock).is_some());
        (is_time && (cursor.is_at_end() || cursor.sees("about|because"))).then_some((
            before,
            time,
            cursor.is_at_end(),
        ))
    })?;
    let words = fold(before);
    let is_bound = words.split(' ').next_back().is_some_and(|word| is_among(word, BINDS_TIME))
        || words.split(' ').any(|word| is_among(word, OTHER_TIMES));
    Some((if is_last { tidied(before)? } else { text }, time)).filter(|_| !is_bound)
}

fn in_chinese(mut cursor: Cursor<'_>, leading: When) -> Option<Reading<'_>> {
    let mut said = leading;
    // 一点 is more often "a little" than one o'clock.
    if !leading.has_time_of_day() && !cursor.sees("一点") {
        said = cursor.attempt(|cursor| leading.and(when(cursor))).unwrap_or(leading);
    }
    if cursor.sees(NO_OPENING) || (said != leading && cursor.sees(QUALIFIES_TIME)) {
        return None;
    }
    let Some((matter, last)) = cursor.rest.rsplit_once([',', '，']).filter(|_| said.is_empty()) else {
        return Some((tidied(cursor.rest), said));
    };
    let mut last = Cursor::new(last);
    let time = when(&mut last);
    last.is_at_end().then_some((tidied(matter), time))
}
