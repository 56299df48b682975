//! From the owner's words to a rule that is ready to be adopted.

use std::collections::HashSet;
use std::sync::Arc;

use ingrain_checks::{Check, Reply, Trigger, suggest};
use ingrain_corrections::{Certainty, Exchange, Reading, Teaching};
use ingrain_model::{Call, Gateway};
use ingrain_search::{Match, Query, Shelf};
use ingrain_text::{Language, non_blank, say, truncate};

use crate::draft::{self, Draft, Kind};
use crate::polarity::unbroken_checks;
use crate::relation::{Relation, relate};
use crate::signal::{is_contrast, is_everywhere, is_local, signal};
use crate::{Category, Context, Example, Rule, RuleSet, Rulebook, Tier};

const RELATED_RULES: usize = 8;
const EXAMPLE_CHARS: usize = 1200;
/// How like an exchange the owner's words must be to count as being about it.
const SAME_SUBJECT: f32 = 0.3;

pub struct Correction<'a> {
    /// The owner's message, with credentials redacted.
    pub words: &'a str,
    pub reading: &'a Reading,
    /// Given through `/correct` or as feedback: it teaches, whatever a model thinks.
    pub certain: bool,
    pub previous: Option<Exchange<'a>>,
    pub turn: &'a str,
    pub project: Option<&'a str>,
    /// Said to a coding agent, where a rule is for the project unless the owner says otherwise.
    pub is_coding: bool,
}

pub enum Taught {
    Rule(Box<Lesson>),
    Fact(String),
    /// Only the owner can say whether this was meant to last.
    Doubt,
    /// It contradicts this rule of the constitution, which a correction cannot change.
    Overruled(Arc<Rule>),
    Nothing,
}

/// A rule before its checks have passed a good reply.
pub struct Lesson {
    pub rule: Rule,
    /// The previous reply broke it, and should be done again.
    pub corrects_reply: bool,
    /// A request within its scope.
    pub ask: Option<String>,
    /// The corrected reply as code has put it right, where a small model would only do worse.
    pub mended: Option<String>,
    /// The model that answers cannot show by failing a check that the check is wrong.
    is_for_a_small_model: bool,
    pub(crate) rejected: Option<String>,
    pub(crate) relation: Relation,
}

impl Rulebook {
    /// One model call at most. Where that fails, the owner's own words are the rule.
    pub async fn study(
        &self,
        set: &RuleSet,
        gateway: &Gateway,
        call: Call<'_>,
        correction: &Correction<'_>,
    ) -> Taught {
        let reading = correction.reading;
        let sure = correction.certain || reading.certainty == Certainty::Sure;
        let small = gateway.info(call.model).is_ok_and(|info| info.small);
        let query = self.embeddings.query(&reading.statement).await;
        let related = self.related(set, &query).await;
        let confirmed = if small {
            None
        } else {
            let rules: Vec<Arc<Rule>> = related.iter().map(|(rule, _)| rule.clone()).collect();
            draft::by_capable_model(gateway, call, correction, &rules).await.ok()
        };
        let kind = match confirmed.as_ref().map(|draft| draft.kind) {
            Some(kind @ (Kind::Rule | Kind::Fact)) => kind,
            Some(kind) if !correction.certain => kind,
            _ if !sure => Kind::Unclear,
            _ if reading.teaching == Teaching::Fact => Kind::Fact,
            _ => Kind::Rule,
        };
        let draft = match (kind, confirmed) {
            (Kind::Nothing, _) => return Taught::Nothing,
            (Kind::Unclear, _) => return Taught::Doubt,
            (Kind::Fact, confirmed) => return Taught::Fact(fact(correction, confirmed)),
            (Kind::Rule, Some(draft)) => draft,
            (Kind::Rule, None) => {
                let corrects_reply = self.is_about_reply(correction, &query).await;
                let mut request = String::new();
                if small && !corrects_reply {
                    request = draft::request_by_small_model(gateway, call, &reading.statement)
                        .await
                        .unwrap_or_default();
                }
                Draft { corrects_reply, request, ..Draft::default() }
            }
        };
        let mut lesson = Lesson::new(correction, &draft, small);
        // A small model often imagines a request that has nothing to do with the rule.
        if small
            && !lesson.corrects_reply
            && lesson.rule.when.is_some()
            && !self.is_like(&[&draft.request], &query).await
        {
            lesson.ask = None;
            lesson.rule.covers.clear();
        }
        lesson.relation = relate(&lesson.rule, reading.condition.is_some(), &draft, &related);
        match &lesson.relation {
            Relation::Contradicts(old) if old.tier == Tier::Constitution => Taught::Overruled(old.clone()),
            _ => Taught::Rule(Box::new(lesson)),
        }
    }

