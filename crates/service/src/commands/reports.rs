//! What the slash commands that only look have to say.

use ingrain_agent::{Agent, Outcome, Section, TurnRecord};
use ingrain_confidence::Assessment;
use ingrain_examples::Use;
use ingrain_memory::Said;
use ingrain_model::Message;
use ingrain_store::Recorded;
use ingrain_text::{Language, preview, say};

use crate::{ErrorKind, Service, ServiceError};

const MEMORIES_LISTED: usize = 8;

fn lines_or(lines: Vec<String>, empty: String) -> String {
    if lines.is_empty() { empty } else { lines.join("\n") }
}

impl Service {
    async fn last_turn(
        &self,
        agent: &str,
        conversation: Option<&str>,
    ) -> Result<Recorded<TurnRecord>, ServiceError> {
        let events = conversation
            .into_iter()
            .fold(self.store().events().agent(agent), |events, id| events.conversation(id));
        let nothing = || {
            ServiceError::new(
                ErrorKind::NotFound,
                say!(self.language(), "there is no reply yet", "还没有任何回复"),
            )
        };
        events.newest_first().limit(1).fetch().await?.pop().ok_or_else(nothing)
    }

    pub(super) async fn explain_last_turn(
        &self,
        agent: &str,
        conversation: Option<&str>,
    ) -> Result<String, ServiceError> {
        let language = self.language();
        let Recorded { subject, event: turn, .. } = self.last_turn(agent, conversation).await?;
        let id = subject.unwrap_or_default();
        let (model, seconds, input, output) =
            (&turn.model, turn.millis as f64 / 1000.0, turn.usage.input, turn.usage.output);
        let mut lines = vec![say!(
            language,
            "{id}: {model}, {seconds:.1} s, {input} tokens in and {output} out",
            "{id}：{model}，{seconds:.1} 秒，输入 {input} token，输出 {output} token"
        )];
        for said in self.store().events().agent(agent).subject(&id).fetch::<Said>().await? {
            match said.event.message {
                Message::Assistant { reasoning, calls, .. } => {
                    let thought = reasoning
                        .map(|reasoning| preview(&reasoning.text, 600))
                        .filter(|text| !text.is_empty());
                    lines.extend(thought.map(|text| say!(language, "Thought: {text}", "思考：{text}")));
                    lines.extend(calls.iter().map(|call| {
                        say!(
                            language,
                            "Called: {} {}",
                            "调用：{} {}",
                            call.name,
                            preview(&call.arguments, 160)
                        )
                    }));
                }
                Message::Tool { text, failed: true, .. } => {
                    lines.push(say!(language, "Failed: {}", "失败：{}", preview(&text, 160)))
                }
                _ => {}
            }
        }
        let (rules, _) = self.rules(agent).await?;
        for id in &turn.rules {
            let text = rules
                .iter()
                .find(|rule| rule.id == *id)
                .map_or(String::new(), |rule| preview(&rule.text, 120));
            lines.push(say!(language, "Rule {id}: {text}", "规则 {id}：{text}"));
        }
        lines.extend(self.explain_examples(agent, &turn).await?);
        for failed in &turn.failed_checks {
            let result = if failed.repaired {
                language.pick("repaired", "已修复")
            } else {
                language.pick("not repaired", "未修复")
            };
            lines.push(say!(
                language,
                "Check failed, and {result}: {} ({})",
                "检查未通过，{result}：{}（{}）",
                failed.check,
                failed.rule
            ));
        }
        let memory = &self.agent(agent).await?.memory;
        for id in &turn.memories {
            let recalled = memory.get(id).await?.map_or_else(|| id.clone(), |memory| self.cite(&memory));
            lines.push(say!(language, "Recalled: {recalled}", "回忆：{recalled}"));
        }
        if let Some(Assessment { confidence, method, calibrated, suggestion, .. }) = &turn.confidence {
            let caveat = if *calibrated { "" } else { language.pick(", uncalibrated", "，未校准") };
            lines.push(match confidence.map(|confidence| confidence * 100.0) {
                Some(percent) => say!(
                    language,
                    "Confidence: {percent:.0}% ({method}{caveat})",
                    "置信度：{percent:.0}%（{method}{caveat}）"
                ),
                None => suggestion.clone(),
            });
        }
        if let Outcome::Incomplete { cause } | Outcome::Failed { cause } = &turn.outcome {
            lines.push(say!(language, "Unfinished: {cause}", "未完成：{cause}"));
        }
        Ok(lines.join("\n"))
    }

    async fn explain_examples(&self, agent: &str, turn: &TurnRecord) -> Result<Vec<String>, ServiceError> {
        let (language, agent, mut lines) = (self.language(), self.agent(agent).await?, Vec::new());
        for id in &turn.examples {
            let example = agent.examples.get(id).await?;
            let text = example
                .map(|it| format!("{} → {}", preview(&it.request, 120), preview(&it.answer, 80)))
                .unwrap_or_default();
            lines.push(say!(language, "Example {id}: {text}", "示例 {id}：{text}"));
        }
        match turn.examples_use {
            Some(Use::Matched) => lines.push(say!(
                language,
                "Examples alone gave this answer: on such requests they have been right more often than the model.",
                "此答案直接来自示例：在这类请求上，示例比模型更常答对。"
            )),
            Some(Use::Withheld) => lines.push(say!(
                language,
                "Examples were left out: they have not been seen to help on such requests.",
                "未使用示例：尚未发现它们对这类请求有帮助。"
            )),
            Some(Use::Shown) | None => {}
        }
        Ok(lines)
    }

