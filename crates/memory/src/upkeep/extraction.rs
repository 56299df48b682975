//! A capable model proposes facts and insights; code decides which are kept.

use std::cmp::Reverse;

use ingrain_corrections::Teaching;
use ingrain_text::{Origin, estimate_tokens, preview};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Memory;
use crate::carried::Weight;
use crate::error::Result;
use crate::facts::{Citation, Fact, Statement, project_key};
use crate::lasting::teaching_of;
use crate::reading::{
    Support, announces_change, bare, comparable, has_any, is_about_owner, is_small_talk, keywords,
    own_sentences, support,
};
use crate::summary::{Reader, record};
use crate::transcript::{Line, Voice};

const MOST_OF_EACH: usize = 20;
const INSIGHT_CHARS: usize = 600;

#[derive(Deserialize, JsonSchema)]
struct Extraction {
    facts: Vec<Extracted>,
    insights: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Extracted {
    quote: String,
    text: String,
    replaces: Option<usize>,
}

pub struct Proposal {
    extraction: Extraction,
    /// The ids of the facts that the model was shown, from number 1.
    known: Vec<String>,
}

impl Memory {
    pub(super) async fn propose(&self, reader: Reader<'_>, piece: &[Line]) -> Result<Proposal> {
        let ledger = self.ledger(&*self.files.snapshot().await?).await?;
        let project = piece.first().and_then(|line| line.project.as_deref()).map(project_key);
        let record = record(piece);
        let words = keywords(&record);
        let mut known: Vec<&Fact> = ledger.current(project.as_deref()).collect();
        known.sort_by_cached_key(|fact| Reverse(fact.keywords().intersection(&words).count()));
        let mut left = (reader.piece_tokens() / 3).min(1500);
        known.retain(|fact| {
            left.checked_sub(estimate_tokens(&fact.statement.text) + 3).map(|rest| left = rest).is_some()
        });
        let numbered = known
            .iter()
            .zip(1..)
            .map(|(fact, number)| format!("{number}. {}\n", fact.statement.whole_text().replace('\n', " ")));
        let text = format!("Known facts:\n{}\nRecord:\n{record}", numbered.collect::<String>());
        let request = reader.request(include_str!("../../prompts/distill.md").to_owned(), text);
        let extraction = self.gateway.structured(reader.call, request).await?;
        Ok(Proposal { extraction, known: known.into_iter().map(|fact| fact.id.clone()).collect() })
    }

    pub(super) async fn accept(&self, proposal: Proposal, piece: &[Line]) -> Result<Vec<String>> {
        let (Some(first), Some(last)) = (piece.first(), piece.last()) else { return Ok(Vec::new()) };
        let mut stored = Vec::new();
        for fact in proposal.extraction.facts.iter().take(MOST_OF_EACH) {
            let replaces = fact.replaces.and_then(|number| proposal.known.get(number.checked_sub(1)?));
            stored.extend(self.accept_fact(fact, replaces, piece).await?);
        }
        let origin = self.least_trusted(&first.conversation, last.event).await?;
        let citation = Citation {
            origin: Some(origin),
            project: first.project.as_deref().map(project_key),
            from: Some((first.conversation.clone(), first.event, last.event)),
            ..Citation::default()
        };
        let record = record(piece);
        let insights = proposal.extraction.insights.iter().take(MOST_OF_EACH);
        let sound = insights.filter(|insight| is_sound(insight, origin, piece, &record));
        let notes = sound.map(|insight| {
            Statement::new(&preview(insight, INSIGHT_CHARS), Some(self.date_of(last.at)), citation.clone())
        });
        stored.extend(
            self.write_notes(notes.collect(), None, |_| false)
                .await?
                .into_iter()
                .flat_map(|(_, texts)| texts),
        );
        Ok(stored)
    }

    async fn accept_fact(
        &self,
        extracted: &Extracted,
        replaces: Option<&String>,
        piece: &[Line],
    ) -> Result<Option<String>> {
        let Some((line, said)) = quoted(&extracted.quote, piece) else { return Ok(None) };
        let text = match support(&extracted.text, &said) {
            Support::None => return Ok(None),
            // The owner's own words cannot hold an invention.
            Support::Loose => &said,
            Support::Whole => &extracted.text,
        };
        let ledger = self.ledger(&*self.files.snapshot().await?).await?;
        // A rule is learned elsewhere, where it can be tested and retired.
        if ledger.is_withdrawn(&line.turn)
            || teaching_of(&said).await.is_some_and(|reading| reading.teaching == Teaching::Rule)
        {
            return Ok(None);
        }
        let is_it = |fact: &&Fact| {
            fact.statement.citation.turn.as_ref() == Some(&line.turn)
                && support(text, &fact.statement.text) != Support::None
        };
        let stored = match ledger.facts.iter().find(is_it) {
            Some(_) => None,
            None => self.keep_fact(text, &said, line).await?,
        };
        if let Some(old) = replaces.filter(|_| announces_change(&said)) {
            let ledger = self.ledger(&*self.files.snapshot().await?).await?;
            if let Some((old, new)) = ledger.get(old).zip(ledger.facts.iter().find(is_it)) {
                self.supersede(old, new).await?;
            }
        }
        Ok(stored)
    }
}

/// The owner's line that holds `quote`, and its whole sentences: a part of one may mean the opposite.
fn quoted<'a>(quote: &str, piece: &'a [Line]) -> Option<(&'a Line, String)> {
    let quote = Some(bare(quote)).filter(|quote| !is_small_talk(quote))?;
    piece.iter().filter(|line| line.voice() == Voice::Owner).find_map(|line| {
        let own = own_sentences(&line.text);
        let runs = (1..=3).flat_map(|length| own.windows(length));
        let holds = |run: &&[&str]| [" ", ""].iter().any(|gap| comparable(&run.join(gap)).contains(&quote));
        Some((line, runs.into_iter().find(holds)?.join(" ")))
    })
}

fn is_sound(insight: &str, origin: Origin, piece: &[Line], record: &str) -> bool {
    let gives_orders = Weight::of(insight) == Some(Weight::Constraint)
        || has_any(&comparable(insight), "remember|should|记住|应该");
    // What is said of the owner must come from the owner, and not from a reply that recalled or invented it.
    let source = if is_about_owner(insight) {
        &piece
            .iter()
            .filter(|line| line.voice() == Voice::Owner)
            .flat_map(|line| own_sentences(&line.text))
            .collect::<Vec<_>>()
            .join("\n")
    } else {
        record
    };
    support(insight, source) != Support::None && (origin >= Origin::Agent || !gives_orders)
}
