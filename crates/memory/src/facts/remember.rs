//! Storing a fact, and retiring those that it ends.

use std::collections::BTreeSet;

use ingrain_store::{Change, Edit, Snapshot, StoreError};
use ingrain_text::{Origin, complain, preview, redact};
use jiff::Timestamp;
use serde::Serialize;

use super::ledger::FactStored;
use super::paths::{GENERAL, project_file};
use super::statement::edited;
use super::{Citation, Fact, Ledger, PROFILE, Statement, project_key};
use crate::error::Result;
use crate::reading::{Meaning, comparable, has_any, remainder};
use crate::{Memory, MemoryError};

const MAX_FACT_CHARS: usize = 4000;
const CITED_CHARS: usize = 400;

/// The owner's own statement.
#[derive(Clone, Copy, Debug)]
pub struct NewFact<'a> {
    pub text: &'a str,
    /// The message that it stood in.
    pub said: &'a str,
    pub turn: Option<&'a str>,
    pub project: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Remembered {
    pub text: String,
    /// None when it was already known.
    pub operation: Option<i64>,
    pub superseded: Option<String>,
}

/// A fact with its circumstances.
#[derive(Clone, Copy, Debug)]
pub struct Learned<'a> {
    pub fact: NewFact<'a>,
    pub author: Origin,
    /// When it was said, if that is not now.
    pub at: Option<Timestamp>,
    /// The id of a fact that is known to end with this one.
    pub replaces: Option<&'a str>,
    pub is_profile: bool,
}

impl<'a> Learned<'a> {
    pub fn now(fact: NewFact<'a>, author: Origin) -> Self {
        Self { fact, author, at: None, replaces: None, is_profile: false }
    }
}

impl Memory {
    pub async fn remember(&self, fact: NewFact<'_>) -> Result<Remembered> {
        self.learn(Learned::now(fact, Origin::Owner)).await
    }

    pub(crate) async fn learn(&self, learned: Learned<'_>) -> Result<Remembered> {
        check_text(learned.fact.text)?;
        let said = preview(&redact(learned.fact.said), CITED_CHARS);
        let mut statement = Statement::new(
            learned.fact.text,
            Some(self.date_of(learned.at.unwrap_or(self.store.now()))),
            Citation::default(),
        );
        statement.citation.turn = learned.fact.turn.map(str::to_owned);
        statement.citation.said = Some(said).filter(|said| !said.is_empty() && *said != statement.text);
        loop {
            let snapshot = self.files.snapshot().await?;
            let ledger = self.ledger(&snapshot).await?;
            let Some((change, superseded)) = self.plan(&snapshot, &ledger, learned, statement.clone()) else {
                return Ok(Remembered { text: statement.text, operation: None, superseded: None });
            };
            match self.files.apply(change).await {
                Err(StoreError::Stale { .. }) => {}
                applied => {
                    return Ok(Remembered { text: statement.text, operation: Some(applied?.id), superseded });
                }
            }
        }
    }

