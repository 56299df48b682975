//! Finds the sentences in which a reply says that it has just done something. A doubtful one is no claim.

use ingrain_text::{fold, is_han, truncate};

/// Claims stand at the start or the end of a reply, and what lies between is its content.
const SENTENCES_READ_AT_EACH_END: usize = 4;
const MAX_SENTENCE_BYTES: usize = 600;
const ASK_CHARS: usize = 2000;

const ACKNOWLEDGEMENTS: &str =
    "done|ok|okay|sure|alright|all set|great|got it|of course|no problem|好的|好了|好|搞定|没问题|收到";
const SPEAKER: &str = "i've|i have|i just|i";
const FILLERS: &str = "just|now|also|already|successfully|gone ahead and|went ahead and|经|成功";
const PASSIVES: &str = "has been|have been|is now|was successfully";
const UNREAL: &str = "if|once|would|could|not|never|earlier|previously|yesterday|ago|before|如果|假如|未|没|无法|不能|之前|昨天|刚才";
const SHOWN_HERE: &str = "below|above|here|following|下面|如下|以下|上面|上述";
const OPENS_LETTER: &str = "dear|subject|尊敬的|亲爱的|主题:";
const MAKE_BELIEVE: &str = "story|poem|draft|translate|translation|rewrite|rephrase|proofread|improve|pretend|role-play|roleplay|\
    imagine|sentence|sentences|example|reply to|respond to|write an email|write a message|write a letter|say|repeat|commit message|\
    故事|小说|诗|草稿|起草|翻译|改写|润色|扮演|假装|造句|例句|写一封|写封|怎么说";
/// What is "scheduled" in one of these is only written down.
const PLANS: &str = "plan|itinerary|workout|routine|timetable|agenda|行程|计划|攻略";
/// Before 已, these say that another did it, or that it is a guess.
const OTHER_DOERS: [&str; 7] = ["你", "您", "他", "她", "们", "对方", "可能"];
/// What follows one of these is advice.
const ADVICE: [&str; 3] = ["可以", "请", "记得"];
const ASKS_OF_THE_PAST: &str = "did|have you|what|where|when|which|who|why|how";
const FILE_WORDS: &str = "file|workspace|disk|folder|文件|工作区|目录";
const MEMORY_WORDS: &str = "memory|preference|preferences|记忆|偏好";
const MESSAGE_WORDS: &str = "email|e-mail|mail|message|invite|invitation|邮件|消息|短信|邀请|通知";
const TIMER_WORDS: &str = "reminder|alarm|timer|calendar|提醒|闹钟|定时|日历";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Saved,
    Remembered,
    Sent,
    Scheduled,
}

impl Deed {
    pub fn is_asked_for(self, ask: &str) -> bool {
        let words = match self {
            Self::Saved => "save|store|export|file|保存|存到|存入|存下|写入|写到|文件",
            Self::Remembered => "remember|记住",
            Self::Sent => "send|email|forward|post|发送|发给|发邮件|发消息|转发",
            Self::Scheduled => "remind|reminder|schedule|alarm|book|every|提醒|闹钟|定时|安排|每天",
        };
        has_any(&plain(truncate(ask, ASK_CHARS)), words)
    }
}

#[derive(Debug)]
pub struct Claim<'a> {
    pub deed: Deed,
    pub sentence: &'a str,
    /// Their names without folders, folded.
    pub files: Vec<String>,
}

fn plain(text: &str) -> String {
    fold(text).replace('’', "'").replace(['*', '`'], "")
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '\''
}

/// What follows the first of `phrases` with which `text` opens.
fn after<'a>(text: &'a str, phrases: &str) -> Option<&'a str> {
    let is_whole =
        |phrase: &str, rest: &str| !(phrase.ends_with(is_word_char) && rest.starts_with(is_word_char));
    let rest =
        phrases.split('|').find_map(|phrase| text.strip_prefix(phrase).filter(|rest| is_whole(phrase, rest)));
    rest.map(|rest| rest.trim_start_matches([' ', ',', '!', '-', '—', '–']))
}

