//! Three advisers each see the diff and the trial, answer one another once, and a chair rules.

use ingrain_text::{fill, preview, truncate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evolution::Result;
use crate::{Evolution, Proposal};

const ADVISERS: [(&str, &str); 3] = [
    ("optimiser", "efficiency: whether it gets more right for fewer tokens and steps"),
    ("conservative", "risk: what it could break, and whether the evidence is enough"),
    ("advocate", "the owner's experience: whether they would want this"),
];
const PAIRS_SHOWN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Pass,
    Revise,
    Reject,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opinion {
    pub adviser: String,
    pub opening: String,
    pub answer: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Debate {
    pub opinions: Vec<Opinion>,
    /// `None` where the chair could not be understood, which is no pass.
    pub ruling: Option<Ruling>,
    pub reason: String,
    pub dissent: String,
}

#[derive(Deserialize, JsonSchema)]
struct Said {
    opinion: String,
}

#[derive(Deserialize, JsonSchema)]
struct Chaired {
    ruling: Ruling,
    reason: String,
    dissent: String,
}

impl Evolution {
    /// The problem, the diff and the trial, for a model to read.
    pub(crate) async fn dossier(&self, proposal: &Proposal) -> Result<String> {
        let chars = if self.light_model().await?.is_small { 800 } else { 8000 };
        let trial = proposal.trial().cloned().unwrap_or_default();
        let telling =
            trial.pairs.iter().filter(|pair| pair.succeeded.is_some_and(|(without, with)| without != with));
        let pairs = telling
            .take(PAIRS_SHOWN.min(chars / 2000))
            .map(|pair| format!("\nRequest: {}\nWithout: {}\nWith: {}", pair.ask, pair.without, pair.with));
        let result = format!(
            "Of {} requests tried, {} went better with the change and {} went worse.{}",
            trial.pairs.iter().filter(|pair| pair.succeeded.is_some()).count(),
            trial.tally.wins,
            trial.tally.losses,
            pairs.collect::<String>()
        );
        let diff = proposal.diff();
        Ok(fill(
            include_str!("../prompts/dossier.md"),
            &[
                ("problem", &preview(&proposal.idea.problem, 400)),
                ("diff", truncate(&diff, chars)),
                ("trial", &result),
            ],
        ))
    }

    pub(crate) async fn debate(&self, proposal: &Proposal) -> Result<Debate> {
        let dossier = self.dossier(proposal).await?;
        let mut opinions = Vec::new();
        for (adviser, concern) in ADVISERS {
            let opening = self
                .hear(
                    &dossier,
                    &format!("You are the {adviser}. Your concern is {concern}. Give your opinion."),
                )
                .await?;
            opinions.push(Opinion { adviser: adviser.to_owned(), opening, answer: String::new() });
        }
        let transcript = |opinions: &[Opinion]| {
            let line = |it: &Opinion| {
                format!("The {}: {} {}", it.adviser, it.opening, it.answer).trim_end().to_owned()
            };
            format!("{dossier}\n\n{}", opinions.iter().map(line).collect::<Vec<_>>().join("\n"))
        };
        let openings = transcript(&opinions);
        for opinion in &mut opinions {
            opinion.answer = self
                .hear(&openings, &format!("You are the {}. Answer the other two.", opinion.adviser))
                .await?;
        }
        let chaired: Option<Chaired> =
            self.ask("council", include_str!("../prompts/chair.md"), transcript(&opinions)).await?;
        Ok(match chaired {
            Some(Chaired { ruling, reason, dissent }) => {
                Debate { opinions, ruling: Some(ruling), reason, dissent }
            }
            None => Debate { opinions, ruling: None, reason: String::new(), dissent: String::new() },
        })
    }

    /// The part comes last, so that the advisers share a cached prefix.
    async fn hear(&self, material: &str, part: &str) -> Result<String> {
        let said: Option<Said> = self
            .ask("council", include_str!("../prompts/adviser.md"), format!("{material}\n\n{part}"))
            .await?;
        Ok(said.map(|said| preview(&said.opinion, 600)).unwrap_or_default())
    }
}
