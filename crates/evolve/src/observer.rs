//! The deep observation: a report by the model on everything since the last one.

use ingrain_store::Event;
use ingrain_text::{Origin, preview, say};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evolution::{DAY, Result};
use crate::experience::Lived;
use crate::{Evolution, Signal, SignalClass};

const NIGHT: std::ops::Range<i8> = 2..6;
const CRITICAL_SIGNALS: usize = 3;
const TURNS_READ: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Observation {
    pub trends: Vec<String>,
    pub anomalies: Vec<String>,
    pub findings: Vec<Finding>,
}

impl Event for Observation {
    const KIND: &'static str = "observation";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub finding: String,
    /// The ids of the turns that show it.
    pub turns: Vec<String>,
}

impl Evolution {
    /// The latest deep report.
    pub async fn observation(&self) -> Result<Option<ingrain_store::Recorded<Observation>>> {
        self.latest().await
    }

    /// The coming night if there is anything new. A machine that sleeps at night has its report by day.
    pub(crate) async fn next_observation(&self, lived: &[Lived]) -> Result<Option<Timestamp>> {
        let last = self.latest::<Observation>().await?.map(|last| last.at);
        let Some(oldest) = lived.iter().find(|turn| last.is_none_or(|last| turn.at > last)) else {
            return Ok(None);
        };
        let (now, hour) = (self.store().now(), self.agent.local_now(&*self.agent.persona().await?).hour());
        let waited = now.duration_since(last.unwrap_or(oldest.at));
        let ahead = (0..=48).map(|hours: i8| ((hour + hours) % 24, SignedDuration::from_hours(hours.into())));
        let mut times = ahead
            .filter(|(hour, wait)| waited + *wait >= if NIGHT.contains(hour) { DAY / 4 } else { DAY * 2 });
        Ok(times.next().map(|(_, wait)| now + wait))
    }

    /// When it is time, and sooner after three critical signals in a day.
    pub(crate) async fn observe(&self, lived: &[Lived]) -> Result<()> {
        let Some(due) = self.next_observation(lived).await? else { return Ok(()) };
        let now = self.store().now();
        let last = self.latest::<Observation>().await?;
        let new: Vec<&Lived> =
            lived.iter().filter(|turn| last.as_ref().is_none_or(|last| turn.at > last.at)).collect();
        let signals =
            self.events().after(last.map_or(0, |last| last.id)).since(now - DAY).fetch::<Signal>().await?;
        let critical = signals.iter().filter(|signal| signal.event.is_critical).count();
        if new.is_empty() || (due > now && critical < CRITICAL_SIGNALS) {
            return Ok(());
        }

        let count = |wanted| new.iter().filter(|turn| turn.succeeded() == wanted).count();
        let tokens = new.iter().map(|turn| turn.record.usage.total()).sum::<u64>() / new.len() as u64;
        let figures = say!(
            self.language(),
            "{} turns: {} succeeded, {} failed; {tokens} tokens each",
            "{} 轮对话：{} 轮成功，{} 轮失败；平均每轮 {tokens} 个 token",
            new.len(),
            count(Some(true)),
            count(Some(false))
        );
        let mut telling = new.clone();
        telling.sort_by_key(|turn| (turn.succeeded() != Some(false), std::cmp::Reverse(turn.at)));
        let accounts =
            telling.iter().take(TURNS_READ).map(|turn| format!("[{}]\n{}", turn.turn, turn.account(300)));
        let case = [figures.clone()].into_iter().chain(accounts).collect::<Vec<_>>().join("\n\n");
        // A small model finds patterns that are not there; it gets the figures alone.
        let report = if self.light_model().await?.is_small {
            None
        } else {
            self.ask("observation", include_str!("../prompts/observer.md"), case).await?
        };
        let mut report: Observation = report.unwrap_or_default();
        report.trends.insert(0, figures);
        report.findings.iter_mut().for_each(|finding| {
            finding.turns =
                new.iter().map(|turn| &turn.turn).filter(|id| finding.turns.contains(id)).cloned().collect()
        });
        report.findings.retain(|finding| !finding.turns.is_empty());

        // An idea is trusted as far as the turns that it cites, but any turn read here may have worded a finding.
        let is_trusted = telling.iter().take(TURNS_READ).all(|turn| turn.origin >= Origin::Agent);
        let signal = |finding: &Finding| {
            let signal = Signal {
                class: SignalClass::Error,
                what: if is_trusted {
                    preview(&finding.finding, 400)
                } else {
                    "the nightly report found a fault".to_owned()
                },
                turns: finding.turns.clone(),
                is_critical: finding.turns.len() > 1,
            };
            self.entry(&signal).subject(&signal.key())
        };
        let entries = report.findings.iter().take(CRITICAL_SIGNALS).map(signal).chain([self.entry(&report)]);
        self.store().append(entries.collect()).await?;
        Ok(())
    }
}