    /// A memory with where it was learned.
    pub fn cite(&self, memory: &ingrain_memory::Recalled) -> String {
        let said = memory.said.as_ref().filter(|said| **said != memory.text);
        let said = said
            .map(|said| say!(self.language(), "; you said “{}”", "；你说过“{}”", preview(said, 160)))
            .unwrap_or_default();
        let past =
            if memory.superseded { self.language().pick(", no longer current", "，已过时") } else { "" };
        let at = memory.at.map(|at| format!("{}, ", self.local_time(at))).unwrap_or_default();
        format!(
            "{}\n    {}, {at}{}{past}{said}",
            preview(&memory.text, 300),
            memory.id,
            [&memory.source].into_iter().chain(&memory.place).cloned().collect::<Vec<_>>().join(", ")
        )
    }

    pub(super) async fn explain_context(
        &self,
        agent: &str,
        conversation: Option<&str>,
    ) -> Result<String, ServiceError> {
        let language = self.language();
        let context = self.last_turn(agent, conversation).await?.event.context;
        let (used, window) =
            (context.sections.iter().map(|section| section.tokens).sum::<usize>(), context.window);
        let mut lines = vec![say!(
            language,
            "The last request took about {used} of {window} tokens.",
            "上次请求约占 {used} / {window} token。"
        )];
        for section in context.sections {
            let (name, tokens, items) =
                (section_name(section.section, language), section.tokens, section.items);
            let left_out = match section.left_out {
                0 => String::new(),
                count => say!(
                    language,
                    ", and {count} left out for lack of room",
                    "，另有 {count} 项因空间不足被略去"
                ),
            };
            lines.push(say!(
                language,
                "{tokens:>8}  {name}: {items}{left_out}",
                "{tokens:>8}  {name}：{items}{left_out}"
            ));
        }
        lines.push(say!(
            language,
            "Rules and memories that do not bear on a message stay out.",
            "与消息无关的规则和记忆不会放入。"
        ));
        Ok(lines.join("\n"))
    }

    pub(super) async fn list_rules(&self, agent: &str) -> Result<String, ServiceError> {
        let (rules, problems) = self.rules(agent).await?;
        let line = |rule: &crate::RuleSummary| {
            format!("{} ({}, {}): {}", rule.id, rule.tier, rule.status, preview(&rule.text, 160))
        };
        let lines = rules.iter().map(line).chain(problems.iter().map(ToString::to_string)).collect();
        Ok(lines_or(
            lines,
            say!(
                self.language(),
                "No rules yet. Correct a reply, and it becomes one.",
                "还没有规则。纠正一条回复，它就会成为规则。"
            ),
        ))
    }

    pub(super) async fn list_memories(
        &self,
        agent: &Agent,
        conversation: &str,
        query: &str,
    ) -> Result<String, ServiceError> {
        let project = agent.choices(conversation).await?.project;
        let found = agent.memory.search(query, project.as_deref(), MEMORIES_LISTED).await?;
        Ok(lines_or(
            found.iter().map(|memory| self.cite(memory)).collect(),
            say!(self.language(), "Nothing found.", "没有找到。"),
        ))
    }

    pub(super) async fn list_proposals(&self, agent: &str, id: &str) -> Result<String, ServiceError> {
        let evolution = self.evolution(agent).await?;
        if !id.is_empty() {
            return Ok(self.present(agent, &evolution.proposal(id).await?));
        }
        let open = evolution.proposals().await?.into_iter().filter(|proposal| proposal.stage.is_open());
        Ok(lines_or(
            open.map(|proposal| self.standing(&proposal)).collect(),
            say!(self.language(), "No proposal is open.", "没有待处理的提议。"),
        ))
    }

    pub(super) async fn list_approvals(&self, agent: &str) -> Result<String, ServiceError> {
        let pending = self.store().approvals(Some(agent), true).await?;
        let lines =
            pending.iter().map(|approval| format!("{}  {}", approval.id, approval.question)).collect();
        Ok(lines_or(lines, say!(self.language(), "Nothing is waiting for you.", "没有等待批准的事项。")))
    }
}

fn section_name(section: Section, language: Language) -> &'static str {
    match section {
        Section::Identity => language.pick("identity and constitution", "身份与宪章"),
        Section::Tools => language.pick("tools", "工具"),
        Section::Message => language.pick("message", "消息"),
        Section::Rules => language.pick("rules", "规则"),
        Section::Examples => language.pick("examples", "示例"),
        Section::Task => language.pick("task anchor", "任务锚点"),
        Section::Profile => language.pick("profile entries", "主人资料"),
        Section::Lessons => language.pick("lessons", "教训"),
        Section::Memories => language.pick("memories", "记忆"),
        Section::History => language.pick("earlier rounds", "之前的对话"),
    }
}
