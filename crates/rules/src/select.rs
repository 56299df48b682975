//! Choosing the few rules that go beside a request, and the many that are enforced on its reply.

use std::sync::Arc;

use ingrain_checks::{Check, Reply, Trigger};
use ingrain_search::{Embeddings, Match, Query};
use ingrain_text::{Language, estimate_tokens};
use serde_json::Value;

use crate::scope::{Fit, fit, is_waived, may_fire, reshapes_a_part, shows_signal};
use crate::{Breach, Context, Rule, RuleSet, Tier};

/// A small model obeys one rule far better than one among five.
const SMALL_MODEL_SCOPED: usize = 1;
const SMALL_MODEL_GENERAL: usize = 3;
const SCOPED: usize = 12;
/// Up to this many rules are shown in all when few fit for certain.
const NEAR: usize = 5;

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub query: &'a Query,
    pub project: Option<&'a str>,
    pub channel: &'a str,
    pub small_model: bool,
    /// Tokens for experience rules.
    pub budget: usize,
}

#[derive(Default)]
pub struct Selection {
    /// The experience rules for the prompt, the one that wins a conflict first.
    pub shown: Vec<Arc<Rule>>,
    /// Rules that fit the request, but not the budget. Their checks still apply.
    pub left_out: Vec<Arc<Rule>>,
    /// Rules that fit the request, and that their checks alone hold.
    pub habits: Vec<Arc<Rule>>,
    /// What `shown` takes of the budget.
    pub tokens: usize,
    request: String,
    small_model: bool,
    enforced: Vec<(Arc<Rule>, Fit)>,
}

impl RuleSet {
    pub async fn select(&self, embeddings: &Embeddings, situation: Situation<'_>) -> Selection {
        let (mut scopes, mut boundaries) = (self.unmatched(), self.unmatched());
        if self.active().any(|(_, rule)| rule.when.is_some() || rule.unless.is_some()) {
            let shelves = self.shelves(embeddings, situation.query).await;
            for (shelf, matches) in [(&shelves.scopes, &mut scopes), (&shelves.boundaries, &mut boundaries)] {
                for found in shelf.rank(situation.query) {
                    let item = found.item;
                    matches[item] = Some(found);
                }
            }
        }
        let judged = self.active().map(|(index, rule)| Candidate {
            precedence: index,
            is_habit: self.filed[index].is_habit,
            rule,
            fit: fit(rule, &situation, scopes[index].as_ref(), boundaries[index].as_ref()),
            score: scopes[index].as_ref().map_or(0.0, |found| found.score),
        });
        choose(judged.filter(|candidate| candidate.fit != Fit::Excluded).collect(), &situation)
    }

    fn unmatched(&self) -> Vec<Option<Match>> {
        self.filed.iter().map(|_| None).collect()
    }
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    precedence: usize,
    is_habit: bool,
    rule: &'a Arc<Rule>,
    fit: Fit,
    score: f32,
}

fn choose(mut candidates: Vec<Candidate<'_>>, situation: &Situation<'_>) -> Selection {
    let request = situation.query.text.to_string();
    let enforced =
        candidates.iter().filter(|candidate| candidate.fit == Fit::Fits || !candidate.rule.checks.is_empty());
    let enforced = enforced.map(|candidate| (candidate.rule.clone(), candidate.fit)).collect();

    let habits =
        candidates.extract_if(.., |candidate| candidate.is_habit && !candidate.rule.checks.is_empty());
    let habits = habits.filter(|habit| habit.fit == Fit::Fits).map(|habit| habit.rule.clone()).collect();

    let least = if situation.small_model { Fit::Likely } else { Fit::Near };
    candidates.retain(|candidate| candidate.rule.tier == Tier::Experience && candidate.fit >= least);
    candidates.sort_by(|a, b| {
        let standing = |candidate: &Candidate<'_>| (candidate.fit, candidate.rule.priority);
        standing(b).cmp(&standing(a)).then(b.score.total_cmp(&a.score))
    });

    let (mut shown, mut left_out) = (Vec::new(), Vec::new());
    let (mut room, mut scoped, mut general) = (situation.budget, 0, 0);
    for candidate in candidates {
        let rule = candidate.rule;
        let is_general = rule.when.is_none();
        let has_turn = match (situation.small_model, is_general) {
            (true, true) => true,
            (true, false) => scoped < SMALL_MODEL_SCOPED,
            (false, _) => is_general || scoped < if candidate.fit >= Fit::Likely { SCOPED } else { NEAR },
        };
        if !has_turn || (situation.small_model && !helps_a_small_model(rule, &request)) {
            continue;
        }
        let example = rule.shown_example(situation.small_model);
        let cost = estimate_tokens(&rule.wording())
            + example.map_or(0, |example| estimate_tokens(&example.ask) + estimate_tokens(&example.reply))
            + 2;
        if cost <= room && !(situation.small_model && is_general && general >= SMALL_MODEL_GENERAL) {
            room -= cost;
            *if is_general { &mut general } else { &mut scoped } += 1;
            shown.push(candidate);
        } else if candidate.fit == Fit::Fits {
            left_out.push(rule.clone());
        }
    }
    shown.sort_by_key(|candidate| candidate.precedence);
    Selection {
        shown: shown.iter().map(|candidate| candidate.rule.clone()).collect(),
        left_out,
        habits,
        tokens: situation.budget - room,
        request,
        small_model: situation.small_model,
        enforced,
    }
}

