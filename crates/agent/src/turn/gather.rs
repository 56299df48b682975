//! All that a turn would like to show the model, before the budget has its say.

use std::sync::Arc;

use ingrain_examples::{Offered, Recall};
use ingrain_memory::{Recalled, Scope};
use ingrain_rules::{Selection, Situation};
use ingrain_search::Query;
use ingrain_text::{Origin, estimate_tokens};

use super::Turn;
use crate::context::Budget;
use crate::history::Round;
use crate::{AgentError, Section, Supplement};

pub(super) struct Wanted {
    pub query: Query,
    pub selection: Selection,
    pub examples: Recall,
    pub standing: Vec<String>,
    /// The task in hand, and what extensions have to say of this turn.
    pub task: Vec<String>,
    pub profile: Vec<String>,
    pub lessons: Vec<String>,
    pub memories: Vec<Recalled>,
}

pub(super) fn tokens_of_line(text: &impl AsRef<str>) -> usize {
    estimate_tokens(text.as_ref()) + 1
}

pub(super) fn tokens_of_memory(memory: &Recalled) -> usize {
    tokens_of_line(&memory.wording())
}

impl Wanted {
    /// In the order in which spare room is handed out.
    pub fn demands(&self, budget: Budget, history: usize) -> [(Section, usize); 6] {
        let examples = self
            .examples
            .offered
            .iter()
            .map(Offered::tokens)
            .sum::<usize>()
            .min(budget.share(Section::Examples));
        [
            (Section::Rules, self.selection.tokens + examples),
            (Section::Task, self.task.iter().map(tokens_of_line).sum()),
            (Section::Profile, self.profile.iter().map(tokens_of_line).sum()),
            (Section::Lessons, self.lessons.iter().map(tokens_of_line).sum()),
            (Section::Memories, self.memories.iter().map(tokens_of_memory).sum()),
            (Section::History, history),
        ]
    }

    pub fn holds_outside_text(&self) -> bool {
        let examples = self.examples.offered.iter().map(|offered| offered.example.origin);
        examples
            .chain(self.memories.iter().map(|memory| memory.origin))
            .any(|origin| origin == Origin::Outside)
    }
}

impl Turn<'_> {
    pub(super) async fn gather(&mut self, round: &Round) -> Result<Wanted, AgentError> {
        let query = self.query(round.ask()).await?;
        let Supplement { standing, passing } = self.supplement(round.ask(), &query).await?;
        Ok(Wanted {
            standing,
            selection: self.select(&query, usize::MAX).await,
            examples: self.recall_examples(round).await?,
            task: self
                .conversation
                .task
                .iter()
                .filter(|task| task.is_open())
                .map(|task| task.wording())
                .chain(passing)
                .collect(),
            profile: if self.may_recall() { self.agent.memory.profile(&self.snapshot) } else { Vec::new() },
            lessons: self.lessons(&query).await,
            memories: self.recall(&query).await?,
            query,
        })
    }

    /// A guest never sees the owner's memory.
    fn may_recall(&self) -> bool {
        self.agent.settings.memory && self.request.audience() >= Origin::Agent && !self.request.client.chore
    }

    async fn lessons(&self, query: &Query) -> Vec<String> {
        let may_see = self.agent.settings.learning
            && self.request.audience() >= Origin::Agent
            && !self.request.client.chore;
        if may_see { self.agent.lessons_for(query).await } else { Vec::new() }
    }

    /// A message is embedded only if there is something to compare it with.
    async fn query(&mut self, ask: &str) -> Result<Query, AgentError> {
        if !self.may_recall() && self.rules.iter().next().is_none() {
            return Ok(Query::words(ask));
        }
        let embeddings = &self.agent.foundation.embeddings;
        let query = embeddings.query(ask).await;
        if let Some(problem) = embeddings.take_problem() {
            self.warn(problem).await?;
        }
        Ok(query)
    }

    pub(super) async fn select(&self, query: &Query, budget: usize) -> Selection {
        if self.request.client.chore {
            return Selection::default();
        }
        let situation = Situation {
            query,
            project: self.report.record.project.as_deref(),
            channel: &self.request.channel,
            small_model: self.info.small,
            budget,
        };
        let mut selection = self.rules.select(&self.agent.foundation.embeddings, situation).await;
        // A rule's example is an exchange from the owner's own conversations.
        if self.request.audience() < Origin::Agent {
            selection.shown.iter_mut().for_each(|rule| Arc::make_mut(rule).example = None);
        }
        selection.also_enforcing(&self.persona.rules)
    }

    async fn recall(&self, query: &Query) -> Result<Vec<Recalled>, AgentError> {
        if !self.may_recall() {
            return Ok(Vec::new());
        }
        let scope = Scope {
            project: self.report.record.project.as_deref(),
            conversation: Some(&self.request.conversation),
            compacted_upto: self.conversation.digest.as_ref().map_or(0, |digest| digest.upto),
            small_model: self.info.small,
        };
        let mut memories = self.agent.memory.recall(&self.snapshot, query, scope).await?;
        if let Some(asked_at) = self.replay.as_ref().and_then(|replay| replay.case.at) {
            memories.retain(|memory| memory.at.is_none_or(|at| at < asked_at));
        }
        // A stateless client's own history comes back under other conversations' ids.
        let given = self.request.client.history.as_deref().unwrap_or_default();
        memories.retain(|memory| !given.iter().any(|message| message.text().contains(&memory.text)));
        Ok(memories)
    }
}
