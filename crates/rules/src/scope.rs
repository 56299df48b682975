//! Whether a request lies within a rule's scope.

use ingrain_checks::{Check, Reply, Trigger, Violation};
use ingrain_search::{Match, content_terms};
use ingrain_text::{fold, is_han, truncate};

use crate::genre::{asks_to_make, is_an_occasion_of, is_of_the_genre, names_a_genre};
use crate::subject::{is_guessed, subject_of, without_opening};
use crate::{Context, Rule, Situation, Tier};

// Likeness is the cosine and half the overlap of words; without vectors, the overlap is all.
const NEAR: f32 = 0.2;
const LIKELY: f32 = 0.55;
const CERTAIN: f32 = 0.7;
const LIKELY_BY_WORDS: f32 = 0.25;
const CERTAIN_BY_WORDS: f32 = 0.5;

/// Words by which a `when` says that its signal lies in the reply, and not in the request.
const REPLY_WORDS: [&str; 5] = ["reply", "answer", "response", "回复", "回答"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// In another context, or past the rule's boundary.
    Excluded,
    Far,
    /// Worth showing to a model that can judge the scope for itself.
    Near,
    /// Worth showing to any model, but not enough to demand something of the reply.
    Likely,
    Fits,
}

pub(crate) fn fit(
    rule: &Rule,
    situation: &Situation<'_>,
    scope: Option<&Match>,
    boundary: Option<&Match>,
) -> Fit {
    if !in_context(rule, situation)
        || boundary.is_some_and(|boundary| crosses(rule, situation, boundary, scope))
    {
        return Fit::Excluded;
    }
    let (cosine, overlap) = scope.map_or((None, 0.0), |scope| (scope.cosine, scope.overlap));
    let likeness = cosine.map_or(overlap, |cosine| cosine + overlap.min(0.5) / 2.0);
    let (likely, certain) =
        if cosine.is_some() { (LIKELY, CERTAIN) } else { (LIKELY_BY_WORDS, CERTAIN_BY_WORDS) };
    let names_its_subject = || {
        let subject = subject_of(&format!(
            "{} {}",
            rule.text,
            rule.when.as_deref().filter(|when| !when.contains('“')).unwrap_or_default()
        ));
        subject.iter().any(|term| situation.query.terms.contains(term))
    };
    let fit = match likeness {
        _ if rule.when.is_none() || likeness >= certain || is_asked_alike(rule, &situation.query.text) => {
            Fit::Fits
        }
        _ if is_asked_for_the_same(rule, &situation.query.text) => Fit::Fits,
        _ if overlap > 0.0 && likeness >= likely * 0.8 && names_its_subject() => Fit::Fits,
        _ if likeness >= likely => Fit::Likely,
        _ if cosine.is_some() && likeness < NEAR => Fit::Far,
        // Words alone cannot tell a paraphrase from an unrelated request.
        _ => Fit::Near,
    };
    if fit > Fit::Near && is_only_about_it(rule, &situation.query.text) { Fit::Near } else { fit }
}

/// "What is an email header?" shares the subject of a rule for writing emails, and asks for none.
fn is_only_about_it(rule: &Rule, request: &str) -> bool {
    const ASKING: [&str; 7] = ["what is", "what are", "what does", "which ", "who ", "why ", "什么是"];
    let request = fold(truncate(request, 200));
    let asks = ASKING.iter().any(|opening| request.starts_with(opening))
        || ["是什么", "什么意思", "什么区别"].iter().any(|words| request.contains(words));
    let is_for_a_work = |when: &str| asks_to_make(when) || is_guessed(when) && names_a_genre(&rule.text);
    asks && !asks_to_make(&request)
        && rule.when.as_deref().is_some_and(is_for_a_work)
        && !is_asked_for_the_same(rule, &request)
}

/// Unless the owner's own condition names more than the kind of work.
fn is_asked_for_the_same(rule: &Rule, request: &str) -> bool {
    let Some(when) = rule.when.as_deref().filter(|_| rule.said.is_some()) else { return false };
    if is_guessed(when) {
        return is_of_the_genre(&rule.text, when, request)
            || is_an_occasion_of(&rule.text, request)
            || makes_the_same(&rule.text, when, request);
    }
    (is_of_the_genre(when, "", request) || is_an_occasion_of(when, request)) && subject_of(when).len() <= 2
}

