//! What the words leave open, and how near to the examples a message must be to settle it.

use crate::{
    cue::Cue::*,
    part::Part,
    reading::{Certainty, Teaching},
    role::Role,
    verdict::{Case, Verdict},
};

/// The margins from which a message is doubtful, and sure.
#[derive(Clone, Copy)]
struct Bar(f32, f32);

const HINTED_RULE: Bar = Bar(-0.35, -0.1);
const UNHINTED_RULE: Bar = Bar(0.5, 0.7);
const SIGNALLED_RULE: Bar = Bar(-0.6, f32::INFINITY);
const SUSPECTED_RULE: Bar = Bar(0.0, f32::INFINITY);
const FACT: Bar = Bar(0.3, 0.45);

/// Something that a message may teach, and the words that would teach it.
pub struct Doubt {
    pub teaching: Teaching,
    pub text: String,
    bar: Bar,
}

impl Doubt {
    pub fn settle(&self, margin: f32) -> Option<Verdict> {
        let Bar(doubtful, sure) = self.bar;
        let certainty = if margin >= sure { Certainty::Sure } else { Certainty::Doubtful };
        (margin >= doubtful).then_some(Verdict { teaching: self.teaching, certainty })
    }
}

impl Case<'_> {
    /// Empty for plain questions, tasks and thanks, which therefore cost no embedding.
    pub fn doubts(&self, by_words: Option<Verdict>) -> Vec<Doubt> {
        let settled = by_words.is_some_and(|verdict| verdict.certainty == Certainty::Sure);
        let ruled_out =
            self.message.cues.any(&[Once, Elsewhere, Constraint]) || self.message.has(Role::Material);
        if settled || ruled_out || !self.message.is_short() {
            return Vec::new();
        }
        self.possible_rule(by_words).into_iter().chain(self.possible_fact()).collect()
    }

    fn possible_rule(&self, by_words: Option<Verdict>) -> Option<Doubt> {
        let (message, cues) = (&self.message, self.message.cues);
        if cues.any(&[FirstPerson, Appeal, Stance])
            && self.grounds().is_some()
            && !cues.any(&[Pointer, Passing])
            && !message.has(Role::Inquiry)
        {
            return Some(self.whole(HINTED_RULE));
        }
        let addressed = self.previous.is_some() || cues.any(&[Standing, Always, Occasion, Scope]);
        let asks = message.has(Role::Inquiry)
            && !(cues.has(Manner)
                && cues.any(&[Stance, Polite])
                && cues.has(Appeal)
                && message.parts.len() <= 2);
        let idle = message.parts.iter().all(|part| part.role == Role::Aside);
        // A search typed as bare keywords speaks to nobody.
        let impersonal =
            !cues.any(&[FirstPerson, Appeal, Stance, Command, Order, Prohibition, Halt, Fragment])
                && (!cues.has(Manner) || message.words() > 6);
        if !addressed
            || impersonal
            || asks
            || idle
            || message.has(Role::Work)
            || cues.any(&[Pointer, Passing])
        {
            return None;
        }
        let hinted = by_words.is_some_and(|verdict| verdict.teaching == Teaching::Rule)
            || (cues.any(&[Manner, Order, Prohibition, Scope, Standing]) && !cues.has(Narrative));
        Some(self.whole(if hinted { HINTED_RULE } else { UNHINTED_RULE }))
    }

    /// For a model that can judge to look at.
    pub fn suspicion(&self) -> Doubt {
        self.whole(if self.has_a_sign() { SIGNALLED_RULE } else { SUSPECTED_RULE })
    }

    fn whole(&self, bar: Bar) -> Doubt {
        Doubt { teaching: Teaching::Rule, text: self.message.text.trim().to_owned(), bar }
    }

    fn possible_fact(&self) -> Option<Doubt> {
        let chosen: Vec<_> = self.message.parts.iter().map(may_disclose).collect();
        chosen.contains(&true).then(|| Doubt {
            teaching: Teaching::Fact,
            text: self.quote(&chosen),
            bar: FACT,
        })
    }
}

pub fn may_disclose(part: &Part) -> bool {
    part.role == Role::Remark && part.cues.has(FirstPerson) && !part.cues.any(&[Passing, Pointer])
}