    /// The nearest rules, the whole constitution among them, filled up with the newest.
    async fn related(&self, set: &RuleSet, query: &Query) -> Vec<(Arc<Rule>, Option<Match>)> {
        let ranked = set.shelves(&self.embeddings, query).await.scopes.rank(query);
        let mut related: Vec<_> = set
            .active()
            .map(|(index, rule)| (rule.clone(), ranked.iter().find(|found| found.item == index).copied()))
            .collect();
        let score = |found: &Option<Match>| found.map_or(0.0, |found| found.score);
        related.sort_by(|(a, like_a), (b, like_b)| {
            b.tier.cmp(&a.tier).then(score(like_b).total_cmp(&score(like_a)))
        });
        related.truncate(set.constitution().len() + RELATED_RULES);
        related
    }

    async fn is_about_reply(&self, correction: &Correction<'_>, query: &Query) -> bool {
        let Some(previous) = correction.previous else { return false };
        let reply = Reply::new(previous.reply);
        let is_up_front = correction.reading.standing_words || correction.reading.condition.is_some();
        let caught = |check: &Check| {
            (check.trigger() == Trigger::Presence || !is_up_front) && check.verify(&reply).is_some()
        };
        if correction.reading.corrects_reply
            || suggest(correction.words, Some(previous.reply)).iter().any(caught)
        {
            return true;
        }
        self.is_like(&[previous.ask, previous.reply], query).await
    }

    async fn is_like(&self, texts: &[&str], query: &Query) -> bool {
        let texts = texts.iter().map(|text| truncate(text, 400).to_owned()).collect();
        let likeness = Shelf::build(&self.embeddings, vec![texts]).await.rank(query);
        likeness.first().is_some_and(|like| like.cosine.unwrap_or(0.0) + like.overlap >= SAME_SUBJECT)
    }
}

fn fact(correction: &Correction<'_>, confirmed: Option<Draft>) -> String {
    let statement = &correction.reading.statement;
    match (confirmed.and_then(|draft| non_blank(&draft.text)), correction.previous) {
        (Some(text), _) => text,
        // "It's on Thursday" means nothing without its question.
        (None, Some(previous)) if correction.reading.corrects_reply => {
            let question = ingrain_text::preview(previous.ask, 120);
            say!(
                Language::of(statement),
                "{statement} (asked: {question})",
                "{statement}（问题：{question}）"
            )
        }
        (None, _) => statement.clone(),
    }
}

impl Lesson {
    fn new(correction: &Correction<'_>, draft: &Draft, small: bool) -> Self {
        let reading = correction.reading;
        let corrected = correction.previous.filter(|_| draft.corrects_reply);
        let text = non_blank(&draft.text).unwrap_or_else(|| reading.statement.clone());
        let breaking = [corrected.map(|exchange| exchange.reply), Some(draft.breaking_reply.as_str())];
        let breaking: Vec<&str> =
            breaking.into_iter().flatten().filter(|reply| !reply.trim().is_empty()).collect();

        let mut checks: Vec<Check> = Vec::new();
        for check in
            draft.parsed_checks().chain(suggest(correction.words, corrected.map(|exchange| exchange.reply)))
        {
            if !checks.contains(&check) {
                checks.push(check);
            }
        }
        let good = non_blank(&draft.good_reply);
        let was_contrast = is_contrast(&checks);
        checks.retain(|check| is_admitted(check, &breaking, good.as_deref()));
        // Of "X, never Y" after a reply with neither, only a demand for X in every reply would be left.
        let lost_its_ban = was_contrast
            && checks.iter().all(|check| matches!(check, Check::Require(_) | Check::RequireAny(_)));
        if (checks.is_empty() || lost_its_ban) && draft.breaking_reply.is_empty() {
            checks = unbroken_checks(correction.words, corrected.map(|exchange| exchange.reply));
        }

        let rejected = breaking
            .iter()
            .find(|reply| checks.iter().any(|check| check.verify(&Reply::new(reply)).is_some()));
        let rejected = rejected.or(breaking.first()).map(|reply| truncate(reply, EXAMPLE_CHARS).to_owned());
        let ask = corrected.map(|exchange| exchange.ask.to_owned()).or_else(|| non_blank(&draft.request));
        let rule = Rule {
            when: if draft.text.is_empty() {
                signal(correction, corrected, &checks)
            } else {
                non_blank(&draft.when)
            },
            context: correction
                .project
                .filter(|project| match correction.is_coding {
                    true => !is_everywhere(correction.words),
                    false => is_local(correction.words, project),
                })
                .map(|project| Context::Project(project.to_owned())),
            unless: non_blank(&draft.unless),
            category: draft.category.or(Some(Category::Data)),
            said: Some(truncate(correction.words, EXAMPLE_CHARS).to_owned()),
            turn: Some(correction.turn.to_owned()),
            example: non_blank(&draft.request).zip(good).map(|(ask, reply)| Example {
                ask,
                reply,
                rejected: rejected.clone(),
            }),
            covers: Vec::from_iter(non_blank(&draft.request)),
            text,
            checks,
            ..Rule::default()
        };
        let mended = corrected.filter(|_| small).and_then(|exchange| mended(&rule.checks, exchange.reply));
        Self {
            rule,
            corrects_reply: corrected.is_some(),
            ask,
            mended,
            is_for_a_small_model: small,
            rejected,
            relation: Relation::New,
        }
    }

