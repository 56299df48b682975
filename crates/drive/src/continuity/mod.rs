//! MINDSTATE.md, and a new conversation that starts from it.

mod forecast;
mod sections;

use async_trait::async_trait;
use ingrain_agent::{AgentError, Extension, Moment, Supplement};
use ingrain_search::Query;
use ingrain_store::{IfPresent, State, write_whole};
use ingrain_text::{Origin, fill, redact};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::needs::hours_between;
use crate::{Drive, Result, Tier};
use forecast::Forecast;

const FILE: &str = "MINDSTATE.md";
const PROMPT: &str = include_str!("../../prompts/mindstate.md");
const WHOLE_HOURS: f64 = 24.0;
const PARTIAL_HOURS: f64 = 48.0;

/// Each section is a list of lines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mindstate {
    pub refreshed_at: Timestamp,
    /// Cognition tells of the time up to this.
    pub frozen_at: Timestamp,
    /// When the owner last spoke, before it was frozen.
    pub spoken_at: Option<Timestamp>,
    pub reality: Vec<String>,
    pub trajectory: Vec<String>,
    pub open_threads: Vec<String>,
    pub unfinished: Vec<String>,
    pub forecast: Vec<String>,
    predictions: Vec<Forecast>,
}

impl State for Mindstate {
    const TOPIC: &'static str = "mindstate";
}

fn section(heading: &str, lines: &[String]) -> String {
    lines.iter().fold(format!("{heading}\n"), |text, line| format!("{text}- {line}\n"))
}

impl Mindstate {
    fn cognition(&self) -> [String; 3] {
        [
            ("### open threads", &self.open_threads),
            ("### trajectory", &self.trajectory),
            ("### unfinished conclusions", &self.unfinished),
        ]
        .map(|(heading, lines)| if lines.is_empty() { String::new() } else { section(heading, lines) })
    }

    pub fn text(&self) -> String {
        let (reality, forecast) =
            (section("## reality", &self.reality), section("## forecast", &self.forecast));
        format!("{reality}\n## cognition\n{}\n{forecast}", self.cognition().concat())
    }

    /// The longer the owner has been away, the less of it still matters.
    fn opening(&self, now: Timestamp) -> String {
        let [threads, trajectory, _] = self.cognition();
        match hours_between(self.spoken_at.unwrap_or(self.frozen_at), now) {
            ..=WHOLE_HOURS => self.text(),
            ..=PARTIAL_HOURS => threads + &trajectory,
            _ => threads,
        }
    }
}

impl Drive {
    pub(crate) async fn stored_mindstate(&self) -> Result<Option<Mindstate>> {
        Ok(self.store().state(self.name(), "").await?)
    }

    /// As it stands now. From the tier `continuity` on, it is also stored, and its forecasts are scored.
    pub async fn mindstate(&self) -> Result<Mindstate> {
        let stored = async {
            let mut mindstate = self.compose_mindstate().await?;
            self.keep_forecasts(&mut mindstate.predictions).await?;
            let (agent, kept, text) = (self.name().to_owned(), mindstate.clone(), mindstate.text());
            self.store()
                .write(move |tx| Box::pin(async move { tx.put_state(&agent, "", &kept).await }))
                .await?;
            let file = self.agent.settings.folder.join(FILE);
            self.on_disk(move |_| write_whole(&file, &redact(&text), IfPresent::ReplaceText)).await?;
            Ok(mindstate)
        };
        if self.tier >= Tier::Continuity
            && let Some(mindstate) = self.exclusively("mindstate", stored).await?
        {
            return Ok(mindstate);
        }
        self.compose_mindstate().await
    }
}

/// Opens the owner's new conversations with the mindstate. Other turns cost it nothing.
pub struct Continuity;

#[async_trait]
impl Extension for Continuity {
    async fn context(&self, moment: Moment<'_>, _: &Query) -> Result<Supplement, AgentError> {
        if !moment.opens_conversation || moment.speaker != Origin::Owner {
            return Ok(Supplement::default());
        }
        let store = &moment.agent.foundation.store;
        let mindstate: Option<Mindstate> = store.state(moment.agent.name.as_str(), "").await?;
        // A small model would answer the figures, and not the owner.
        let notes = mindstate
            .map(|it| if moment.small_model { it.cognition()[0].clone() } else { it.opening(store.now()) });
        let passing = notes.filter(|notes| !notes.is_empty()).map(|notes| fill(PROMPT, &[("notes", &notes)]));
        Ok(Supplement { passing: passing.into_iter().collect(), ..Supplement::default() })
    }
}
