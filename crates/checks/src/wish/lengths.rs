//! Lengths that a message states: "under 50 words", "三句话以内".

use regex::Captures;

use super::Mention;
use crate::Check;
use crate::fault::{just_after, just_before};
use crate::format::{spelled, whole_number};
use crate::pattern::{group, regex};

pub(crate) fn lengths(text: &str) -> Vec<Mention> {
    let stated = regex!(format!(
        concat!(
            r"(?i)(?:(?<count>\d+(?:,\d{{3}})*|\b(?:a )?(?:single|couple(?: of)?|few|hundred)|\ban?|[一两三]?几|一两|两三|{})",
            r"[ -]?(?:short |brief |quick |个|条)?",
            r"(?<unit>(?:word|sentence|liner?|paragraph|para|character|char|bullet|item|point|tip|idea|option|step|example|suggestion|choice|recommendation|alternative)s?\b",
            r"|字|词|单词|句|行|段|条|点|要点|建议|选项|个)(?<or_two> or two)?)",
        ),
        spelled()
    ));
    stated.captures_iter(text).filter_map(|found| read(text, &found)).collect()
}

fn read(text: &str, found: &Captures) -> Option<Mention> {
    let span = found.get_match().range();
    let (lead, rest) =
        (just_before(text, span.start).to_lowercase(), just_after(text, span.end).to_lowercase());
    let (written, unit) =
        (group(found, "count").to_lowercase().replace(',', ""), group(found, "unit").to_lowercase());
    let count = match written.trim_start_matches("a ") {
        _ if found.name("or_two").is_some() => 2,
        "a" | "an" if !regex!(r"\b(?:in|to|than|within|under|just|only|max) $").is_match(&lead) => {
            return None;
        }
        "a" | "an" | "single" => 1,
        "couple" | "couple of" | "一两" => 2,
        "few" | "两三" if unit.starts_with("word") => 15,
        "few" | "两三" | "几" => 3,
        "hundred" => 100,
        number => whole_number(number)? as usize,
    };
    let is_least = regex!(r"(?:at least|minimum(?: of)?|min|(?:no|not|never) (?:fewer|less|shorter) than|至少|最少|不少于|不低于|起码)\D{0,6}$").is_match(&lead)
        || regex!(r"^ ?(?:or more|minimum|min\b|at least|\+|以上)").is_match(&rest);
    let is_beyond =
        regex!(r"(?:more than|longer than|over|exceed|beyond|past|above|超过|多于|超出) ?$").is_match(&lead);
    let is_below = regex!(r"(?:fewer|less|shorter) than $|少于 ?$").is_match(&lead);
    let is_most = is_below
        || regex!(r"(?:under|within|below|most|max|maximum|limit|up to|to|最多|至多|控制在|限制在)\D{0,4}$")
            .is_match(&lead)
        || regex!(r"^话? ?(?:or (?:less|fewer)|max|tops|at most|以内|之内|以下|内)").is_match(&rest);
    // A length for each sentence, or for a closing summary, is not the reply's.
    let is_of_a_part = regex!(r"(?:(?:each|every|per) (?:sentence|line|bullet|item|point)|每[句行条点段]|\b(?:end|start|begin|finish|add|put|include)\b.*\b(?:with|an?) |第|[加附]上?)[^.。,，]{0,12}$").is_match(&lead)
        || regex!(r"^ (?:each|per (?:sentence|line|bullet|item)|of code)").is_match(&rest);
    let is_bare_count = regex!(r"(?:[给列要]我?|推荐|超过) ?$").is_match(&lead)
        && !regex!(r"^[\p{Han}--[就以吧啊]]|^ ?[a-z]").is_match(&rest);
    let is_idiom = ["点", "条", "个"].contains(&unit.as_str()) && !is_most && !is_beyond
        || unit == "个" && !is_bare_count;
    // "这四个字" points at a word.
    let is_a_word =
        unit == "字" && count < 10 && !is_most && !is_beyond && !lead.ends_with(['用', '只', '就']);
    if is_of_a_part || is_a_word || is_idiom || count == 0 {
        return None;
    }
    let limit = |count: usize| match unit.trim_end_matches('s') {
        "word" | "词" | "单词" => Check::MaxWords(count),
        "character" | "char" | "字" => Check::MaxChars(count),
        "sentence" | "句" => Check::MaxSentences(count),
        "line" | "liner" | "行" => Check::MaxLines(count),
        "paragraph" | "para" | "段" => Check::MaxParagraphs(count),
        _ => Check::MaxItems(count),
    };
    let least = matches!(limit(count), Check::MaxWords(_) | Check::MaxChars(_))
        .then(|| limit(count).in_words())
        .flatten()
        .map(Check::MinWords);
    let is_rough =
        regex!(r"(?:about|around|roughly|~|大约|大概) ?$").is_match(&lead) || rest.starts_with("左右");
    let (wanted, unwanted) = match () {
        () if is_least => (least.clone(), least),
        () if is_beyond => (least, Some(limit(count))),
        () if is_below && count > 1 && count < 10 => (Some(limit(count - 1)), Some(limit(count - 1))),
        () if is_most => (Some(limit(count)), Some(limit(count))),
        () => (
            Some(limit(if is_rough { count + count / 5 } else { count })),
            (count > 1).then(|| limit(count - 1)),
        ),
    };
    Some(Mention {
        span,
        wanted: Vec::from_iter(wanted),
        unwanted: Vec::from_iter(unwanted),
        ..Mention::default()
    })
}

impl Check {
    /// Roughly how many words a length check is about.
    pub(crate) fn in_words(&self) -> Option<usize> {
        Some(match *self {
            Self::MaxWords(count) | Self::MinWords(count) => count,
            Self::MaxChars(count) => count.saturating_mul(2) / 3,
            Self::MaxSentences(count) | Self::MaxLines(count) | Self::MaxItems(count) => {
                count.saturating_mul(15)
            }
            Self::MaxParagraphs(count) => count.saturating_mul(80),
            _ => return None,
        })
    }
}
