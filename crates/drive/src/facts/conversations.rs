//! Facts from the turns in the journal.

use std::collections::HashMap;

use ingrain_agent::{Corrected, Outcome, TurnRecord};
use ingrain_evolve::{Feedback, Rating};
use ingrain_intentions::BACKGROUND;
use ingrain_memory::Said;
use ingrain_model::Message;
use ingrain_text::{Origin, fold, preview};
use jiff::Timestamp;

use super::{Facts, Matter};
use crate::needs::hours_between;
use crate::{Drive, Result};

const TURNS_READ: usize = 60;
const MESSAGES_READ: usize = 240;
const REPEATED: usize = 3;
const COSTLY_TOKENS: u64 = 20_000;
const QUIET_HOURS: f64 = 0.5;

/// A turn that somebody other than the agent began.
pub(crate) struct Exchange {
    pub at: Timestamp,
    pub conversation: String,
    pub ask: String,
    pub reply: String,
    pub speaker: Origin,
    pub turn: String,
    failed_calls: Vec<String>,
    rating: Option<Rating>,
    was_corrected: bool,
    record: TurnRecord,
}

impl Drive {
    /// The latest, newest first.
    pub(crate) async fn exchanges(&self) -> Result<Vec<Exchange>> {
        let latest = |count| self.events().newest_first().limit(count);
        let turns = latest(TURNS_READ).fetch::<TurnRecord>().await?;
        if turns.is_empty() {
            return Ok(Vec::new());
        }
        let said = latest(MESSAGES_READ).fetch::<Said>().await?;
        let feedback = latest(TURNS_READ).fetch::<Feedback>().await?;
        let corrected = latest(TURNS_READ).fetch::<Corrected>().await?;
        let mut exchanges: Vec<Exchange> = Vec::new();
        for turn in turns.into_iter().filter(|turn| turn.event.channel != BACKGROUND) {
            let mut exchange = Exchange {
                at: turn.at,
                conversation: turn.conversation.unwrap_or_default(),
                ask: String::new(),
                reply: String::new(),
                speaker: Origin::Agent,
                failed_calls: Vec::new(),
                rating: (feedback
                    .iter()
                    .filter(|it| it.subject == turn.subject && it.origin == Origin::Owner))
                .find_map(|it| it.event.rating),
                was_corrected: corrected.iter().any(|it| it.subject == turn.subject),
                turn: turn.subject.clone().unwrap_or_default(),
                record: turn.event,
            };
            for said in said.iter().rev().filter(|said| said.subject == turn.subject) {
                match &said.event.message {
                    Message::User { text } => {
                        (exchange.ask, exchange.speaker) = (preview(text, 300), said.origin)
                    }
                    Message::Assistant { text, .. } => exchange.reply = preview(text, 500),
                    Message::Tool { name, text, failed: true, .. } => {
                        exchange.failed_calls.push(format!("{name}: {}", preview(text, 200)));
                    }
                    Message::Tool { .. } => {}
                }
            }
            // A turn that went on after an approval is recorded twice.
            if !exchange.ask.is_empty() && exchanges.iter().all(|later| later.turn != exchange.turn) {
                exchanges.push(exchange);
            }
        }
        Ok(exchanges)
    }

    pub(super) fn add_conversations(&self, facts: &mut Facts, exchanges: &[Exchange]) {
        let memory_changed_at = self.files.under("memory/").map(|(_, file)| file.changed_at).max();
        let (mut asked, mut answered) = (HashMap::new(), Vec::new());
        for it in exchanges.iter().filter(|it| self.is_recent(it.at)) {
            let (record, line) = (&it.record, format!("{}: {}", self.date_of(it.at), it.ask));
            let mut add = |matter, holds: bool, body: &str| {
                if holds {
                    facts.add_as(matter, &it.turn, &line, &format!("  {body}"));
                }
            };
            add(Matter::GuestRequests, it.speaker == Origin::Guest, "");
            if it.speaker != Origin::Owner {
                continue;
            }
            let reply = format!("→ {}", it.reply);
            let checks = |repaired: bool| {
                let failed = record.failed_checks.iter().filter(|check| check.repaired == repaired);
                failed.map(|check| format!("{} ({})", check.rule, check.check)).collect::<Vec<_>>().join("; ")
            };
            let is_over = hours_between(it.at, self.now()) >= QUIET_HOURS;
            add(Matter::Requests, true, "");
            add(Matter::Exchanges, is_over && record.outcome == Outcome::Completed, &reply);
            add(Matter::Week, true, &preview(&reply, 160));
            add(Matter::Liked, it.rating == Some(Rating::Up), &reply);
            add(Matter::Disliked, it.rating == Some(Rating::Down), &reply);
            add(Matter::Corrections, it.was_corrected, &reply);
            add(Matter::RulesUsed, !record.rules.is_empty(), "");
            add(Matter::BrokenRules, !checks(false).is_empty(), &format!("{reply}\n  {}", checks(false)));
            add(Matter::RepairedReplies, !checks(true).is_empty(), &checks(true));
            add(Matter::FailedTools, !it.failed_calls.is_empty(), &it.failed_calls.join("\n  "));
            add(
                Matter::CostlyTurns,
                record.usage.total() >= COSTLY_TOKENS,
                &format!("{} tokens", record.usage.total()),
            );
            add(
                Matter::Undistilled,
                self.agent.settings.memory && is_over && memory_changed_at < Some(it.at),
                "",
            );
            match &record.outcome {
                Outcome::Failed { cause } | Outcome::Incomplete { cause } => {
                    add(
                        Matter::UnfinishedTurns,
                        is_over && !answered.contains(&&it.ask),
                        &preview(cause, 200),
                    );
                }
                _ => answered.push(&it.ask),
            }
            // Numbers and dates differ from one time to the next; "yes" and "thanks" are no requests.
            let gist: String = fold(&it.ask).chars().filter(|c| c.is_alphabetic()).collect();
            let times: &mut usize = asked.entry(gist.clone()).or_default();
            *times += 1;
            if *times == REPEATED && gist.len() >= 15 {
                facts.add_as(Matter::RepeatedRequests, &gist, &it.ask, "");
            }
        }
    }
}
