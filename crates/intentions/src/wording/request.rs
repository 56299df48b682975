//! Messages that unmistakably set a reminder or a task. Any doubt leaves the message to the model.

use ingrain_corrections::listed::is_among;
use ingrain_text::fold;

use super::cursor::Cursor;
use super::grammar::when;
use super::reminder;
use super::when::When;
use crate::Work;

const MAX_BYTES: usize = 1500;
const COURTESIES: &str = "please|pls|hey|hi|hello|oh|btw|okay|ok|also|and|just|,|i need you to|i want you to|\
    i'd like you to|remember to|don't forget to|记得|别忘了|一定要|到时候|对了|另外|你";
const THANKS: &str = "thanks|thank you|thx|cheers|谢谢|谢谢你|谢啦|多谢";
const STOPS: [char; 7] = ['.', '。', '!', '！', '~', '～', ' '];
const FAVOURS: &str = "请你|请|麻烦你|麻烦|帮我|替我|给我|为我";
const QUESTION_ENDS: [&str; 8] = ["?", "吗", "嗎", "呢", "么", "好不好", "行不行", "没有"];
const QUESTION_WORDS: [&str; 9] =
    ["是不是", "能不能", "可不可以", "什么", "怎么", "如何", "为何", "哪些", "几点"];
/// "Can you remind me …?" is no question.
const POLITE_OPENINGS: &str = "can you|could you|would you|will you|你能不能|你可以|你能|能不能|能否|可以|能";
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

/// Only where they are set off, unlike those of "remind me to say thanks".
fn without_thanks(message: &str) -> &str {
    let parts = message.trim_end_matches(STOPS).rsplit_once(['.', '。', '!', '！', ',', '，', '?', '？']);
    parts.filter(|(_, last)| is_among(&fold(last.trim()), THANKS)).map_or(message, |(rest, _)| rest)
}

/// The message without its final stop, if it is one sentence and asks nothing.
fn statement(message: &str) -> Option<&str> {
    let text = message.trim().trim_end_matches(STOPS);
    let words: Vec<&str> = text.split(' ').collect();
    let ends_sentence = |word: &&str| {
        word.strip_suffix(['.', '!'])
            .is_some_and(|word| !word.contains('.') && !is_among(&fold(word), TITLES))
    };
    let is_doubtful = text.contains(['\n', '\r', '。', '！', '？'])
        || words.iter().any(|word| word.ends_with('?') || ends_sentence(word))
        || QUESTION_ENDS.iter().any(|end| text.ends_with(end))
        || QUESTION_WORDS.iter().any(|word| text.contains(word));
    (!is_doubtful).then_some(text)
}

/// Whether one of them makes a Chinese sentence a request.
pub fn skip_courtesies(cursor: &mut Cursor) -> bool {
    let mut is_asked = false;
    loop {
        if cursor.skip(FAVOURS) {
            is_asked = true;
        } else if !cursor.skip(COURTESIES) {
            return is_asked;
        }
    }
}

pub fn tidied(text: &str) -> Option<&str> {
    let marks = [' ', ',', '，', ':', '：'];
    let softeners = [" please", " pls", "吧", "哦"];
    let text = softeners
        .iter()
        .fold(text.trim_end_matches(marks), |text, end| text.strip_suffix(end).unwrap_or(text));
    Some(text.trim_matches(marks)).filter(|text| text.contains(char::is_alphanumeric))
}

pub fn read(message: &str) -> Option<Request> {
    let message =
        Some(message.trim_start_matches('\u{feff}').trim()).filter(|text| text.len() <= MAX_BYTES)?;
    let message = without_thanks(message);
    let mut polite = Cursor::new(message);
    skip_courtesies(&mut polite);
    if polite.skip(POLITE_OPENINGS) {
        let plea = polite.rest.trim_end().trim_end_matches(['?', '？', '吗', '嗎']);
        return read_order(plea).filter(|request| request.work == Work::Reminder);
    }
    read_order(message)
}

fn read_order(message: &str) -> Option<Request> {
    let statement = statement(message)?;
    let mut cursor = Cursor::new(statement);
    let is_asked = skip_courtesies(&mut cursor);
    let leading = when(&mut cursor);
    let is_asked = skip_courtesies(&mut cursor) || is_asked;
    let (work, (text, when)) = match reminder::read(statement, cursor, leading) {
        Some(reminder) => (Work::Reminder, reminder),
        None => (Work::Task, (task(cursor, leading, is_asked)?, leading)),
    };
    Some(Request { work, text: text.to_owned(), when })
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
    let may_count_points = cursor.sees_han()
        && when
            .clock
            .is_some_and(|clock| clock.minute == 0 && when == When { clock: Some(clock), ..When::default() });
    tidied(cursor.rest).filter(|_| is_order && is_timed && !is_report && !may_count_points)
}
