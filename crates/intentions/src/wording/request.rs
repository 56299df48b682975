//! Messages that unmistakably set a reminder or a task. Any doubt leaves the message to the model.

use ingrain_text::{fold, is_han};

use super::cursor::Cursor;
use super::grammar::when;
use super::when::{Period, When};
use crate::Work;

const MAX_BYTES: usize = 1500;
const COURTESIES: &str = "please|pls|hey|okay|ok|also|and|,|记得";
const FAVOURS: &str = "请你|请|麻烦你|麻烦|帮我|替我|给我|为我";
const QUESTION_ENDS: [&str; 8] = ["?", "吗", "嗎", "呢", "么", "好不好", "行不行", "没有"];
const QUESTION_WORDS: [&str; 9] =
    ["是不是", "能不能", "可不可以", "什么", "怎么", "如何", "为何", "哪些", "几点"];
/// "Can you remind me …?" is no question.
const POLITE_OPENINGS: &str = "can you|could you|would you|will you|你能不能|你可以|你能|能不能|能否|可以|能";
/// A word that qualifies the time, or shows that the sentence is about reminding and asks for none.
const NO_OPENING: &str = "的|了|过|是|们|初|上旬|中旬|下旬|前|之前|以前|左右|到期|至|和|或|除|翻译|:";
/// A time after one of these belongs to the thing to be done.
const BINDS_TIME: &str =
    "for|by|until|till|from|to|of|than|since|except|not|but|and|or|is|are|was|it's|starts|about";
const OTHER_TIMES: &str = "every|each|before|after|when|if|unless|tomorrow|tonight|today|next";
const TITLES: &str = "dr|mr|mrs|ms|prof|st";
/// These cannot be read as nouns.
const PLAIN_VERBS: &str = "summarise|summarize|fetch|tell me|give me|send me|show me|let me know|告诉我";
/// These are nouns in 每日总结 and 每周汇报.
const VERBS_OR_NOUNS: &str = "总结|汇总|汇报";
const VERBS: &str = "check|write|draft|read|review|search|look up|look at|look for|find|run|list|update|prepare|\
    compile|generate|create|make|back up|clean up|tidy|translate|report|download|collect|scan";
const OBJECTS: &str =
    "the|my|our|a|an|all|any|me|whether|if|that|for|what|which|today's|yesterday's|this|new";
const CHINESE_VERBS: &str =
    "检查|查|看|搜|整理|写|生成|发|备份|清理|翻译|下载|收集|准备|列|更新|运行|统计|推荐|播报|找|读";

pub struct Request {
    pub work: Work,
    pub text: String,
    pub when: When,
}

fn is_among(word: &str, words: &str) -> bool {
    let word = fold(word);
    words.split('|').any(|known| known == word)
}

/// The message without its final stop, if it is one sentence and asks nothing.
fn statement(message: &str) -> Option<&str> {
    let text = Some(message.trim_start_matches('\u{feff}').trim()).filter(|text| text.len() <= MAX_BYTES)?;
    let text = text.trim_end_matches(['.', '。', '!', '！', '~', '～', ' ']);
    let words: Vec<&str> = text.split(' ').collect();
    let ends_sentence = |word: &&str| {
        word.strip_suffix(['.', '!']).is_some_and(|word| !word.contains('.') && !is_among(word, TITLES))
    };
    let is_doubtful = text.contains(['\n', '\r', '。', '！', '？'])
        || words.iter().any(|word| word.ends_with('?') || ends_sentence(word))
        || QUESTION_ENDS.iter().any(|end| text.ends_with(end))
        || QUESTION_WORDS.iter().any(|word| text.contains(word));
    (!is_doubtful).then_some(text)
}

/// Whether one of them makes a Chinese sentence a request.
fn skip_courtesies(cursor: &mut Cursor) -> bool {
    let mut is_asked = false;
    loop {
        if cursor.skip(FAVOURS) {
            is_asked = true;
        } else if !cursor.skip(COURTESIES) {
            return is_asked;
        }
    }
}

fn tidied(text: &str) -> Option<&str> {
    let marks = [' ', ',', '，', ':', '：'];
    let thanks = [", please", " please", ", thanks", ", thank you", "谢谢", "吧", "哦"];
    let text =
        thanks.iter().fold(text.trim_matches(marks), |text, end| text.strip_suffix(end).unwrap_or(text));
    Some(text.trim_matches(marks)).filter(|text| text.contains(char::is_alphanumeric))
}

