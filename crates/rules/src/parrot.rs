//! A small model sometimes answers a rule, or the rule's example, in place of the request.

use ingrain_text::fold;

use crate::Rule;
use crate::subject::subject_of;

/// Anything shorter may be a label, or the very words that the rule asks for.
const TELLING_BYTES: usize = 16;

impl Rule {
    pub(crate) fn is_recited_in(&self, reply: &str) -> bool {
        let text = fold(self.text.trim_end_matches(['.', '。']));
        text.len() >= TELLING_BYTES && fold(reply).contains(&text)
    }

    /// Whether `reply` speaks of what the example asked, and of nothing that only `request` asks.
    pub(crate) fn is_parroted_in(&self, reply: &str, request: &str) -> bool {
        let Some(example) = self.example.as_ref().filter(|_| reply.len() >= TELLING_BYTES) else {
            return self.is_recited_in(reply);
        };
        let [shown, asked, said, own] = [&example.ask, request, reply, &self.text].map(subject_of);
        let speaks_only_of = |one: &[String], other: &[String]| {
            one.iter().any(|term| said.contains(term) && !other.contains(term) && !own.contains(term))
        };
        let is_a_copy = reply.trim() == example.reply.trim() && shown != asked;
        self.is_recited_in(reply)
            || ((is_a_copy || speaks_only_of(&shown, &asked)) && !speaks_only_of(&asked, &shown))
    }
}
