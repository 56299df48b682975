//! The light observation: the owner's recent turns, each with how it turned out.

use std::collections::{HashMap, HashSet};

use ingrain_agent::{AgentError, Case, Corrected, Outcome, TurnRecord, paired};
use ingrain_corrections::listed::{comparable, has_any};
use ingrain_memory::{Preceded, Said};
use ingrain_model::Message;
use ingrain_text::{Origin, preview};
use jiff::Timestamp;

use crate::evolution::Result;
use crate::{Evolution, Feedback, Rating, Reception, Sample};

const TURNS: usize = 600;
const MEMORIES_LOOKED_UP: usize = 100;
/// Messages of a turn's conversation that its replay gets.
const HISTORY: usize = 12;

/// Failures that pass, and that the agent could not have helped.
const OF_THE_ENVIRONMENT: &str = "not installed|command not found|no such host|timed out|was stopped after|connection|connectionerror|connectionrefusederror|\
    unreachable|temporary|temporarily|unavailable|too many requests|rate limit|rate limited|no space left|waits for the owner|未安装|超时";

pub(crate) struct Lived {
    pub turn: String,
    pub at: Timestamp,
    pub record: TurnRecord,
    pub case: Case,
    pub reply: String,
    pub rating: Option<Rating>,
    pub expected: Option<String>,
    pub corrected: bool,
    pub carried_on: bool,
    /// The least trusted text in it, recalled for it, or before it in its conversation.
    pub origin: Origin,
}

impl Lived {
    /// `None` where the owner was silent.
    pub fn succeeded(&self) -> Option<bool> {
        let (reply, expected) = (self.reply.as_str(), self.expected.as_deref());
        Reception {
            reply,
            expected,
            rating: self.rating,
            corrected: self.corrected,
            carried_on: self.carried_on,
        }
        .succeeded(&self.record)
    }

    pub fn sample(&self) -> Sample {
        Sample { succeeded: self.succeeded(), corrected: self.corrected, tokens: self.record.usage.total() }
    }

    /// Each tool that failed through the agent's own doing, with what it said.
    pub fn tool_failures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.case.steps.iter().filter_map(|step| match step {
            Message::Tool { name, text, failed: true, .. } if !is_of_the_environment(text) => {
                Some((name.as_str(), text.as_str()))
            }
            _ => None,
        })
    }

    /// A tool failed in it, and only for passing causes.
    pub fn was_unlucky(&self) -> bool {
        self.record.steps.iter().any(|step| step.failed) && self.tool_failures().next().is_none()
    }

    /// For a model to read. `chars` bounds each of its texts.
    pub fn account(&self, chars: usize) -> String {
        let mut lines = vec![format!("Request: {}", preview(&self.case.ask, chars))];
        for step in &self.case.steps {
            lines.extend(
                step.calls()
                    .iter()
                    .map(|call| format!("Called: {} {}", call.name, preview(&call.arguments, chars / 2))),
            );
            if let Message::Tool { text, failed, .. } = step {
                lines.push(format!(
                    "{}: {}",
                    if *failed { "Failed" } else { "Result" },
                    preview(text, chars / 3)
                ));
            }
        }
        lines.truncate(16);
        lines.push(format!("Reply: {}", preview(&self.reply, chars)));
        lines.extend(self.expected.iter().map(|expected| format!("Expected: {}", preview(expected, chars))));
        lines.extend((self.rating == Some(Rating::Down)).then(|| "The owner rated it down.".to_owned()));
        lines.join("\n")
    }
}

fn is_of_the_environment(failure: &str) -> bool {
    has_any(&comparable(failure), OF_THE_ENVIRONMENT)
}

