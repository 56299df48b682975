//! Finding every trace of an item, before anything is erased.

use std::collections::{BTreeSet, HashSet};

use ingrain_search::{Item, Kind};
use ingrain_store::{Event, Events, FilesChanged, Recorded, Snapshot};
use serde_json::Value;

use super::scrub::scrub;
use super::target::Target;
use crate::documents::DOCUMENT_EVENTS;
use crate::error::Result;
use crate::facts::{FOLDER, Fact, FactStored, Page, Statement, statements};
use crate::indexing::{item_of, key_parts};
use crate::reading::{comparable, keywords};
use crate::summary::Summary;
use crate::transcript::{Line, SPOKEN, Voice};
use crate::{Digest, Memory, MemoryError};

/// Kinds of event, from the layers above, that say how their turn should have been answered.
const ANSWERS: [&str; 2] = ["feedback", "example"];

/// Kinds that hold ids and numbers alone, and are half of a journal.
const WORDLESS: [&str; 4] = [FilesChanged::KIND, "usage", "rule_firing", "drive_levels"];

#[derive(Default)]
pub struct Survey {
    pub target: Target,
    /// What leaves the index.
    pub items: Vec<Item>,
    /// Lines of the memory files, which may hold only a part of the words.
    pub lines: HashSet<String>,
    pub deleted: Vec<i64>,
    pub rewritten: Vec<(i64, Value)>,
    pub conversations: BTreeSet<String>,
    pub still_quoted_in: Vec<String>,
    /// The item that was named by its id.
    named: Option<Item>,
    /// The turns whose prompts held the item.
    reminded: HashSet<String>,
    /// The words of the messages that go.
    erased_texts: Vec<String>,
}

impl Memory {
    pub(super) async fn survey(&self, id_or_phrase: &str) -> Result<Survey> {
        let snapshot = self.files.snapshot().await?;
        self.index_files(&snapshot).await?;
        self.index_events().await?;
        let mut survey = Survey::start(id_or_phrase, self.index.get(id_or_phrase.trim()).await?)?;

        each(self.events().kinds(&SPOKEN), |event| survey.find_source(Line::read(event).as_ref())).await?;
        let ids = survey.widen_by_facts(&snapshot);
        let worded = self.events().other_than(&WORDLESS).other_than(&DOCUMENT_EVENTS);
        if !ids.is_empty() {
            each(worded.clone().other_than(&SPOKEN), |event| survey.find_reminded(event, &ids)).await?;
        }
        each(worded, |event| survey.judge(event)).await?;
        self.survey_notes(&mut survey, &snapshot).await?;
        self.survey_quotations(&mut survey, &snapshot).await?;
        // A named item goes even if a crash in an earlier attempt has left it in the index alone.
        survey.items.extend(survey.named.clone().filter(|named| !survey.items.contains(named)));
        Ok(survey)
    }

    async fn survey_notes(&self, survey: &mut Survey, snapshot: &Snapshot) -> Result<()> {
        for (path, statement) in written(snapshot) {
            let id = Fact::id_of(path, &statement);
            if survey.target.dooms(&statement) || survey.is_named(&id) {
                let lines = snapshot
                    .text(path)
                    .unwrap_or_default()
                    .lines()
                    .take(statement.lines.end)
                    .skip(statement.lines.start);
                survey.lines.extend(lines.map(str::to_owned));
                survey.items.extend(self.index.get(&id).await?);
            }
        }
        Ok(())
    }

    /// In the files that are the owner's to edit.
    async fn survey_quotations(&self, survey: &mut Survey, snapshot: &Snapshot) -> Result<()> {
        let passages: Vec<Item> = match &survey.named {
            Some(named) => (named.kind == Kind::Document).then(|| named.clone()).into_iter().collect(),
            None => self.passages_where(|text| survey.target.is_in(text)).await?,
        };
        let quoting = snapshot.files.iter().filter(|(path, file)| {
            !path.starts_with(FOLDER)
                && (survey.target.is_in(&file.text)
                    || survey.target.turns.iter().any(|turn| file.text.contains(turn)))
        });
        let documents = passages.iter().map(|item| self.recalled(item.clone(), 0.0).source);
        let places: BTreeSet<String> = quoting.map(|(path, _)| path.clone()).chain(documents).collect();
        survey.still_quoted_in = places.into_iter().collect();
        survey.items.extend(passages);
        Ok(())
    }
}

impl Survey {
    fn start(id_or_phrase: &str, named: Option<Item>) -> Result<Self> {
        let mut target = Target::default();
        match &named {
            Some(item) => {
                target.add_statement(&item.text);
                let is_said = item.kind == Kind::Fact
                    || item
                        .speaker
                        .as_ref()
                        .is_some_and(|speaker| is_person(Voice::of(speaker, item.origin)));
                let turn =
                    key_parts(&item.key).map(|(_, turn)| turn).filter(|turn| is_said && !turn.is_empty());
                target.turns.extend(turn.map(str::to_owned));
            }
            None if keywords(id_or_phrase).is_empty() || comparable(id_or_phrase).chars().count() < 2 => {
                return Err(MemoryError::Invalid(
                    "these words would match nearly everything; give an id, or a more telling phrase".into(),
                ));
            }
            None => target.add_phrase(id_or_phrase),
        }
        Ok(Self { target, named, ..Self::default() })
    }

