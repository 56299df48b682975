//! A new rule's `when`, where no capable model wrote one. A small model says "always" of nearly
//! everything, and a rule that wrongly applies everywhere spoils every answer, so code decides.

use ingrain_checks::{Check, Reply, Trigger, suggest};
use ingrain_corrections::Exchange;
use ingrain_corrections::listed::{comparable, find, has_any, starts_with_any};
use ingrain_text::{Language, preview, say};

use crate::Correction;
use crate::genre::{asks_to_make, is_about_diet, names_a_genre};
use crate::subject::{clauses, subject_of};

/// Phrases by which the owner says that every reply is meant.
const EVERY_REPLY: &str = "every reply|every answer|every response|every message|each reply|each answer|each response|\
    all replies|all answers|all responses|your replies|your answers|your responses|your messages|\
    whatever i ask|no matter what|不管问什么|无论问什么|任何问题|\
    每次说|每次答|每次回|每条回|每个回|所有回|你的回";

const CONDITIONS: &str = "when|whenever|if|for anything|凡是|只要|如果|涉及|关于|遇到";
const PLAIN_REPLIES: [&str; 2] = ["The river runs past the old mill.", "河水从旧磨坊旁边流过。"];
const MONEY: &str = "euro|euros|eur|dollars|usd|gbp|sterling|rmb|cny|yuan|欧元|美元|美金|英镑|人民币";
const LOCAL: &str =
    "here|we|our|this project|this repo|this codebase|这里|这边|我们|这个项目|本项目|这个仓库";

/// Whether the owner's words tie a rule to the project that they were said in.
pub(crate) fn is_local(words: &str, project: &str) -> bool {
    let words = comparable(words);
    has_any(&words, LOCAL) || find(&words, &comparable(project)).is_some()
}

pub(crate) fn is_everywhere(words: &str) -> bool {
    const EVERYWHERE: &str = "everywhere|every project|all projects|all my projects|any project|every repo|all repos|\
        all my repos|globally|所有项目|每个项目|任何项目|所有仓库|全局";
    has_any(&comparable(words), EVERYWHERE)
}

pub(crate) fn is_contrast(checks: &[Check]) -> bool {
    let has = |wanted: fn(&Check) -> bool| checks.iter().any(wanted);
    has(|check| matches!(check, Check::Forbid(_) | Check::ForbidPattern(_)))
        && has(|check| matches!(check, Check::Require(_) | Check::RequireAny(_) | Check::RequirePattern(_)))
}

/// `None` for a rule about every reply.
pub(crate) fn signal(
    correction: &Correction<'_>,
    corrected: Option<Exchange<'_>>,
    checks: &[Check],
) -> Option<String> {
    let (language, reading) = (Language::of(correction.words), correction.reading);
    let like_the_request = || match corrected.map(|exchange| preview(exchange.ask, 80)) {
        Some(ask) => say!(language, "a request like “{ask}”", "请求类似“{ask}”"),
        None => say!(language, "a request on this subject", "请求涉及这个主题"),
    };
    // A food is unwanted as a suggestion, and not as a subject.
    if is_about_diet(&reading.statement) && checks.iter().any(|check| matches!(check, Check::Forbid(_))) {
        return Some(like_the_request());
    }
    let is_caught = is_contrast(checks) || (!checks.is_empty() && checks.iter().all(is_its_own_signal));
    // No request says that it is "in our codebase".
    let is_a_place = |condition: &str| is_caught && has_any(&comparable(condition), LOCAL);
    if let Some(condition) = reading.condition.as_ref().filter(|condition| !is_a_place(condition)) {
        return Some(condition.clone());
    }
    // What such checks catch is itself the signal, whatever the request was about.
    if is_caught {
        return checks.iter().rev().find_map(|check| caught_by(check, language));
    }
    (!is_about_every_reply(&reading.statement, corrected.map(|exchange| exchange.ask), checks))
        .then(like_the_request)
}

