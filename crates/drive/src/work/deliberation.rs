//! Thinking that ends in a conclusion, and a route that is carried out.

use ingrain_agent::RequestError;
use ingrain_intentions::{NewIntention, Priority, Schedule, Source};
use ingrain_model::{Call, Message};
use ingrain_search::Shelf;
use ingrain_store::{Event, Recorded};
use ingrain_text::{Language, Origin, fill, preview, say};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Assignment, Attempt, Product};
use crate::needs::after_hours;
use crate::{Band, Drive, Matter, Pending, Result};

const DELIBERATION: &str = include_str!("../../prompts/deliberation.md");
const STEPS: &str = include_str!("../../prompts/deliberation_steps.md");
const CONCLUSIONS_KEPT: usize = 100;
const CONCLUSIONS_RECALLED: usize = 3;
const FOLLOW_UP_HOURS: f64 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Concluded,
    FollowUp,
    Research,
    Interest,
    Question,
    Priority,
    Reframe,
    Chain,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, utoipa::ToSchema)]
pub struct Conclusion {
    pub conclusion: String,
    /// From 0 to 1.
    pub confidence: f64,
    pub route: Route,
    /// What the route is to take up.
    #[serde(default)]
    pub next: String,
}

impl Conclusion {
    pub(crate) fn next_or_conclusion(&self) -> &str {
        if self.next.trim().is_empty() { &self.conclusion } else { &self.next }
    }

    /// In one line, if it is whole.
    pub(crate) fn checked(&self, language: Language) -> Result<String> {
        let is_short = self.conclusion.chars().count().max(self.next.chars().count()) <= 2000;
        if self.conclusion.trim().is_empty() || !is_short || !(0.0..=1.0).contains(&self.confidence) {
            return Err(RequestError::Invalid(say!(
                language,
                "a conclusion needs from 1 to 2,000 characters, and a confidence from 0 to 1",
                "结论须有 1 到 2000 个字符，置信度须在 0 到 1 之间"
            )));
        }
        let (words, percent) = (preview(&self.conclusion, 400), (self.confidence * 100.0).round());
        Ok(say!(language, "{words} ({percent}% sure)", "{words}（把握 {percent}%）"))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Concluded {
    pub title: String,
    pub about: Matter,
    #[serde(flatten)]
    pub conclusion: Conclusion,
}

impl Event for Concluded {
    const KIND: &'static str = "drive_conclusion";
}

#[derive(Deserialize, JsonSchema)]
struct Short {
    represent: String,
    #[serde(flatten)]
    conclusion: Conclusion,
}

#[derive(Deserialize, JsonSchema)]
struct Full {
    represent: String,
    relate: String,
    generate: String,
    evaluate: String,
    #[serde(flatten)]
    conclusion: Conclusion,
}

impl Drive {
    /// Newest first.
    pub(crate) async fn conclusions(&self) -> Result<Vec<Recorded<Concluded>>> {
        Ok(self.events().newest_first().limit(CONCLUSIONS_KEPT).fetch().await?)
    }

    async fn related_conclusions(&self, subject: &str) -> Result<String> {
        let earlier: Vec<String> = self
            .conclusions()
            .await?
            .iter()
            .map(|it| format!("- {}: {}", it.event.title, it.event.conclusion.conclusion))
            .collect();
        if earlier.is_empty() {
            return Ok("(none)".to_owned());
        }
        let embeddings = &self.agent.foundation.embeddings;
        let shelf = Shelf::build(embeddings, earlier.iter().map(|line| vec![line.clone()]).collect()).await;
        let ranked = shelf.rank(&embeddings.query(&preview(subject, 600)).await);
        let related =
            ranked.iter().take(CONCLUSIONS_RECALLED).filter_map(|found| earlier.get(found.item).cloned());
        Ok(related.collect::<Vec<_>>().join("\n"))
    }

    pub(super) async fn deliberate(&self, assignment: Assignment<'_>) -> Result<Attempt> {
        let (pending, (model, mut request, material)) = (assignment.pending, self.desk(assignment).await?);
        let is_full = Band::of(pending.impact) > Band::Low;
        let earlier = self.related_conclusions(&format!("{} {material}", pending.title)).await?;
        request.messages = vec![Message::user(fill(
            DELIBERATION,
            &[
                ("today", &self.date_of(self.now()).to_string()),
                ("title", &pending.title),
                ("brief", assignment.brief()),
                ("material", &material),
                ("earlier", &earlier),
                ("steps", if is_full { STEPS.trim_end() } else { "" }),
            ],
        ))];
        let (gateway, call) =
            (&self.agent.foundation.gateway, Call { agent: self.name(), model: &model, purpose: "drive" });
        let (steps, conclusion) = if is_full {
            let Full { represent, relate, generate, evaluate, conclusion } =
                gateway.structured(call, request).await?;
            ([represent, relate, generate, evaluate].join("\n\n"), conclusion)
        } else {
            let Short { represent, conclusion } = gateway.structured(call, request).await?;
            (represent, conclusion)
        };
        let note = format!("**{}**\n\n{steps}\n\n{}", conclusion.checked(self.language())?, conclusion.next);
        let path = Some(self.save_note(pending, note.trim_end()).await?);
        Ok(Attempt::Made(Product { path, learned: None, conclusion: Some(conclusion) }))
    }

    /// An interest and a reframed question become material for later cycles.
    pub(crate) async fn route(&self, pending: &Pending, about: Matter, conclusion: Conclusion) -> Result<()> {
        let (next, now, route) = (conclusion.next_or_conclusion().to_owned(), self.now(), conclusion.route);
        let (need, concluded) =
            (pending.need.clone(), Concluded { title: pending.title.clone(), about, conclusion });
        self.edit(move |edit| {
            edit.record(Origin::Agent, &concluded);
            if route == Route::Priority {
                edit.ledger.needs.flagged = Some(need);
            }
            Ok(())
        })
        .await?;
        let intention = match route {
            Route::Concluded | Route::Interest | Route::Reframe => return Ok(()),
            Route::Question => return self.ask_owner(&next).await.map(drop),
            Route::FollowUp => {
                NewIntention::followup(&next, &pending.need, after_hours(now, FOLLOW_UP_HOURS), Origin::Agent)
            }
            Route::Research => NewIntention::research(Source::Need, &next, now),
            Route::Priority => {
                NewIntention { priority: Priority::High, ..NewIntention::new(Source::Need, &next) }
            }
            Route::Chain => NewIntention {
                schedule: Some(Schedule::Once { at: now }),
                ..NewIntention::new(Source::Need, &next)
            },
        };
        // Its words come from material that anybody may have written.
        self.pool.add(NewIntention { origin: Origin::Outside, ..intention }).await.map(drop)
    }
}