/// A word that the owner took up from the `corrected` request names its kind, whatever that is: a
/// correction of "write a Slack update" that speaks of Slack is for all that is written for Slack.
fn makes_the_same(words: &str, corrected: &str, request: &str) -> bool {
    let corrected = without_opening(corrected);
    asks_to_make(&corrected) && asks_to_make(request) && {
        let [said, then, now] = [words, &corrected, truncate(request, 200)].map(subject_of);
        said.iter().any(|term| then.contains(term) && now.contains(term))
    }
}

/// Whether the corrected reply had the part that `check` reshapes, which is then its signal: a
/// sign-off is for whatever is signed, whatever the request called it.
pub(crate) fn reshapes_a_part(rule: &Rule, check: &Check) -> bool {
    let rejected = rule.example.as_ref().and_then(|example| example.rejected.as_deref());
    matches!(check, Check::RequireLayout(_) | Check::StartsWith(_) | Check::EndsWith(_))
        && rule.when.as_deref().is_some_and(is_guessed)
        && rejected.is_some_and(|rejected| check.has_its_place_in(&Reply::new(rejected)))
}

/// "When I ask why…" is about the form of a question, which its subject says nothing of.
fn is_asked_alike(rule: &Rule, request: &str) -> bool {
    const QUESTION_WORDS: [&str; 9] = ["what", "how", "why", "who", "where", "which", "什么", "怎么", "如何"];
    let (Some(when), Some(example)) = (&rule.when, &rule.example) else { return false };
    let is_about_asking = when.contains("ask") || when.contains('问');
    let opening =
        |text: &str| fold(truncate(text, 40)).split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    is_about_asking
        && QUESTION_WORDS.iter().filter(|word| fold(when).contains(**word)).any(|word| {
            match word.is_ascii() {
                true => opening(request).starts_with(word) && opening(request) == opening(&example.ask),
                false => request.contains(word) && example.ask.contains(word),
            }
        })
}

fn in_context(rule: &Rule, situation: &Situation<'_>) -> bool {
    match &rule.context {
        Some(Context::Project(name)) => situation.project.is_some_and(|project| fold(project) == fold(name)),
        Some(Context::Channel(name)) => fold(situation.channel) == fold(name),
        Some(Context::Tool(_)) | None => true,
    }
}

/// The request is more like the rule's `unless` than like the rule.
fn crosses(rule: &Rule, situation: &Situation<'_>, boundary: &Match, scope: Option<&Match>) -> bool {
    let by_meaning = boundary.cosine.is_some_and(|cosine| {
        cosine >= LIKELY && cosine > scope.and_then(|scope| scope.cosine).unwrap_or(0.0) + 0.05
    });
    let shared =
        content_terms(&format!("{} {} user asks 用户", rule.text, rule.when.as_deref().unwrap_or_default()));
    let mut own = content_terms(rule.unless.as_deref().unwrap_or_default());
    own.retain(|term| !shared.contains(term));
    let named = own.iter().filter(|term| situation.query.terms.contains(term)).count();
    by_meaning || (named > 0 && 2 * named >= own.len())
}

/// Whether a check is worth running at all. One that demands something of the reply needs the
/// request to fit; one that forbids something may yet find its signal in the reply.
pub(crate) fn may_fire(rule: &Rule, check: &Check, fit: Fit) -> bool {
    let on_replies = !matches!(rule.context, Some(Context::Tool(_)));
    on_replies
        && (fit == Fit::Fits
            || (fit != Fit::Excluded
                && (check.trigger() == Trigger::Presence || reshapes_a_part(rule, check))))
}

/// Whether a violation counts, for a rule that the request alone did not bring into scope.
pub(crate) fn shows_signal(rule: &Rule, violation: &Violation, reply: &str) -> bool {
    let when = fold(rule.when.as_deref().unwrap_or_default());
    // A dash or an emoji is no sign of the subject, as a command or a date is.
    let is_telling =
        |found: &String| found.contains(is_han) || found.matches(char::is_alphanumeric).count() > 1;
    let lies_in_reply = match is_guessed(&when) {
        true => violation.check.is_format(),
        false => REPLY_WORDS.iter().any(|word| when.contains(word)),
    };
    if lies_in_reply && violation.found.as_ref().is_some_and(is_telling) {
        return true;
    }
    let (signal, reply) = (subject_of(&without_opening(&when)), content_terms(reply));
    !signal.is_empty() && 2 * signal.iter().filter(|term| reply.contains(term)).count() >= signal.len()
}

/// What the owner asks for in this very message beats an experience rule, but not the constitution.
pub(crate) fn is_waived(rule: &Rule, check: &Check, request: &str) -> bool {
    rule.tier == Tier::Experience && check.is_waived_by(request)
}
