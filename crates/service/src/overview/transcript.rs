//! A conversation as its turns, each with what went into it and what it taught.

use ingrain_agent::TurnRecord;
use ingrain_memory::Said;
use ingrain_model::Message;
use ingrain_store::{Recorded, StoreError};
use ingrain_text::{Origin, preview};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::journal::shortened;
use super::tally::BATCHES_FOR_A_PAGE;
use super::{Page, PastChange, older};
use crate::{ConversationSummary, Feedback, Rating, Service, ServiceError};

const PAGE: usize = 20;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Exchange {
    pub turn: String,
    pub at: Timestamp,
    pub ask: String,
    pub tools: Vec<ToolUse>,
    /// Markdown.
    pub reply: String,
    pub record: TurnRecord,
    /// The id and present text of each rule used, unless it is gone.
    pub rules: Vec<(String, String)>,
    pub rating: Option<Rating>,
    pub changes: Vec<PastChange>,
    /// Those that it taught, and that are still kept.
    pub facts: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ToolUse {
    pub id: String,
    pub name: String,
    pub arguments: String,
    pub result: String,
    pub failed: bool,
}

impl Exchange {
    fn take(&mut self, event: &Recorded<Value>) -> Result<(), StoreError> {
        if let Some(Said { message, .. }) = event.parse()? {
            self.hear(message);
        } else if let Some(record) = event.parse()? {
            (self.record, self.at) = (record, event.at);
        } else if let Some(Feedback { rating, .. }) = event.parse()?
            && event.origin == Origin::Owner
        {
            self.rating = rating.or(self.rating);
        }
        Ok(())
    }

    fn hear(&mut self, message: Message) {
        match message {
            Message::User { text } => self.ask = text,
            Message::Assistant { text, calls, .. } => {
                self.reply = text;
                self.tools.extend(calls.into_iter().map(|call| ToolUse {
                    arguments: shortened(&call.arguments),
                    id: call.id,
                    name: call.name,
                    result: String::new(),
                    failed: false,
                }));
            }
            Message::Tool { call_id, text, failed, .. } => {
                if let Some(tool) = self.tools.iter_mut().rfind(|tool| tool.id == call_id) {
                    (tool.result, tool.failed) = (shortened(&text), failed);
                }
            }
        }
    }
}

impl Service {
    /// The console's latest conversations, however busy the other channels have been.
    pub async fn console_conversations(&self, agent: &str) -> Result<Vec<ConversationSummary>, ServiceError> {
        let agent = self.agent(agent).await?;
        self.tally(agent.name.as_str(), BATCHES_FOR_A_PAGE).await?;
        let mut summaries = Vec::new();
        for (id, last_turn_at) in self.tallied(agent.name.as_str()).await?.chats {
            let events = self.store().events().agent(agent.name.as_str()).conversation(&id);
            if let Some(first) = events.limit(1).fetch::<Said>().await?.pop() {
                summaries.push(ConversationSummary {
                    id,
                    last_turn_at,
                    opening: preview(first.event.message.text(), 60),
                });
            }
        }
        Ok(summaries)
    }

    pub async fn transcript(
        &self,
        agent: &str,
        conversation: &str,
        before: Option<i64>,
    ) -> Result<Page<Exchange>, ServiceError> {
        let agent = self.agent(agent).await?;
        let events = || self.store().events().agent(agent.name.as_str());
        let records = events().conversation(conversation).before(before.unwrap_or(i64::MAX));
        let records = records.newest_first().limit(PAGE).fetch::<TurnRecord>().await?;
        let turns: Vec<String> =
            records.iter().map(|record| record.subject.clone().unwrap_or_default()).collect();
        let (set, changes) = (agent.rules.current().await?, self.changes_in(&agent, &turns).await?);
        let mut items = Vec::new();
        for (record, turn) in records.iter().zip(turns) {
            let story = events().subject(&turn).fetch_raw().await?;
            // A turn that went on after an approval is shown once, where it ended.
            if story.iter().any(|event| event.kind == record.kind && event.id > record.id) {
                continue;
            }
            let mut exchange = Exchange::default();
            story.iter().try_for_each(|event| exchange.take(event))?;
            let rules = set.iter().filter(|(rule, _)| exchange.record.rules.contains(&rule.id));
            let rules = rules.map(|(rule, _)| (rule.id.clone(), rule.text.clone())).collect();
            let changes: Vec<_> = changes
                .iter()
                .filter(|change| change.operation.turn.as_ref() == Some(&turn))
                .cloned()
                .collect();
            if !changes.is_empty() {
                let known = agent.memory.facts(exchange.record.project.as_deref()).await?.into_iter();
                exchange.facts =
                    known.filter(|fact| fact.turn.as_ref() == Some(&turn)).map(|fact| fact.text).collect();
            }
            items.push(Exchange { turn, rules, changes, ..exchange });
        }
        Ok(Page { items, older: older(records.iter().map(|record| record.id), PAGE) })
    }
}
