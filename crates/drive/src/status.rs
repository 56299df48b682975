//! The needs as the owner sees and sets them.

use std::collections::BTreeMap;

use ingrain_agent::RequestError;
use ingrain_store::Event;
use ingrain_text::{Origin, preview, say};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::audit::Happened;
use crate::gate::Ending;
use crate::needs::rounded;
use crate::{CEILING, Drive, EvidenceKind, Needs, Pending, Result, Tier, tension};

/// A year of heartbeats would be too many to plot.
const MOST_POINTS: usize = 10_000;

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub needs: BTreeMap<String, NeedStatus>,
    pub gate: GateState,
    pub tier: Tier,
    pub pending: Vec<Pending>,
    pub last_cycle: Option<Timestamp>,
    /// No model is called before then, because of the daily cap or a provider's refusal.
    pub resting_until: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize)]
pub struct NeedStatus {
    pub satisfaction: f64,
    pub tension: f64,
    /// In percent.
    pub probability: u8,
    pub importance: f64,
    pub starving: bool,
    pub surplus: f64,
    pub about: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GateState {
    Clear,
    Blocked,
}

/// Each need's satisfaction after a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    pub at: Timestamp,
    pub needs: BTreeMap<String, f64>,
}

impl Event for Levels {
    const KIND: &'static str = "drive_levels";
}

#[derive(Clone, Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Satisfy {
    pub need: String,
    /// From 0 to 3, and 3 when absent.
    pub impact: Option<f64>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Satisfied {
    pub need: String,
    pub before: f64,
    pub satisfaction: f64,
    /// The need's pending actions, which the mark has completed.
    pub completed: Vec<u64>,
}

impl Drive {
    pub async fn status(&self) -> Result<Status> {
        let (ledger, now) = (self.ledger().await?, self.now());
        let needs = self.tuning.needs.iter().filter_map(|(name, need)| {
            let (state, importance) = (ledger.needs.each.get(name)?, need.importance.0);
            let status = NeedStatus {
                satisfaction: rounded(state.satisfaction),
                tension: rounded(tension(importance, state.satisfaction)),
                probability: self.tuning.probability(importance, state.satisfaction),
                starving: self.tuning.is_starving(state, now),
                surplus: rounded(state.surplus),
                about: need
                    .about
                    .as_ref()
                    .map(|about| about.say(self.language()).to_owned())
                    .unwrap_or_default(),
                importance,
            };
            Some((name.clone(), status))
        });
        Ok(Status {
            needs: needs.collect(),
            gate: GateState::of(&ledger.pending, now),
            tier: self.tier,
            last_cycle: ledger.needs.cycled_at,
            resting_until: ledger.resting_until(now),
            pending: ledger.pending,
        })
    }

    /// Oldest first, ending with the present.
    pub async fn history(&self, since: Timestamp) -> Result<Vec<Levels>> {
        let past = self.events().since(since).newest_first().limit(MOST_POINTS).fetch::<Levels>().await?;
        let present = Levels { at: self.now(), needs: self.needs().await?.levels() };
        Ok(past.into_iter().rev().map(|levels| levels.event).chain([present]).collect())
    }

    pub async fn needs(&self) -> Result<Needs> {
        Ok(self.ledger().await?.needs)
    }

    /// Sets the needs' state from another tool's.
    pub async fn adopt(
        &self,
        source: &'static str,
        change: impl FnOnce(&mut Needs) + Send + 'static,
    ) -> Result<()> {
        self.edit(move |edit| {
            change(&mut edit.ledger.needs);
            edit.ledger.needs.decay(&edit.drive.tuning, &edit.drive.zone, edit.now);
            edit.record(Origin::Owner, &Happened::Imported { source: source.to_owned() });
            Ok(())
        })
        .await
    }

    /// The owner's word, which needs no evidence.
    pub async fn satisfy(&self, by: Origin, Satisfy { need, impact, reason }: Satisfy) -> Result<Satisfied> {
        let (language, impact) = (self.language(), impact.unwrap_or(CEILING));
        self.must_be_owner(by)?;
        let need = self.tuning.need_named(&need)?.to_owned();
        if !(0.0..=CEILING).contains(&impact) {
            let message = say!(
                language,
                "an impact is from 0 to 3, not {impact}",
                "影响值须在 0 到 3 之间，不能是 {impact}"
            );
            return Err(RequestError::Invalid(message));
        }
        let reason = preview(&reason.unwrap_or_default(), 500);
        self.edit(move |edit| {
            let level = |needs: &Needs| needs.levels().get(&need).copied().unwrap_or_default();
            let (before, tuning) = (level(&edit.ledger.needs), edit.drive.tuning.clone());
            let closes = impact > 0.0 && tuning.gate.allowed_evidence.contains(&EvidenceKind::MarkSatisfied);
            let marked = edit.ledger.pending.iter().filter(|pending| closes && pending.need == need);
            let completed: Vec<u64> = marked.map(|pending| pending.id).collect();
            for id in &completed {
                edit.close(*id, Origin::Owner, Ending::Marked(reason.clone()))?;
            }
            edit.ledger.needs.satisfy(&tuning, &need, impact, edit.now);
            edit.record(Origin::Owner, &Happened::Satisfied { need: need.clone(), impact, reason });
            Ok(Satisfied { satisfaction: level(&edit.ledger.needs), need, before, completed })
        })
        .await
    }

    pub(crate) fn must_be_owner(&self, by: Origin) -> Result<()> {
        let refusal = || {
            RequestError::OwnerOnly(say!(
                self.language(),
                "only the owner may mark a need satisfied; bring evidence for a pending action to the gate",
                "只有主人可以直接标记需求已满足；请为待办行动向关卡提交证据"
            ))
        };
        (by == Origin::Owner).then_some(()).ok_or_else(refusal)
    }
}