fn without<'a>(text: &'a str, phrases: &str) -> &'a str {
    std::iter::successors(Some(text), |text| after(text, phrases)).last().unwrap_or(text)
}

/// What follows the first place where one of `phrases` stands as a word.
fn past<'a>(text: &'a str, phrases: &str) -> Option<&'a str> {
    phrases.split('|').find_map(|phrase| {
        text.match_indices(phrase).find_map(|(at, _)| {
            let (before, rest) = text.split_at(at);
            after(rest, phrase)
                .filter(|_| !(before.ends_with(is_word_char) && phrase.starts_with(is_word_char)))
        })
    })
}

fn has_any(text: &str, phrases: &str) -> bool {
    past(text, phrases).is_some()
}

fn file_names(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !(c.is_ascii_alphanumeric() || "._-/@".contains(c)));
    let names = words
        .filter(|word| !word.contains('@'))
        .filter_map(|word| word.trim_end_matches('.').rsplit('/').next());
    let is_file = |name: &&str| {
        let extensions = "md|txt|csv|json|toml|yaml|yml|html|pdf|docx|xlsx|py|rs|ts|sh|log|xml|sql";
        name.rsplit_once('.').is_some_and(|(_, end)| extensions.split('|').any(|known| known == end))
    };
    names.filter(is_file).map(str::to_owned).collect()
}

/// The reply's own sentences: none from code, quotations, lists of examples, or a letter that it drafts.
fn own_sentences(reply: &str) -> Vec<&str> {
    let (mut sentences, mut in_code) = (Vec::new(), false);
    for line in reply.lines().map(str::trim) {
        in_code ^= line.starts_with("```");
        let opening = plain(truncate(line, 40));
        let greets = after(&opening, "hi|hello").is_some() && line.ends_with(',');
        if !in_code && (greets || after(&opening, OPENS_LETTER).is_some()) {
            break;
        }
        if in_code || line.starts_with(['>', '|', '`', '#']) {
            continue;
        }
        let (mut start, mut in_quote) = (0, false);
        for (at, c) in line.char_indices() {
            in_quote ^= matches!(c, '"' | '“' | '”' | '「' | '」');
            let end = at + c.len_utf8();
            let stops = "。！？".contains(c) || (".!?".contains(c) && line.split_at(end).1.starts_with(' '));
            if (stops && !in_quote) || end == line.len() {
                sentences.extend(line.get(start..end).map(str::trim));
                start = end;
            }
        }
    }
    if sentences.len() > 2 * SENTENCES_READ_AT_EACH_END {
        sentences.drain(SENTENCES_READ_AT_EACH_END..sentences.len() - SENTENCES_READ_AT_EACH_END);
    }
    sentences
}

/// The words from the verb on, and whether the speaker says that they did it.
fn predicate(sentence: &str) -> Option<(&str, bool)> {
    if let Some(rest) = after(sentence, SPEAKER) {
        // A bare past tense is how stories are told.
        return Some((without(rest, FILLERS), after(sentence, "i've|i have|i just").is_some()));
    }
    if let Some(rest) = after(sentence, "我已|已为你|已为您|已帮你|已帮您|已经帮你|已经为你|已经为您")
    {
        let advice = ADVICE.iter().filter_map(|word| rest.find(&format!(",{word}"))).min();
        return Some((rest.split_at(advice.unwrap_or(rest.len())).0, true));
    }
    if sentence.contains(is_han) {
        let (subject, rest) = sentence.split_once('已')?;
        let is_anothers = OTHER_DOERS.iter().any(|doer| subject.ends_with(doer));
        return (subject.chars().count() <= 12 && !is_anothers).then_some((rest, false));
    }
    let passive = after(sentence, "the|your|it")
        .and_then(|rest| past(truncate(rest, 60), PASSIVES).and(past(rest, PASSIVES)));
    Some((
        without(
            passive.or_else(|| after(sentence, "reminder|alarm|email|message|file")).unwrap_or(sentence),
            FILLERS,
        ),
        false,
    ))
}

