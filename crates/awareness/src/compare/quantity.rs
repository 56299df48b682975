//! A predicted number, range or bound against the real number.

use std::sync::LazyLock;

use ingrain_examples::{Number, written_numbers};
use ingrain_search::terms;
use ingrain_text::{fold, pattern};
use regex::Regex;

use super::stance::Stance;
use super::{Comparison, Deviation, Direction, Measured, Method, Question};

/// How far off "about" allows a number to be.
const ROUGHLY: f64 = 0.1;
const SECONDS_IN: [(&str, f64); 6] = [
    ("ms|millisecond|毫秒", 0.001),
    ("s|sec|second|秒", 1.0),
    ("min|minut|分钟", 60.0),
    ("h|hr|hrs|hour|小时", 3600.0),
    ("d|day|天", 86_400.0),
    ("week|周|星期", 604_800.0),
];

/// `§` stands for a number. The longer phrases come first: "no more than" is not "more than".
static WORDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        (?<range> (?:between|from)?\W*§[^§\s]{0,2}\s*(?:[-–—~至到]|to|and)\W*§ )
        | (?<at_most> (?:\b(?:at\ most|up\ to|within|(?:no|not)\ (?:more\ than|exceed))|<=|≤|至多|最多|不会?超过)\W*§
            | §\W*or\ (?:less|fewer) )
        | (?<at_least> (?:\b(?:at\ least|(?:no|not)\ (?:less|fewer)\ than)|>=|≥|至少|最少|不会?[少低]于)\W*§
            | §\W*or\ more | §\+ )
        | (?<under> (?:\b(?:under|below|(?:less|fewer)\ than)|<|[少低小]于|不到)\W*§ )
        | (?<over> (?:\b(?:over|above|more\ than|exceeds?)|>|超过|[多高大]于)\W*§ )
        | (?<about> (?:\b(?:about|around|roughly|approximately|approx|nearly)|~|≈|大?约|大概|接近)\W*§ )",
    )
});
/// Chinese puts these after the unit.
static TRAILING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?<at_most>以内|之内|以下|内$)|(?<at_least>以上)|(?<about>左右|上下|or so)"));

struct Quantities {
    numbers: Vec<Number>,
    /// The folded text, with `§` for each number.
    around: String,
}

impl Quantities {
    fn of(text: &str) -> Self {
        let text = fold(text);
        let (mut numbers, mut around, mut end) = (Vec::new(), String::new(), 0);
        for (span, number) in written_numbers(&text) {
            let before = text.get(end..span.start).unwrap_or_default();
            // The 2 of v2, the 三 of 周三 and the end of "the red one" are no quantities.
            let is_pronoun = text.get(span.clone()) == Some("one") && before.split(' ').any(|it| it == "the");
            if !is_pronoun && !before.ends_with(|c: char| c.is_ascii_alphabetic() || "周期第".contains(c))
            {
                numbers.push(number);
                around.extend([before, "§"]);
                end = span.end;
            }
        }
        Self { numbers, around: around + text.get(end..).unwrap_or_default() }
    }

    /// The terms that follow the last number at once.
    fn unit(&self) -> Vec<String> {
        let after = self.around.rsplit('§').next().unwrap_or_default().trim_start_matches([' ', '个']);
        let word = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        terms(ingrain_text::truncate(word, if word.is_ascii() { 20 } else { 2 }))
    }

    /// The length of its unit, if that is one of time.
    fn seconds(&self) -> Option<f64> {
        let unit = self.unit();
        let is_named =
            |names: &str| names.split('|').any(|name| unit.iter().take(2).any(|term| term == name));
        SECONDS_IN.iter().find(|(names, _)| is_named(names)).map(|(_, seconds)| *seconds)
    }
}

pub(super) fn compare(question: &Question) -> Option<Measured> {
    let [predicted, actual] = [question.predicted, question.actual].map(Quantities::of);
    let (&[mut real], &(mut last)) = (actual.numbers.as_slice(), predicted.numbers.last()?) else {
        return None;
    };
    let wording = WORDING.captures(&predicted.around).or_else(|| TRAILING.captures(&predicted.around));
    let says = |name| wording.as_ref().is_some_and(|found| found.name(name).is_some());
    if predicted.numbers.len() != if says("range") { 2 } else { 1 } {
        return None;
    }
    let durations = predicted.seconds().zip(actual.seconds());
    real.value *= durations.map_or(1.0, |(predicted, actual)| actual / predicted);
    let units =
        [&predicted, &actual].map(|it| it.unit().into_iter().next().filter(|it| Stance::is_telling(it)));
    if durations.is_none() && matches!(&units, [Some(one), Some(other)] if one != other) {
        return None;
    }
    // 15% is 0.15 beside a small number, and 15 beside a large one.
    match (last.is_percentage, real.is_percentage) {
        (true, false) if real.value.abs() < 1.0 && last.value.abs() >= 1.0 => real.value *= 100.0,
        (false, true) if last.value.abs() < 1.0 && real.value.abs() >= 1.0 => real.value /= 100.0,
        _ => {}
    }
    real.is_percentage = last.is_percentage;
    if says("range") {
        let first = predicted.numbers.first()?.value;
        last.value = real.value.max(first.min(last.value)).min(first.max(last.value));
    }
    let off_by = last.value - real.value;
    let holds = match () {
        () if says("at_most") => off_by >= 0.0,
        () if says("at_least") => off_by <= 0.0,
        () if says("under") => off_by > 0.0,
        () if says("over") => off_by < 0.0,
        () => real.agrees_with(last),
    };
    let allowed = question.tolerance.or(says("about").then(|| last.value.abs() * ROUGHLY));
    let error = (!holds && off_by != 0.0 && off_by.is_finite()).then(|| Deviation {
        direction: if off_by > 0.0 { Direction::TooHigh } else { Direction::TooLow },
        size: rounded(off_by.abs()),
        relative: Some(rounded((off_by / real.value).abs())).filter(|share| share.is_finite()),
    });
    let is_match = holds || allowed.is_some_and(|allowed| rounded(off_by.abs()) <= allowed);
    let around = [predicted, actual].map(|side| {
        let stance = Stance::of(&TRAILING.replace(&WORDING.replace(&side.around, " "), " "));
        if durations.is_some() { stance.without(&side.unit()) } else { stance }
    });
    Some(Measured { comparison: Comparison { is_match, method: Method::Number, error }, around })
}

/// Without the noise of binary fractions: 0.3 less 0.1 is 0.2.
fn rounded(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value)
}