impl Evolution {
    /// Oldest first. Outages, and turns that are not the owner's, say nothing of the agent.
    pub(crate) async fn experience(&self) -> Result<Vec<Lived>> {
        let mut turns = self.events().newest_first().limit(TURNS).fetch::<TurnRecord>().await?;
        let Some(since) = turns.last().map(|oldest| oldest.at - jiff::SignedDuration::from_hours(1)) else {
            return Ok(Vec::new());
        };
        turns.reverse();
        let events = || self.events().since(since).newest_first();
        let corrected: HashSet<_> = events()
            .limit(TURNS)
            .fetch::<Corrected>()
            .await?
            .into_iter()
            .filter_map(|event| event.subject)
            .collect();
        let feedback = events().limit(2 * TURNS).fetch::<Feedback>().await?;
        let preceded = events().limit(TURNS).fetch::<Preceded>().await?;
        let mut preceded: HashMap<_, _> = preceded.into_iter().map(|it| (it.subject.clone(), it)).collect();
        let mut conversations: HashMap<String, Vec<_>> = HashMap::new();
        for said in events().limit(20 * TURNS).fetch::<Said>().await?.into_iter().rev() {
            conversations.entry(said.conversation.clone().unwrap_or_default()).or_default().push(said);
        }

        let mut lived = Vec::new();
        for turn in turns {
            let is_answered = matches!(turn.event.outcome, Outcome::Completed | Outcome::Incomplete { .. });
            let all = turn
                .conversation
                .as_ref()
                .and_then(|id| conversations.get(id))
                .map_or(&[][..], Vec::as_slice);
            let Some(start) = all
                .iter()
                .position(|said| said.subject == turn.subject)
                .filter(|_| is_answered && turn.event.speaker.is_none())
            else {
                continue;
            };
            let (earlier, rest) = all.split_at(start);
            let mut steps = paired(
                rest.iter()
                    .filter(|said| said.subject == turn.subject)
                    .map(|said| said.event.message.clone()),
            );
            let (Some(Message::Assistant { text: reply, .. }), Some(Message::User { .. })) =
                (steps.pop(), steps.first())
            else {
                continue;
            };
            let history = earlier
                .iter()
                .skip(earlier.len().saturating_sub(HISTORY))
                .map(|said| said.event.message.clone());
            let clients = preceded.remove(&turn.subject);
            let trusted = clients.as_ref().map_or(Origin::Agent, |clients| clients.origin);
            let history: Vec<Message> =
                clients.map_or_else(|| history.collect(), |clients| clients.event.messages);
            let history =
                history.into_iter().skip_while(|message| !matches!(message, Message::User { .. })).collect();
            let id = turn.subject.clone().unwrap_or_default();
            let given = || {
                feedback
                    .iter()
                    .filter(|given| given.origin == Origin::Owner && given.event.turn == id)
                    .map(|given| &given.event)
            };
            let upto = earlier.iter().chain(rest.iter().filter(|said| said.subject == turn.subject));
            lived.push(Lived {
                case: Case {
                    ask: steps.remove(0).text().to_owned(),
                    project: turn.event.project.clone(),
                    channel: turn.event.channel.clone(),
                    at: rest.first().map(|said| said.at),
                    history,
                    steps,
                },
                rating: given().find_map(|given| given.rating),
                expected: given().find_map(|given| given.expected.clone()),
                corrected: corrected.contains(&id) || given().any(Feedback::is_correction),
                carried_on: rest
                    .iter()
                    .any(|said| said.subject != turn.subject && said.origin == Origin::Owner),
                origin: upto.map(|said| said.origin).fold(trusted, Origin::min),
                turn: id,
                at: turn.at,
                record: turn.event,
                reply,
            });
        }
        self.distrust_recalled(&mut lived).await?;
        Ok(lived)
    }

    /// A memory in the prompt may have been outside text. One that is not looked up counts as such.
    async fn distrust_recalled(&self, lived: &mut [Lived]) -> Result<()> {
        let mut origins: HashMap<String, Origin> = HashMap::new();
        let mut trusted: Vec<_> =
            lived.iter_mut().rev().filter(|turn| turn.origin >= Origin::Agent).collect();
        // Ideas come from the turns that went wrong.
        trusted.sort_by_key(|turn| turn.succeeded() != Some(false) && turn.record.repairs == 0);
        for turn in trusted {
            for id in &turn.record.memories {
                if !origins.contains_key(id) && origins.len() < MEMORIES_LOOKED_UP {
                    let memory = self.agent.memory.get(id).await.map_err(AgentError::from)?;
                    origins.insert(id.clone(), memory.map_or(Origin::Outside, |memory| memory.origin));
                }
                turn.origin = turn.origin.min(origins.get(id).copied().unwrap_or(Origin::Outside));
            }
        }
        Ok(())
    }
}
