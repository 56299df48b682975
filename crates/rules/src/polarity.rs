//! Checks for a rule that no reply is known to break.

use ingrain_checks::{Check, Reply, Trigger, suggest};
use ingrain_corrections::listed::{comparable, has_any};

use crate::subject::clauses;

const NEGATIONS: &str = "don't|doesn't|can't|won't|shouldn't|isn't|aren't|not|no|never|stop|drop|without|avoid|skip|lose the|不|别|勿|去掉";

/// A check read from the owner's words names what would break it. But an owner who objects to a
/// reply wants it changed, so one that the `corrected` reply passes may have been read the wrong way
/// round: it is turned, kept or dropped by whether the words hold a negation.
pub(crate) fn unbroken_checks(words: &str, corrected: Option<&str>) -> Vec<Check> {
    let checks = suggest(words, None);
    let Some(corrected) = corrected else { return checks };
    let (in_its_light, corrected) = (suggest(words, Some(corrected)), Reply::new(corrected));
    let is_negative = has_any(&comparable(words), NEGATIONS);
    let settled = |check: Check| {
        if check.is_format() {
            return in_its_light.contains(&check).then_some(check);
        }
        if matches!(check, Check::Replace(_) | Check::Rewrite(_))
            || check.verify(&corrected).is_some()
            || (is_negative && check.trigger() == Trigger::Presence)
        {
            return Some(check);
        }
        // A negation in the reason turns nothing.
        let order = clauses(words).find(|clause| suggest(clause, None).contains(&check));
        let is_refused = order.map_or(is_negative, |order| has_any(&comparable(order), NEGATIONS));
        opposite(check).filter(|turned| {
            is_refused == (turned.trigger() == Trigger::Presence) && turned.verify(&corrected).is_some()
        })
    };
    checks.into_iter().filter_map(settled).collect()
}

fn opposite(check: Check) -> Option<Check> {
    Some(match check {
        Check::ForbidLayout(layouts) => Check::RequireLayout(layouts),
        Check::RequireLayout(layouts) => Check::ForbidLayout(layouts),
        Check::RequirePattern(patterns) => Check::ForbidPattern(patterns),
        _ => return None,
    })
}
