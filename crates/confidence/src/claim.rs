//! Which replies state something that could be wrong, decided by code.

use std::collections::HashSet;
use std::sync::LazyLock;

use ingrain_search::{content_terms, terms};
use ingrain_text::{Language, fold, is_han, pattern, say, truncate};
use regex::Regex;

use crate::cues::{ASKS, DECLINES, LOOKUP, NO_FACT, PRIVATE, RECENT, SPECIALIST};

/// A request beyond this brings its own material, which the reply works on.
const LONGEST_QUESTION: usize = 600;
/// Only the start of a reply is read: an answer comes first.
pub(crate) const ANSWER_READ: usize = 1500;

static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[0-9]+(?:[.,:][0-9]+)*%?|[一二两三四五六七八九十百千][零一二三四五六七八九十百千万亿]*[年月日岁倍万亿]",
    )
});
static LIST_MARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[[:space:][:punct:]•·]*[0-9]{1,2}(?:[.)] |、)"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Private,
    Specialist,
    Recent,
    Figure,
    /// A name, a place or any other plain fact.
    Plain,
}

impl Kind {
    fn of(asked: &str, has_figures: bool) -> Self {
        match () {
            () if PRIVATE.is_in(asked) => Self::Private,
            () if SPECIALIST.is_in(asked) => Self::Specialist,
            () if RECENT.is_in(asked) => Self::Recent,
            () if has_figures => Self::Figure,
            () => Self::Plain,
        }
    }
}

/// What an answer adds to its question.
#[derive(Clone, Debug)]
pub struct Claim {
    kind: Kind,
    pub(crate) figures: Vec<String>,
    pub(crate) new_terms: HashSet<String>,
    pub(crate) asked_terms: HashSet<String>,
}

impl Claim {
    pub fn of(question: &str, answer: &str) -> Self {
        let (asked, answer) =
            (fold(truncate(question, LONGEST_QUESTION)), fold(truncate(answer, ANSWER_READ)));
        let figures = new_figures(&asked, &answer);
        let kind = Kind::of(&asked, !figures.is_empty());
        let asked_terms: HashSet<String> = terms(&asked).into_iter().collect();
        let new_terms =
            content_terms(&answer).into_iter().filter(|term| !asked_terms.contains(term)).collect();
        Self { kind, figures, new_terms, asked_terms }
    }

    /// None for small talk, code, writing and work on the owner's own text. Plain facts count only
    /// `with_plain_facts`, since a large model is seldom wrong about them and each estimate is a call.
    pub fn worth_estimating(question: &str, reply: &str, with_plain_facts: bool) -> Option<Self> {
        // The tests that end most turns come first, so that few patterns are ever compiled.
        if question.split_whitespace().nth(2).is_none() && question.is_ascii()
            || question.chars().nth(LONGEST_QUESTION).is_some()
            || question.contains('`')
            || reply.contains('`')
        {
            return None;
        }
        let asked = fold(question);
        if !(asked.contains('?') || ASKS.is_in(&asked)) {
            return None;
        }
        let has_figures = !new_figures(&asked, &fold(truncate(reply, ANSWER_READ))).is_empty();
        let counts = Kind::of(&asked, has_figures) != Kind::Plain || with_plain_facts && LOOKUP.is_in(&asked);
        let declines = || !has_figures && DECLINES.is_in(&fold(truncate(reply, 200)));
        (counts && !NO_FACT.is_in(&asked) && !declines()).then(|| Self::of(question, reply))
    }

    pub(crate) fn is_private(&self) -> bool {
        self.kind == Kind::Private
    }

    /// Whether `other`, a short answer to the same question, says the same.
    pub(crate) fn agrees_with(&self, answer: &str, other: &str) -> bool {
        let given: HashSet<String> = terms(truncate(answer, ANSWER_READ)).into_iter().collect();
        let mut others = content_terms(other);
        others.retain(|term| !self.asked_terms.contains(term));
        let shared = others.iter().filter(|term| given.contains(*term)).count();
        let covers_ours =
            !self.new_terms.is_empty() && self.new_terms.iter().all(|term| others.contains(term));
        covers_ours || shared * 2 > others.len()
    }

    pub(crate) fn suggestion(&self, language: Language) -> String {
        let what = match self.figures.as_slice() {
            [] => language.pick("this", "这个回答"),
            [figure] => truncate(figure, 40),
            _ => language.pick("the figures", "这些数字"),
        };
        match self.kind {
            Kind::Private => say!(
                language,
                "Nothing that I have stored confirms {what}; check your own records.",
                "我保存的内容无法证实{what}，请查看你自己的记录。"
            ),
            Kind::Specialist => say!(
                language,
                "Confirm {what} with a qualified person or the official text before acting on it.",
                "采取行动前，请向专业人士或官方文件核实{what}。"
            ),
            Kind::Recent => say!(
                language,
                "This may have changed; check {what} against a current source.",
                "情况可能已有变化，请用最新资料核实{what}。"
            ),
            Kind::Figure | Kind::Plain => {
                say!(language, "Check {what} against a reliable source.", "请用可靠的资料核实{what}。")
            }
        }
    }
}

fn new_figures(asked: &str, answer: &str) -> Vec<String> {
    let mut figures = figures_in(answer);
    if !figures.is_empty() {
        let known = figures_in(asked);
        figures.retain(|figure| !known.contains(figure));
    }
    figures
}

/// Without separators, repeats and the numbers of a list's items.
pub(crate) fn figures_in(folded: &str) -> Vec<String> {
    if !folded.contains(|c: char| c.is_ascii_digit() || is_han(c)) {
        return Vec::new();
    }
    let mut seen = HashSet::new();
    let text = LIST_MARK.replace_all(folded, "");
    FIGURE
        .find_iter(&text)
        .map(|found| found.as_str().replace(',', ""))
        .filter(|it| seen.insert(it.clone()))
        .collect()
}
