use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use ingrain_awareness::{
    EventType, Follower, Imported, Line, Log, LogId, NewEvent, Page, Predictions, Selection, SharedEvent,
};
use ingrain_identity::AgentName;
use ingrain_text::{Problem, complain, decode};
use serde::Serialize;

use crate::{Caller, ErrorKind, Service, ServiceError};

const MAX_IMPORT_BYTES: u64 = 256 * 1024 * 1024;

/// The log as it grows, and as one caller may see it.
pub struct EventStream {
    follower: Follower,
    caller: Caller,
}

impl EventStream {
    /// Waits for at least one event. Dropping the future loses none.
    pub async fn next(&mut self) -> Result<Vec<SharedEvent>, ServiceError> {
        Ok(seen_by(&self.caller, self.follower.next().await?))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct EventsImported {
    #[serde(flatten)]
    pub events: Imported,
    pub new_agents: Vec<String>,
}

fn seen_by(caller: &Caller, mut events: Vec<SharedEvent>) -> Vec<SharedEvent> {
    events
        .iter_mut()
        .filter(|event| caller.may_use(&event.agent_id).is_err())
        .for_each(SharedEvent::hide_anchor);
    events
}

/// An agent that has logged nothing, or is still to come, has an empty log.
fn with_proper_name(selection: &Selection) -> Result<Selection, ServiceError> {
    let agent = selection.agent.as_deref().map(AgentName::parse).transpose()?;
    Ok(Selection { agent: agent.map(|name| name.to_string()), ..selection.clone() })
}

impl Service {
    pub async fn record_event(
        &self,
        caller: &Caller,
        agent: &str,
        event: &NewEvent,
    ) -> Result<LogId, ServiceError> {
        let agent = self.agent_for(caller, agent).await?;
        let id = match event.kind() {
            EventType::PredictionError => Predictions::of(&agent).report_miss(event).await?,
            _ => Log::new(self.store()).record(agent.name.as_str(), event).await?,
        };
        if EventType::LESSONS.contains(&event.kind()) {
            self.0.lessons.outdate();
        }
        Ok(id)
    }

    pub async fn events(&self, caller: &Caller, selection: &Selection) -> Result<Page, ServiceError> {
        let Page { events, next } = Log::new(self.store()).page(&with_proper_name(selection)?).await?;
        Ok(Page { events: seen_by(caller, events), next })
    }

    /// Begins where `selection` does, or else with the next event, whichever process writes it.
    pub async fn follow_events(
        &self,
        caller: &Caller,
        selection: &Selection,
    ) -> Result<EventStream, ServiceError> {
        let follower = Log::new(self.store()).follow(&with_proper_name(selection)?).await?;
        Ok(EventStream { follower, caller: caller.clone() })
    }

    /// Writes every selected event as a JSON line, oldest first, and returns their number. It is for the
    /// owner. The inner error is the writer's own, such as a closed pipe.
    pub async fn export_events(
        &self,
        selection: &Selection,
        out: impl Write + Send,
    ) -> Result<io::Result<usize>, ServiceError> {
        let (mut out, mut written, mut fault) = (io::BufWriter::new(out), 0, None);
        let write = |event: SharedEvent| {
            written += 1;
            writeln!(out, "{}", event.to_line())
                .map_err(|error| ServiceError::new(ErrorKind::Internal, fault.insert(error)))
        };
        let outcome = Log::new(self.store()).each(&with_proper_name(selection)?, write).await;
        match fault {
            Some(fault) => Ok(Err(fault)),
            None => outcome.map(|()| out.flush().map(|()| written)),
        }
    }

    /// Adds all the lines that the log lacks, or none, and makes the agents that they name.
    pub async fn import_events(&self, path: &Path, dry_run: bool) -> Result<EventsImported, ServiceError> {
        let known = self.agent_names().await?;
        let lines = read_lines(path, known.clone())
            .map_err(|problem| ServiceError::new(ErrorKind::Invalid, problem.in_file(path.display())))?;
        let named: BTreeSet<&String> = lines.iter().map(|line| &line.agent).collect();
        let new_agents: Vec<String> =
            named.into_iter().filter(|name| !known.contains(name)).cloned().collect();
        let events = Log::new(self.store()).import(lines, dry_run).await?;
        for name in new_agents.iter().filter(|_| !dry_run) {
            self.agent_for(&Caller::Owner, name).await?;
        }
        self.0.lessons.outdate();
        Ok(EventsImported { events, new_agents })
    }
}

fn read_lines(path: &Path, known: Vec<String>) -> Result<Vec<Line>, Problem> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_IMPORT_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| {
        Problem::new(complain!("{error}; give a file of JSON lines", "{error}；请给出 JSON 行文件"))
    })?;
    if bytes.len() as u64 > MAX_IMPORT_BYTES {
        return Err(Problem::new(complain!(
            "a file of events may hold 256 MiB at most; split it",
            "事件文件最大 256 MiB，请拆分"
        )));
    }
    let text = decode(&bytes)?;
    drop(bytes);
    // Two agents' names may not differ by letter case alone, so the first spelling stands for all.
    let mut spellings: HashMap<_, _> = known.into_iter().map(|name| (name.to_lowercase(), name)).collect();
    Line::read_all(&text, |typed| {
        let name = AgentName::parse(typed).map_err(|error| error.to_string())?.to_string();
        Ok(spellings.entry(name.to_lowercase()).or_insert(name).clone())
    })
}
