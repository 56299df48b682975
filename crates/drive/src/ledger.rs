//! All that the drive remembers of an agent. Every change is one transaction, with its events.

use std::collections::{BTreeMap, BTreeSet};

use ingrain_agent::Announcement;
use ingrain_store::{Decision, Entry, Event, NewApproval, State, StoreError, Tx};
use ingrain_text::Origin;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::audit::Happened;
use crate::facts::{Print, Watch};
use crate::gate::Baseline;
use crate::heartbeat::Rest;
use crate::{Drive, INBOX_KIND, Levels, Matter, Needs, Pending, Result, Stage, Tally};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    pub needs: Needs,
    pub pending: Vec<Pending>,
    pub last_id: u64,
    pub tally: Tally,
    /// The facts that have been worked on, by `Action::material_key`.
    pub worked: BTreeMap<String, BTreeSet<Print>>,
    pub sensed: BTreeMap<Matter, BTreeSet<Print>>,
    /// Contents that have served as evidence, and cannot again.
    pub spent_evidence: BTreeSet<Print>,
    pub triggers: BTreeMap<String, Watch>,
    pub heartbeat_at: Option<Timestamp>,
    pub rest: Option<Rest>,
}

impl State for Ledger {
    const TOPIC: &'static str = "drive";
}

/// A change in progress. The ledger's needs have decayed up to `now`.
pub(crate) struct Edit {
    pub drive: Drive,
    pub ledger: Ledger,
    pub now: Timestamp,
    /// What to ask the owner about each pending action.
    pub questions: Vec<(u64, String)>,
    pub baseline: Option<(u64, Baseline)>,
    entries: Vec<Entry>,
}

impl Edit {
    pub fn record(&mut self, origin: Origin, event: &impl Event) {
        self.entries.push(Entry::new(self.drive.name(), origin, event));
    }

    pub fn record_about(&mut self, action: u64, origin: Origin, event: &Happened) {
        self.entries.push(Entry::new(self.drive.name(), origin, event).subject(&subject(action)));
    }

    pub fn announce(&mut self, text: String) {
        self.record(Origin::Agent, &Announcement { text, is_timed: false });
    }

    async fn commit(mut self, tx: &mut Tx, before: Vec<Pending>) -> Result<(), StoreError> {
        let agent = self.drive.name().to_owned();
        for (id, question) in std::mem::take(&mut self.questions) {
            let asked = NewApproval {
                agent: agent.clone(),
                kind: INBOX_KIND.into(),
                question,
                ..NewApproval::default()
            };
            let approval =
                tx.ask(NewApproval { detail: serde_json::json!({"action": id}), ..asked }).await?.id;
            for pending in self.ledger.pending.iter_mut().filter(|pending| pending.id == id) {
                pending.stage = Stage::Unapproved { approval };
            }
        }
        if let Some((cycle, baseline)) = &self.baseline {
            tx.put_state(&agent, &cycle.to_string(), baseline).await?;
        }
        let pending = &self.ledger.pending;
        for gone in before.iter().filter(|old| pending.iter().all(|pending| pending.id != old.id)) {
            if pending.iter().all(|pending| pending.cycle != gone.cycle) {
                tx.remove_state::<Baseline>(&agent, &gone.cycle.to_string()).await?;
            }
            // Nobody should be able to allow what is no longer at the gate.
            if let Stage::Unapproved { approval } | Stage::Waiting { approval } = gone.stage {
                match tx.decide(approval, Decision::Deny).await {
                    Ok(_) | Err(StoreError::AlreadyDecided { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        if !self.entries.is_empty() {
            self.record(Origin::Agent, &Levels { at: self.now, needs: self.ledger.needs.levels() });
        }
        tx.put_state(&agent, "", &self.ledger).await?;
        tx.append(self.entries).await.map(drop)
    }
}

pub(crate) fn subject(action: u64) -> String {
    format!("drive_action_{action}")
}

impl Drive {
    /// As of now. Reading changes nothing.
    pub(crate) async fn ledger(&self) -> Result<Ledger> {
        let mut ledger: Ledger = self.store().state(self.name(), "").await?.unwrap_or_default();
        ledger.needs.decay(&self.tuning, &self.zone, self.now());
        Ok(ledger)
    }

    /// If `change` fails, nothing is stored.
    pub(crate) async fn edit<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Edit) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let drive = self.clone();
        let written = self.store().write(move |tx| {
            Box::pin(async move {
                let (mut ledger, now) =
                    (tx.state::<Ledger>(drive.name(), "").await?.unwrap_or_default(), tx.now());
                ledger.needs.decay(&drive.tuning, &drive.zone, now);
                let before = ledger.pending.clone();
                let mut edit =
                    Edit { drive, ledger, now, questions: Vec::new(), baseline: None, entries: Vec::new() };
                let outcome = change(&mut edit);
                if outcome.is_ok() {
                    edit.commit(tx, before).await?;
                }
                Ok(outcome)
            })
        });
        written.await?
    }
}