    /// The id of the rule that this one takes the place of.
    pub fn replaces(&self) -> Option<&str> {
        match &self.relation {
            Relation::Contradicts(old) => Some(&old.id),
            _ => None,
        }
    }

    /// Takes the agent's answer to `ask` under the new rule, if it gave one. An answer that passes
    /// becomes the worked example. Unless a good reply is already known, a check that it fails is dropped;
    /// but a small model fails sound checks too, so it can refute only a demand for a bare word.
    pub fn settle(&mut self, answer: Option<&str>) {
        let ask = self.ask.as_deref().map(|ask| truncate(ask, EXAMPLE_CHARS).to_owned());
        self.rule.covers.extend(ask.clone());
        if let Some((ask, answer)) = ask.zip(answer) {
            self.take_example(ask, answer);
        }
        // "X, not Y" bans Y. It does not ask for X in every reply on the subject.
        if is_contrast(&self.rule.checks) {
            self.rule.checks.retain(|check| {
                !matches!(check, Check::Require(_) | Check::RequireAny(_) | Check::RequirePattern(_))
            });
        }
    }

    fn take_example(&mut self, ask: String, answer: &str) {
        let reply = Reply::new(answer);
        let passes = |check: &Check| check.verify(&reply).is_none();
        let is_good = self.rule.checks.iter().all(passes)
            && !self.rule.is_recited_in(answer)
            && !(self.rule.checks.is_empty()
                && self.rejected.as_deref().is_some_and(|rejected| is_much_the_same(rejected, answer)));
        if self.rule.example.is_none() {
            let is_small = self.is_for_a_small_model;
            self.rule
                .checks
                .retain(|check| passes(check) || (is_small && !matches!(check, Check::Require(_))));
        }
        if is_good && truncate(answer, EXAMPLE_CHARS) == answer {
            self.rule.example =
                Some(Example { ask, reply: answer.to_owned(), rejected: self.rejected.clone() });
        }
    }
}

/// `None` unless code alone makes `reply` pass them all, and loses nothing of it.
fn mended(checks: &[Check], reply: &str) -> Option<String> {
    let exact =
        checks.iter().filter(|check| check.is_mended_by_code() || check.trigger() == Trigger::Presence);
    let text = exact.fold(reply.to_owned(), |text, check| check.mend(&text).unwrap_or(text));
    let passes = checks.iter().all(|check| check.verify(&Reply::new(&text)).is_none());
    (passes && text != reply).then_some(text)
}

/// With no check to go by, an answer that repeats the rejected one is no example of the rule.
fn is_much_the_same(rejected: &str, answer: &str) -> bool {
    let known: HashSet<&str> = rejected.split_whitespace().collect();
    let words: Vec<&str> = answer.split_whitespace().collect();
    words.len() * 2 > known.len()
        && words.iter().filter(|word| known.contains(*word)).count() * 10 >= words.len() * 9
}

/// A check must fail a reply that breaks the rule, and pass one that follows it.
fn is_admitted(check: &Check, breaking: &[&str], good: Option<&str>) -> bool {
    // A judge is tested on the rule's examples before it is first believed.
    if check.judge_question().is_some() {
        return good.is_some() && !breaking.is_empty();
    }
    let fails = |reply: &str| check.verify(&Reply::new(reply)).is_some();
    breaking.iter().any(|reply| fails(reply)) && !good.is_some_and(fails)
}
