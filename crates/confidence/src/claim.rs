//! Which replies state something that could be wrong, decided by code.

use std::collections::HashSet;
use std::sync::LazyLock;

use ingrain_search::{content_terms, terms};
use ingrain_text::{Language, fold, say, truncate};
use regex::Regex;

/// A request beyond this brings its own material, which the reply works on.
const LONGEST_QUESTION: usize = 600;
/// Only the start of a reply is read: an answer comes first.
pub(crate) const ANSWER_READ: usize = 1500;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Each `name: a|b|c` line of the file, as whole words where they are Latin.
fn cue(name: &str) -> Regex {
    let lines = include_str!("../data/cues.txt")
        .lines()
        .filter_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    let bounded =
        |line: &str| if line.is_ascii() { format!(r"(?-u:\b)(?:{line})(?-u:\b)") } else { line.to_owned() };
    pattern(&lines.map(bounded).collect::<Vec<_>>().join("|"))
}

static ASKS: LazyLock<Regex> = LazyLock::new(|| cue("asks"));
static NO_FACT: LazyLock<Regex> = LazyLock::new(|| cue("no fact"));
static DECLINES: LazyLock<Regex> = LazyLock::new(|| cue("declines"));
static SPECIALIST: LazyLock<Regex> = LazyLock::new(|| cue("specialist"));
static RECENT: LazyLock<Regex> = LazyLock::new(|| cue("recent"));
static PRIVATE: LazyLock<Regex> = LazyLock::new(|| cue("private"));
static LOOKUP: LazyLock<Regex> = LazyLock::new(|| cue("lookup"));
static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[0-9]+(?:[.,:][0-9]+)*%?|[一二两三四五六七八九十百千][零一二三四五六七八九十百千万亿]*[年月日岁倍万亿]",
    )
});
static LIST_MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\W*[0-9]{1,2}(?:[.)] |、)"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Private,
    Specialist,
    Recent,
    Figure,
    /// A name, a place or any other plain fact.
    Plain,
}

/// What an answer adds to its question.
#[derive(Clone, Debug)]
pub struct Claim {
    kind: Kind,
    is_asked_for: bool,
    pub(crate) figures: Vec<String>,
    pub(crate) new_terms: HashSet<String>,
    pub(crate) asked_terms: HashSet<String>,
}

impl Claim {
    pub fn of(question: &str, answer: &str) -> Self {
        let (asked, answer) =
            (fold(truncate(question, LONGEST_QUESTION)), fold(truncate(answer, ANSWER_READ)));
        let known = figures_in(&asked);
        let figures: Vec<String> = figures_in(&answer).into_iter().filter(|it| !known.contains(it)).collect();
        let kind = match () {
            () if PRIVATE.is_match(&asked) => Kind::Private,
            () if SPECIALIST.is_match(&asked) => Kind::Specialist,
            () if RECENT.is_match(&asked) => Kind::Recent,
            () if !figures.is_empty() => Kind::Figure,
            () => Kind::Plain,
        };
        let asked_terms: HashSet<String> = terms(&asked).into_iter().collect();
        let new_terms =
            content_terms(&answer).into_iter().filter(|term| !asked_terms.contains(term)).collect();
        Self { kind, is_asked_for: LOOKUP.is_match(&asked), figures, new_terms, asked_terms }
    }

    /// None for small talk, code, writing and work on the owner's own text. Plain facts count only
    /// `with_plain_facts`, since a large model is seldom wrong about them and each estimate is a call.
    pub fn worth_estimating(question: &str, reply: &str, with_plain_facts: bool) -> Option<Self> {
        // Most turns end here, before any pattern is compiled.
        if question.split_whitespace().nth(2).is_none() && question.is_ascii()
            || question.chars().nth(LONGEST_QUESTION).is_some()
            || question.contains('`')
            || reply.contains('`')
        {
            return None;
        }
        let asked = fold(question);
        if !(asked.contains('?') || ASKS.is_match(&asked)) || NO_FACT.is_match(&asked) {
            return None;
        }
        let claim = Self::of(question, reply);
        let declines = claim.figures.is_empty() && DECLINES.is_match(&fold(truncate(reply, 200)));
        let counts = claim.kind != Kind::Plain || with_plain_facts && claim.is_asked_for;
        (counts && !declines).then_some(claim)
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

/// Without separators, repeats and the numbers of a list's items.
pub(crate) fn figures_in(folded: &str) -> Vec<String> {
    let mut seen = HashSet::new();
    let text = LIST_MARK.replace_all(folded, "");
    FIGURE
        .find_iter(&text)
        .map(|found| found.as_str().replace(',', ""))
        .filter(|it| seen.insert(it.clone()))
        .collect()
}
