//! The morning briefing, composed by code from the journal.

use std::path::Path;

use ingrain_agent::{Agent, TurnRecord};
use ingrain_store::{Events, FilesChanged};
use ingrain_text::{Language, preview, say};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::{BACKGROUND, Briefed, Intention, Pool, Proof, Result, Status, WorkItem, WorkResult};

/// How far back the first briefing looks.
const A_DAY: SignedDuration = SignedDuration::from_hours(24);
const LINES_IN_A_SECTION: usize = 15;
const PROOFS_OF_AN_ITEM: usize = 5;
const LINE_CHARS: usize = 400;

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Briefing {
    #[schema(value_type = String)]
    pub since: Timestamp,
    #[schema(value_type = Vec<Object>)]
    pub work: Vec<WorkItem>,
    pub learned: Vec<String>,
    pub waiting: Vec<String>,
    /// All that the agent has spent in that time.
    pub tokens: u64,
    /// The part of `tokens` that background turns took.
    pub background_tokens: u64,
    /// The whole as the owner reads it; none when there is nothing to say.
    pub text: Option<String>,
    /// It holds something that no earlier briefing did.
    pub has_news: bool,
    #[serde(skip)]
    pub(crate) upto: i64,
}

impl Pool {
    /// The time that the next briefing starts from, and the last event that it leaves out.
    async fn briefed_until(&self) -> Result<(Timestamp, Option<i64>)> {
        let last =
            self.store.events().agent(&self.agent).newest_first().limit(1).fetch::<Briefed>().await?.pop();
        Ok(last.map_or((self.store.now() - A_DAY, None), |last| (last.at, Some(last.event.upto))))
    }

    pub async fn briefing_since(&self) -> Result<Timestamp> {
        Ok(self.briefed_until().await?.0)
    }

    /// All since the last briefing that was sent. `tokens` were spent since [`Self::briefing_since`].
    pub async fn briefing(&self, agent: &Agent, tokens: u64) -> Result<Briefing> {
        let (since, after) = self.briefed_until().await?;
        let newest = self.store.events().newest_first().limit(1).fetch_raw().await?;
        let upto = newest.first().map_or(0, |event| event.id);
        let all = self.store.events().agent(&self.agent).before(upto + 1);
        let events = after.map_or_else(|| all.clone().since(since), |after| all.clone().after(after));

        let work: Vec<WorkItem> = events.clone().fetch().await?.into_iter().map(|item| item.event).collect();
        let mut learned: Vec<String> = work.iter().filter_map(|item| item.learned.clone()).collect();
        learned.extend(new_rules(agent, events.clone()).await?);
        let (waiting, has_new_wait) = self.waiting(since).await?;
        let turns = events.fetch::<TurnRecord>().await?.into_iter().map(|turn| turn.event);
        let background_tokens =
            turns.filter(|turn| turn.channel == BACKGROUND).map(|turn| turn.usage.total()).sum();
        let has_news = has_new_wait || !work.is_empty() || !learned.is_empty();
        let mut briefing =
            Briefing { since, work, learned, waiting, tokens, background_tokens, text: None, has_news, upto };
        briefing.text = briefing.wording(&agent.settings.folder.join("workspace"), self.language);
        Ok(briefing)
    }

    /// What waits for the owner, and whether any of it began to `since`.
    async fn waiting(&self, since: Timestamp) -> Result<(Vec<String>, bool)> {
        let now = self.store.now();
        let began = |it: &Intention| match it.status {
            Status::Waiting if it.run.approval.is_none() => Some(it.created_at),
            _ if it.is_due(now) && it.run.wake_at != it.due_at && !it.needs_model() => it.due_at,
            _ => None,
        };
        let intentions = self.list(false).await?;
        let mut waiting: Vec<_> =
            intentions.iter().filter_map(|it| Some((began(it)?, self.line(it)))).collect();
        for approval in self.store.approvals(Some(&self.agent), true).await? {
            let (id, question) = (approval.id, preview(&approval.question, 200));
            waiting.push((approval.asked_at, format!("{question} · /allow {id} · /deny {id}")));
        }
        let has_new = waiting.iter().any(|(began, _)| *began > since);
        Ok((waiting.into_iter().map(|(_, line)| line).collect(), has_new))
    }
}

