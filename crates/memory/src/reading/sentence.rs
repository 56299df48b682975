//! Cutting text into sentences, and finding phrases in them.

pub use ingrain_corrections::listed::{comparable, find, has_any, is_among, starts_with_any};
use ingrain_text::is_han;

use super::gist::keywords;

const ABBREVIATIONS: [&str; 9] = ["e.g", "i.e", "dr", "mr", "mrs", "ms", "st", "vs", "approx"];
const ASKS_FIRST: &str = "what|what's|which|who|who's|whose|where|where's|why|how|when is|when do|when did|when was|\
    do i|do you|do we|does|did|is|are|am i|can|could|would|should i|should we";
const ASKS_ANYWHERE: &str = "吗|是什么|叫什么|为什么|怎么|哪里|哪儿|哪个|在哪|多少|是谁|是不是|有没有";
const REQUESTS: &str = "write|tell me|give me|show|list|explain|describe|translate|summarise|summarize|suggest|\
    recommend|draft|find|help|make|create|name|帮我|给我|写|告诉我|解释|翻译|总结|推荐|列出|介绍";
const PLEASANTRIES: &str = "good|great|nice|cool|fine|sure|right|alright|got|get|see|bye|goodby|morn|even|night|\
    afternoon|lol|haha|hmm|yep|yup|nope|k|thx|welcom|sorri|perfect|awesom|understood|understand|sound|cheer|later|\
    go|continu|note|done|well|problem|glad|help|lot|forgotten|forget|\
    哈|行|早|晚|安|上|再|见|明|白|收|到|知|道|嗨|拜|错|棒|客|气|继|续|啦|辛|苦|多|感";

/// Each as it was typed, with its stop.
pub fn sentences(text: &str) -> Vec<&str> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (at, stop) in text.match_indices(['.', '!', '?', '\n', '。', '！', '？', '；']) {
        let end = at + stop.len();
        let (sentence, rest) = (text.get(start..end).unwrap_or_default(), text.split_at(end).1);
        let ends_word = rest.is_empty() || rest.starts_with(|c: char| c.is_whitespace() || is_han(c));
        let is_abbreviation = || {
            let word = sentence.rsplit(' ').next().unwrap_or_default().trim_end_matches('.');
            ABBREVIATIONS.iter().any(|known| known.eq_ignore_ascii_case(word))
        };
        if !matches!(stop, "." | "!" | "?") || (ends_word && !is_abbreviation()) {
            found.push(sentence.trim());
            start = end;
        }
    }
    found.push(text.split_at(start).1.trim());
    found.retain(|sentence| !sentence.is_empty());
    found
}

/// [`comparable`], less the marks around it.
pub fn bare(text: &str) -> String {
    comparable(text).trim_matches(|c: char| !c.is_alphanumeric()).to_owned()
}

pub fn is_question(sentence: &str) -> bool {
    let text = comparable(sentence);
    text.ends_with('?')
        || (!text.ends_with(['.', '!'])
            && (starts_with_any(&text, ASKS_FIRST) || has_any(&text, ASKS_ANYWHERE)))
}

/// It only asks, and tells nothing.
pub fn is_bare_request(text: &str) -> bool {
    let requests = |sentence: &str| {
        starts_with_any(comparable(sentence).trim_start_matches("please ").trim_start_matches('请'), REQUESTS)
    };
    sentences(text)
        .into_iter()
        .all(|sentence| is_question(sentence) || requests(sentence) || is_small_talk(sentence))
}

pub fn is_small_talk(text: &str) -> bool {
    text.len() < 200 && keywords(text).iter().all(|word| is_among(word, PLEASANTRIES))
}
