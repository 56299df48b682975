//! A proposal is its events in the journal: the idea, and each step that it has taken.

use std::collections::BTreeMap;

use ingrain_store::{Entry, Event, Events};
use ingrain_text::{Origin, nearest};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::edit::fingerprint;
use crate::evolution::{DAY, Result};
use crate::{Debate, Evolution, EvolveError, FileEdit, Level, Tally, Trial, Verdict, level_of};

const DAYS_REMEMBERED: i32 = 90;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Architect,
    /// Code's own improvement of a rule's example or matching.
    Tuning,
    /// Merging and retiring, which need not help, so long as they do no harm.
    Tidying,
    /// A check for a rule of the owner's that has none, read from their own words.
    Checking,
    Skill,
    Discussion,
    /// The architect's answer to a council that ruled "revise".
    Revision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Idea {
    pub source: Source,
    pub summary: String,
    pub problem: String,
    /// The turns that prompted it, on which it is never tried.
    pub evidence: Vec<String>,
    pub edits: Vec<FileEdit>,
    pub expected_effect: String,
    /// The least trusted text that lies behind it.
    pub origin: Origin,
}

impl Idea {
    /// What the owner asked to see, what the council has doubted, and a check that would bind the
    /// owner's rule, are theirs to approve.
    fn level(&self, trial: Verdict) -> Level {
        let is_for_the_owner =
            matches!(self.source, Source::Discussion | Source::Revision | Source::Checking);
        let floor = if is_for_the_owner { Level::MEANING } else { Level::WORDING };
        level_of(&self.edits, trial, self.origin >= Origin::Agent).max(floor)
    }
}

impl Event for Idea {
    const KIND: &'static str = "proposal";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    /// A trial so far, which a cap or an outage stopped. The next attempt goes on from it.
    Interrupted {
        trial: Trial,
    },
    Tried {
        trial: Trial,
    },
    Debated {
        debate: Debate,
    },
    Asked {
        approval: i64,
    },
    Discussed {
        words: String,
        answer: String,
    },
    Applied,
    /// Turns since the change, replayed after a raw fall.
    Replayed {
        trial: Trial,
    },
    /// `report` is what the owner is told, and the lesson that the architect reads.
    Ended {
        stage: Stage,
        tally: Tally,
        report: String,
    },
}

impl Event for Step {
    const KIND: &'static str = "proposal_step";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Proposed,
    Tried,
    Debated,
    /// For the owner.
    Waiting,
    OnProbation,
    Verified,
    /// Its probation ended with too little evidence: it stays, but is no success.
    Unproven,
    Reverted,
    /// By its trial, the council, or a conflict with a rule of the owner's.
    Dropped,
    /// By the owner.
    Rejected,
    /// One of its files has changed since it was tried.
    Stale,
    /// A discussion or the council gave a revised one.
    Revised,
}

impl Stage {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Proposed | Self::Tried | Self::Debated | Self::Waiting | Self::OnProbation)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    pub id: String,
    pub at: Timestamp,
    pub stage: Stage,
    pub level: Level,
    /// What the owner gives to confirm a level 3 diff.
    pub fingerprint: String,
    #[serde(flatten)]
    pub idea: Idea,
    pub steps: Vec<(Timestamp, Step)>,
}

impl Proposal {
    pub(crate) fn new(id: String, at: Timestamp, idea: Idea) -> Self {
        let level = idea.level(Verdict::default());
        Self {
            id,
            at,
            stage: Stage::Proposed,
            level,
            fingerprint: fingerprint(&idea.edits),
            idea,
            steps: Vec::new(),
        }
    }

    pub(crate) fn take(&mut self, at: Timestamp, step: Step) {
        self.stage = match &step {
            Step::Tried { trial } => {
                self.level = self.idea.level(trial.verdict);
                Stage::Tried
            }
            Step::Debated { .. } => Stage::Debated,
            Step::Asked { .. } => Stage::Waiting,
            Step::Applied => Stage::OnProbation,
            Step::Ended { stage, .. } => *stage,
            Step::Interrupted { .. } | Step::Discussed { .. } | Step::Replayed { .. } => self.stage,
        };
        self.steps.push((at, step));
    }

