//! Writing a lesson into the agent's rules, as one operation that `undo` takes back.

use std::sync::Arc;

use ingrain_store::{Change, Edit, Entry, Operation};
use ingrain_text::{Language, Origin, preview, say};

use crate::relation::Relation;
use crate::{Firing, FiringResult, Lesson, Rule, RuleError, Rulebook, Status, Tier};

const REQUESTS_COVERED: usize = 8;

/// What the receipt reports.
pub struct Adoption {
    pub rule: Rule,
    pub operation: Option<Operation>,
    pub replaced: Option<Arc<Rule>>,
    pub repeated: bool,
}

impl Rulebook {
    /// `events` commit with the rule, or not at all.
    pub async fn adopt(&self, lesson: Lesson, mut events: Vec<Entry>) -> Result<Adoption, RuleError> {
        let _one_at_a_time = self.writing.lock().await;
        let set = self.current().await?;
        let Lesson { mut rule, relation, .. } = lesson;
        let (turn, language) = (rule.turn.clone(), Language::of(&rule.text));
        let mut reason = say!(language, "Learned: {}", "学会：{}", preview(&rule.text, 100));
        let mut edits = Vec::new();
        let (mut replaced, mut repeated) = (None, false);
        let mut path = None;
        match relation {
            Relation::New => {}
            Relation::Contradicts(old) => {
                edits.extend(set.filed(&old.id).map(|filed| Edit::remove(&filed.path)));
                replaced = Some(old);
            }
            Relation::Repeats(old) => {
                if let Some(filed) = set.filed(&old.id) {
                    let firing =
                        Firing { turn: turn.clone().unwrap_or_default(), result: FiringResult::Repeated };
                    events.push(Entry::new(&self.agent, Origin::Owner, &firing).subject(&old.id));
                    if old.tier == Tier::Constitution {
                        self.store.append(events).await?;
                        return Ok(Adoption {
                            rule: Rule::clone(&old),
                            operation: None,
                            replaced,
                            repeated: true,
                        });
                    }
                    reason = say!(language, "Strengthened: {}", "加强：{}", preview(&old.text, 100));
                    (rule, path, repeated) =
                        (strengthened(&filed.rule, rule), Some(filed.path.clone()), true);
                }
            }
        }
        if !repeated {
            rule.id = set.free_id(&rule.text);
            events.push(self.birth_entry(&rule.id, Status::PendingVerification, Origin::Owner));
        }
        let ask = rule.example.as_ref().map(|example| example.ask.clone());
        rule.covers.retain(|covered| Some(covered) != ask.as_ref());
        edits.push(Edit::write(path.unwrap_or_else(|| rule.path()), rule.to_file()?));
        let operation =
            self.files.apply(Change { author: Origin::Owner, reason, turn, edits, events }).await?;
        Ok(Adoption { rule, operation: Some(operation), replaced, repeated })
    }
}

/// The rule failed on this request: it now covers it, gains its checks, and is shown sooner.
fn strengthened(old: &Rule, new: Rule) -> Rule {
    let mut rule = old.clone();
    rule.priority = rule.priority.saturating_add(1);
    // The owner has now said it themselves.
    (rule.managed, rule.said) = (false, rule.said.or(new.said));
    rule.checks.extend(new.checks.into_iter().filter(|check| !old.checks.contains(check)));
    let asks = new.example.iter().map(|example| example.ask.clone()).chain(new.covers);
    rule.covers.extend(asks.filter(|ask| !old.covers.contains(ask)));
    rule.covers.drain(..rule.covers.len().saturating_sub(REQUESTS_COVERED));
    rule.example = rule.example.or(new.example);
    rule
}