    /// The change, and the text of what it supersedes. None when the fact is known.
    fn plan(
        &self,
        snapshot: &Snapshot,
        ledger: &Ledger,
        learned: Learned,
        mut new: Statement,
    ) -> Option<(Change, Option<String>)> {
        let key = learned.fact.project.map(project_key);
        let home = key.as_deref().filter(|_| !is_personal(&new.text));
        let meaning = Meaning::of(&new.text);
        let is_newer =
            |fact: &&Fact| learned.at.is_some_and(|at| self.time_of(fact).is_some_and(|known| known > at));
        // Words from the past do not bring back what has been superseded since.
        let mut known = ledger.within(key.as_deref()).filter(|fact| {
            !fact.statement.is_struck
                || learned.at.is_some_and(|at| fact.statement.citation.until >= Some(self.date_of(at)))
                    && ledger.successor(fact).is_none_or(|next| is_newer(&next))
        });
        if known.any(|fact| {
            (fact.statement.text == new.text || meaning.repeats(fact.meaning()))
                && (!learned.is_profile || fact.path == PROFILE)
        }) {
            return None;
        }
        // What holds in one project does not end what holds everywhere.
        let rivals = || ledger.current(home).filter(|fact| fact.project.as_deref() == home);
        let later = rivals().filter(is_newer).find(|fact| fact.meaning().ends(&meaning));
        let is_ended =
            |fact: &&Fact| Some(fact.id.as_str()) == learned.replaces || meaning.ends(fact.meaning());
        let ended: Vec<&Fact> =
            rivals().filter(|fact| later.is_none() && !is_newer(fact)).filter(is_ended).collect();
        let path = match home {
            _ if learned.is_profile || ended.iter().any(|fact| fact.path == PROFILE) => PROFILE.to_owned(),
            Some(project) => project_file(project),
            None => GENERAL.to_owned(),
        };
        let (id, date) = (Fact::id_of(&path, &new), new.date?);
        if let Some(later) = later {
            new = new.struck(later.statement.date.unwrap_or(date), later.id.clone());
        }

        let mut change = Change::new(learned.author, "Remember a fact", Vec::new());
        for touched in ended.iter().map(|fact| &fact.path).chain([&path]).collect::<BTreeSet<_>>() {
            let here = || ended.iter().filter(|fact| fact.path == *touched);
            let struck: Vec<Statement> = here().map(|fact| fact.statement.struck(date, id.clone())).collect();
            let mut added: Vec<Statement> = here().flat_map(|fact| still_true(fact, &meaning)).collect();
            added.extend((*touched == path).then(|| new.clone()));
            change
                .edits
                .push(Edit::expect(touched, snapshot.files.get(touched).map(|file| file.hash.as_str())));
            change.edits.push(Edit::write(
                touched,
                edited(snapshot.text(touched).unwrap_or_default(), &struck, &added),
            ));
        }
        let stored =
            self.entry(learned.author, &FactStored { fact: id }).at(learned.at.unwrap_or(self.store.now()));
        change.events.push(learned.fact.turn.into_iter().fold(stored, |stored, turn| stored.subject(turn)));
        // What is distilled later had no receipt in that turn, so `undo` must pass over it.
        change.turn = new.citation.turn.filter(|_| learned.at.is_none());
        Some((change, ended.last().map(|fact| fact.statement.whole_text())))
    }

    pub(crate) fn time_of(&self, fact: &Fact) -> Option<Timestamp> {
        fact.said_at.or_else(|| fact.statement.date.map(|date| self.start_of(date)))
    }
}

/// "I live in Paris and work at Acme" is struck by a move, but the job remains.
fn still_true(fact: &Fact, new: &Meaning) -> Vec<Statement> {
    let citation = Citation { turn: fact.statement.citation.turn.clone(), ..Citation::default() };
    let clauses = if new.ends(fact.meaning()) { remainder(fact.meaning(), new) } else { Vec::new() };
    clauses.iter().map(|clause| Statement::new(clause, fact.statement.date, citation.clone())).collect()
}

/// What is about the owner goes everywhere with them, even when it was said in a project.
fn is_personal(text: &str) -> bool {
    let text = comparable(text).replace("我们", "");
    has_any(&text, "i|my|me|the owner|the user|我|主人")
        && !has_any(&text, "project|repo|repository|codebase|here|branch|项目|仓库|这里|分支")
}

pub(super) fn check_text(text: &str) -> Result<()> {
    if !text.contains(char::is_alphanumeric) {
        return Err(MemoryError::Invalid(complain!(
            "there is nothing to remember; state the fact as a sentence",
            "没有可记住的内容；请用一句话陈述事实"
        )));
    }
    if text.chars().count() > MAX_FACT_CHARS {
        return Err(MemoryError::TooLarge(format!(
            "a fact holds at most {MAX_FACT_CHARS} characters; put this in a file and run `ingrain memory add PATH`"
        )));
    }
    Ok(())
}
