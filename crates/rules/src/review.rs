//! Checking a draft, and repairing it: by code where that is exact, by the model otherwise.

use std::sync::Arc;

use ingrain_checks::{Check, Violation, lost_content};
use ingrain_model::{Call, Finish, Gateway, Message, Request, Usage};
use ingrain_text::{Language, fill};

use crate::{Rule, Rulebook, Selection, Tier};

const REPAIRS: usize = 2;
/// Greedy decoding would only give the first repair again.
const SECOND_TRY_TEMPERATURE: f32 = 0.6;

#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: Arc<Rule>,
    pub check: Check,
    /// One sentence on what to change.
    pub instruction: String,
}

impl Breach {
    pub(crate) fn new(rule: &Arc<Rule>, check: &Check, violation: &Violation, worded_like: &str) -> Self {
        Self {
            rule: rule.clone(),
            check: check.clone(),
            instruction: violation.instruction(Language::of(worded_like)),
        }
    }
}

#[derive(Debug, Default)]
pub struct Reviewed {
    /// The best draft.
    pub text: String,
    /// What the first draft broke.
    pub found: Vec<Breach>,
    /// What `text` still breaks.
    pub remaining: Vec<Breach>,
    /// Model calls spent on repair, and their tokens.
    pub repairs: usize,
    pub usage: Usage,
    /// Checks that could not be run, and why.
    pub warnings: Vec<String>,
}

pub struct Reviewer<'a> {
    pub book: &'a Rulebook,
    pub gateway: &'a Gateway,
    pub call: Call<'a>,
    pub small_model: bool,
    pub may_mend: bool,
    pub selection: &'a Selection,
    /// The turn's request, with its recorded tool results and these rules beside it.
    pub request_with: &'a (dyn Fn(&[Arc<Rule>]) -> Request + Sync),
}

impl Reviewer<'_> {
    pub async fn review(&self, draft: &str) -> Reviewed {
        let mut reviewed = Reviewed::default();
        let redrafted = self.redraft_if_parroted(draft, &mut reviewed).await;
        let draft = redrafted.as_deref().unwrap_or(draft);
        reviewed.found = self.selection.breaches(draft);
        reviewed.text = self.mend(draft, &reviewed.found);
        let judged = self.judge(&reviewed.text.clone(), &mut reviewed).await;
        reviewed.remaining =
            if reviewed.found.is_empty() { Vec::new() } else { self.selection.breaches(&reviewed.text) };
        reviewed.remaining.extend(judged.iter().cloned());
        reviewed.found.extend(judged);

        let mut lost = Vec::new();
        for attempt in 0..REPAIRS {
            if reviewed.remaining.is_empty() {
                break;
            }
            let request = self.repair_request(&reviewed, &lost, attempt);
            let Ok(reply) = self.gateway.chat(self.call, &request, None).await else { break };
            reviewed.repairs += 1;
            reviewed.usage += reply.usage;
            if reply.finish != Finish::Stop
                || reply.text.trim().is_empty()
                || self.parrots(&reply.text, reviewed.remaining.iter().map(|breach| &breach.rule))
                || self.strays_in_language(&reviewed, &reply.text)
            {
                continue;
            }
            if !self.small_model {
                let checks: Vec<&Check> = reviewed.remaining.iter().map(|breach| &breach.check).collect();
                lost = lost_content(&reviewed.text, &reply.text, &checks);
            }
            let repaired = self.mend(&reply.text, &self.selection.breaches(&reply.text));
            let mut remaining = self.selection.breaches(&repaired);
            remaining.extend(self.judge(&repaired, &mut reviewed).await);
            if lost.is_empty() && gravity(&remaining) < gravity(&reviewed.remaining) {
                (reviewed.text, reviewed.remaining) = (repaired, remaining);
            }
        }
        reviewed
    }

    /// A small model answers in the language of a rule's example, which no other check asked for.
    fn strays_in_language(&self, reviewed: &Reviewed, repaired: &str) -> bool {
        let language = Language::of(repaired);
        self.small_model
            && language != Language::of(&reviewed.text)
            && language != Language::of(self.selection.request())
            && !reviewed.remaining.iter().any(|breach| matches!(breach.check, Check::Language(_)))
    }

    fn parrots<'r>(&self, reply: &str, mut rules: impl Iterator<Item = &'r Arc<Rule>>) -> bool {
        let request = self.selection.request();
        self.small_model && !request.is_empty() && rules.any(|rule| rule.is_parroted_in(reply, request))
    }

    /// The answer matters more than its form, so the model is asked again with no rule before it.
    /// The checks still apply.
    async fn redraft_if_parroted(&self, draft: &str, reviewed: &mut Reviewed) -> Option<String> {
        if !self.parrots(draft, self.selection.shown.iter()) {
            return None;
        }
        let banned = self.selection.banned_terms(&self.selection.shown);
        let request = Request { forbid_calls: true, banned, ..(self.request_with)(&[]) };
        let reply = self.gateway.chat(self.call, &request, None).await.ok()?;
        reviewed.repairs += 1;
        reviewed.usage += reply.usage;
        ingrain_text::non_blank(&reply.text)
    }

    /// The rule that wins a conflict mends last, and so has the last word.
    fn mend(&self, draft: &str, breaches: &[Breach]) -> String {
        breaches
            .iter()
            .rev()
            .filter(|_| self.may_mend)
            .fold(draft.to_owned(), |text, breach| breach.check.mend(&text).unwrap_or(text))
    }

    /// A capable model rewrites its draft. A small one corrupts what it rewrites, so it answers
    /// afresh with only the broken rules before it.
    fn repair_request(&self, reviewed: &Reviewed, lost: &[String], attempt: usize) -> Request {
        let mut broken: Vec<Arc<Rule>> =
            reviewed.remaining.iter().map(|breach| breach.rule.clone()).collect();
        broken.dedup_by(|a, b| a.id == b.id);
        if self.small_model {
            let is_new =
                broken.iter().any(|rule| !self.selection.shown.iter().any(|shown| shown.id == rule.id));
            let mut request = (self.request_with)(&broken);
            request.temperature = (attempt > 0 || !is_new).then_some(SECOND_TRY_TEMPERATURE);
            return Request { forbid_calls: true, ..request };
        }
        let mut faults: Vec<String> = reviewed
            .remaining
            .iter()
            .map(|breach| format!("- {} {}", breach.rule.wording(), breach.instruction))
            .collect();
        if !lost.is_empty() {
            faults.push(format!("- Keep these exactly as they are: {}", lost.join(", ")));
        }
        let mut request = (self.request_with)(&self.selection.shown);
        request.banned = self.selection.banned_terms(&broken);
        request.messages.push(Message::assistant(&reviewed.text));
        request.messages.push(Message::user(fill(
            include_str!("../prompts/repair.md"),
            &[("faults", &faults.join("\n"))],
        )));
        Request { forbid_calls: true, ..request }
    }
}

/// Orders drafts from the best: a breach of the constitution outweighs any number of others.
fn gravity(breaches: &[Breach]) -> (usize, usize) {
    (breaches.iter().filter(|breach| breach.rule.tier == Tier::Constitution).count(), breaches.len())
}