/// The rules that were added or changed, as they stand now.
async fn new_rules(agent: &Agent, events: Events) -> Result<Vec<String>> {
    let changes = events.fetch::<FilesChanged>().await?;
    let paths = || changes.iter().flat_map(|change| &change.event.paths);
    let rules = agent.rules.current().await?;
    let is_changed = |id: &str| {
        let file = format!("rules/experience/{id}.md");
        paths().any(|path| *path == file)
    };
    Ok(rules.iter().filter(|(rule, _)| is_changed(&rule.id)).map(|(rule, _)| rule.text.clone()).collect())
}

impl Briefing {
    /// For an owner who has asked for it.
    pub fn text_or_none(&self, language: Language) -> String {
        self.text
            .clone()
            .unwrap_or_else(|| say!(language, "There is nothing to report.", "没有需要汇报的内容。"))
    }

    fn wording(&self, workspace: &Path, language: Language) -> Option<String> {
        let (mut done, mut undone) = (Vec::new(), Vec::new());
        for item in &self.work {
            let lines = if item.result == WorkResult::Done { &mut done } else { &mut undone };
            lines.push(account(item, workspace, language));
        }
        let learned = self.learned.iter().map(|text| preview(text, LINE_CHARS)).collect();
        let sections = [
            (language.pick("Done", "已完成"), done),
            (language.pick("Not done", "未完成"), undone),
            (language.pick("Learned", "新收获"), learned),
            (language.pick("Waiting for you", "等你处理"), self.waiting.clone()),
        ];
        let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        let body: Vec<String> = filled.map(|(title, lines)| section(title, lines, language)).collect();
        let (tokens, background) = (self.tokens, self.background_tokens);
        (!body.is_empty()).then(|| {
            say!(
                language,
                "Briefing\n\n{}\n\nTokens spent: {tokens}, of which {background} on background tasks.",
                "简报\n\n{}\n\n共用 {tokens} 个 token，其中后台任务占 {background} 个。",
                body.join("\n\n")
            )
        })
    }
}

/// A line that repeats, as an hourly task's does, is given once with its count.
fn section(title: &str, lines: Vec<String>, language: Language) -> String {
    let (mut counted, mut more): (Vec<(String, usize)>, usize) = (Vec::new(), 0);
    for line in lines {
        match counted.iter().position(|(known, _)| *known == line) {
            Some(at) => counted[at].1 += 1,
            None if counted.len() < LINES_IN_A_SECTION => counted.push((line, 1)),
            None => more += 1,
        }
    }
    let shown = counted.into_iter().map(|(line, count)| match count {
        1 => format!("- {line}"),
        _ => format!("- {count}× {line}"),
    });
    let rest = (more > 0).then(|| say!(language, "- and {more} more", "- 另有 {more} 项"));
    [title.to_owned()].into_iter().chain(shown).chain(rest).collect::<Vec<_>>().join("\n")
}

fn account(item: &WorkItem, workspace: &Path, language: Language) -> String {
    let text = preview(&item.text, LINE_CHARS);
    let head = match &item.result {
        WorkResult::Done if item.evidence.is_empty() => {
            say!(language, "{text} (a reply only)", "{text}（仅有回复）")
        }
        WorkResult::Done => text,
        WorkResult::Unverified => say!(language, "{text} (unverified)", "{text}（未经核实）"),
        WorkResult::Failed { cause } => {
            say!(language, "{text}: {}", "{text}：{}", preview(cause, LINE_CHARS))
        }
    };
    let mut proofs: Vec<&Proof> = item.evidence.iter().collect();
    proofs.sort_by_key(|proof| !matches!(proof, Proof::File(_)));
    proofs.into_iter().take(PROOFS_OF_AN_ITEM).fold(head, |lines, proof| match proof {
        Proof::File(path) => {
            format!("{lines}\n  - {}", preview(&workspace.join(path).display().to_string(), LINE_CHARS))
        }
        Proof::Receipt(words) => format!("{lines}\n  - {}", preview(words, LINE_CHARS)),
    })
}
