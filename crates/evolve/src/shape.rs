//! A rule that code reads from the owner's expected answers: the shape that they all have, and that
//! the replies miss. It needs no model, so it is open to one that cannot reflect.

use std::collections::BTreeSet;

use ingrain_text::{Language, fold, preview, say};

use crate::experience::Lived;
use crate::item::Item;
use crate::signal::RECURRING;

/// How many of the latest answers must agree.
const ANSWERS: std::ops::RangeInclusive<usize> = 6..=12;
const MOST_CHOICES: usize = 4;
const CHOICE_CHARS: usize = 24;

#[derive(Debug, PartialEq, Eq)]
enum Shape {
    Letter { in_brackets: bool },
    Number { places: usize },
    Choice(BTreeSet<String>),
}

impl Shape {
    fn of_one(answer: &str) -> Option<Self> {
        let bare = answer.trim_matches(['(', ')']);
        if bare.len() == 1 && bare.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return Some(Self::Letter { in_brackets: bare != answer });
        }
        let is_number =
            answer.ends_with(|c: char| c.is_ascii_digit()) && answer.replace(',', "").parse::<f64>().is_ok();
        is_number.then(|| Self::Number {
            places: answer.split_once('.').map_or(0, |(_, decimals)| decimals.len()),
        })
    }

    fn of_all(answers: &[&str]) -> Option<Self> {
        let common = Self::of_one(answers.first()?)
            .filter(|shape| answers.iter().all(|answer| Self::of_one(answer).as_ref() == Some(shape)));
        let choices: BTreeSet<String> = answers.iter().map(|answer| (*answer).to_owned()).collect();
        let are_few = (2..=MOST_CHOICES.min(answers.len() / 3)).contains(&choices.len())
            && choices.iter().all(|choice| choice.chars().count() <= CHOICE_CHARS);
        // One answer for every request would be learned by heart.
        common.filter(|_| choices.len() > 1).or(are_few.then_some(Self::Choice(choices)))
    }

    fn fits(&self, reply: &str) -> bool {
        let reply = reply.trim().trim_end_matches(['.', '。']);
        match self {
            Self::Choice(choices) => choices.iter().any(|choice| fold(choice) == fold(reply)),
            _ => Self::of_one(reply).as_ref() == Some(self),
        }
    }

    fn rule(&self, language: Language) -> String {
        match self {
            Self::Letter { in_brackets: true } => {
                say!(
                    language,
                    "Answer with only the option's letter, in brackets.",
                    "只回答选项的字母，并加上括号。"
                )
            }
            Self::Letter { .. } => {
                say!(language, "Answer with only the option's letter.", "只回答选项的字母。")
            }
            Self::Number { places: 0 } => {
                say!(language, "Answer with only a whole number.", "只回答一个整数。")
            }
            Self::Number { places } => say!(
                language,
                "Answer with only a number, to {places} decimal places.",
                "只回答一个数字，保留 {places} 位小数。"
            ),
            Self::Choice(choices) => {
                let choices = choices.iter().map(String::as_str).collect::<Vec<_>>().join(" / ");
                say!(language, "Answer with only one of: {choices}.", "只回答以下之一：{choices}。")
            }
        }
    }
}

/// `failed` prompted it, the latest first. Only answers in the same channel and project count.
pub(crate) fn shape_rule(failed: &[&Lived], lived: &[Lived], language: Language) -> Option<Item> {
    let [latest, .., earliest] = failed else { return None };
    let is_alike = |turn: &&Lived| {
        (&turn.case.channel, &turn.case.project) == (&latest.case.channel, &latest.case.project)
    };
    let judged =
        lived.iter().rev().filter(is_alike).filter_map(|turn| Some((turn, turn.expected.as_deref()?.trim())));
    let (turns, answers): (Vec<&Lived>, Vec<&str>) = judged.take(*ANSWERS.end()).unzip();
    let shape = Shape::of_all(&answers).filter(|_| ANSWERS.contains(&answers.len()))?;
    let missed =
        turns.iter().filter(|turn| turn.succeeded() == Some(false) && !shape.fits(&turn.reply)).count();
    let example = earliest.expected.as_deref().filter(|answer| shape.fits(answer) && missed >= RECURRING)?;
    let (like, count) = (preview(&latest.case.ask, 200), answers.len());
    Some(Item {
        problem: say!(
            language,
            "Your last {count} expected answers had one shape, and {missed} wrong replies did not.",
            "你最近给出的 {count} 个预期答案形式一致，而有 {missed} 条错误回复不是这种形式。"
        ),
        text: shape.rule(Language::of(&latest.case.ask)),
        when: say!(language, "a request like “{like}”", "请求类似“{like}”"),
        example_request: earliest.case.ask.clone(),
        example_reply: example.trim().to_owned(),
        ..Item::default()
    })
}