/// The owner says so, or neither they nor the corrected request `ask` name what it would be limited to.
fn is_about_every_reply(statement: &str, ask: Option<&str>, checks: &[Check]) -> bool {
    if has_any(&comparable(statement), EVERY_REPLY) {
        return true;
    }
    if clauses(statement)
        .any(|clause| starts_with_any(&comparable(clause), CONDITIONS) && !subject_of(clause).is_empty())
    {
        return false;
    }
    // A reply on another subject has no price to give in a currency.
    if has_any(&comparable(statement), MONEY) {
        return false;
    }
    if let Some(ask) = ask {
        let is_of_a_piece =
            |check: &Check| matches!(check, Check::StartsWith(_) | Check::EndsWith(_) | Check::Require(_));
        if (asks_to_make(ask) || names_a_genre(ask)) && checks.iter().any(is_of_a_piece) {
            return false;
        }
        // The owner's other words are then their reasons.
        let asked = subject_of(ask);
        let is_limited = asks_to_make(ask)
            || names_a_genre(statement)
            || subject_of(statement).iter().any(|term| asked.contains(term));
        if !is_limited && !checks.is_empty() && checks.iter().all(suits_any_reply) {
            return true;
        }
    }
    let demanded: String = checks.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    let demanded = subject_of(&demanded);
    // Who the owner is gives their reason, and not the scope.
    let is_a_reason = |clause: &str| starts_with_any(&comparable(clause), "i'm|im|i am|我是|我在|我姓");
    let clauses: Vec<&str> = clauses(statement)
        .filter(|clause| !checks.iter().any(suits_any_reply) || !is_a_reason(clause))
        .collect();
    let orders: Vec<&str> =
        clauses.iter().copied().filter(|clause| !suggest(clause, None).is_empty()).collect();
    let names_no_subject = |clause: &&str| subject_of(clause).iter().all(|term| demanded.contains(term));
    (if orders.is_empty() { &clauses } else { &orders }).iter().all(names_no_subject)
}

fn suits_any_reply(check: &Check) -> bool {
    use Check::*;
    matches!(
        check,
        MaxWords(_)
            | MaxChars(_)
            | MaxSentences(_)
            | MaxLines(_)
            | Language(_)
            | AddressAs(_)
            | Case(_)
            | Json
    ) || is_its_own_signal(check)
}

/// A semicolon that is unwanted in one language's code is needed in another's.
fn is_its_own_signal(check: &Check) -> bool {
    let is_in_code = matches!(check, Check::Forbid(terms) if terms.iter().all(|term| term.as_str() == ";"));
    // A pattern that any sentence matches is no sign of a subject, and would rewrite every answer.
    let is_everywhere = matches!(check, Check::ForbidPattern(_))
        && PLAIN_REPLIES.iter().any(|reply| check.verify(&Reply::new(reply)).is_some());
    check.trigger() == Trigger::Presence && !is_in_code && !is_everywhere
}

/// Nothing, for a matter of style.
fn caught_by(check: &Check, language: Language) -> Option<String> {
    let term = match check {
        Check::DateFormat(_) => return Some(say!(language, "the reply gives a date", "回复包含日期")),
        Check::Clock(_) => return Some(say!(language, "the reply gives a time of day", "回复包含时间")),
        Check::Units(_) => return Some(say!(language, "the reply gives a measurement", "回复包含度量单位")),
        Check::ThousandsSeparator(_) | Check::DecimalPlaces(_) => {
            return Some(say!(language, "the reply gives a figure", "回复包含数字"));
        }
        Check::ForbidPattern(_) => {
            return Some(say!(language, "the reply is on this subject", "回复涉及这个主题"));
        }
        Check::Forbid(terms) | Check::ExactCase(terms) => terms.first()?,
        Check::Replace(pairs) if pairs.len() <= 3 => pairs.keys().next()?,
        _ => return None,
    };
    term.as_str()
        .contains(char::is_alphanumeric)
        .then(|| say!(language, "the reply would say “{term}”", "回复会提到“{term}”"))
}
