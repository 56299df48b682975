//! What an agent has learned and done, in forms that other tools read.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use ingrain_rules::{Context, Rule, Tier};
use ingrain_store::{Events, Recorded};
use ingrain_text::Origin;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::home::{failed_at, replace_file};
use crate::{ErrorKind, Service, ServiceError};

const OPENING: &str = "<!-- ingrain rules: `ingrain export rules` rewrites this section -->";
const CLOSING: &str = "<!-- end of ingrain rules -->";

#[derive(Serialize)]
struct JournalLine {
    id: i64,
    at: Timestamp,
    agent: String,
    conversation: Option<String>,
    subject: Option<String>,
    kind: String,
    origin: Origin,
    data: Box<RawValue>,
}

impl Service {
    /// The rules in force as a section of AGENTS.md. Those of a project are there only if it is named.
    pub async fn rules_section(&self, agent: &str, project: Option<&str>) -> Result<String, ServiceError> {
        let set = self.agent(agent).await?.rules.current().await?;
        let fits = |rule: &Rule| match &rule.context {
            Some(Context::Project(own)) => {
                project.is_some_and(|project| project.to_lowercase() == own.to_lowercase())
            }
            Some(Context::Channel(_)) => false,
            Some(Context::Tool(_)) | None => true,
        };
        let in_force =
            set.iter().filter(|(rule, status)| status.is_in_force() && !rule.text.is_empty() && fits(rule));
        let mut rules: Vec<&Rule> = in_force.map(|(rule, _)| &**rule).collect();
        rules.sort_by_key(|rule| (rule.tier != Tier::Constitution, -i64::from(rule.priority), &rule.id));
        // A rule's words must not end the section, or open a comment that hides the rest.
        let item =
            |rule: &&Rule| format!("- {}\n", rule.wording().replace("<!--", "&lt;!--").replace('\n', "\n  "));
        let heading = self.language().pick("Standing rules", "长期规则");
        Ok(format!("{OPENING}\n## {heading}\n\n{}{CLOSING}", rules.iter().map(item).collect::<String>()))
    }

    /// Adds the section to `file`, or replaces the one that it has. The rest stays byte for byte.
    pub async fn export_rules(
        &self,
        agent: &str,
        project: Option<&str>,
        file: &Path,
    ) -> Result<(), ServiceError> {
        let section = self.rules_section(agent, project).await?;
        let present = match std::fs::read_to_string(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return std::fs::write(file, section + "\n").map_err(failed_at(file));
            }
            read => read.map_err(failed_at(file))?,
        };
        let text = with_section(&present, &section).ok_or_else(|| {
            ServiceError::new(
                ErrorKind::Invalid,
                format!("{}: the rules' section has no end; put `{CLOSING}` back", file.display()),
            )
        })?;
        replace_file(file, &text).map_err(failed_at(file))
    }

    /// Every event as a JSON line, oldest first. The inner error is the writer's own.
    pub async fn export_journal(
        &self,
        agent: Option<&str>,
        out: impl Write + Send,
    ) -> Result<io::Result<()>, ServiceError> {
        let mut out = BufWriter::new(out);
        let mut events = agent.into_iter().fold(self.store().events(), Events::agent);
        while let Some(page) = events.next_page().await? {
            if let Err(error) = page.into_iter().try_for_each(|event| write_line(&mut out, event)) {
                return Ok(Err(error));
            }
        }
        Ok(out.flush())
    }
}

fn write_line(out: &mut impl Write, event: Recorded<Box<RawValue>>) -> io::Result<()> {
    let Recorded { id, at, agent, conversation, subject, kind, origin, event: data } = event;
    let line = JournalLine { id, at, agent, conversation, subject, kind, origin, data };
    serde_json::to_writer(&mut *out, &line)?;
    writeln!(out)
}

fn with_section(text: &str, section: &str) -> Option<String> {
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let section = section.replace('\n', end);
    let Some((before, rest)) = text.split_once(OPENING) else {
        let gap = if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with('\n')) };
        return Some(format!("{text}{}{section}{end}", end.repeat(gap)));
    };
    Some(format!("{before}{section}{}", rest.split_once(CLOSING)?.1))
}
