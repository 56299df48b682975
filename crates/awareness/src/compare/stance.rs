//! What a sentence asserts, as far as its words show: its terms, its denials and its opposites.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use ingrain_search::{content_terms, terms};
use ingrain_text::{fold, pattern};
use regex::Regex;

/// A search passes over these, but they change what is claimed.
const TELLING: [&str; 11] = ["some", "most", "off", "he", "she", "you", "我", "你", "他", "她", "些"];

/// Neither 不错 nor 未来 denies anything.
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<idiom>not only|不错|不少|不仅|不但|不断|不久|不过|未来|非常|无论)|\b(?:not|no|never|none|nobody|nothing|neither|without|cannot|\w+n['’]t)\b|不[会是能]?|没有?|未能?|无法?|并非",
    )
});
/// Words that tell the tense, or that something is a prediction or an outcome.
static FILLER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:going to|actual(?:ly)?|indeed|probably|expect(?:ed)?|predict(?:ed)?|tomorrow|today|yesterday)\b|[将会了]|已经?|实际上?|预计|确实|果然|结果|[明今昨]天",
    )
});
static CLAUSE_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[,;。!?]|\. |\b(?:but|although|because)\b|但是?|因为"));
static OPPOSITES: LazyLock<Opposites> = LazyLock::new(Opposites::load);

/// Each line of opposites.txt is a scale, with words for its two ends.
struct Opposites {
    chinese: Regex,
    /// By stem, or by Chinese word: the scale's name, and whether this is its first end.
    ends: HashMap<String, (String, bool)>,
}

impl Opposites {
    fn load() -> Self {
        let (mut chinese, mut ends) = (Vec::new(), HashMap::new());
        for (first, second) in
            include_str!("../../data/opposites.txt").lines().filter_map(|it| it.split_once(" | "))
        {
            let scale = terms(first).into_iter().next().unwrap_or_default();
            for (words, is_first) in [(first, true), (second, false)] {
                for word in words.split(' ') {
                    chinese.extend((!word.is_ascii()).then_some(word));
                    let key = if word.is_ascii() { terms(word).concat() } else { word.to_owned() };
                    ends.insert(key, (scale.clone(), is_first));
                }
            }
        }
        Self { chinese: pattern(&chinese.join("|")), ends }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Stance {
    /// In order. A word that has an opposite stands as its scale, so "failed" is "succeed", reversed.
    terms: Vec<String>,
    /// Each scale, and whether its first end is named.
    ends: Vec<(String, bool)>,
    pub is_denial: bool,
}

impl Stance {
    pub fn of(text: &str) -> Self {
        let text = fold(text).replace("on time", "ontime").replace("不满意", "不 满意");
        let mut stance = Self::default();
        let text = OPPOSITES.chinese.replace_all(&text, |found: &regex::Captures| {
            let Some((scale, is_first)) = OPPOSITES.ends.get(&found[0]) else { return String::new() };
            stance.ends.push((scale.clone(), *is_first));
            " ".to_owned()
        });
        let text = DENIAL.replace_all(&text, |found: &regex::Captures| {
            stance.is_denial ^= found.name("idiom").is_none();
            found.name("idiom").map_or(" ", |idiom| idiom.as_str()).to_owned()
        });
        // Pairs of characters differ wherever a particle comes between, so single ones are compared.
        let text = FILLER.replace_all(&text, " ");
        let content: HashSet<String> = content_terms(&text).into_iter().collect();
        for term in terms(&text).into_iter().filter(|term| !is_pair(term)) {
            match OPPOSITES.ends.get(&term) {
                Some(end) => stance.ends.push(end.clone()),
                None if content.contains(&term) || TELLING.contains(&term.as_str()) => {
                    stance.terms.push(term)
                }
                None => {}
            }
        }
        stance.terms.extend(stance.ends.iter().map(|(scale, _)| scale.clone()));
        stance
    }

    /// Of the clause of `text` that speaks most of what this does, so that a denial elsewhere does not count.
    pub fn counterpart_in(&self, text: &str) -> Self {
        let clauses: Vec<Self> = CLAUSE_END.split(&fold(text)).map(Self::of).collect();
        let shared = |clause: &Self| self.terms.iter().filter(|term| clause.terms.contains(term)).count();
        let has_scale = |clause: &Self| self.ends.iter().any(|(scale, _)| clause.terms.contains(scale));
        let best = clauses.into_iter().rev().max_by_key(|clause| (has_scale(clause), shared(clause)));
        let best = best.filter(|best| shared(best) > 0);
        best.unwrap_or_else(|| Self::of(text))
    }

    pub fn is_telling(term: &str) -> bool {
        !Self::of(term).terms.is_empty()
    }

    pub fn without(mut self, terms: &[String]) -> Self {
        self.terms.retain(|term| !terms.contains(term));
        self
    }

    /// Without what goes without saying in `context`, unless that is all.
    pub fn beyond(&self, context: &str) -> Self {
        Some(self.clone().without(&Self::of(context).terms))
            .filter(|it| !it.terms.is_empty())
            .unwrap_or(self.clone())
    }

    /// The share of this one's terms that `other` has.
    pub fn share_in(&self, other: &Self) -> f64 {
        let shared = self.terms.iter().filter(|term| other.terms.contains(term)).count();
        shared as f64 / self.terms.len().max(1) as f64
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.terms.iter().all(|term| other.terms.contains(term))
    }

    /// Whether they name the two ends of one scale.
    pub fn opposes(&self, other: &Self) -> bool {
        self.ends.iter().any(|(scale, end)| other.ends.contains(&(scale.clone(), !end)))
    }

    /// Whether they point the same way: "did not fail" and "succeeded" do.
    pub fn agrees(&self, other: &Self) -> bool {
        (self.is_denial != other.is_denial) == self.opposes(other)
    }

    /// Whether they agree, if they are the same sentence but for tense, denial and opposites.
    pub fn restates(&self, other: &Self) -> Option<bool> {
        (!self.terms.is_empty() && self.terms == other.terms).then(|| self.agrees(other))
    }

    /// The one term in which they differ, as each has it.
    pub fn swap_to<'a>(&'a self, other: &'a Self) -> Option<(&'a str, &'a str)> {
        let mut swaps = self.terms.iter().zip(&other.terms).filter(|(one, other)| one != other);
        let (one, another) = swaps.next().filter(|_| self.terms.len() == other.terms.len())?;
        swaps.next().is_none().then_some((one.as_str(), another.as_str()))
    }

    /// Whether they differ in a figure, its unit or a weekday. Vectors hardly tell those apart.
    pub fn differs_in_detail(&self, other: &Self) -> bool {
        let is_figure =
            |term: &str| term.contains(|c: char| c.is_ascii_digit() || "二三四五六七八九十".contains(c));
        let has_own = |one: &Self, other: &Self| {
            let befores = [""].into_iter().chain(one.terms.iter().map(String::as_str));
            let mut own = one.terms.iter().zip(befores).filter(|(term, _)| !other.terms.contains(term));
            own.any(|(term, before)| term.ends_with("day") || is_figure(term) || is_figure(before))
        };
        has_own(self, other) && has_own(other, self)
    }
}

fn is_pair(term: &str) -> bool {
    term.starts_with(ingrain_text::is_han) && term.chars().count() == 2
}
