//! What the host's model should know before it answers.

use ingrain_model::{Message, Request};
use ingrain_text::estimate_tokens;

use super::Visit;
use super::heeding::Stage;
use crate::context::{Brief, Prompt, system_prompt, take_whole};
use crate::turn::Turn;
use crate::turn::gather::{Wanted, tokens_of_line, tokens_of_memory};
use crate::{Agent, AgentError, Notice, Section};

/// Hosts take 10,000 characters from a hook.
const TOKENS: usize = 2100;
const RULE_TOKENS: usize = 1300;
const PROFILE_TOKENS: usize = 250;

pub struct Briefing {
    /// Empty if there is nothing to say.
    pub context: String,
    pub rules: Vec<String>,
    pub memories: Vec<String>,
    pub notices: Vec<Notice>,
}

impl Agent {
    /// If the message is a correction, it is in force by the time that this returns.
    pub async fn brief(&self, visit: &Visit) -> Result<Briefing, AgentError> {
        let (_, mut notices) = Box::pin(self.heed(visit, Stage::BeforeReply)).await?;
        let request = visit.without_history();
        let mut turn = Turn::begin_outside(self, &request).await?.for_hosts_model();
        let problems = turn.snapshot.problems.iter().chain(turn.rules.problems());
        for problem in problems.map(ToString::to_string).collect::<Vec<_>>() {
            turn.warn(problem).await?;
        }
        turn.round.push(Message::user(&visit.message), visit.speaker);
        let chosen = turn.choose_for_host().await?;
        turn.warn_of_left_out(&chosen.selection).await?;
        let context = turn.word_for_host(chosen);
        notices.append(&mut turn.report.notices);
        let record = turn.report.record;
        Ok(Briefing { context, rules: record.rules, memories: record.memories, notices })
    }
}

impl Turn<'_> {
    fn constitution(&self) -> String {
        system_prompt("", &[], &self.rules, "", true)
    }

    /// Cuts what is wanted to what a host takes, and notes it in the record.
    pub(super) async fn choose_for_host(&mut self) -> Result<Wanted, AgentError> {
        self.agent.read_news().await?;
        let mut wanted = self.gather(&self.round.clone()).await?;
        let mut room = TOKENS.saturating_sub(estimate_tokens(&self.constitution()));
        if wanted.selection.tokens > room.min(RULE_TOKENS) {
            wanted.selection = self.select(&wanted.query, room.min(RULE_TOKENS)).await;
        }
        room = room.saturating_sub(wanted.selection.tokens);
        room -= take_whole(Section::Profile, &mut wanted.profile, room.min(PROFILE_TOKENS), tokens_of_line)
            .tokens;
        room -= self.fit_examples(&mut wanted.examples, room / 3).tokens;
        room -= take_whole(Section::Lessons, &mut wanted.lessons, room / 4, tokens_of_line).tokens;
        take_whole(Section::Memories, &mut wanted.memories, room, tokens_of_memory);

        let rules = self.rules.clone();
        rules
            .constitution()
            .into_iter()
            .chain(&wanted.selection.shown)
            .for_each(|rule| self.note_rule(&rule.id));
        self.report.record.memories = wanted.memories.iter().map(|memory| memory.id.clone()).collect();
        Ok(wanted)
    }

    /// The host has its own identity, clock and tools, so those stay out.
    fn word_for_host(&self, chosen: Wanted) -> String {
        let Wanted { selection, examples, profile, lessons, memories, .. } = chosen;
        let memories = memories.iter().map(|memory| memory.wording()).collect();
        let prompt = Prompt {
            base: Request::default(),
            brief: Brief { lessons, memories, examples, ..Brief::default() },
            small_model: false,
            room: usize::MAX,
            rounds: Vec::new(),
        };
        let request = prompt.request(&[Message::user("")], &selection.shown);
        let brief = request.messages.last().map_or("", Message::text);
        let known = format!("{}\n\n{brief}", Prompt::with_profile(&self.constitution(), &profile));
        match known.trim() {
            "" => String::new(),
            known => format!("{}\n{known}", include_str!("../../../prompts/attached.md")),
        }
    }
}
