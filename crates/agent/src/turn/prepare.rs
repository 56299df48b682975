//! Prepare: identity, rules, memories and history, within a budget.

use std::time::Instant;

use ingrain_memory::Recalled;
use ingrain_model::{Format, Request, ToolSpec};
use ingrain_rules::Selection;
use ingrain_search::Query;
use ingrain_text::{Origin, complain, estimate_tokens, say};
use ingrain_tools::Toolbox;

use super::Turn;
use super::gather::{Wanted, tokens_of_line, tokens_of_memory};
use super::record::micros_since;
use crate::context::{Brief, Budget, Prompt, system_prompt, take_whole};
use crate::history::Round;
use crate::{AgentError, ContextReport, Section, SectionReport};

/// The clock, headings and the like.
const BRIEF_TOKENS: usize = 60;

pub(super) struct Prepared {
    pub prompt: Prompt,
    pub selection: Selection,
    pub budget: Budget,
    pub holds_outside_text: bool,
    pub profile: Vec<String>,
    pub memories: Vec<Recalled>,
}

impl Turn<'_> {
    /// Prepares to answer `round`, after the rounds of the conversation that came before it.
    pub(super) async fn prepare(&mut self, round: &Round, overflowed: bool) -> Result<Prepared, AgentError> {
        self.check_pictures()?;
        let (began, client) = (Instant::now(), &self.request.client);
        let scale = self.agent.token_scale.of(&self.report.record.model);
        let budget = Budget::new(self.info.context, client.max_tokens, scale);
        let mut wanted = self.gather(round).await?;
        let client = &self.request.client;
        let identity = system_prompt(
            &self.persona.soul.prompt,
            &wanted.standing,
            &self.rules,
            &client.system,
            self.info.small,
        );
        let tools = self.offered_tools();
        let tool_tokens =
            if self.info.small { 0 } else { tools.iter().map(ToolSpec::estimated_tokens).sum() };
        let (identity_tokens, ask_tokens) = (estimate_tokens(&identity), estimate_tokens(round.ask()));
        self.check_room(budget, identity_tokens + tool_tokens + BRIEF_TOKENS, ask_tokens)?;
        let fixed = identity_tokens + tool_tokens + BRIEF_TOKENS + round.tokens;
        let demand: usize =
            wanted.demands(budget, self.history_tokens(round)).iter().map(|(_, tokens)| tokens).sum();
        if overflowed || self.has_too_many_rounds() || budget.needs_compaction(fixed + demand) {
            self.compact(round, budget).await?;
        }
        let [for_rules, for_task, for_profile, for_lessons, for_memories, for_history] =
            budget.allot(fixed, wanted.demands(budget, self.history_tokens(round)));
        if for_rules < wanted.selection.tokens {
            wanted.selection = self.select(&wanted.query, for_rules).await;
        }
        let Selection { tokens: rule_tokens, ref shown, ref left_out, .. } = wanted.selection;
        let examples = self.fit_examples(&mut wanted.examples, for_rules.saturating_sub(rule_tokens));
        let history = self.history(round, for_history);
        let whole = |section, tokens, items| SectionReport { section, tokens, items, left_out: 0 };
        let mut sections = vec![
            whole(Section::Identity, identity_tokens, 1),
            whole(Section::Tools, tool_tokens, tools.len()),
            take_whole(Section::Profile, &mut wanted.profile, for_profile, tokens_of_line),
            SectionReport {
                left_out: history.trimmed,
                ..whole(Section::History, history.tokens(), history.rounds.len())
            },
            take_whole(Section::Task, &mut wanted.task, for_task, tokens_of_line),
            take_whole(Section::Lessons, &mut wanted.lessons, for_lessons, tokens_of_line),
            take_whole(Section::Memories, &mut wanted.memories, for_memories, tokens_of_memory),
            SectionReport { left_out: left_out.len(), ..whole(Section::Rules, rule_tokens, shown.len()) },
            examples,
            whole(Section::Message, round.tokens, 1),
        ];
        sections.retain(|section| section.tokens + section.left_out > 0);

        let spare = budget
            .usable
            .saturating_sub(BRIEF_TOKENS + sections.iter().map(|section| section.tokens).sum::<usize>());
        let holds_outside_text = history.holds_outside_text || wanted.holds_outside_text();
        let Wanted { query, selection, examples, task, profile, lessons, memories, .. } = wanted;
        let prompt = Prompt {
            room: spare + round.tokens + history.rounds.iter().map(|round| round.tokens).sum::<usize>(),
            rounds: history.rounds.iter().map(|round| (round.tokens, round.messages.len())).collect(),
            base: Request {
                system: Prompt::with_profile(&identity, &profile),
                messages: history.into_messages(),
                tools,
                forbid_calls: client.forbid_calls,
                format: client.format.clone(),
                max_tokens: client.max_tokens,
                temperature: client.temperature,
                priority: self.replay.as_ref().map_or(self.request.priority, |replay| replay.priority),
                images: self.request.images.clone(),
                ..Request::default()
            },
            brief: Brief {
                clock: self.clock(&query),
                task: task.join("\n\n"),
                memories: memories.iter().map(|memory| memory.wording_for(self.info.small)).collect(),
                note: String::new(),
                lessons,
                examples,
            },
            small_model: self.info.small,
        };

        self.report.record.context = ContextReport { window: self.info.context, sections };
        self.report.record.memories = memories.iter().map(|memory| memory.id.clone()).collect();
        self.warn_of_left_out(&selection).await?;
        self.report.record.timing.prepare += micros_since(began);
        Ok(Prepared { prompt, selection, budget, holds_outside_text, profile, memories })
    }

    fn check_room(&self, budget: Budget, standing: usize, message: usize) -> Result<(), AgentError> {
        let (model, usable) = (&self.report.record.model, budget.usable);
        if standing > usable {
            return Err(AgentError::Invalid(complain!(
                "SOUL.md, the constitution and the tools take about {standing} tokens, but {model} has room for {usable}; \
                 shorten them, or use a model with a larger `context`",
                "SOUL.md、宪章和工具约占 {standing} token，但 {model} 只能容纳 {usable}；请精简它们，或换用 `context` 更大的模型"
            )));
        }
        if standing + message > usable {
            return Err(AgentError::TooLarge(complain!(
                "this message takes about {message} tokens, but {model} has room for {}; \
                 send less, put it in a file in the workspace, or use a model with a larger `context`",
                "这条消息约占 {message} token，但 {model} 只能容纳 {}；请少发一些、放进工作区的文件，或换用 `context` 更大的模型",
                usable - standing
            )));
        }
        Ok(())
    }

    pub(super) fn offered_tools(&self) -> Vec<ToolSpec> {
        let client = &self.request.client;
        if !client.tools.is_empty()
            || client.chore
            || client.format != Format::Text
            || self.request.audience() < Origin::Agent
        {
            return client.tools.clone();
        }
        let theirs = self.delegators_toolbox.as_ref().map(Toolbox::specs);
        let allowed = |spec: &ToolSpec| {
            theirs.as_ref().is_none_or(|specs| specs.iter().any(|known| known.name == spec.name))
        };
        self.toolbox.specs().into_iter().filter(allowed).collect()
    }

    fn clock(&self, query: &Query) -> String {
        const TIME_WORDS: [&str; 9] =
            ["today", "tomorrow", "yesterday", "now", "current", "今天", "明天", "昨天", "现在"];
        // A small model works the date into whatever it is asked.
        if self.info.small && !TIME_WORDS.iter().any(|word| query.terms.contains(word)) {
            return String::new();
        }
        let now = self.agent.local_now(&self.persona);
        now.strftime("Now: %A %Y-%m-%d %H:%M (%:Q)").to_string()
    }

    /// Without them, the model would answer as if it had seen them.
    fn check_pictures(&self) -> Result<(), AgentError> {
        if self.request.images.is_empty() || self.info.reads_images {
            return Ok(());
        }
        let model = &self.report.record.model;
        Err(AgentError::Invalid(say!(
            self.language,
            "{model} cannot see pictures; choose a model that can or, if this one can, set `images = true` for its provider",
            "{model} 看不了图片；请换用能看图的模型，如果它其实能看，请为其提供商设置 `images = true`"
        )))
    }

    pub(super) async fn warn_of_left_out(&mut self, selection: &Selection) -> Result<(), AgentError> {
        let mut ids: Vec<&str> = selection.left_out.iter().map(|rule| rule.id.as_str()).collect();
        if ids.is_empty() {
            return Ok(());
        }
        ids.sort_unstable();
        let ids = ingrain_text::preview(&ids.join(", "), 400);
        self.warn(say!(
            self.language,
            "These rules did not fit in the prompt, though their checks still apply: {ids}. Give rules a `when`, \
             raise the `priority` of vital ones, or use a larger model.",
            "这些规则放不进提示词（其检查仍然生效）：{ids}。可以为规则加上 `when`、提高重要规则的 `priority`，或换用更大的模型。"
        ))
        .await
    }
}
