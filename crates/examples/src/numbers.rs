//! Numbers as people write them: `1,200.50`, `-$3`, `12%`, `1.2 million`, `3万`, `forty-two`, `十二`.

use std::ops::Range;
use std::sync::LazyLock;

use ingrain_text::pattern;
use regex::{Captures, Regex};

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
                     fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const HAN_DIGITS: &str = "零一二三四五六七八九";

static FIGURES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) (?<minus> (?:^|[^0-9a-z)]) [-−] | 负)? [$€£¥]?
          (?<digits> (?: [0-9]{1,3} (?:,[0-9]{3})+ | [0-9]+ ) (?:\.[0-9]+)? | \B\.[0-9]+ )
          \x20? (?<scale> % | percent | thousand | k\b | million | billion | 万 | 亿)?",
    )
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub value: f64,
    /// What its last written decimal is worth; 0 for a whole number, which is exact.
    precision: f64,
    pub is_percentage: bool,
}

impl Number {
    /// The number, if the folded `text` holds nothing else.
    pub fn alone(text: &str) -> Option<Self> {
        let text = text.trim_end_matches(['.', '。']);
        FIGURES
            .captures(text)
            .filter(|found| found[0].len() == text.len())
            .and_then(|found| Self::read(&found))
    }

    fn read(found: &Captures) -> Option<Self> {
        let digits = found["digits"].replace(',', "");
        let suffix = found.name("scale").map_or("", |scale| scale.as_str());
        let scale = match suffix {
            "thousand" | "k" => 1e3,
            "万" => 1e4,
            "million" => 1e6,
            "亿" => 1e8,
            "billion" => 1e9,
            _ => 1.0,
        };
        let sign = if found.name("minus").is_some() { -1.0 } else { 1.0 };
        let decimals = digits.split_once('.').map(|(_, decimals)| decimals.len() as f64);
        Some(Self {
            value: sign * scale * digits.parse::<f64>().ok()?,
            // Programs write 15.00 as 15.0, so one decimal is no leave to round to it.
            precision: decimals.map_or(0.0, |decimals| scale * 0.1_f64.powf(decimals.max(2.0))),
            is_percentage: matches!(suffix, "%" | "percent"),
        })
    }

    /// Whether this rounds to `expected`. 15% gives both 15 and 0.15.
    pub fn agrees_with(self, expected: Self) -> bool {
        let slack = expected.precision / 2.0 + expected.value.abs() * 1e-14;
        let as_expected = match (self.is_percentage, expected.is_percentage) {
            (true, false) => self.value / 100.0,
            (false, true) => self.value * 100.0,
            _ => self.value,
        };
        [self.value, as_expected].iter().any(|value| (value - expected.value).abs() <= slack)
    }
}

/// In order. Words count only where the folded `text` has no figures.
pub fn written_numbers(text: &str) -> Vec<(Range<usize>, Number)> {
    static SPELLED: LazyLock<Regex> = LazyLock::new(|| {
        let small = format!("{TENS} {UNITS}").replace(' ', "|");
        let scale = "hundred|thousand|million|billion";
        pattern(&format!(
            r"(?<english>\b(?:{small}|a (?:{scale}))\b(?:[ -](?:{small}|(?:{scale})(?: and (?:{small}))?)\b)*)(?<percent> percent)?|(?<share>百分之)?(?<chinese>[{HAN_DIGITS}两十百千][{HAN_DIGITS}两十百千万亿]*)"
        ))
    });
    let in_figures = FIGURES.captures_iter(text);
    let in_figures: Vec<_> = in_figures
        .filter_map(|found| {
            Some((found.name("digits")?.start()..found.get_match().end(), Number::read(&found)?))
        })
        .collect();
    if !in_figures.is_empty() {
        return in_figures;
    }
    let spelled = |found: Captures| {
        let english = found.name("english").map(|words| english_number(words.as_str()));
        let value = english.unwrap_or_else(|| chinese_number(&found["chinese"]));
        let is_percentage = found.name("percent").or(found.name("share")).is_some();
        (found.get_match().range(), Number { value, precision: 0.0, is_percentage })
    };
    SPELLED.captures_iter(text).map(spelled).collect()
}

pub(crate) fn numbers(text: &str) -> Vec<Number> {
    written_numbers(text).into_iter().map(|(_, number)| number).collect()
}

pub(crate) fn figures(text: &str) -> Vec<Number> {
    FIGURES.captures_iter(text).filter_map(|found| Number::read(&found)).collect()
}

fn english_number(words: &str) -> f64 {
    let (mut total, mut group) = (0.0, 0.0_f64);
    for word in words.split([' ', '-']) {
        let place = |list: &str| list.split(' ').position(|known| known == word);
        match place("thousand million billion") {
            Some(power) => (total, group) = (total + group.max(1.0) * 1e3_f64.powi(power as i32 + 1), 0.0),
            None if word == "hundred" => group = group.max(1.0) * 100.0,
            None => group += place(UNITS).or(place(TENS).map(|tens| (tens + 2) * 10)).unwrap_or(0) as f64,
        }
    }
    total + group
}

fn chinese_number(word: &str) -> f64 {
    let (mut total, mut digit, mut last_place) = (0.0, None, 10.0);
    for c in word.replace('两', "二").chars() {
        let places = [('十', 1e1), ('百', 1e2), ('千', 1e3), ('万', 1e4), ('亿', 1e8)];
        match places.into_iter().find(|(known, _)| *known == c) {
            // 万 and 亿 multiply all that is smaller before them.
            Some((_, place)) if place >= 1e4 => {
                let smaller: f64 = total % place;
                (total, last_place) =
                    (total - smaller + (smaller + digit.take().unwrap_or(0.0)) * place, place);
            }
            Some((_, place)) => (total, last_place) = (total + digit.take().unwrap_or(1.0) * place, place),
            None if c == '零' => last_place = 10.0,
            None => digit = HAN_DIGITS.chars().position(|known| known == c).map(|digit| digit as f64),
        }
    }
    // 一千二 is 1,200.
    total + digit.unwrap_or(0.0) * last_place / 10.0
}
