//! The wording of a request. Tools, identity and earlier history form a byte-stable prefix; the
//! clock and all that was chosen for this turn come after it.

use std::sync::Arc;

use ingrain_examples::{Offered, Recall};
use ingrain_memory::Digest;
use ingrain_model::{Message, Request};
use ingrain_rules::{Rule, RuleSet};
use ingrain_text::{estimate_tokens, preview};

use crate::history::tokens_of;

/// What a tool result shrinks to when a long turn outgrows the window.
const SHRUNK_RESULT_CHARS: usize = 200;
/// What a small model is shown to have answered when it was told its memories.
pub(crate) const MEMORIES_NOTED: &str = "Noted.";

pub(crate) fn system_prompt(
    soul: &str,
    standing: &[String],
    rules: &RuleSet,
    client: &str,
    small_model: bool,
) -> String {
    let constitution: Vec<String> = rules.constitution().iter().map(|rule| rule.wording()).collect();
    let conduct = if small_model { "" } else { include_str!("../../prompts/conduct.md") };
    paragraphs([
        soul,
        &standing.join("\n\n"),
        conduct,
        &listed("Constitution, which always holds:", &constitution),
        client,
    ])
}

fn paragraphs<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn listed(heading: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("{heading}\n- {}", items.join("\n- ")) }
}

/// What stands in for the rounds that were compacted or trimmed away.
pub(crate) fn digest_messages(digest: Option<&Digest>, carried: &[String]) -> Vec<Message> {
    let summary = digest.map_or("", |digest| digest.summary.as_str());
    let text =
        paragraphs([summary, &listed("Decisions, open items and constraints, word for word:", carried)]);
    if text.is_empty() {
        return Vec::new();
    }
    vec![
        Message::briefed(&format!("Earlier in this conversation:\n{text}"), ""),
        Message::assistant("Understood."),
    ]
}

/// What was chosen for this turn, apart from its rules.
#[derive(Default)]
pub(crate) struct Brief {
    pub clock: String,
    pub task: String,
    pub lessons: Vec<String>,
    pub memories: Vec<String>,
    pub examples: Recall,
    pub note: String,
}

pub(crate) struct Prompt {
    /// The stable prefix, with the client's settings.
    pub base: Request,
    pub brief: Brief,
    pub small_model: bool,
    /// Tokens that the window leaves for the history and this turn's own messages.
    pub room: usize,
    /// The tokens of each round in `base.messages`, oldest first, with its number of messages.
    pub rounds: Vec<(usize, usize)>,
}

impl Prompt {
    pub fn with_profile(system: &str, profile: &[String]) -> String {
        paragraphs([system, &listed("About the owner:", profile)])
    }

    /// `round` starts with the message being answered.
    pub fn request(&self, round: &[Message], rules: &[Arc<Rule>]) -> Request {
        let mut request = self.base.clone();
        let mut round = round.to_vec();
        self.make_room(&mut request.messages, &mut round);
        request.stable_messages = request.messages.len();
        let (ambient, rules): (Vec<_>, Vec<_>) =
            rules.iter().cloned().partition(|rule| self.small_model && rule.is_ambient());
        let rules = rules.as_slice();
        if self.small_model {
            // Beside each request, these would be answered in its place.
            if !ambient.is_empty() {
                let texts: Vec<String> = ambient.iter().map(|rule| rule.text.clone()).collect();
                request.system =
                    paragraphs([request.system.as_str(), &listed("The owner has said:", &texts)]);
            }
            // It reads a list of memories back as its answer, but uses what it was told a moment ago.
            if !self.brief.memories.is_empty() {
                request.messages.extend([
                    Message::briefed(&self.brief.memories.join("\n"), ""),
                    Message::assistant(MEMORIES_NOTED),
                ]);
            }
            // A small model copies an exchange far better than it follows a sentence.
            for example in rules.iter().rev().filter_map(|rule| rule.shown_example(true)) {
                request.messages.push(Message::briefed(&self.rule_block(rules), &example.ask));
                request.messages.push(Message::assistant(&example.reply));
            }
            for Offered { gist, example, .. } in self.brief.examples.offered.iter().rev() {
                request.messages.extend([Message::user(gist), Message::assistant(&example.answer)]);
            }
        }
        if let Some(ask @ Message::User { .. }) = round.first_mut() {
            let Brief { clock, task, lessons, memories, note, .. } = &self.brief;
            let memories = if self.small_model { &[][..] } else { memories };
            let (lessons, memories) =
                (listed("Lessons from past errors:", lessons), listed("Memories:", memories));
            *ask = Message::briefed(
                &paragraphs([
                    clock.as_str(),
                    task,
                    &lessons,
                    &memories,
                    &self.example_block(),
                    &self.rule_block(rules),
                    note,
                ]),
                ask.text(),
            );
        }
        request.messages.extend(round);
        request
    }

    fn example_block(&self) -> String {
        let offered = self.brief.examples.offered.iter().filter(|_| !self.small_model);
        let worded: Vec<String> =
            offered.map(|it| format!("{:?} -> {:?}", it.gist, it.example.answer)).collect();
        listed(include_str!("../../prompts/examples.md").trim(), &worded)
    }

    fn rule_block(&self, rules: &[Arc<Rule>]) -> String {
        if self.small_model {
            return rules.iter().map(|rule| rule.text.as_str()).collect::<Vec<_>>().join("\n");
        }
        let worded = |rule: &Arc<Rule>| match rule.shown_example(false) {
            Some(example) => {
                format!("{}\n  Example: {:?} -> {:?}", rule.wording(), example.ask, example.reply)
            }
            None => rule.wording(),
        };
        listed("The owner's rules:", &rules.iter().map(worded).collect::<Vec<_>>())
    }

    /// A turn of many steps outgrows what was set aside for it. Its own older results shrink first,
    /// and then the oldest rounds go.
    fn make_room(&self, history: &mut Vec<Message>, round: &mut [Message]) {
        let mut excess = (self.rounds.iter().map(|(tokens, _)| tokens).sum::<usize>() + tokens_of(round))
            .saturating_sub(self.room);
        let latest_step = round.iter().rposition(|message| !message.calls().is_empty()).unwrap_or(0);
        for message in round.iter_mut().take(latest_step) {
            if let (Message::Tool { text, .. }, 1..) = (message, excess) {
                let shrunk = preview(text, SHRUNK_RESULT_CHARS);
                excess =
                    excess.saturating_sub(estimate_tokens(text).saturating_sub(estimate_tokens(&shrunk)));
                *text = shrunk;
            }
        }
        let first_round = history.len() - self.rounds.iter().map(|(_, messages)| messages).sum::<usize>();
        let mut dropped = 0;
        for &(tokens, messages) in self.rounds.iter() {
            dropped += if excess > 0 { messages } else { 0 };
            excess = excess.saturating_sub(tokens);
        }
        history.drain(first_round..first_round + dropped);
    }
}
