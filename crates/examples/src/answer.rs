//! Whether a reply gives an expected answer.

use std::sync::LazyLock;

use ingrain_text::{fold, is_han, pattern};
use regex::Regex;

use crate::numbers::{Number, numbers};

const YES: [&str; 6] = ["yes", "true", "是", "是的", "对", "正确"];
const NO: [&str; 7] = ["no", "false", "否", "不是", "不对", "错", "错误"];
const NEGATIONS: [&str; 7] = ["not", "t", "never", "non", "不", "非", "没"];

static ANNOUNCEMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"answer[*"]*(?: is:?| would be|\s*:)|答案[是为:]:?|\\boxed\{|<answer>|####"#));
static OPTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\(([a-z])\)|(?:option |choice |选项? ?)([a-z])(?:[^a-z]|$)|^\W*([a-z])(?:[.):,、。*]|$)")
});

/// Labels, numbers as people write them, option letters, yes or no, and short text. A reply that
/// announces its answer ("so the answer is…") is judged by that alone.
pub fn gives_answer(reply: &str, expected: &str) -> bool {
    let (reply, expected) = (fold(reply.trim()), fold(expected.trim()));
    if expected.is_empty() || reply == expected {
        return !expected.is_empty();
    }
    let announced = ANNOUNCEMENT.find_iter(&reply).last().filter(|_| !ANNOUNCEMENT.is_match(&expected));
    let announced = announced.and_then(|found| reply.get(found.end()..)?.trim().lines().next());
    let stated = announced.unwrap_or(&reply);
    if let Some(expected) = Number::alone(&expected) {
        let mut given = numbers(stated).into_iter();
        let given =
            if announced.is_some() && !stated.contains('=') { given.next() } else { given.next_back() };
        return given.is_some_and(|given| given.agrees_with(expected));
    }
    match words(&expected).as_slice() {
        [] => symbols(stated) == symbols(&expected),
        [letter] if letter.len() == 1 => gives_option(stated, letter),
        wanted => match (polarity(&wanted.concat()), opening_polarity(stated)) {
            (Some(wanted), Some(given)) => wanted == given,
            _ if expected.contains('_') && wanted.len() > 1 => gives_label(stated, wanted),
            _ => affirms(&words(stated), wanted),
        },
    }
}

/// The form in which two answers, or two requests, are the same one.
pub(crate) fn canonical(text: &str) -> String {
    let spaced = fold(text).replace('_', " ");
    spaced.trim_end_matches(['.', '!', '?', '。', ' ', '\n']).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each Han character is a word. The signs of C++ and C# belong to theirs.
fn words(text: &str) -> Vec<&str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{Han}|[\w--_--\p{Han}]+[+#]*"));
    WORD.find_iter(text).map(|word| word.as_str()).collect()
}

fn symbols(text: &str) -> String {
    text.trim_end_matches('.').replace(|c: char| c.is_whitespace() || c == '`', "")
}

/// Naming several options chooses none.
fn gives_option(stated: &str, letter: &str) -> bool {
    let named = OPTION.captures_iter(stated).filter_map(|found| found.iter().skip(1).flatten().next());
    let mut named = named.map(|found| found.as_str()).peekable();
    named.peek().is_some() && named.all(|named| named == letter)
}

fn polarity(word: &str) -> Option<bool> {
    (YES.contains(&word) || NO.contains(&word)).then(|| YES.contains(&word))
}

/// The yes or no with which a folded text opens.
pub fn opening_polarity(stated: &str) -> Option<bool> {
    polarity(stated.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?)
}

/// `late_fee` is not given by `no_late_fee`, nor by a list of labels that holds it.
fn gives_label(stated: &str, wanted: &[&str]) -> bool {
    let tokens = stated.split(|c: char| !(c.is_alphanumeric() || c == '_') || is_han(c));
    let mut labels = tokens.map(words).filter(|parts| parts.len() > 1).peekable();
    words(stated) == wanted || (labels.peek().is_some() && labels.all(|label| label == wanted))
}

fn affirms(given: &[&str], wanted: &[&str]) -> bool {
    let is_denied = |before: &[&str]| match before {
        [.., denial, "是" | "a" | "an" | "the"] | [.., denial] => NEGATIONS.contains(denial),
        [] => false,
    };
    let [given, wanted] = [given, wanted].map(|words| format!(" {} ", words.join(" ")));
    given.split_once(&wanted).is_some_and(|(before, _)| !is_denied(&before.split(' ').collect::<Vec<_>>()))
}
