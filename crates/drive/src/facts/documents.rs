//! Facts from the form of a file: check boxes, dates, links. No word's meaning is guessed at.

use std::path::Path;

use cap_std::fs::Dir;
use ingrain_text::{estimate_tokens, preview, redact};
use jiff::civil::Date;

use super::{Facts, Listed, Matter};
use crate::Drive;

const DAYS_AHEAD: f64 = 14.0;
/// A shorter document is as quickly read as its summary.
const WORTH_SUMMARISING_TOKENS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Prose,
    Code,
    Table,
    Json,
    Settings,
}

impl Listed {
    pub(super) fn kind(&self) -> Option<Kind> {
        Some(match self.extension().as_str() {
            "md" | "markdown" | "txt" | "org" | "rst" | "eml" => Kind::Prose,
            "py" | "sh" | "js" | "ts" | "rb" | "sql" => Kind::Code,
            "csv" | "tsv" => Kind::Table,
            "json" => Kind::Json,
            "toml" | "yaml" | "yml" | "ini" | "env" | "conf" => Kind::Settings,
            _ => return None,
        })
    }
}

impl Drive {
    pub(super) fn add_document(&self, facts: &mut Facts, workspace: &Dir, file: &Listed, text: &str) {
        let (path, kind) = (file.path.as_str(), file.kind());
        if redact(text) != text {
            facts.add(Matter::ExposedKeys, path);
        }
        if ["<<<<<<< ", ">>>>>>> "].iter().all(|marker| text.lines().any(|line| line.starts_with(marker))) {
            facts.add(Matter::MergeConflicts, path);
        }
        if kind == Some(Kind::Json)
            && let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text)
        {
            facts.add(Matter::BrokenJson, &format!("{path}: {error}"));
        }
        let folded = path.to_lowercase();
        let whole = match kind {
            Some(Kind::Prose) if folded.starts_with("inbox/") => Some(Matter::Inbox),
            Some(Kind::Prose) if folded.starts_with("outbox/") => Some(Matter::Outbox),
            // The agent's own research is already a summary.
            Some(Kind::Prose) if folded.starts_with("research/") => None,
            Some(Kind::Prose) if folded.contains("draft") || folded.contains("草稿") => {
                Some(Matter::Drafts)
            }
            Some(Kind::Prose) => {
                let is_task_list = self.add_lines(facts, workspace, file, text);
                (!is_task_list && estimate_tokens(text) >= WORTH_SUMMARISING_TOKENS)
                    .then_some(Matter::Sources)
            }
            Some(Kind::Code) => Some(Matter::Code),
            Some(Kind::Table) => Some(Matter::Tables),
            _ => None,
        };
        if let Some(matter) = whole.filter(|_| self.is_recent(file.changed_at)) {
            // A document that is edited all week is still worked on once; a message is known by its words.
            let identity = if matches!(matter, Matter::Inbox | Matter::Outbox) { text } else { path };
            facts.add_as(matter, identity, path, text);
        }
    }

    /// Returns whether it is mostly a list of tasks.
    fn add_lines(&self, facts: &mut Facts, workspace: &Dir, file: &Listed, text: &str) -> bool {
        let today = self.date_of(self.now());
        let horizon = self.date_of(crate::needs::after_hours(self.now(), DAYS_AHEAD * 24.0));
        let (mut is_fenced, mut lines, mut tasks) = (false, 0, 0);
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            is_fenced ^= line.starts_with("```");
            if is_fenced {
                continue;
            }
            let entry = line.trim_start_matches(['-', '*', '+']).trim_start();
            let open = entry.strip_prefix("[ ]");
            let ticked = entry
                .strip_prefix("[x]")
                .or_else(|| entry.strip_prefix("[X]"))
                .filter(|it| !it.starts_with('('));
            (lines, tasks) = (lines + 1, tasks + usize::from(open.or(ticked).is_some()));
            let shown = || format!("{} ({})", preview(open.or(ticked).unwrap_or(entry), 200), file.path);
            let is_recent = self.is_recent(file.changed_at);
            let holds = |matter| match matter {
                Matter::Todos => open.is_some(),
                Matter::StaleTodos => open.is_some() && !is_recent,
                Matter::Ticked => ticked.is_some() && is_recent,
                Matter::Overdue => open.is_some() && dates_in(line).max().is_some_and(|date| date < today),
                Matter::Deadlines => {
                    let is_coming =
                        |date| date <= horizon && (date > today || (date == today && open.is_some()));
                    ticked.is_none() && dates_in(line).any(is_coming)
                }
                _ => entry != line && ticked.is_none() && line.ends_with(['?', '？']),
            };
            use Matter::*;
            for matter in [Todos, StaleTodos, Ticked, Overdue, Deadlines, Questions] {
                if holds(matter) {
                    facts.add(matter, &shown());
                }
            }
            let folder = Path::new(&file.path).parent().unwrap_or(Path::new(""));
            for target in local_links(line) {
                let found = workspace.metadata(folder.join(target.replace("%20", " ")));
                if found.is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
                    facts.add(BrokenLinks, &format!("{} → {}", file.path, preview(target, 200)));
                }
            }
        }
        tasks * 2 > lines
    }
}

/// Written year first: 2027-01-05, 2027/1/5 or 2027年1月5日.
fn dates_in(line: &str) -> impl Iterator<Item = Date> {
    const BETWEEN: [char; 4] = ['-', '/', '年', '月'];
    line.split(|c: char| !c.is_ascii_digit() && !BETWEEN.contains(&c)).filter_map(|word| {
        let mut parts = word.split(BETWEEN).filter(|part| !part.is_empty());
        let year = parts.next().filter(|year| year.len() == 4)?.parse().ok()?;
        Date::new(year, parts.next()?.parse().ok()?, parts.next()?.parse().ok()?).ok()
    })
}

fn local_links(line: &str) -> impl Iterator<Item = &str> {
    let targets =
        line.split("](").skip(1).filter_map(|rest| rest.split_once(')')?.0.split(['#', ' ']).next());
    targets
        .filter(|target| !target.is_empty() && !target.contains(':') && !target.starts_with(['/', '<']))
        .filter(|target| !target.replace("%20", "").contains('%'))
}