    fn is_named(&self, id: &str) -> bool {
        self.named.as_ref().is_some_and(|named| named.id == id)
    }

    /// Somebody's message that holds the words takes its whole turn with it.
    fn find_source(&mut self, line: Option<&Line>) {
        if let Some(line) = line.filter(|line| is_person(line.voice()) && self.target.is_in(&line.text)) {
            self.target.turns.insert(line.turn.clone());
        }
    }

    /// A turn's record lists the memories that were in its prompt.
    fn find_reminded(&mut self, turn: &Recorded<Value>, ids: &HashSet<String>) {
        let mut recalled = turn.event["memories"].as_array().into_iter().flatten().filter_map(Value::as_str);
        if recalled.any(|id| ids.contains(id)) {
            self.reminded.extend(turn.subject.clone());
        }
    }

    /// Takes in the facts that hold the words or came from them. Returns the ids that a prompt may have cited.
    fn widen_by_facts(&mut self, snapshot: &Snapshot) -> HashSet<String> {
        let facts = written(snapshot).filter(|(path, statement)| {
            matches!(Page::at(path), Some(Page::Facts(_))) && self.target.dooms(statement)
        });
        let facts: Vec<(&str, Statement)> = facts.collect();
        for (_, fact) in &facts {
            self.target.add_statement(&fact.text);
            self.target.turns.extend(fact.citation.turn.clone());
        }
        facts
            .iter()
            .map(|(path, fact)| Fact::id_of(path, fact))
            .chain(self.named.iter().map(|named| named.id.clone()))
            .collect()
    }

    /// Events come oldest first, so a message is judged before its replies and summaries.
    fn judge(&mut self, event: &Recorded<Value>) {
        let kind = event.kind.as_str();
        let (conversation, line) = (event.conversation.clone().unwrap_or_default(), Line::read(event));
        self.find_source(line.as_ref());
        let turn = line.as_ref().map(|line| &line.turn).or(event.subject.as_ref());
        let is_named = self.named.is_some()
            && item_of(event).map(|item| item.key) == self.named.as_ref().map(|named| named.key.clone());
        let was_reminded = turn.is_some_and(|turn| self.reminded.contains(turn));
        let holds_it = |text: &str| {
            is_named && line.as_ref().is_some_and(|line| line.text == text)
                || self.target.echoes(text)
                || (was_reminded && self.target.shows_in(text))
        };
        let goes_whole = match event.parse::<Summary>().ok().flatten() {
            Some(summary) => {
                is_named
                    || self.target.covers(&conversation, summary.from, summary.upto)
                    || self.target.echoes(&summary.text)
            }
            None => {
                turn.is_some_and(|turn| self.target.turns.contains(turn))
                    && (SPOKEN.contains(&kind) || kind == FactStored::KIND || ANSWERS.contains(&kind))
            }
        };
        let mut changed = event.event.clone();
        if goes_whole {
            self.deleted.push(event.id);
        } else if let Some(digest) = event.parse::<Digest>().ok().flatten() {
            let Some(digest) = self.digest_without(&conversation, digest) else { return };
            self.rewritten.push((event.id, serde_json::json!(digest)));
        } else if !line.as_ref().is_some_and(|line| is_person(line.voice())) && scrub(&mut changed, &holds_it)
        {
            self.rewritten.push((event.id, changed));
        } else {
            return;
        }
        self.items.extend(item_of(event));
        self.conversations.extend(event.conversation.clone());
        if let Some(line) = line {
            self.target.messages.entry(conversation).or_default().push(line.event);
            self.erased_texts.push(line.text);
        }
    }

    /// The summary goes, since nobody can tell which of its words came from where. The owner's other
    /// constraints stay. None if nothing changes.
    fn digest_without(&self, conversation: &str, digest: Digest) -> Option<Digest> {
        let mut rest = digest.clone();
        if self.target.covers(conversation, 0, digest.upto) || self.target.echoes(&digest.summary) {
            rest.summary.clear();
        }
        rest.carried.retain(|item| {
            !self.target.is_in(item) && !self.erased_texts.iter().any(|text| text.contains(item))
        });
        (rest != digest).then_some(rest)
    }
}

fn is_person(voice: Voice) -> bool {
    matches!(voice, Voice::Owner | Voice::Other)
}

fn written(snapshot: &Snapshot) -> impl Iterator<Item = (&str, Statement)> {
    snapshot
        .under(FOLDER)
        .flat_map(|(path, file)| statements(&file.text).into_iter().map(move |statement| (path, statement)))
}

async fn each(mut events: Events, mut visit: impl FnMut(&Recorded<Value>)) -> Result<()> {
    while let Some(page) = events.next_page().await? {
        page.iter().for_each(&mut visit);
    }
    Ok(())
}