/// A small model cannot weigh a rule against the request, and each rule that it is told of costs
/// it facts. So it hears of none that checks can hold just as well afterwards.
fn helps_a_small_model(rule: &Rule, request: &str) -> bool {
    let all = |is: fn(&Check) -> bool| !rule.checks.is_empty() && rule.checks.iter().all(is);
    let sets_language = rule.checks.iter().any(|check| matches!(check, Check::Language(_)));
    // It answers in the language of the rule, or answers the rule.
    let is_foreign = Language::of(&rule.text) != Language::of(request) && !sets_language;
    let is_caught = all(|check| check.trigger() == Trigger::Presence);
    let can_wait = rule.when.is_none() && (is_foreign || is_caught);
    !can_wait
        && !all(Check::is_mended_by_code)
        && !rule.checks.iter().any(|check| is_waived(rule, check, request))
}

impl Selection {
    /// Puts a rule that is being learned in force, in place of the experience rules shown and of
    /// the one that it replaces.
    pub fn trying(mut self, rule: Rule, replaced: Option<&str>) -> Self {
        let rule = Arc::new(rule);
        self.enforced.retain(|(known, _)| Some(known.id.as_str()) != replaced);
        self.shown.retain(|known| known.when.is_none() && Some(known.id.as_str()) != replaced);
        let after_constitution = self.enforced.partition_point(|(known, _)| known.tier == Tier::Constitution);
        self.enforced.insert(after_constitution, (rule.clone(), Fit::Fits));
        self.shown.insert(0, rule);
        // The correction overrides whatever the request seemed to ask for.
        self.request.clear();
        self
    }

    /// Also enforces `rules`, which always fit and which the prompt already holds. The constitution's come first.
    pub fn also_enforcing(mut self, rules: &[Arc<Rule>]) -> Self {
        let at = self.enforced.partition_point(|(known, _)| known.tier == Tier::Constitution);
        self.enforced.splice(at..at, rules.iter().map(|rule| (rule.clone(), Fit::Fits)));
        self
    }

    /// The rules within whose scope the request lies, the constitution among them.
    pub fn fitting(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.enforced.iter().filter(|(_, fit)| *fit == Fit::Fits).map(|(rule, _)| rule)
    }

    fn checks(&self) -> impl Iterator<Item = (&Arc<Rule>, &Check, Fit)> {
        self.enforced.iter().flat_map(|(rule, fit)| rule.checks.iter().map(move |check| (rule, check, *fit)))
    }

    /// Whether review could change the draft, so that a stream which cannot be taken back must wait.
    pub fn may_change_draft(&self) -> bool {
        (self.small_model && !self.shown.is_empty())
            || self.checks().any(|(rule, check, fit)| may_fire(rule, check, fit))
    }

    pub fn breaches(&self, text: &str) -> Vec<Breach> {
        let reply = Reply::new(text);
        let breach = |(rule, check, fit): (&Arc<Rule>, &Check, Fit)| {
            let violation = may_fire(rule, check, fit).then(|| check.verify(&reply))??;
            let is_signalled = || match reshapes_a_part(rule, check) {
                true => check.has_its_place_in(&reply),
                false => shows_signal(rule, &violation, text),
            };
            let counts = (fit == Fit::Fits || is_signalled()) && !is_waived(rule, check, &self.request);
            counts.then(|| Breach::new(rule, check, &violation, text))
        };
        self.checks().filter_map(breach).collect()
    }

    /// The first rule that a tool call would break. A command is its own signal, whatever was asked.
    pub fn refuse_call(&self, tool: &str, arguments: &Value) -> Option<Breach> {
        self.checks().find_map(|(rule, check, fit)| {
            let text = arguments.to_string();
            let violation = match &rule.context {
                Some(Context::Tool(name)) if name != tool => return None,
                Some(Context::Tool(_)) => {
                    check.verify_call(tool, arguments).or_else(|| check.verify(&Reply::new(&text)))
                }
                _ => check.verify_call(tool, arguments),
            }?;
            let counts =
                fit == Fit::Fits || matches!(check, Check::Tool(_)) || shows_signal(rule, &violation, &text);
            (counts && !is_waived(rule, check, &self.request))
                .then(|| Breach::new(rule, check, &violation, &self.request))
        })
    }

    /// Terms to exclude while decoding a reply under `rules`.
    pub fn banned_terms(&self, rules: &[Arc<Rule>]) -> Vec<String> {
        let in_force = self.checks().filter(|(rule, check, fit)| {
            let concerned = rule.tier == Tier::Constitution && *fit == Fit::Fits
                || rules.iter().any(|shown| shown.id == rule.id);
            concerned && may_fire(rule, check, *fit) && !is_waived(rule, check, &self.request)
        });
        in_force.flat_map(|(_, check, _)| check.banned_terms()).collect()
    }

    pub(crate) fn request(&self) -> &str {
        &self.request
    }
}