    pub fn trial(&self) -> Option<&Trial> {
        self.steps
            .iter()
            .find_map(|(_, step)| if let Step::Tried { trial } = step { Some(trial) } else { None })
    }

    pub fn debate(&self) -> Option<&Debate> {
        self.steps
            .iter()
            .find_map(|(_, step)| if let Step::Debated { debate } = step { Some(debate) } else { None })
    }

    /// When it was put in the inbox, and under which number.
    pub fn asked(&self) -> Option<(Timestamp, i64)> {
        self.steps.iter().find_map(|(at, step)| {
            if let Step::Asked { approval } = step { Some((*at, *approval)) } else { None }
        })
    }

    pub fn applied_at(&self) -> Option<Timestamp> {
        self.steps.iter().find(|(_, step)| *step == Step::Applied).map(|(at, _)| *at)
    }

    pub(crate) fn probation_ends(&self) -> Option<Timestamp> {
        self.applied_at().map(|at| at + self.level.probation())
    }

    pub(crate) fn tally(&self) -> Tally {
        self.trial().map(|trial| trial.tally).unwrap_or_default()
    }

    /// Of its latest ending: one that was kept may be reverted later.
    pub fn report(&self) -> Option<&str> {
        self.steps.iter().rev().find_map(|(_, step)| {
            if let Step::Ended { report, .. } = step { Some(report.as_str()) } else { None }
        })
    }

    pub(crate) fn is_forgotten(&self) -> bool {
        self.idea.edits.iter().any(FileEdit::is_forgotten)
    }

    pub fn diff(&self) -> String {
        self.idea.edits.iter().map(FileEdit::diff).collect()
    }

    pub fn rule_ids(&self) -> impl Iterator<Item = &str> {
        self.idea.edits.iter().filter_map(FileEdit::rule_id)
    }
}

impl Evolution {
    /// Oldest first.
    pub async fn proposals(&self) -> Result<Vec<Proposal>> {
        Self::proposals_in(self.events()).await
    }

    /// All that are open, and the closed ones that are recent enough to be learned from.
    pub(crate) async fn current_proposals(&self) -> Result<Vec<Proposal>> {
        match self.settled_until().await? {
            Some(until) => {
                Self::proposals_in(self.events().since(until.min(self.store().now() - DAY * DAYS_REMEMBERED)))
                    .await
            }
            None => self.proposals().await,
        }
    }

    async fn proposals_in(events: Events) -> Result<Vec<Proposal>> {
        let mut proposals: Vec<Proposal> = Vec::new();
        let mut places = BTreeMap::new();
        for event in events.kinds(&[Idea::KIND, Step::KIND]).fetch_raw().await? {
            let id = event.subject.clone().unwrap_or_default();
            if let Some(idea) = event.parse()? {
                places.insert(id.clone(), proposals.len());
                proposals.push(Proposal::new(id, event.at, idea));
            } else if let Some((step, &place)) = event.parse()?.zip(places.get(&id)) {
                proposals[place].take(event.at, step);
            }
        }
        Ok(proposals)
    }

    pub async fn proposal(&self, id: &str) -> Result<Proposal> {
        let whole = format!("proposal_{}", id.strip_prefix("proposal_").unwrap_or(id));
        if let Some(proposal) = Self::proposals_in(self.events().subject(&whole)).await?.pop() {
            return Ok(proposal);
        }
        let all = self.proposals().await?;
        let nearest = nearest(id, all.iter().map(|proposal| proposal.id.as_str())).map(str::to_owned);
        Err(EvolveError::Unknown { id: id.to_owned(), nearest })
    }

    pub(crate) fn step_entry(&self, proposal: &Proposal, step: &Step) -> Entry {
        self.entry(step).subject(&proposal.id)
    }

    /// Journals `step` together with `entries`, and takes it.
    pub(crate) async fn step(
        &self,
        proposal: &mut Proposal,
        step: Step,
        mut entries: Vec<Entry>,
    ) -> Result<()> {
        entries.push(self.step_entry(proposal, &step));
        self.store().append(entries).await?;
        proposal.take(self.store().now(), step);
        Ok(())
    }
}