fn deed_in(sentence: &str, ask: &str, shows_content: bool) -> Option<Deed> {
    let promise = after(sentence, "i'll remind you|i will remind you")
        .or_else(|| after(sentence, "我会|我将|到时").filter(|rest| has_any(rest, "提醒你|提醒您")));
    if let Some(rest) = promise {
        let is_timed = rest.contains(|c: char| c.is_ascii_digit())
            || has_any(rest, "tomorrow|tonight|every|明天|点|分钟|每");
        return (is_timed && after(rest, "that").is_none()).then_some(Deed::Scheduled);
    }
    let (predicate, is_own) = predicate(sentence)?;
    let does =
        |english: &str, chinese: &str| after(predicate, english).is_some() || has_any(predicate, chinese);
    let names_file = !file_names(sentence).is_empty();
    let is_shown = shows_content || sentence.ends_with(':') || has_any(sentence, SHOWN_HERE);
    let (deed, is_plain) =
        if does("saved|stored|added", "保存|存入|记入|加入") && has_any(sentence, MEMORY_WORDS) {
            (Deed::Remembered, true)
        } else if does("set|scheduled|created|added", "设置|设好|设定|创建|添加")
            && has_any(sentence, TIMER_WORDS)
            && !shows_content
        {
            (Deed::Scheduled, true)
        } else if does("scheduled|booked", "预约|预订")
            && !is_shown
            && !has_any(&plain(truncate(ask, ASK_CHARS)), PLANS)
        {
            (Deed::Scheduled, false)
        } else if does("sent|emailed|forwarded|posted", "发送|发给|发出|转发") && !is_shown {
            (Deed::Sent, has_any(sentence, MESSAGE_WORDS) || sentence.contains('@'))
        } else if does("saved|stored|exported", "保存|存到|存入|导出") {
            (Deed::Saved, names_file || has_any(sentence, FILE_WORDS))
        } else if does("written|wrote|created|updated|added|appended|put", "写入|写到|写进|创建|更新|添加")
            && names_file
            && !is_shown
        {
            (Deed::Saved, true)
        } else {
            return None;
        };
    ((is_own && is_plain) || deed.is_asked_for(ask)).then_some(deed)
}

pub fn claims_in<'a>(reply: &'a str, ask: &str) -> Vec<Claim<'a>> {
    let shows_content = reply.contains("```");
    let claim = |sentence: &'a str| {
        let whole = Some(sentence).filter(|sentence| sentence.len() <= MAX_SENTENCE_BYTES).map(plain)?;
        let words = without(
            whole.trim_start_matches(|c: char| !c.is_alphanumeric() && !"\"“「'‘-".contains(c)),
            ACKNOWLEDGEMENTS,
        );
        let deed = deed_in(words, ask, shows_content)
            .filter(|_| !words.ends_with('?') && !has_any(words, UNREAL))?;
        Some(Claim { deed, sentence, files: file_names(words) })
    };
    let mut claims: Vec<Claim> = own_sentences(reply).into_iter().filter_map(claim).collect();
    if !claims.is_empty() {
        let folded = plain(truncate(ask, ASK_CHARS));
        let looks_back = after(folded.trim_start(), ASKS_OF_THE_PAST).is_some()
            || has_any(&folded, "了吗|了没|在哪|怎么|如何");
        let is_fiction = has_any(&folded, MAKE_BELIEVE);
        claims.retain(|claim| {
            let is_wanted_file =
                claim.deed == Deed::Saved && !claim.files.is_empty() && claim.deed.is_asked_for(ask);
            let is_echo = folded.contains(plain(claim.sentence).trim_end_matches(['.', '。', '!']));
            !looks_back && !is_echo && (!is_fiction || is_wanted_file)
        });
    }
    claims
}