pub fn read(message: &str) -> Option<Request> {
    let mut polite = Cursor::new(message);
    skip_courtesies(&mut polite);
    if polite.skip(POLITE_OPENINGS) {
        let plea = polite.rest.trim_end().trim_end_matches(['?', '？', '吗', '嗎']);
        return read_order(plea).filter(|request| request.work == Work::Reminder);
    }
    read_order(message)
}

fn read_order(message: &str) -> Option<Request> {
    let mut cursor = Cursor::new(statement(message)?);
    let is_asked = skip_courtesies(&mut cursor);
    let leading = when(&mut cursor);
    let is_asked = skip_courtesies(&mut cursor) || is_asked;
    let (work, (text, mut when)) = if cursor.skip("remind me|set a reminder for|set a reminder") {
        (Work::Reminder, english_reminder(cursor, leading)?)
    } else if cursor.skip("提醒一下我|提醒下我|提醒我一下|提醒我")
        || (cursor.sees("叫我起床") && cursor.skip("叫我"))
    {
        (Work::Reminder, chinese_reminder(cursor, leading)?)
    } else {
        (Work::Task, (task(cursor, leading, is_asked)?, leading))
    };
    if when.clock.is_some() && Cursor::new(text).sees("wake up|get up|起床") {
        when.period = when.period.or(Some(Period::Morning));
    }
    Some(Request { work, text: text.to_owned(), when })
}

fn english_reminder<'a>(mut cursor: Cursor<'a>, leading: When) -> Option<(&'a str, When)> {
    let said = leading.and(when(&mut cursor))?;
    cursor.skip(",");
    // "Remind me about the call on Friday" may ask to be told now.
    let is_action = cursor.skip("to") || cursor.sees("not to");
    if !is_action && (said.is_empty() || !cursor.skip("that|about|of|:")) {
        return None;
    }
    let text = tidied(cursor.rest)?;
    match trailing(text).filter(|_| is_action && !said.has_time_of_day()) {
        Some((before, time)) if said.is_empty() => Some((before, time)),
        Some((_, time)) => Some((text, said.and(time).unwrap_or(said))),
        None => Some((text, said)).filter(|_| !said.is_empty()),
    }
}

/// The words before the time with which `text` ends, and that time.
fn trailing(text: &str) -> Option<(&str, When)> {
    let (before, time) = text.match_indices(' ').find_map(|(at, _)| {
        let (before, after) = text.split_at(at);
        let mut cursor = Cursor::new(after);
        // In "book room 3 pm" or "watch the daily", a time has no word to open it.
        let opens =
            cursor.sees("at|in|on|over the|every|each|next|this|today|tonight|tomorrow|the day after");
        let time = when(&mut cursor);
        (opens && cursor.is_at_end()).then_some((before, time))
    })?;
    let is_bound = before.split(' ').next_back().is_some_and(|word| is_among(word, BINDS_TIME))
        || before.split(' ').any(|word| is_among(word, OTHER_TIMES));
    Some((tidied(before)?, time)).filter(|_| !is_bound)
}

fn chinese_reminder<'a>(mut cursor: Cursor<'a>, leading: When) -> Option<(&'a str, When)> {
    let mut said = leading;
    // 一点 is more often "a little" than one o'clock.
    if !leading.has_time_of_day() && !cursor.sees("一点") {
        said = cursor.attempt(|cursor| leading.and(when(cursor))).unwrap_or(leading);
    }
    if said == leading {
        cursor.skip(":");
    }
    (!said.is_empty() && !cursor.sees(NO_OPENING)).then_some(())?;
    Some((tidied(cursor.rest)?, said))
}

fn task<'a>(cursor: Cursor<'a>, when: When, is_asked: bool) -> Option<&'a str> {
    let mut after_verb = cursor;
    let mut after_noun = cursor;
    let is_order = cursor.sees(PLAIN_VERBS)
        || (after_noun.skip(VERBS_OR_NOUNS)
            && !after_noun.sees("是|的")
            && (is_asked || when.has_time_of_day() || when.delay.is_some()))
        || (after_verb.skip(VERBS) && after_verb.sees(OBJECTS))
        || (is_asked && cursor.sees(CHINESE_VERBS));
    // "This morning, summarise the notes" means now.
    let is_timed = when.every.is_some() || when.clock.is_some() || when.delay.is_some();
    let is_report = cursor.rest.ends_with(['了', '的']);
    // 三点总结一下 asks for three points.
    let may_count_points = cursor.rest.starts_with(is_han)
        && when
            .clock
            .is_some_and(|clock| clock.minute == 0 && when == When { clock: Some(clock), ..When::default() });
    tidied(cursor.rest).filter(|_| is_order && is_timed && !is_report && !may_count_points)
}
